"""Lays figures out: for a terminal, and as the tables of docs/performance.md."""

import re
from collections.abc import Iterator
from pathlib import Path

from catalogue import COSTS, DIMENSIONS, GROUPS, LINEAR, MACHINES, ROWS, Row
from ledger import Figures, Record, Verdicts, is_within, value_of, worst_of

PAGE = Path(__file__).parent.parent / "docs" / "performance.md"
Cells = list[str]


def number(value: float) -> str:
    if value >= 1e6:
        return f"{value / 1e6:.3g} M"
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def target_text(row: Row) -> str:
    if not row.target:
        return "" if row.target is None else "0"
    return ("≥ " if row.higher_is_better else "≤ ") + number(row.target)


def baselines_of(row: Row, figures: Figures) -> dict[str, float]:
    return {
        name: figures[source].mean if isinstance(source, str) else source
        for name, source in row.baselines.items()
    }


def baseline_text(row: Row, figures: Figures) -> str:
    baselines = baselines_of(row, figures)
    if "GGPO" in baselines:
        best = min(baselines, key=lambda name: baselines[name])
        baselines = {best: baselines[best]}
    return "; ".join(f"{number(value)} ({name})" for name, value in baselines.items())


def misses(row: Row, figures: Figures) -> bool:
    return not is_within(row, value_of(row, figures[row.key]), row.target)


def worst_text(row: Row, figures: Figures) -> str:
    figure = figures[row.key]
    worst = number(worst_of(row, figure))
    return "" if worst == number(value_of(row, figure)) else worst


def scale_cells(figures: Figures, mark: str) -> Iterator[Cells]:
    rows = {row.key: row for row in ROWS}
    for machine, name in MACHINES.items():
        for cost, unit in zip(COSTS, ("instructions a tick", "bytes reserved"), strict=True):
            key = f"scale.{machine}.{cost}"
            if f"{key}.entities.growth" not in figures:
                continue
            cells = [f"{name}, {unit}", number(figures[f"{key}.usual"].mean)]
            for growth in (f"{key}.{dimension}.growth" for dimension in DIMENSIONS):
                missed = mark if misses(rows[growth], figures) else ""
                cells.append(f"{figures[growth].mean:.1f}×{missed}")
            yield cells


def terminal_cells(figures: Figures, verdicts: Verdicts) -> Iterator[Cells]:
    for title, rows in GROUPS.items():
        shown = [
            row
            for row in rows
            if row.key in figures
            and (row.table not in (None, "scale") or row.key in verdicts.faults)
        ]
        if shown:
            yield [""]
            yield [title, "measured", "worst", "target", "ceiling", "baseline"]
        for row in shown:
            ceiling = verdicts.ceilings.get(row.key)
            mark = "WORSE" if row.key in verdicts.faults else "missed" * misses(row, figures)
            yield [
                f"  {row.label}",
                f"{mark} {number(value_of(row, figures[row.key]))}",
                worst_text(row, figures),
                target_text(row),
                "timed" if row.slack is None else "" if ceiling is None else number(ceiling),
                baseline_text(row, figures),
            ]
    if scale := list(scale_cells(figures, " missed")):
        yield [""]
        yield ["Growth with ten times the", "(usual)", *DIMENSIONS]
        yield from ([f"  {label}", *rest] for label, *rest in scale)
        yield ["  Target", "", *[f"≤ {LINEAR}×"] * 3, f"≤ {LINEAR / 10}×"]


def terminal_table(figures: Figures, verdicts: Verdicts) -> str:
    lines = [[*cells, *[""] * (6 - len(cells))] for cells in terminal_cells(figures, verdicts)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    text = ""
    for label, *numbers, last in lines:
        padded = (cell.rjust(width) for cell, width in zip(numbers, widths[1:], strict=False))
        text += "  ".join([label.ljust(widths[0]), *padded, last]).rstrip() + "\n"
    return text.lstrip("\n")


def page_cells(table: str, figures: Figures) -> Iterator[Cells]:
    if table == "scale":
        yield ["", "Usual size", *(f"10× {dimension}" for dimension in DIMENSIONS)]
        yield from scale_cells(figures, " **missed**")
        return
    yield ["", "Target", "Baseline", "Measured", "Worst"]
    for title, rows in GROUPS.items():
        held = [row for row in rows if row.table == table]
        if held and table == "summary":
            yield [f"**{title}**", "", "", "", ""]
        for row in held:
            measured = number(value_of(row, figures[row.key]))
            measured += " **missed**" * misses(row, figures)
            baseline = baseline_text(row, figures)
            yield [row.label, target_text(row), baseline, measured, worst_text(row, figures)]


def page_table(table: str, figures: Figures) -> str:
    heading, *body = page_cells(table, figures)
    kept = [column for column in range(len(heading)) if any(cells[column] for cells in body)]
    lines = [
        "| " + " | ".join(cells[column] for column in kept) + " |" for cells in (heading, *body)
    ]
    lines.insert(1, "|---" * len(kept) + "|")
    return "\n".join(lines)


def page_with(record: Record) -> str:
    """The page, with what lies between `<!-- NAME -->` and `<!-- end -->` made anew."""
    figures = record.runs["whole"]
    parts = {table: page_table(table, figures) for table in {row.table for row in ROWS} if table}
    parts["machine"] = record.machine
    page = PAGE.read_text()
    for name, text in parts.items():
        start, end = f"<!-- {name} -->\n", "<!-- end -->"
        page, found = re.subn(f"{start}.*?{end}", f"{start}{text}\n\n{end}", page, flags=re.DOTALL)
        if found != 1:
            raise ValueError(f"{PAGE} has {found} places for {start.strip()}, not one")
    return page
