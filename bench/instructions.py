#!/usr/bin/env python3
"""Counts instructions and allocations per tick with callgrind, beside their targets.

A figure for peers is the difference between a long and a short `retcon sim` of two players on the
typical link, so that starting and stopping cancel out. One for the room covers just what
`retcon bench room` times. Exits 1 if one is past its ceiling.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

PLAYERS = 2
SHORT_TICKS = 3600
LONG_TICKS = 36000
# The library is short of its target. This keeps it from getting worse.
LIBRARY_CEILING = 2400

# Counting starts on entering the library, and pauses while it calls back into the game.
LIBRARY = ["retcon_match_*", "retcon_world_*"]
CALLBACKS = [
    f"std::_Function_handler<void ({first_argument}*_M_invoke*"
    for first_argument in ("retcon::BasicWorld", "int, ")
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
        ("all of `retcon sim`, instructions", whole["instructions"], 4500, 4500),
    ]
    print(f"{'per tick and peer':<36}{'measured':>10}{'target':>9}{'ceiling':>9}")
    for name, value, target, ceiling in rows:
        verdict = "" if value <= target else "  MISSED"
        print(f"  {name:<34}{value:>10.4g}{target:>9}{ceiling:>9}{verdict}")
    return all(value <= ceiling for _, value, _, ceiling in rows)


def measure_room(tool: Path) -> bool:
    """The tool itself starts and stops the count, and has one file written for each server."""
    flags = ["--instr-atstart=no", "--collect-atstart=no"]
    sides = {}
    with tempfile.TemporaryDirectory() as folder:
        command = [str(tool), "bench", "room-once", "--json"]
        ticks = json.loads(callgrind(Path(folder, "callgrind.out"), flags, command))["ticks"]
        for file in Path(folder).iterdir():
            lines = file.read_text().splitlines()
            for name in ("retcon", "baseline"):
                if f"desc: Trigger: Client Request: {name}" in lines:
                    sides[name] = count(lines)
    if len(sides) != 2:
        sys.exit("callgrind did not count both servers")
    print(f"{'per tick of the room':<36}{'Retcon':>10}{'baseline':>12}")
    for figure in ("instructions", "allocations"):
        ours, plain = (sides[name][figure] / ticks for name in ("retcon", "baseline"))
        verdict = "  MISSED" if figure == "allocations" and ours else ""
        print(f"  {figure:<34}{ours:>10,.0f}{plain:>12,.0f}{verdict}")
    return sides["retcon"]["allocations"] == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool", type=Path, help="an optimised build of retcon")
    parser.add_argument("--seed", type=int, default=1, help="of the peers' match")
    parser.add_argument("--only", choices=["peers", "room"])
    arguments = parser.parse_args()

    peers = arguments.only == "room" or measure_peers(arguments.tool, arguments.seed)
    room = arguments.only == "peers" or measure_room(arguments.tool)
    return 0 if peers and room else 1


if __name__ == "__main__":
    sys.exit(main())
