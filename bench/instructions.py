"""Counts instructions and allocations with callgrind."""

import json
import os
import random
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

PLAYERS = 2

# Counting starts on entering the library, and pauses while it calls back into the game: those that
# are given a world, and `sample`. One that matched a caller of the library would turn that round.
LIBRARY = ["retcon_match_*", "retcon_world_*"]
CALLBACKS = [
    f"std::_Function_handler<void ({arguments}*_M_invoke*"
    for arguments in ("retcon::BasicWorld", "int, long, void")
]
LIBRARY_ONLY = [f"--toggle-collect={pattern}" for pattern in LIBRARY + CALLBACKS]
SHOTS_ONLY = [f"--toggle-collect={pattern}" for pattern in ("retcon_match_*", CALLBACKS[0])]
# Callgrind would take each byte of a large copy for an instruction.
NO_STRING_MOVES = ":".join(
    f"glibc.cpu.x86_rep_{op}_threshold={1 << 30}" for op in ("movsb", "stosb")
)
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
    environment = os.environ | {"GLIBC_TUNABLES": NO_STRING_MOVES}
    return subprocess.run(
        whole, check=True, stdout=subprocess.PIPE, text=True, env=environment
    ).stdout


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


def count_labelled(command: list[str], flags: list[str]) -> tuple[str, dict[str, Counter[str]]]:
    """The program itself starts and stops the count, and has files written under labels."""
    trigger = "desc: Trigger: Client Request: "
    counts: dict[str, Counter[str]] = {}
    with tempfile.TemporaryDirectory() as folder:
        output = callgrind(Path(folder, "callgrind.out"), ["--instr-atstart=no", *flags], command)
        for file in Path(folder).iterdir():
            lines = file.read_text().splitlines()
            for label in (line.removeprefix(trigger) for line in lines if line.startswith(trigger)):
                counts.setdefault(label, Counter()).update(count(lines))
    return output, counts


def run_bench(
    tool: Path, name: str, labels: list[str], flags: list[str]
) -> tuple[Any, dict[str, Counter[str]]]:
    command = [str(tool), "bench", name, "--json"]
    output, counts = count_labelled(command, ["--collect-atstart=no", *flags])
    if not all(label in counts and counts[label]["instructions"] for label in labels):
        sys.exit(f"callgrind did not count all of `retcon bench {name}`")
    return json.loads(output), {label: counts[label] for label in labels}
