#!/usr/bin/env python3
"""Prints every figure beside its target and baseline, and exits 1 if a count has got worse."""

import argparse
import os
import re
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import ledger
import parts
import tables
from catalogue import ROWS

PARTS = sorted({row.key.partition(".")[0] for row in ROWS})


def measure(plan: parts.Plan, chosen: set[str], jobs: int) -> ledger.Figures:
    with ThreadPoolExecutor(jobs) as pool:
        started = [pool.submit(job) for part, job in parts.counting_jobs(plan) if part in chosen]
    batches = [job.result() for job in started]
    batches += [job() for part, job in parts.timing_jobs(plan) if part in chosen]
    samples = [sample for batch in batches for sample in batch]
    by_key = defaultdict(list)
    # A quick run counts too few ticks for the ratio of two counts to mean much.
    for key, value in samples + ([] if plan.quick else parts.growths(samples)):
        by_key[key].append(value)
    return {key: ledger.figure_of(values) for key, values in by_key.items()}


def describe_machine() -> str:
    found = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    processor = found[1] if found else "an unnamed processor"
    return f"The times are from a machine with {os.cpu_count()} cores of an {processor}."


def check(arguments: argparse.Namespace, chosen: set[str]) -> int:
    record = ledger.read_record()
    plan = parts.Plan(arguments.programs, arguments.quick, arguments.first_seed)
    figures = measure(plan, chosen, arguments.jobs)
    recorded = record.runs["quick" if arguments.quick else "whole"]
    verdicts = ledger.judge(figures, recorded, chosen, same_seeds=arguments.first_seed == 1)
    print(tables.terminal_table(figures, verdicts), end="", flush=True)

    faults = [f"{key} {fault}" for key, fault in verdicts.faults.items()]
    if tables.page_with(record) != tables.PAGE.read_text():
        faults.append(f"the tables of {tables.PAGE} are not those of {ledger.RECORDED}")
    print(f"\n{len(verdicts.ceilings)} counts were compared with their ceilings.")
    if verdicts.improved:
        print(f"Well under their ceilings, which --record lowers: {', '.join(verdicts.improved)}")
    for fault in faults:
        print(f"bench: {fault}", file=sys.stderr)
    if faults:
        print("bench: if that is meant, run scripts/bench --record", file=sys.stderr)
    return 1 if faults else 0


def record_anew(arguments: argparse.Namespace, chosen: set[str]) -> int:
    record = ledger.read_record()
    for name in ("quick", "whole"):
        plan = parts.Plan(arguments.programs, name == "quick", 1)
        run = record.runs[name]
        kept = {key: figure for key, figure in run.items() if key.partition(".")[0] not in chosen}
        record.runs[name] = kept | measure(plan, chosen, arguments.jobs)
    if any(part in chosen for part, _ in parts.timing_jobs(plan)):
        record.machine = describe_machine()
    ledger.write_record(record)
    tables.PAGE.write_text(tables.page_with(record))
    figures = record.runs["whole"]
    print(tables.terminal_table(figures, ledger.judge(figures, figures, set(PARTS), True)), end="")
    return 0


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__, allow_abbrev=False)
    how = parser.add_mutually_exclusive_group()
    how.add_argument("--quick", action="store_true", help="the counts alone, on fewer seeds")
    how.add_argument("--record", action="store_true", help="renew the ceilings, tables and plots")
    parser.add_argument(
        "--only",
        nargs="+",
        choices=PARTS,
        default=PARTS,
        metavar="PART",
        help=f"of {', '.join(PARTS)}",
    )
    parser.add_argument(
        "--first-seed", type=int, default=1, help="others are held to the targets alone"
    )
    parser.add_argument(
        "--jobs", type=int, default=len(os.sched_getaffinity(0)), help="counts to take at once"
    )
    parser.add_argument(
        "--programs", type=Path, default=Path("build/bin"), help="the folder of an optimised build"
    )
    arguments = parser.parse_args()
    if arguments.record and arguments.first_seed != 1:
        parser.error("--record takes no other seeds")
    if arguments.jobs < 1 or arguments.first_seed < 0:
        parser.error("--jobs must be at least 1, and --first-seed at least 0")
    try:
        return (record_anew if arguments.record else check)(arguments, set(arguments.only))
    except subprocess.CalledProcessError as error:
        print(f"bench: `{' '.join(error.cmd)}` exited with {error.returncode}", file=sys.stderr)
    except (OSError, ValueError) as error:
        print(f"bench: {error}", file=sys.stderr)
    return 1


if __name__ == "__main__":
    sys.exit(main())
