"""Runs the duel program named by $DUEL, and the demo script, and reads what they print."""

import os
import re
import subprocess
import unittest
from pathlib import Path

DUEL = os.environ["DUEL"]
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
    def start(self, *command, **options):
        program = Program(command, **options)
        self.addCleanup(program.close)
        return program

    def host(self, *flags):
        """Returns the program and its address."""
        host = self.start(DUEL, "host", "--listen", "127.0.0.1:0", *flags)
        return host, host.wait_for(r"listening on (\S+)")[1]

    def join(self, address, *flags):
        return self.start(DUEL, "join", address, "--headless", *flags)


def number(text):
    """The first whole number in a row of a summary."""
    return int(re.search(r"-?\d+", text)[0])
