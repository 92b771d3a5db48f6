"""The duel program in a window, driven by real X events. Run it under xvfb-run."""

import os
import tempfile
from array import array
from pathlib import Path

from programs import DEMO, DUEL, ProgramTest, focus_window, number, xdotool

START_X = -220
DELAY_SLIDER_MIDDLE = ("1005", "610")
TIME_BAR_MIDDLE = ("640", "698")


class Window(ProgramTest):
    # The window takes input while it waits for the guest, so no test races against the match.

    def test_keys_move_the_fighter_and_a_slider_slows_the_link(self):
        flags = ("--ticks", "120", "--skill", "0")
        host, address = self.host("--bot", *flags)
        window = focus_window("duel")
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
        focus_window("duel")
        guest = self.join(address)
        for player in (host, guest):
            player.wait_for("started")
        xdotool("key", "Escape")
        self.assertEqual(host.finish()["outcome"], "left")
        self.assertEqual(guest.finish()["outcome"], "opponent left")

    def test_the_opening_gong_reaches_the_device_unless_muted(self):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "sound"
            env = {**os.environ, "SDL_AUDIODRIVER": "disk", "SDL_DISKAUDIOFILE": str(path)}
            self.start(DUEL, "--ticks", "1", "--mute", env=env).finish()
            self.assertFalse(path.exists())
            self.start(DUEL, "--ticks", "100", "--skill", "0", env=env).finish()
            self.assertTrue(0.1 < max(array("f", path.read_bytes())) < 1)

    def test_it_plays_on_without_an_audio_device(self):
        duel = self.start(DUEL, "--ticks", "1", env={**os.environ, "SDL_AUDIODRIVER": "none"})
        self.assertEqual(duel.finish()["outcome"], "finished")
        self.assertIn("playing without sound", duel.output)

    def test_the_screenshot_shows_a_scene_and_the_overlay(self):
        self.check_screenshot("--bot", "--ticks", "30")

    def test_keys_and_the_time_bar_steer_a_replay(self):
        path, played = self.record("--ticks", "1200")
        replay = self.start(DUEL, "--replay", path)
        window = focus_window("duel")

        def press(key):
            replay.output = ""
            xdotool("key", key)
            return replay.wait_for(r"tick (.*)\n")[1]

        self.assertRegex(press("space"), r"^\d+: paused, 1x")
        for key, position in (
            ("Home", "0: paused, 1x"),
            ("Right", "300: paused, 1x"),
            ("period", "301: paused, 1x"),
            ("Left", "1: paused, 1x"),
            ("comma", "0: paused, 1x"),
            ("Down", "0: paused, 0.5x"),
        ):
            self.assertEqual(press(key), position, key)
        xdotool("mousemove", "--window", window, *TIME_BAR_MIDDLE, "click", "1")
        press("Up")
        self.assertEqual(press("Up"), "600: paused, 2x")
        self.assertRegex(press("space"), r"^6\d\d: 2x")
        self.assertEqual(press("End"), "1200: the end")
        xdotool("key", "Escape")
        self.assertEqual(replay.finish()["final state"], played["final state"])

    def test_closing_the_demo_early_is_no_failure(self):
        demo = self.start(DEMO, "600")
        demo.wait_for("in the window")
        focus_window("duel")
        xdotool("key", "Escape")
        demo.finish()
        self.assertIn("closed before the end", demo.output)
