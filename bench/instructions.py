#!/usr/bin/env python3
"""Counts instructions and allocations per tick with callgrind, beside their targets.

A figure for peers is the difference between a long and a short `retcon sim` of two players on the
typical link, so that starting and stopping cancel out. One for the room covers just what
`retcon bench room` times, and likewise for `retcon bench rewind`. Exits 1 if one is past
its ceiling.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

PLAYERS = 2
SHORT_TICKS = 3600
LONG_TICKS = 36000
# About 1% over what they take.
LIBRARY_CEILING = 2180
SIMULATOR_CEILING = 3590
# Of a query, with ten times the entities. Only the tree's depth should add to it.
QUERY_GROWTH_CEILING = 1.5

# Counting starts on entering the library, and pauses while it calls back into the game: those that
# are given a world, and `sample`. One that matched a caller of the library would turn that round.
LIBRARY = ["retcon_match_*", "retcon_world_*"]
CALLBACKS = [
    f"std::_Function_handler<void ({arguments}*_M_invoke*"
    for arguments in ("retcon::BasicWorld", "int, long, void")
]
LIBRARY_ONLY = [f"--toggle-collect={pattern}" for pattern in LIBRARY + CALLBACKS]
ALLOCATORS = {"malloc", "calloc", "realloc", "memalign", "aligned_alloc", "posix_memalign"}


def scenario(ticks: int, seed: int) -> str:
    text = f'game = "mixer"\nticks = {ticks}\nseed = {seed}\ninput_delay = 2\n'
    text += "link = {rtt_ms = 100, jitter_ms = 10, loss = 0.02}\n"
    for player in range(PLAYERS):
        source = random.Random(f"{seed}/{player}")
        rows, tick = [], 0
        while tick < ticks:
            rows.append([tick, source.getrandbits(16)])
            tick += source.randint(4, 20)
        text += f"[[player]]\nid = {player}\ninputs = {rows}\n"
    return text


def callgrind(output: Path, flags: list[str], command: list[str]) -> str:
    valgrind = ["valgrind", "-q", "--tool=callgrind", "--compress-strings=no", *flags]
    whole = [*valgrind, f"--callgrind-out-file={output}", *command]
    return subprocess.run(whole, check=True, stdout=subprocess.PIPE, text=True).stdout


def count(lines: list[str]) -> Counter[str]:
    """The instructions and the calls to an allocator in one of callgrind's files."""
    counts: Counter[str] = Counter()
    for index, line in enumerate(lines):
        if line.startswith("totals:"):
            counts["instructions"] = int(line.split()[1])
        elif line.startswith("cfn=") and line.removeprefix("cfn=") in ALLOCATORS:
            calls, cost = lines[index + 1].removeprefix("calls=").split(), lines[index + 2].split()
            # Calls made while counting is paused are listed too, at no cost.
            if any(int(value) for value in cost[1:]):
                counts["allocations"] += int(calls[0])
    return counts


def profile(tool: Path, ticks: int, seed: int, flags: list[str]) -> Counter[str]:
    with tempfile.TemporaryDirectory() as folder:
        toml, output = Path(folder, "scenario.toml"), Path(folder, "callgrind.out")
        toml.write_text(scenario(ticks, seed))
        callgrind(output, flags, [str(tool), "sim", str(toml)])
        return count(output.read_text().splitlines())


def per_tick(tool: Path, seed: int, flags: list[str]) -> dict[str, float]:
    short, long = (profile(tool, ticks, seed, flags) for ticks in (SHORT_TICKS, LONG_TICKS))
    if long["instructions"] <= short["instructions"] or not short["allocations"]:
        sys.exit("callgrind found none of the functions to count: is the tool stripped?")
    ticks = (LONG_TICKS - SHORT_TICKS) * PLAYERS
    return {name: (long[name] - short[name]) / ticks for name in ("instructions", "allocations")}


def measure_peers(tool: Path, seed: int) -> bool:
    library = per_tick(tool, seed, LIBRARY_ONLY)
    whole = per_tick(tool, seed, [])
    rows = [
        ("library instructions", library["instructions"], 2200, LIBRARY_CEILING),
        ("library allocations", library["allocations"], 0, 0),
        ("all of `retcon sim`, instructions", whole["instructions"], 4500, SIMULATOR_CEILING),
    ]
    print(f"{'per tick and peer':<36}{'measured':>10}{'target':>9}{'ceiling':>9}")
    for name, value, target, ceiling in rows:
        verdict = "" if value <= target else "  MISSED"
        print(f"  {name:<34}{value:>10.4g}{target:>9}{ceiling:>9}{verdict}")
    return all(value <= ceiling for _, value, _, ceiling in rows)


def run_bench(
    tool: Path, name: str, labels: list[str], flags: list[str]
) -> tuple[Any, dict[str, Counter[str]]]:
    """The tool itself starts and stops the count, and has one file written for each label."""
    flags = ["--instr-atstart=no", "--collect-atstart=no", *flags]
    counts = {}
    with tempfile.TemporaryDirectory() as folder:
        command = [str(tool), "bench", name, "--json"]
        report = json.loads(callgrind(Path(folder, "callgrind.out"), flags, command))
        for file in Path(folder).iterdir():
            lines = file.read_text().splitlines()
            for label in labels:
                if f"desc: Trigger: Client Request: {label}" in lines:
                    counts[label] = count(lines)
    if not all(label in counts and counts[label]["instructions"] for label in labels):
        sys.exit(f"callgrind did not count all of `retcon bench {name}`")
    return report, counts


def measure_room(tool: Path) -> bool:
    report, sides = run_bench(tool, "room-once", ["retcon", "baseline"], [])
    ticks = report["ticks"]
    print(f"{'per tick of the room':<36}{'Retcon':>10}{'baseline':>12}")
    for figure in ("instructions", "allocations"):
        ours, plain = (sides[name][figure] / ticks for name in ("retcon", "baseline"))
        verdict = "  MISSED" if figure == "allocations" and ours else ""
        print(f"  {figure:<34}{ours:>10,.0f}{plain:>12,.0f}{verdict}")
    return sides["retcon"]["allocations"] == 0


def measure_rewind(tool: Path) -> bool:
    """The first of a shot's two casts builds what the index lacks, and the second only asks it."""
    labels = [f"{cast} {entities}" for cast in ("first", "second") for entities in (250, 2500)]
    report, casts = run_bench(tool, "rewind", labels, [])
    print(
        f"{'a rewound ray among':<22}{'shape tests':>12}{'instructions':>14}{'index, a second':>17}"
    )
    queries = []
    for room in report["rooms"]:
        entities = room["entities"]
        first, second = (
            casts[f"{cast} {entities}"]["instructions"] for cast in ("first", "second")
        )
        query, index = second / room["queries"], (first - second) / room["seconds"]
        queries.append(query)
        name = f"{entities} entities"
        print(f"  {name:<20}{room['shape_tests']:>12.2f}{query:>14,.0f}{index:>17,.0f}")
    growth = queries[1] / queries[0]
    met: bool = growth <= QUERY_GROWTH_CEILING
    print(f"  growth {growth:.2f} (ceiling: {QUERY_GROWTH_CEILING}){'' if met else '  MISSED'}")
    return met


def measure_shots(tool: Path) -> bool:
    """All that a server and its clients do inside the library, while they draw and shoot."""
    toggles = [f"--toggle-collect={pattern}" for pattern in ("retcon_match_*", CALLBACKS[0])]
    report, counts = run_bench(tool, "hits-once", ["shots"], toggles)
    allocations = counts["shots"]["allocations"]
    verdict = "  MISSED" if allocations else ""
    print(f"allocations in a match with views and {report['shots']} shots: {allocations}{verdict}")
    return allocations == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool", type=Path, help="an optimised build of retcon")
    parser.add_argument("--seed", type=int, default=1, help="of the peers' match")
    parser.add_argument("--only", choices=["peers", "room", "rewind", "shots"])
    arguments = parser.parse_args()

    parts: dict[str, Callable[[Path], bool]] = {
        "peers": lambda tool: measure_peers(tool, arguments.seed),
        "room": measure_room,
        "rewind": measure_rewind,
        "shots": measure_shots,
    }
    met = [run(arguments.tool) for name, run in parts.items() if arguments.only in (None, name)]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
