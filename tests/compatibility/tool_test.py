"""The tool and the room server keep what interface.txt lists, and open every stored file.

RETCON names the tool. With RECORD=1, what is new is added to the list, as it is for a release.
"""

import http.client
import json
import os
import re
import subprocess
import tempfile
import unittest
from collections.abc import Iterator
from pathlib import Path

RETCON = os.environ["RETCON"]
SAMPLES = Path(__file__).parent / "samples"
RECORD = Path(__file__).parent / "interface.txt"
SERVE = SAMPLES / "serve-1.toml"


def retcon(*arguments, status=0) -> str:
    command = [RETCON, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    assert done.returncode == status, f"{command}: {done.returncode}\n{done.stdout}{done.stderr}"
    return done.stdout if status < 2 else done.stderr


def answer(*arguments, status=0) -> dict:
    return json.loads(retcon(*arguments, "--json", status=status))


def flags_of(*command: str) -> Iterator[str]:
    usage, _, subcommands = retcon(*command, "--help").partition("Subcommands:")
    name = " ".join(["retcon", *command])
    for names in re.findall(r"^  ([-A-Z][-\w,]*)", usage, re.MULTILINE):
        yield from (f"{name} {flag}" for flag in names.split(","))
    for subcommand in re.findall(r"^  (\w+)", subcommands, re.MULTILINE):
        yield from flags_of(*command, subcommand)


def keys_of(value, path: str) -> Iterator[str]:
    if isinstance(value, list):
        for item in value:
            yield from keys_of(item, f"{path}[]")
    elif isinstance(value, dict):
        for key, item in value.items():
            yield f"{path}.{key}"
            yield from keys_of(item, f"{path}.{key}")


class Case(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def write(self, name: str, text: str) -> Path:
        (self.folder / name).write_text(text)
        return self.folder / name

    def trace(self, machine) -> list[dict]:
        lines = (self.folder / f"machine-{machine}.jsonl").read_text().splitlines()
        return [json.loads(line) for line in lines]


class Interface(Case):
    def assert_kept(self, section: str, found):
        found = {f"{section}: {item}" for item in found}
        recorded = set(RECORD.read_text().splitlines())
        wanted = {line for line in recorded if line.startswith(f"{section}: ")}
        self.assertEqual(sorted(wanted - found), [], "these are gone")
        if os.environ.get("RECORD"):
            RECORD.write_text("".join(f"{line}\n" for line in sorted(recorded | found)))
        else:
            self.assertTrue(wanted)

    def test_commands_and_flags(self):
        self.assert_kept("flag", flags_of())

    def test_keys_of_reports_and_traces(self):
        found = []

        def run(*arguments, status=0):
            name = " ".join(arguments[:2]) if arguments[0] == "replay" else arguments[0]
            found.extend(keys_of(answer(*arguments, status=status), f"{name} "))

        mixer = 'game = "mixer"\nticks = 200\nlink = {rtt_ms = 100}\n'
        bug = "machine = [{id = 1, bug_at_tick = 100}]\n"
        for scenario, status, machines in [
            (self.write("server.toml", mixer + bug + 'mode = "server"'), 0, (0, "server")),
            (SAMPLES / "scenario-1-tracks.toml", 0, (0, "server")),
            (self.write("bug.toml", mixer + bug), 1, (0,)),
        ]:
            run("sim", scenario, "--trace", self.folder, "--record-all", self.folder, status=status)
            for line in (line for machine in machines for line in self.trace(machine)):
                found.extend(keys_of(line, f"trace {line['type']} "))
        sound, faulty = self.folder / "machine-0.rec", self.folder / "machine-1.rec"
        run("replay", "verify", sound)
        run("replay", "verify", faulty, status=1)
        run("replay", "diff", sound, faulty, status=1)
        run("replay", "info", sound)
        run("replay", "report", sound)
        run("check", self.write("sound.toml", 'game = "mixer"\nticks = 20'))
        run("check", self.write("leak.toml", mixer + "options.leak_at_tick = 9"), status=1)
        run("soak", "--seeds", 1, "--mode", "peers")
        run("token", "--key", SAMPLES / "sample.key", "--machine", 0, "-o", self.folder / "token")
        alone = self.write("alone.toml", 'game = "mixer"\nticks = 2\nplayers = 1')
        run("play", alone, "--machine", 0, "--listen", "127.0.0.1:0")
        self.assert_kept("key", found)

    def serve(self) -> dict[str, str]:
        """Returns the address of each port, by the event that logs it."""
        command = [RETCON, "serve", SERVE]
        server = self.enterContext(subprocess.Popen(command, stderr=subprocess.PIPE, text=True))
        self.addCleanup(server.kill)
        logged = {}
        while not {"listening", "api_listening"} <= logged.keys():
            line = json.loads(server.stderr.readline())
            logged[line["event"]] = line["message"]
        return logged

    def test_routes_and_metrics(self):
        ports, found = self.serve(), []
        secret = (SAMPLES / "sample.secret").read_text().strip()

        def call(method, route, room=0, body=None, secret=secret):
            connection = http.client.HTTPConnection(ports["api_listening"], timeout=60)
            self.addCleanup(connection.close)
            path = route.replace("ID", str(room))
            connection.request(method, path, body, {"Authorization": f"Bearer {secret}"})
            response = connection.getresponse()
            text, name = response.read().decode(), f"{method} {route} {response.status} "
            if route == "/metrics":
                return found.extend(name + m for m in re.findall(r"^# TYPE (.*)", text, re.M))
            found.extend(keys_of(json.loads(text), name))
            return json.loads(text)

        room = call("POST", "/rooms", body='{"kind": "pair"}')["id"]
        call("POST", "/rooms", body='{"kind": "none"}')
        call("GET", "/rooms")
        call("GET", "/rooms", secret="wrong")
        call("GET", "/health", secret="")
        call("GET", "/metrics")
        call("DELETE", "/rooms/ID", room)
        call("DELETE", "/rooms/ID", room - 1)
        addresses = ("--server", ports["listening"], "--api", ports["api_listening"])
        found.extend(keys_of(answer("load", SERVE, "--seconds", 0.2, *addresses), "load "))
        self.assert_kept("rooms", found)


class StoredFiles(Case):
    """The programs beside this play the recordings of their own game, and use the token."""

    def test_every_recording_is_described_and_plotted(self):
        recordings = sorted(SAMPLES.glob("*.rec"))
        self.assertGreaterEqual(len(recordings), 8)
        for recording in recordings:
            info = answer("replay", "info", recording)
            self.assertEqual(info["game"], recording.stem.partition("-")[0])
            self.assertEqual((info["format_version"], info["cut_off"]), (1, False))
            retcon("replay", "report", recording, "-o", self.folder / "page.html")

    def test_the_tools_own_recordings_repeat(self):
        for name, tick in [("mixer-peers", 1119), ("mixer-server", 1119), ("tracks-server", 99)]:
            verdict = answer("replay", "verify", SAMPLES / f"{name}.rec")
            self.assertEqual((verdict["ok"], verdict["tick"]), (True, tick))

    def test_a_scenario_with_tracks_plays(self):
        answer("sim", SAMPLES / "scenario-1-tracks.toml", "--trace", self.folder)
        shots = [line["verdict"] for line in self.trace("server") if line["type"] == "shot"]
        self.assertEqual(shots, ["hit", "miss", "refused"])
        last = [line for line in self.trace(0) if line["type"] == "frame"][-1]
        self.assertEqual(last["entities"], [[7, 90, 0, 12.5], [9, -4.125, 3, 0]])

    def test_a_newer_version_of_each_text_is_refused_as_such(self):
        for name in ("serve-1.toml", "scenario-1-tracks.toml", "tracks-1.jsonl"):
            self.write(name, re.sub(r"(version\W+)1", r"\g<1>2", (SAMPLES / name).read_text()))
        scenario = self.folder / "scenario-1-tracks.toml"
        self.assertIn(
            "newer format", retcon("serve", self.folder / SERVE.name, "--check", status=2)
        )
        self.assertIn("newer format", retcon("sim", scenario, status=2))
        scenario.write_text((SAMPLES / scenario.name).read_text())
        self.assertIn("version must be 1", retcon("sim", scenario, status=2))
