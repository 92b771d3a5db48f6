"""The duel program in a window, driven by real X events. Run it under xvfb-run."""

import struct
import subprocess
import tempfile
import zlib
from pathlib import Path

from programs import DEMO, DUEL, ProgramTest, number

START_X = -220
DELAY_SLIDER_MIDDLE = ("1005", "610")


def xdotool(*arguments):
    return subprocess.run(["xdotool", *arguments], check=True, capture_output=True, text=True)


def focus_window():
    window = xdotool("search", "--sync", "--onlyvisible", "--name", "Retcon duel").stdout.strip()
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


class Window(ProgramTest):
    # The window takes input while it waits for the guest, so no test races against the match.

    def test_keys_move_the_fighter_and_a_slider_slows_the_link(self):
        flags = ("--ticks", "120", "--skill", "0")
        host, address = self.host("--bot", *flags)
        window = focus_window()
        xdotool("mousemove", "--window", window, *DELAY_SLIDER_MIDDLE, "click", "1")
        xdotool("keydown", "d")
        self.addCleanup(xdotool, "keyup", "d")
        guest = self.join(address, *flags)

        summary, guest_summary = host.finish(), guest.finish()
        self.assertEqual(summary["final state"], guest_summary["final state"])
        self.assertGreater(number(guest_summary["player 0"].split("x =")[1]), START_X)
        self.assertAlmostEqual(number(summary["added to the link"]), 125, delta=20)
        self.assertGreater(number(guest_summary["ping"]), 90)

    def test_leaving_is_heard_by_the_opponent(self):
        host, address = self.host()
        focus_window()
        guest = self.join(address)
        for player in (host, guest):
            player.wait_for("started")
        xdotool("key", "Escape")
        self.assertEqual(host.finish()["outcome"], "left")
        self.assertEqual(guest.finish()["outcome"], "opponent left")

    def test_the_screenshot_shows_a_scene_and_the_overlay(self):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "duel.png"
            self.start(DUEL, "--bot", "--ticks", "30", "--screenshot", path).finish()
            (width, height), rows = read_png(path)
        self.assertEqual((width, height), (1280, 720))
        row_bytes = len(rows) // height
        for top, bottom in ((300, 540), (600, 720)):
            self.assertGreater(len(set(rows[top * row_bytes : bottom * row_bytes])), 100)

    def test_closing_the_demo_early_is_no_failure(self):
        demo = self.start(DEMO, "600")
        demo.wait_for("in the window")
        focus_window()
        xdotool("key", "Escape")
        demo.finish()
        self.assertIn("closed before the end", demo.output)
