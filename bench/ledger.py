"""Figures as measured and as recorded, and whether one has got worse."""

import json
import math
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from catalogue import ROWS, Row

RECORDED = Path(__file__).with_name("recorded.json")


class Figure(NamedTuple):
    mean: float
    lowest: float
    highest: float


Figures = dict[str, Figure]


def figure_of(samples: list[float]) -> Figure:
    """To six digits, which drops the noise of floating point."""
    return Figure(*(float(f"{x:.6g}") for x in (fmean(samples), min(samples), max(samples))))


def worst_of(row: Row, figure: Figure) -> float:
    return figure.lowest if row.higher_is_better else figure.highest


def value_of(row: Row, figure: Figure) -> float:
    return worst_of(row, figure) if row.by_worst else figure.mean


def is_within(row: Row, value: float, limit: float | None) -> bool:
    return limit is None or (value >= limit if row.higher_is_better else value <= limit)


def ceiling_of(row: Row, recorded: Figure, same_seeds: bool) -> float | None:
    """The worst that a count may be. A target that has been met must stay met."""
    if row.slack is None:
        return None
    value = value_of(row, recorded)
    limits = [row.target] if row.target is not None and is_within(row, value, row.target) else []
    if same_seeds and math.isfinite(row.slack):
        limits.append(value * (1 - row.slack if row.higher_is_better else 1 + row.slack))
    return (max if row.higher_is_better else min)(limits, default=None)


@dataclass
class Verdicts:
    ceilings: dict[str, float]
    faults: dict[str, str]  # by key
    improved: list[str]  # so far that their ceilings no longer guard them


def judge(figures: Figures, recorded: Figures, parts: set[str], same_seeds: bool) -> Verdicts:
    verdicts = Verdicts({}, {}, [])
    for row in ROWS:
        now, before = figures.get(row.key), recorded.get(row.key)
        if row.slack is None or row.key.partition(".")[0] not in parts:
            continue
        if now is None or before is None:
            if now is not before:
                verdicts.faults[row.key] = "was not measured" if before else "is not recorded"
            continue
        ceiling = ceiling_of(row, before, same_seeds)
        if ceiling is None:
            continue
        value = value_of(row, now)
        verdicts.ceilings[row.key] = ceiling
        if not is_within(row, value, ceiling):
            verdicts.faults[row.key] = f"is {value:,.6g}, past its ceiling of {ceiling:,.6g}"
        elif same_seeds and value < value_of(row, before) * (1 - 2 * row.slack):
            verdicts.improved.append(row.key)
    return verdicts


@dataclass
class Record:
    machine: str
    runs: dict[str, Figures]  # "whole" and "quick"


def read_record() -> Record:
    stored = json.loads(RECORDED.read_text())
    machine = stored.pop("machine")
    runs = {name: {key: Figure(*row) for key, row in run.items()} for name, run in stored.items()}
    return Record(machine, runs)


def write_record(record: Record) -> None:
    """With a line for each figure, so that a diff shows which have moved."""
    used = {row.key for row in ROWS} | {key for row in ROWS for key in row.baselines.values()}
    entries = [f'"machine": {json.dumps(record.machine)}']
    for name, run in record.runs.items():
        lines = (f'  "{key}": {json.dumps(run[key])}' for key in sorted(run) if key in used)
        entries.append(f'"{name}": {{\n' + ",\n".join(lines) + "\n}")
    RECORDED.write_text("{\n" + ",\n".join(entries) + "\n}\n")
