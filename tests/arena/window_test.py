"""The arena program in a window, driven by real X events. Run it under xvfb-run."""

import re

from programs import ARENA, ProgramTest, focus_window, number, xdotool

START_X = -28


class Window(ProgramTest):
    program = ARENA

    def test_keys_drive_the_tank_and_the_mouse_aims_it(self):
        # The window takes input while it waits for the guest, so nothing races against the match.
        flags = ("--ticks", "60", "--players", "2", "--skill", "0")
        server, address = self.host("--wait-for", "2", *flags, command="serve")
        person = self.start(ARENA, "join", address, "--dedicated", "--bot", *flags)
        window = focus_window("arena")
        xdotool("mousemove", "--window", window, "200", "550", "keydown", "w")
        self.addCleanup(xdotool, "keyup", "w")
        self.join(address, "--dedicated", "--seat", "1", *flags)

        truth = server.finish()
        self.assertEqual(person.finish()["final state"], truth["final state"])
        x, degrees = re.search(r"at (\S+), \S+, aiming at (\S+)", truth["player 0"]).groups()
        self.assertGreater(float(x), START_X + 1)
        self.assertAlmostEqual(float(degrees), 90, delta=20)

    def test_a_click_fires_the_beam_and_a_key_switches_compensation_off(self):
        flags = ("--ticks", "90", "--players", "2", "--skill", "0")
        server, address = self.host("--wait-for", "2", *flags, command="serve")
        person = self.start(ARENA, "join", address, "--dedicated", *flags)
        window = focus_window("arena")
        xdotool("key", "F4", "mousemove", "--window", window, "1200", "490", "mousedown", "1")
        self.addCleanup(xdotool, "mouseup", "1")
        self.join(address, "--dedicated", "--seat", "1", *flags)

        summary = person.finish()
        self.assertEqual(summary["final state"], server.finish()["final state"])
        self.assertGreater(number(summary["beams"]), 0)
        self.assertEqual(summary["switched off"], "compensation")

    def test_a_key_asks_for_a_pulse_and_hears_why_not(self):
        flags = ("--players", "2", "--skill", "0")
        person = self.start(ARENA, *flags)
        focus_window("arena")
        person.wait_for("started")
        xdotool("key", "f")
        person.wait_for("pulse: nobody in reach")
        xdotool("key", "Escape")
        self.assertEqual(person.finish()["requests"], "0 accepted, 1 rejected, 0 timed out")

    def test_a_key_skips_the_kill_cam(self):
        person = self.start(ARENA, "--bot", "--skill", "3", "--ticks", "3600")
        focus_window("arena")
        person.wait_for("kill-cam: destroyed by")
        xdotool("key", "Tab")
        person.wait_for("kill-cam: skipped")
        xdotool("key", "Escape")
        self.assertIn(" 1 skipped, 0 failed", person.finish()["kill-cams"])

    def test_a_recording_is_drawn(self):
        path, _ = self.record("--ticks", "60")
        self.check_screenshot("--replay", path, "--ticks", "10")

    def test_the_screenshot_shows_a_scene_and_the_overlay(self):
        self.check_screenshot("--bot", "--ticks", "30")
        self.check_screenshot("host", "--listen", "127.0.0.1:0", "--bot", "--ticks", "10")
