"""Runs the binary that the environment variable RETCON names."""

import functools
import json
import operator
import os
import pty
import subprocess
import tempfile
import unittest
from pathlib import Path

import effect_audit
import oracle
from scenarios import to_toml

RETCON = os.environ["RETCON"]
SAMPLES = Path(__file__).parents[1] / "compatibility/samples"
HANG_SECONDS = 120


def retcon(*arguments, **options) -> subprocess.CompletedProcess:
    command = [RETCON, *map(str, arguments)]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    return subprocess.run(command, text=True, timeout=HANG_SECONDS, check=False, **options)


def on_a_terminal(*arguments) -> str:
    """What the command writes to a terminal as its stderr."""
    screen, terminal = pty.openpty()
    retcon(*arguments, stderr=terminal)
    os.write(terminal, b"$")
    shown = b""
    while not shown.endswith(b"$"):
        shown += os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)
    return shown[:-1].decode()


def events(machine: dict, kind: str) -> list[dict]:
    return [event for event in machine["events"] if event["kind"] == kind]


def departures(machine: dict) -> dict[int, int]:
    return {event["player"]: event["tick"] for event in events(machine, "left")}


def seat_changes(machine: dict, player: int) -> list[tuple[str, int]]:
    changes = [event for event in machine["events"] if event["kind"] in ("joined", "left")]
    return [(event["kind"], event["tick"]) for event in changes if event["player"] == player]


def xor(mixers: dict[int, int]) -> str:
    return f"{functools.reduce(operator.xor, mixers.values(), 0):016x}"


def verdict(answer: dict) -> tuple:
    return answer["tick"], answer["state"], answer["field"]


def statuses(machines: list[dict]) -> list[str]:
    return [machine["status"] for machine in machines]


class ToolTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.traces = self.folder / "new" / "traces"

    def write(self, scenario: dict | str | bytes, name: str = "scenario.toml") -> Path:
        text = to_toml(scenario) if isinstance(scenario, dict) else scenario
        path = self.folder / name
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return path

    def sim(self, scenario, *flags, status: int = 0) -> list[dict]:
        """Returns the machines of the report, and leaves their traces for `trace`."""
        path = scenario if isinstance(scenario, Path) else self.write(scenario)
        done = retcon("sim", path, "--json", "--trace", self.traces, *flags)
        self.assertEqual(done.returncode, status, done.stderr + done.stdout)
        report = json.loads(done.stdout)
        self.assertIs(report["ok"], status == 0)
        self.stderr = done.stderr
        return report["machines"]

    def recorded(self, scenario: dict, name: str = "match.rec") -> Path:
        """Leaves the report in `machines`."""
        self.machines = self.sim(scenario, "--record", self.folder / name)
        return self.folder / name

    def recorded_foreign(self, game: str, kind="cart", field="place", notes="") -> Path:
        command = [os.environ["FOREIGN_GAME"], game, kind, field, notes]
        return self.write(subprocess.check_output(command, timeout=HANG_SECONDS), "foreign.rec")

    def answer(self, *arguments, status: int = 0) -> dict:
        """What any command prints with --json."""
        done = retcon(*arguments, "--json")
        self.assertEqual(done.returncode, status, done.stderr + done.stdout)
        answer = json.loads(done.stdout)
        self.assertIs(answer["ok"], status == 0)
        self.stderr = done.stderr
        return answer

    def trace_lines(self, machine: int | str) -> list[dict]:
        text = (self.traces / f"machine-{machine}.jsonl").read_text()
        return [json.loads(line) for line in text.splitlines()]

    def lines_of(self, machine: int | str, kind: str) -> list[dict]:
        return [line for line in self.trace_lines(machine) if line["type"] == kind]

    def trace(self, machine: int | str) -> list[dict]:
        """Without what differs from machine to machine."""
        keys = ("tick", "inputs", "state")
        return [{key: line[key] for key in keys} for line in self.lines_of(machine, "tick")]

    def assert_same_ticks(self, actual: list[dict], expected: list[dict]):
        # Line by line, because a diff of two whole traces takes minutes.
        for line, wanted in zip(actual, expected, strict=False):
            self.assertEqual(line, wanted)
        self.assertEqual(len(actual), len(expected))

    def assert_as_offline(self, scenario: dict, *machines: dict):
        """Each machine finished, and its every tick is that of an offline run."""
        for machine in machines:
            self.assertEqual(machine["status"], "finished", machine)
            expected = oracle.play(scenario, departures(machine))
            self.assert_same_ticks(self.trace(machine["id"]), expected)
            self.assertEqual(machine["confirmed_tick"], expected[-1]["tick"])
            self.assertEqual(machine["state"], expected[-1]["state"])
            self.assert_effects_among_peers(machine)

    def assert_follows_its_inputs(self, machine: dict):
        """For inputs that the scenario does not fix: the trace adds up to the reported state."""
        state = 0
        for line in self.trace(machine["id"]):
            state = oracle.step(state, line["tick"], line["inputs"])
            self.assertEqual(line["state"], f"{state:016x}")
        self.assertEqual(machine["state"], f"{state:016x}")
        self.assert_effects_among_peers(machine)

    def assert_effects_among_peers(self, machine: dict):
        faults = effect_audit.faults_among_peers(self.trace_lines(machine["id"]), machine)
        self.assertEqual(faults[:5], [], machine["id"])

    def assert_follows_the_server(self, scenario: dict, machines: list[dict]):
        """The server's trace adds up, and so does each state in the report."""
        lines, ticks = self.trace("server"), oracle.tick_range(scenario)
        self.assertEqual([line["tick"] for line in lines], list(ticks))
        history = list(oracle.serve(scenario, [line["inputs"] for line in lines]))
        for line, mixers in zip(lines, history, strict=True):
            self.assertEqual(line["state"], xor(mixers), line)
        mixers_by_tick = dict(zip(ticks, history, strict=True))
        for machine in machines:
            if machine["status"] == "finished":
                self.assertEqual(machine["confirmed_tick"], ticks[-1])
            mixers = history[machine["confirmed_tick"] - ticks.start]
            if machine["role"] == "player":
                mixers = {0: mixers.get(machine["id"], 0)}
            self.assertEqual(machine["state"], xor(mixers), machine["id"])
            told = self.trace_lines(machine["id"])
            faults = effect_audit.faults_with_a_server(told, machine, mixers_by_tick)
            self.assertEqual(faults[:5], [], machine["id"])
