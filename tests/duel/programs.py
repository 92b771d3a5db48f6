"""Runs the games named by $DUEL and $ARENA, and the demo script, and reads what they print."""

import json
import os
import re
import struct
import subprocess
import tempfile
import unittest
import zlib
from pathlib import Path

ARENA = os.environ["ARENA"]
DUEL = os.environ["DUEL"]
TOOL = os.environ["RETCON"]
DEMO = Path(__file__).resolve().parents[2] / "scripts" / "demo"
NO_DISPLAY = {**os.environ, "DISPLAY": "", "WAYLAND_DISPLAY": "", "SDL_VIDEODRIVER": "x11,dummy"}


class Program:
    """A process whose output is read as it comes."""

    def __init__(self, command, **options):
        self.process = subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options
        )
        self.output = ""

    def wait_for(self, pattern):
        while not (found := re.search(pattern, self.output)):
            line = self.process.stdout.readline()
            if not line:
                raise AssertionError(f"it ended without printing {pattern!r}:\n{self.output}")
            self.output += line
        return found

    def finish(self, status=0):
        """Waits for the end, and returns the rows of the summary."""
        self.output += self.process.stdout.read()
        if self.process.wait() != status:
            raise AssertionError(f"status {self.process.returncode}, not {status}:\n{self.output}")
        return dict(re.findall(r"^  (\S.*?)  +(.*)$", self.output, re.MULTILINE))

    def close(self):
        self.process.terminate()
        self.process.communicate()


class ProgramTest(unittest.TestCase):
    program = DUEL

    def start(self, *command, **options):
        program = Program(command, **options)
        self.addCleanup(program.close)
        return program

    def host(self, *flags, command="host"):
        """Returns the program and its address."""
        host = self.start(self.program, command, "--listen", "127.0.0.1:0", *flags)
        return host, host.wait_for(r"listening on (\S+)")[1]

    def join(self, address, *flags):
        return self.start(self.program, "join", address, "--headless", *flags)

    def scratch_path(self, name):
        return Path(self.enterContext(tempfile.TemporaryDirectory())) / name

    def record(self, *flags):
        """Returns the recording of a local match, and that match's summary."""
        path = self.scratch_path("match.rec")
        return path, self.start(self.program, "--headless", "--record", path, *flags).finish()

    def check_recording(self, path, played):
        """Both the game and the tool must play it to the state that the match ended in."""
        shown = self.start(self.program, "--headless", "--replay", path).finish()
        for row in ("outcome", "ticks", "final state", "player 0", "player 1"):
            self.assertEqual(shown[row], played[row])
        verified = json.loads(subprocess.check_output([TOOL, "replay", "verify", path, "--json"]))
        self.assertEqual((verified["ok"], verified["state"]), (True, played["final state"]))

    def check_screenshot(self, *flags):
        """Both the scene and the overlay must have been drawn."""
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "frame.png"
            self.start(self.program, *flags, "--screenshot", path).finish()
            (width, height), rows = read_png(path)
        self.assertEqual((width, height), (1280, 720))
        row_bytes = len(rows) // height
        for top, bottom in ((300, 540), (600, 720)):
            self.assertGreater(len(set(rows[top * row_bytes : bottom * row_bytes])), 100)


def xdotool(*arguments):
    return subprocess.run(["xdotool", *arguments], check=True, capture_output=True, text=True)


def focus_window(game):
    window = xdotool("search", "--sync", "--onlyvisible", "--name", f"Retcon {game}").stdout.strip()
    xdotool("windowfocus", "--sync", window)
    return window


def read_png(path):
    """Returns the size and the filtered pixel rows."""
    data, packed, at = path.read_bytes(), b"", 8
    while at < len(data):
        length, kind = struct.unpack_from(">I4s", data, at)
        if kind == b"IDAT":
            packed += data[at + 8 : at + 8 + length]
        at += length + 12
    return struct.unpack_from(">II", data, 16), zlib.decompress(packed)


def number(text):
    """The first whole number in a row of a summary."""
    return int(re.search(r"-?\d+", text)[0])
