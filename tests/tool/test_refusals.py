"""Bad scenarios and bad usage end with status 2 and a message that names the cause."""

import json
import math
import os

from harness import ToolTest, retcon
from scenarios import event, one_way

GOOD = {"game": "mixer", "ticks": 10}
SERVED = {"mode": "server"}


def rows(*inputs) -> dict:
    return {"player": [{"id": 0, "inputs": list(inputs)}]}


def tracks(**options) -> dict:
    return SERVED | {"game": "tracks", "options": {"file": "absent.jsonl"} | options}


def shot(*values) -> dict:
    return tracks() | {"player": [{"id": 0, "shots": [[0, 7, 0, 0], list(values)]}]}


def served(*events) -> dict:
    return SERVED | {"event": list(events)}


def overrides(*items) -> dict:
    return {"link": {"override": [{"from": 0, "to": 1} | item for item in items]}}


# What to add to a good scenario, the key to be named, and part of the cause.
UNKNOWN_KEYS = [
    ({"tiks": 1}, "tiks", "unknown key"),
    ({"link": {"rtt": 1}}, "link.rtt", "rtt_ms"),
    (overrides({"los": 1}), "link.override[0].los", "unknown key"),
    ({"machine": [{"id": 0, "rate": 1}]}, "machine[0].rate", "unknown key"),
    ({"player": [{"id": 0, "input": []}]}, "player[0].input", "unknown key"),
    ({"event": [{"at": 0, "do": "cut"}]}, "event[0].at", "unknown key"),
    ({"event": [event(0, "kill", machine=0, for_ms=1)]}, "event[0].for_ms", "unknown key"),
    ({"event": [event(0, "cut", machine=0)]}, "event[0].machine", "unknown key"),
    ({"event": [event(0, "cut", kbps=1)]}, "event[0].kbps", "unknown key"),
    ({"event": [event(0, "set_link", machine=0)]}, "event[0].machine", "unknown key"),
    ({"options": {"file": "x"}}, "options.file", "unknown key"),
    ({"game": "duel", "options": {"x": 1}}, "options.x", "unknown key"),
    (tracks(grid=1), "options.grid", "precision"),
]

NOT_BUILT = [
    ({"version": 2, "novelty": 1}, "version", "newer"),
]

BAD_VALUES = [
    ({"game": "duel", "players": 3}, "players", "from 1 to 2"),
    ({"game": "chess"}, "game", "mixer, mixer-analog, duel"),
    ({"game": 1}, "game", "a string"),
    ({"mode": "mesh"}, "mode", "peers, lockstep, relay"),
    ({"ticks": 0}, "ticks", "from 1 to 10000000, not 0"),
    ({"ticks": 10**12}, "ticks", "10000000"),
    ({"ticks": 1.5}, "ticks", "an integer"),
    ({"ticks": "10"}, "ticks", 'not "10"'),
    ({"players": 9}, "players", "from 1 to 8"),
    ({"players": 2**32 + 2}, "players", "from 1 to 8"),
    ({"spectators": 33}, "spectators", "from 0 to 32"),
    ({"tick_rate": 0}, "tick_rate", "from 1 to 1000"),
    ({"start_tick": 2**53 + 1}, "start_tick", str(2**53)),
    ({"seed": -1}, "seed", "from 0"),
    ({"input_delay": -1}, "input_delay", "from 0 to 255"),
    ({"input_delay": "fast"}, "input_delay", '"auto"'),
    ({"max_prediction": 257}, "max_prediction", "256"),
    ({"timeout_ms": 0}, "timeout_ms", "from 1"),
    ({"secure": 0}, "secure", "true or false"),
    ({"host_migration": True}, "host_migration", "is for mode"),
    ({"link": 1}, "link", "a table"),
    ({"link": {"loss": 1.5}}, "link.loss", "from 0 to 1"),
    ({"link": {"loss": math.nan}}, "link.loss", "nan"),
    ({"link": {"loss": True}}, "link.loss", "a number"),
    ({"link": {"rtt_ms": math.inf}}, "link.rtt_ms", "inf"),
    ({"link": {"jitter_ms": -1}}, "link.jitter_ms", "from 0"),
    ({"link": {"kbps": -1}}, "link.kbps", "from 0"),
    ({"link": {"kbps": "64k"}}, "link.kbps", 'not "64k"'),
    ({"link": {"kbps": math.inf}}, "link.kbps", "inf"),
    (overrides({"kbps": math.nan}), "link.override[0].kbps", "nan"),
    ({"event": [event(0, "set_link", kbps=-1)]}, "event[0].kbps", "from 0"),
    ({"event": [event(0, "set_link", to=1, kbps=1)]}, "event[0].from", "missing"),
    ({"congestion_control": "off"}, "congestion_control", "true or false"),
    (overrides({"to": 0}), "link.override[0].to", "differ"),
    (overrides({"to": 2}), "link.override[0].to", "from 0 to 1"),
    (overrides({}, {}), "link.override[1]", "same from and to"),
    ({"machine": {"id": 0}}, "machine", "a list"),
    ({"machine": [1]}, "machine[0]", "a table"),
    ({"machine": [{}]}, "machine[0].id", "missing"),
    ({"machine": [{"id": "server"}]}, "machine[0].id", "relay mode"),
    ({"machine": [{"id": 0}, {"id": 0}]}, "machine[1].id", "twice"),
    ({"machine": [{"id": 0, "clock_rate": 0}]}, "machine[0].clock_rate", "from 0.1 to 10"),
    ({"machine": [{"id": 0, "frame_rate": 0}]}, "machine[0].frame_rate", "from 1"),
    ({"machine": [{"id": 0, "start_ms": 1e18}]}, "machine[0].start_ms", "86400000"),
    ({"game": "duel", "machine": [{"id": 0, "bug_at_tick": 1}]}, "machine[0].bug_at_tick", "mixer"),
    ({"game": "duel", "options": {"leak_at_tick": 1}}, "options.leak_at_tick", "mixer"),
    ({"player": [{"id": 2}]}, "player[0].id", "from 0 to 1"),
    ({"player": [{"id": 1}, {"id": 1}]}, "player[1].id", "twice"),
    (rows(5), "player[0].inputs[0]", "a list"),
    (rows([0, 1], [1, 2, 3]), "player[0].inputs[1]", "[tick, buttons]"),
    (rows([4, 1], [4, 2]), "player[0].inputs[1]", "ascend"),
    (rows([0, 65536]), "player[0].inputs[0][1]", "from 0 to 65535"),
    (rows([0, 0, 32768, 0]) | {"game": "mixer-analog"}, "player[0].inputs[0][2]", "to 32767"),
    (rows([0, 0, 2, 0, 0, 0, 0, 0]) | {"game": "duel"}, "player[0].inputs[0][2]", "from 0 to 1"),
    ({"event": [{"do": "cut"}]}, "event[0].at_ms", "missing"),
    ({"event": [event(1e300, "cut")]}, "event[0].at_ms", "from 0"),
    ({"event": [event(0, "explode")]}, "event[0].do", "cut, heal, kill"),
    ({"event": [event(0, "cut", to=1)]}, "event[0].from", "missing"),
    ({"event": [one_way(0, "heal", 0, 5)]}, "event[0].to", "from 0 to 1"),
    ({"event": [event(0, "kill")]}, "event[0].machine", "missing"),
    ({"event": [event(0, "freeze", machine=0)]}, "event[0].for_ms", "missing"),
    (
        {"spectators": 1, "event": [event(0, "set_input_delay", machine=2, ticks=1)]},
        "event[0].machine",
        "no player",
    ),
    ({"spectators": 32, "event": [event(0, "cut")] * 100}, "event[89]", "100000"),
]

BAD_FOR_A_SERVER = [
    (SERVED | {"players": 1025}, "players", "from 1 to 1024"),
    (SERVED | {"players": 1000, "spectators": 25}, "spectators", "from 0 to 24"),
    (SERVED | {"client_bytes_per_second": -1}, "client_bytes_per_second", "from 0"),
    ({"client_bytes_per_second": 9000}, "client_bytes_per_second", 'mode = "server"'),
    ({"options": {"snapshot_every": 2}}, "options.snapshot_every", 'mode = "server"'),
    (served(event(5, "join", machine="server")), "event[0].machine", "only a client"),
    (served(*[event(5, "join", machine=1)] * 2), "event", "machine 1 joins twice"),
    (served(event(5, "leave", machine=1), event(9, "join", machine=1)), "event", "before the join"),
    ({"game": "tracks"}, "game", 'needs mode = "server"'),
    (tracks() | {"mode": "relay"}, "mode", 'needs mode = "server"'),
    (SERVED | {"game": "tracks"}, "game", "options.file"),
    (SERVED | {"game": "tracks", "options": {}}, "options.file", "missing"),
    (tracks(), "options.file", "absent.jsonl: cannot read it: No such file"),
    (tracks(file="."), "options.file", "Is a directory"),
    (tracks(file=""), "options.file", "must name a file"),
    (tracks(precision=0), "options.precision", "a number from"),
    (tracks(snapshot_every=0), "options.snapshot_every", "from 1"),
    (tracks(max_entities=0), "options.max_entities", "from 1"),
    (tracks(display="smooth"), "options.display", "interpolate, extrapolate"),
    (tracks(interpolation_delay_ms=-1), "options.interpolation_delay_ms", "from 0"),
    (tracks(extrapolation_window_ms=-1), "options.extrapolation_window_ms", "from 0"),
    (tracks(compensation_window_ms=-1), "options.compensation_window_ms", "from 0"),
    (tracks(claim_tolerance=math.nan), "options.claim_tolerance", "nan"),
    (tracks(radius=-1), "options.radius", "from 0"),
    (tracks(interpolation_delay_ms="adaptive"), "options.interpolation_delay_ms", '"auto"'),
    (tracks(interpolation_delay_ms=0.5), "options.interpolation_delay_ms", "whole number"),
    (
        tracks(compensation_window_ms=5000) | {"tick_rate": 1000},
        "options.compensation_window_ms",
        "4096 ms",
    ),
    (tracks(trace_frames=1), "options.trace_frames", "true or false"),
    ({"player": [{"id": 0, "shots": []}]}, "player[0].shots", "is for tracks, not for mixer"),
    (tracks() | {"player": [{"id": 0, "shots": [0, 7, 0, 0]}]}, "player[0].shots[0]", "a list"),
    (shot(0, 7, 0), "player[0].shots[1]", "[at_ms, id, dx, dz]"),
    (shot(0, 7, 0, 0, 0, 0), "player[0].shots[1]", "has 6 values"),
    (shot(-1, 7, 0, 0), "player[0].shots[1][0]", "from 0"),
    (shot(0, 7.5, 0, 0), "player[0].shots[1][1]", "whole number"),
    (shot(0, 2**53 + 1, 0, 0), "player[0].shots[1][1]", f"not {2**53 + 1}"),
    (shot(0, 7, math.nan, 0), "player[0].shots[1][2]", "nan"),
    (shot(0, 7, 0, "0"), "player[0].shots[1][3]", "a number"),
    (shot(0, 7, 0, 0, math.inf), "player[0].shots[1][4]", "inf"),
    (tracks(leak_at_tick=1), "options.leak_at_tick", "mixer"),
]


class Refusals(ToolTest):
    def assert_refused(self, arguments: list, *parts: str):
        done = retcon(*arguments)
        self.assertEqual((done.returncode, done.stdout), (2, ""), done.stderr)
        for part in parts:
            self.assertIn(part, done.stderr)

    def test_a_bad_key_is_named_with_its_file_and_cause(self):
        for keys, key, cause in UNKNOWN_KEYS + NOT_BUILT + BAD_VALUES + BAD_FOR_A_SERVER:
            with self.subTest(key=key, cause=cause):
                path = self.write(GOOD | keys)
                self.assert_refused(["sim", path], str(path), f" {key}: ", cause)

    def test_game_and_ticks_are_required(self):
        self.assert_refused(["sim", self.write({"ticks": 1})], "game: is required")
        self.assert_refused(["sim", self.write({"game": "mixer"})], "ticks: is required")

    def test_the_message_gives_the_line(self):
        start = 'game = "mixer"\nticks = 1\n'
        self.assert_refused(["sim", self.write(start + "[link]\nloss = 2")], ".toml:4: link.loss")
        self.assert_refused(["sim", self.write(start + "mode = relay")], ".toml:3:", "mode = relay")
        self.assert_refused(["sim", self.write(start + "ticks = 2")], ".toml:3:", "ticks")

    def test_what_is_not_a_text_file(self):
        self.assert_refused(["sim", self.folder / "absent.toml"], "absent.toml", "No such file")
        self.assert_refused(["sim", self.folder], "Is a directory")
        self.assert_refused(["sim", self.write('game = "mixer"'.encode("utf-16"))], "utf-8")

    def test_a_huge_or_endless_scenario(self):
        path = self.write(GOOD)
        os.truncate(path, 2**33)
        self.assert_refused(["sim", path], "16 MiB")
        self.assert_refused(["sim", "/dev/zero"], "16 MiB")

    def test_deep_nesting(self):
        for text in (
            "a = " + "[" * 100_000,
            "a." * 100_000 + "a = 1",
            "[" + '"=,".' * 100_000 + "a]",
            "a = {b = '''\n'\"#'''', " + "c." * 100_000 + "c = 1}",
            'a = {b = "\\"#", ' + "c." * 100_000 + "c = 1}",
        ):
            with self.subTest(text[:30]):
                self.assert_refused(["sim", self.write(text)], "nested too deeply")

    def test_with_json_the_refusal_is_an_object_too(self):
        done = retcon("sim", self.write(GOOD | {"tiks": 1}), "--json")
        report = json.loads(done.stdout)
        self.assertEqual((done.returncode, report["ok"]), (2, False))
        self.assertEqual(done.stderr, f"retcon: {report['error']}\n")

    def test_bad_usage(self):
        path = self.write(GOOD)
        for arguments, cause in (
            ([], "a command is required"),
            (["dance"], "dance"),
            (["sim"], "SCENARIO"),
            (["sim", path, "--fast"], "--fast"),
            (["sim", path, "--seed", "-1"], "--seed"),
            (["sim", path, "--seed", "1x"], "--seed"),
            (["sim", path, "--seed", 2**64], "--seed"),
            (["check"], "SCENARIO"),
            (["check", self.folder / "none.toml"], "none.toml: cannot read it"),
            (["replay"], "verify, diff, info or report"),
            (["replay", "diff", path], "B is required"),
            (["replay", "verify", self.folder / "none.rec"], "none.rec: cannot be read: No such"),
            (["replay", "info", self.folder], "not a regular file"),
            (["replay", "info", "/dev/zero"], "not a regular file"),
            (["bench", "x"], 'no benchmark "x"'),
            (["play", path, "--machine", 0], "--listen"),
            (["play", path, "--machine", 0, "--listen", "7000"], "--listen"),
        ):
            with self.subTest(arguments):
                self.assert_refused(arguments, cause)

    def test_bad_usage_of_play(self):
        watched = GOOD | {"spectators": 1}
        for scenario, arguments, cause in (
            (GOOD, [2], "its machines are 0, 1"),
            (GOOD, ["server"], 'no machine "server"'),
            (GOOD, [0, "--peer", "127.0.0.1:1"], "MACHINE=HOST:PORT"),
            (GOOD, [0, "--peer", "0=127.0.0.1:1"], "this machine"),
            (GOOD, [0, "--peer", "1=127.0.0.1:70000"], "70000"),
            (GOOD, [0, "--peer", "1=127.0.0.1:1", "--peer", "1=127.0.0.1:2"], "twice"),
            (GOOD, [0, "--wait", "nan"], "--wait"),
            (GOOD, [0, "--key", "file"], "does not say secure = true"),
            (GOOD | {"mode": "relay"}, [0], "--peer server="),
            (GOOD | SERVED, [0], "--peer server="),
            (GOOD | SERVED | {"players": 500}, [500], "6, 7, ..., 499, server"),
            (watched, [2], "a spectator needs --peer"),
        ):
            with self.subTest(arguments):
                command = ["play", self.write(scenario), "--listen", "127.0.0.1:0", "--machine"]
                self.assert_refused(command + arguments, cause)

    def test_output_that_cannot_be_written(self):
        path = self.write(GOOD)
        self.assert_refused(["sim", path, "--trace", path / "traces"], "--trace", "Not a directory")
        (self.folder / "machine-1.jsonl").symlink_to("/dev/full")
        self.assert_refused(["sim", path, "--trace", self.folder], "machine-1.jsonl", "No space")
        self.assert_refused(["sim", path, "--record", path / "x"], "--record", "Not a directory")
        self.assert_refused(["sim", path, "--record", path], "--record", "the scenario itself")
        self.assert_refused(["sim", path, "--record-all", path], "--record-all", "Not a directory")
        self.assert_refused(["sim", path, "--record", "/dev/full"], "--record", "No space")
        with open("/dev/full", "w") as full:
            done = retcon("sim", path, stdout=full)
        self.assertEqual(done.returncode, 2)
        self.assertIn("cannot write the report", done.stderr)

    def test_help_is_no_refusal(self):
        done = retcon("play", "--help")
        self.assertEqual(done.returncode, 0)
        self.assertIn("--peer", done.stdout)
