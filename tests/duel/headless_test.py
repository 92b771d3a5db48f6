"""The duel program and the demo, without a window."""

import os
import signal
import tempfile
from pathlib import Path

from programs import ARENA, DEMO, DUEL, NO_DISPLAY, ProgramTest, number


class CommandLine(ProgramTest):
    def test_a_seed_decides_a_local_match(self):
        first, again, other, unsmoothed = (
            self.start(DUEL, "--headless", "--ticks", "600", "--seed", *more).finish()
            for more in (["1"], ["1"], ["2"], ["1", "--no-smoothing"])
        )
        self.assertEqual(first, again)
        self.assertEqual(first["final state"], unsmoothed["final state"])
        self.assertNotEqual(first["final state"], other["final state"])
        self.assertEqual((first["outcome"], first["ticks"]), ("finished", "600"))
        self.assertGreater(number(first["rollbacks"]), 0)

    def test_bots_burst_and_false_effects_are_cancelled(self):
        flags = ("--ticks", "6000", "--skill", "3", "--delay", "150")
        summary = self.start(DUEL, "--headless", *flags).finish()
        self.assertRegex(summary["requests"], r"^[1-9]\d* accepted, \d+ rejected, 0 timed out")
        self.assertRegex(summary["effects"], r"^\d{3} started, [1-9]\d* cancelled")
        self.assertEqual(summary["congested"], "0 times")

    def test_a_narrow_link_is_found_congested_and_the_match_goes_on(self):
        summary = self.start(DUEL, "--headless", "--ticks", "900", "--kbps", "12").finish()
        self.assertEqual(summary["outcome"], "finished")
        self.assertGreater(number(summary["congested"]), 0)

    def test_bad_usage_is_refused_with_its_cause(self):
        for flags, cause in (
            (["--loss", "101"], "--loss"),
            (["--kbps", "-1"], "--kbps"),
            (["--headless"], "--ticks"),
            (["--headless", "--ticks", "9", "--screenshot", "x.png"], "--screenshot"),
            (["join", "127.0.0.1:port", "--headless"], "127.0.0.1:port"),
            ([], "--headless"),
        ):
            with self.subTest(flags):
                duel = self.start(DUEL, *flags, env=NO_DISPLAY)
                duel.finish(status=2)
                self.assertIn(cause, duel.output)


class TwoProcesses(ProgramTest):
    def test_they_agree_across_a_lossy_link(self):
        flags = ("--ticks", "180", "--delay", "60", "--jitter", "15", "--loss", "10")
        host, address = self.host("--headless", *flags)
        guest = self.join(address, *flags)
        summaries = host.finish(), guest.finish()
        self.assertEqual(summaries[0]["final state"], summaries[1]["final state"])
        self.assertEqual([summary["outcome"] for summary in summaries], ["finished"] * 2)
        self.assertGreater(sum(number(summary["rollbacks"]) for summary in summaries), 0)

    def test_a_guest_follows_its_host_to_ipv6(self):
        host = self.start(DUEL, "host", "--listen", "[::1]:0", "--headless", "--ticks", "20")
        guest = self.join(host.wait_for(r"listening on (\S+)")[1], "--ticks", "20")
        self.assertEqual(host.finish()["final state"], guest.finish()["final state"])

    def test_different_settings_are_refused(self):
        host, address = self.host("--headless", "--rounds", "2")
        guest = self.join(address, "--rounds", "3")
        self.assertEqual(guest.finish(status=1)["outcome"], "refused")
        host.wait_for("game settings")
        host.process.terminate()
        self.assertEqual(host.finish(status=1)["outcome"], "refused")


class Demo(ProgramTest):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="duel demo ")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def demo(self, seconds, wrapper, game="DUEL"):
        """Runs the demo with a shell script in place of a game, which it knows as $game."""
        script = self.folder / "game"
        script.write_text(f"#!/bin/bash\n{wrapper}\n")
        script.chmod(0o755)
        env = {**NO_DISPLAY, game: str(script), "game": os.environ[game]}
        return self.start(DEMO, seconds, env=env, cwd=self.folder)

    def test_it_plays_without_a_display(self):
        demo = self.demo("1", 'exec "$game" "$@"')
        demo.finish()
        self.assertRegex(demo.output, r"ticks +60 +60")
        self.assertIn("The final states are equal", demo.output)
        self.assertIn("All eight clients ended with the server's state", demo.output)

    def test_it_fails_when_the_states_differ(self):
        demo = self.demo("1", '"$game" "$@" | sed -u "/final state/s/$/$1/"')
        demo.finish(status=1)
        self.assertIn("the final states differ", demo.output)

    def test_it_fails_when_a_client_differs_from_the_server(self):
        demo = self.demo("1", '"$game" "$@" | sed -u "/final state/s/$/$1/"', game="ARENA")
        demo.finish(status=1)
        self.assertIn("did not end with the server's state", demo.output)

    def test_it_fails_when_a_process_does(self):
        demo = self.demo("1", '"$game" "$@"; exit 3')
        demo.finish(status=1)
        self.assertIn("status 3", demo.output)

    def test_an_interrupt_leaves_no_process_behind(self):
        demo = self.demo("600", 'echo $$ >>pids; exec "$game" "$@"')
        demo.wait_for("unseen")
        demo.process.terminate()
        demo.finish(status=128 + signal.SIGTERM)
        for pid in (self.folder / "pids").read_text().split():
            self.assertRaises(ProcessLookupError, os.kill, int(pid), 0)


class Recordings(ProgramTest):
    def replay(self, path, status, program=DUEL):
        replay = self.start(program, "--headless", "--replay", path)
        return replay.finish(status), replay.output

    def test_a_local_match_replays_under_its_own_settings(self):
        self.check_recording(*self.record("--rounds", "1", "--skill", "3"))

    def test_a_guest_records_over_udp(self):
        path = self.scratch_path("guest.rec")
        host, address = self.host("--headless", "--ticks", "30")
        self.join(address, "--ticks", "30", "--record", path).finish()
        self.check_recording(path, host.finish())

    def test_a_cut_file_plays_as_far_as_it_goes_and_a_bad_one_is_refused(self):
        path, _ = self.record("--ticks", "600")
        self.assertIn("duel", self.replay(path, 1, ARENA)[1].replace(str(path), ""))
        whole = path.read_bytes()
        middle = len(whole) // 2
        path.write_bytes(whole[:middle])
        summary, _ = self.replay(path, 0)
        self.assertEqual(summary["outcome"], "cut off")
        self.assertTrue(0 < int(summary["ticks"]) < 600)
        path.write_bytes(whole[:middle] + bytes([whole[middle] ^ 1]) + whole[middle + 1 :])
        self.assertIn("damaged", self.replay(path, 1)[1])

    def test_bad_usage_is_refused_with_its_cause(self):
        missing = self.scratch_path("no") / "file"
        for flags, cause in (
            (("--replay", missing), f"cannot read {missing}: No such file"),
            (("--replay", missing.parents[1]), "Is a directory"),
            (("--ticks", "1", "--record", missing), f"cannot write {missing}: No such file"),
            (("host", "--replay", missing), "takes no subcommand"),
            (("--replay", missing, "--record", missing), "excludes"),
        ):
            with self.subTest(cause):
                duel = self.start(DUEL, "--headless", *flags)
                duel.finish(status=2)
                self.assertIn(cause, duel.output)
