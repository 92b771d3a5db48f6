"""Runs the benchmarks. A part is some jobs, whose samples have keys that start with its name."""

import json
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import instructions
from catalogue import DIMENSIONS, MOTIONS

Samples = list[tuple[str, float]]
Job = Callable[[], Samples]


@dataclass(frozen=True)
class Plan:
    programs: Path
    quick: bool
    first_seed: int

    @property
    def tool(self) -> Path:
        return self.programs / "retcon"

    def seeds(self, whole: int, quick: int) -> range:
        return range(self.first_seed, self.first_seed + (quick if self.quick else whole))


def output_of(*command: object) -> str:
    words = list(map(str, command))
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True).stdout


def samples_in(text: str) -> Samples:
    return [(key, float(value)) for key, value in map(str.split, text.splitlines())]


def sample(plan: Plan, *arguments: object) -> Samples:
    return samples_in(output_of(plan.programs / "bench-samples", *arguments))


def report_of(plan: Plan, benchmark: str) -> Any:
    return json.loads(output_of(plan.tool, "bench", benchmark, "--json"))


def count_peer_tick(plan: Plan, seed: int) -> Samples:
    """By the difference between a long and a short match, so that starting and stopping cancel."""
    lengths = (600, 4200) if plan.quick else (3600, 36000)
    ticks = (lengths[1] - lengths[0]) * instructions.PLAYERS
    samples = []
    counted: dict[str, list[str]] = {"whole": [], "library": instructions.LIBRARY_ONLY}
    for name, flags in counted.items():
        short, long = (instructions.profile(plan.tool, length, seed, flags) for length in lengths)
        if long["instructions"] <= short["instructions"] or not short["allocations"]:
            raise ValueError(
                "callgrind found none of the functions to count: is the tool stripped?"
            )
        samples.append(
            (f"instructions.{name}", (long["instructions"] - short["instructions"]) / ticks)
        )
    allocations = (long["allocations"] - short["allocations"]) / ticks
    return [*samples, ("instructions.allocations", allocations)]


def time_history(plan: Plan) -> Samples:
    report = report_of(plan, "history")
    sides = [name for name, side in report.items() if isinstance(side, dict)]
    return [(f"history.{name}.us", report[name]["us_per_tick"]) for name in sides] + [
        (f"history.{key}", report[key])
        for key in ("told_speedup", "compare_speedup", "memory_ratio")
    ]


def time_room(plan: Plan) -> Samples:
    report = report_of(plan, "room")
    return [(f"room.{key}", report[key]) for key in ("speedup", "growth")] + [
        (f"room.{side}.us", report[side]["us_per_tick"])
        for side in ("retcon", "retcon_near", "baseline")
    ]


def time_full_room(plan: Plan) -> Samples:
    report = report_of(plan, "room-scale")
    return [(f"room.{key}", report[key]) for key in ("time_growth", "memory_growth")]


def count_room(plan: Plan) -> Samples:
    report, sides = instructions.run_bench(plan.tool, "room-once", ["retcon", "baseline"], [])
    samples = [(f"room.{side}.bytes", report[side]["bytes_per_tick"]) for side in sides]
    for side, counts in sides.items():
        for name in ("instructions", "allocations"):
            samples.append((f"room.{side}.{name}", counts[name] / report["ticks"]))
    return samples


def count_verdicts(plan: Plan) -> Samples:
    report = report_of(plan, "hits")
    samples = []
    for judge, suffix in (("retcon", ""), ("plain", ".plain")):
        differing = report["interpolated"][judge]["differing"]
        samples.append((f"hits.interpolated.differing{suffix}", differing))
        for kind in ("guessed", "extrapolated"):
            share = report[kind][judge]["past_millimetre"] / report[kind]["shots"]
            samples.append((f"hits.{kind}.off{suffix}", 100 * share))
    return samples


def count_shot_allocations(plan: Plan) -> Samples:
    """In all that a server and its clients do inside the library, while they draw and shoot."""
    _, counts = instructions.run_bench(plan.tool, "hits-once", ["shots"], instructions.SHOTS_ONLY)
    return [("hits.allocations", counts["shots"]["allocations"])]


def count_rewind(plan: Plan) -> Samples:
    """The first of a shot's two casts builds what the index lacks, and the second only asks it."""
    labels = [f"{cast} {entities}" for cast in ("first", "second") for entities in (250, 2500)]
    report, casts = instructions.run_bench(plan.tool, "rewind", labels, [])
    found = {}
    for room in report["rooms"]:
        entities = room["entities"]
        first, second = (
            casts[f"{cast} {entities}"]["instructions"] for cast in ("first", "second")
        )
        found[f"rewind.query.{entities}"] = second / room["queries"]
        found[f"rewind.index.{entities}"] = (first - second) / room["seconds"]
    found["rewind.growth"] = found["rewind.query.2500"] / found["rewind.query.250"]
    return list(found.items())


def count_effects(plan: Plan) -> Samples:
    report = report_of(plan, "effects")
    modes = [mode for mode in report.values() if isinstance(mode, dict)]
    return [("effects.violations", sum(mode["violations"] for mode in modes))]


def count_congestion(plan: Plan) -> Samples:
    return samples_in(output_of(plan.programs / "bench-congestion", "--samples"))


RECORDED_MATCHES = {
    "duel": "ticks = 3600",
    "mixer": "ticks = 3600",
    "arena": 'ticks = 1800\ntick_rate = 30\nmode = "server"\nplayers = 8',
}


def count_recording(plan: Plan, game: str, seed: int) -> Samples:
    with tempfile.TemporaryDirectory() as folder:
        scenario, recording = Path(folder, "scenario.toml"), Path(folder, "recording")
        link = "link = {rtt_ms = 100, jitter_ms = 10, loss = 0.02}"
        scenario.write_text(f'game = "{game}"\n{RECORDED_MATCHES[game]}\n{link}\n')
        output_of(plan.tool, "sim", scenario, "--seed", seed, "--record", recording)
        return [(f"recordings.{game}", recording.stat().st_size / 1000)]


def count_scale(plan: Plan, mode: str, recording: str, dimension: str) -> Samples:
    def sized(name: str, usual: int) -> int:
        return usual * (10 if dimension == name else 1)

    clients = sized("clients", 10 if mode == "server" else 3)
    state = "large" if dimension == "state" else "small"
    ticks = 6 if plan.quick else 30
    size = [sized("entities", 100), clients, state, sized("length", 3 if plan.quick else 18), ticks]
    command = [plan.programs / "bench-samples", "scale", mode, recording, *size]
    text, counts = instructions.count_labelled(list(map(str, command)), [])
    found = dict(samples_in(text))
    samples = []
    for role, machines in (("host", 1 if mode == "server" else 2), ("guest", clients)):
        key = f"scale.{mode}.{recording}.{role}"
        per_tick = counts[f"{role}s"]["instructions"] / ticks / machines
        samples.append((f"{key}.instructions.{dimension}", per_tick))
        samples.append((f"{key}.memory.{dimension}", found[f"{role}.memory"]))
    return samples


def growths(samples: Samples) -> Samples:
    sizes = {key: value for key, value in samples if key.startswith("scale.")}
    return [
        (f"{key}.growth", sizes[key] / sizes[key.rpartition(".")[0] + ".usual"]) for key in sizes
    ]


def counting_jobs(plan: Plan) -> Iterator[tuple[str, Job]]:
    """The longest first, as they run side by side."""
    yield "room", partial(count_room, plan)
    yield "rewind", partial(count_rewind, plan)
    yield "effects", partial(count_effects, plan)
    if plan.quick:
        yield "history", partial(sample, plan, "history")
    else:
        yield "hits", partial(count_verdicts, plan)
        yield "congestion", partial(count_congestion, plan)
    for seed in plan.seeds(3, 1):
        yield "instructions", partial(count_peer_tick, plan, seed)
    for motion in MOTIONS:
        yield "snapshots", partial(sample, plan, "snapshots", motion, *plan.seeds(5, 1))
    for mode in ("server", "peers"):
        for recording in ("plain", "recorded"):
            for dimension in ("usual", *DIMENSIONS):
                yield "scale", partial(count_scale, plan, mode, recording, dimension)
    yield "hits", partial(count_shot_allocations, plan)
    yield "peers", partial(sample, plan, "peers", *plan.seeds(20, 20))
    yield "feel", partial(sample, plan, "feel", *plan.seeds(40, 20))
    for game in RECORDED_MATCHES:
        for seed in plan.seeds(3, 1):
            yield "recordings", partial(count_recording, plan, game, seed)


def timing_jobs(plan: Plan) -> Iterator[tuple[str, Job]]:
    """These run one at a time."""
    for _ in range(0 if plan.quick else 3):
        yield "history", partial(time_history, plan)
        yield "room", partial(time_room, plan)
        yield "room", partial(time_full_room, plan)
