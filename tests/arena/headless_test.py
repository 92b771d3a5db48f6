"""The arena program, without a window."""

from programs import ARENA, NO_DISPLAY, ProgramTest, number

LOSSY = ("--delay", "40", "--jitter", "10", "--loss", "10")


def players(summary):
    return {name: row for name, row in summary.items() if name.startswith("player ")}


class CommandLine(ProgramTest):
    program = ARENA

    def test_a_seed_decides_a_local_battle(self):
        first, again, other = (
            self.start(ARENA, "--headless", "--ticks", "200", "--seed", seed).finish()
            for seed in ("1", "1", "2")
        )
        self.assertEqual(first, again)
        self.assertNotEqual(first["final state"], other["final state"])
        self.assertEqual((first["outcome"], len(players(first))), ("finished", 8))

    def test_beams_are_tested_as_seen_unless_compensation_is_off(self):
        flags = ("--headless", "--ticks", "900", "--players", "4", "--skill", "3", "--delay", "100")
        for switch, exact in (
            ("--fps=144", True),
            ("--no-smoothing", True),
            ("--no-prediction", True),
            ("--no-compensation", False),
        ):
            with self.subTest(switch):
                summary = self.start(ARENA, *flags, switch).finish()
                self.assertGreater(number(summary["beams"]), 0)
                self.assertEqual(summary["seen to tested"] == "at most 0.000 m", exact)

    def test_a_death_brings_a_kill_cam_unless_that_is_off(self):
        flags = ("--headless", "--ticks", "660", "--players", "4", "--skill", "3", "--seed", "3")
        for mode in ((), ("--peers",)):
            with self.subTest(mode):
                summary = self.start(ARENA, *flags, *mode).finish()
                self.assertRegex(summary["kill-cams"], "^[1-9] shown, 0 skipped, 0 failed")
        summary = self.start(ARENA, *flags, "--no-kill-cam").finish()
        self.assertNotIn(" 0 deaths", summary["player 0"])
        self.assertEqual(number(summary["kill-cams"]), 0)

    def test_a_server_and_a_peer_record_what_was_played(self):
        for mode in ((), ("--peers",)):
            with self.subTest(mode):
                self.check_recording(*self.record("--ticks", "400", "--players", "4", *mode))

    def test_leaving_ends_the_simulated_servers_recording_in_good_order(self):
        path = self.scratch_path("left.rec")
        arena = self.start(ARENA, "--headless", "--ticks", "1000000", "--record", path)
        arena.wait_for("player 0 is there")
        arena.process.terminate()
        self.assertEqual(arena.finish()["outcome"], "left")
        shown = self.start(ARENA, "--headless", "--replay", path).finish()
        self.assertEqual(shown["outcome"], "finished")

    def test_bad_usage_is_refused_with_its_cause(self):
        for flags, cause in (
            ("--headless", "--headless needs --ticks"),
            ("--players 17", "--players"),
            ("--peers --players 9", "at most --players 8"),
            ("serve --peers", "no server"),
            ("serve --screenshot x.png", "needs a window"),
            ("serve --wait-for 9", "at most 8"),
            ("host --peers --players 3", "--players 2"),
            ("host --players 1", "no seat"),
            ("host --seat 1", "--seat is for"),
            ("host --dedicated", "--dedicated is for"),
            ("join --wait-for 1", "--wait-for is for"),
            ("--peers --no-prediction", "for a server's client"),
            ("host --no-compensation", "for a server's client"),
            ("join --record x", "--record is for the server"),
            ("--fps 0", "--fps"),
            ("join --seat 7", "below 7"),
            ("", "--headless"),
        ):
            with self.subTest(flags):
                arena = self.start(ARENA, *flags.split(), env=NO_DISPLAY)
                arena.finish(status=2)
                self.assertIn(cause, arena.output)


class OverUdp(ProgramTest):
    program = ARENA

    def test_a_server_and_eight_clients_play_over_a_lossy_link(self):
        flags = ("--ticks", "420", "--skill", "3", *LOSSY)
        server, address = self.host("--wait-for", "7", *flags, command="serve")

        def client(seat):
            return self.join(address, "--dedicated", "--seat", str(seat), *flags)

        leaver, *stayers = (client(seat) for seat in range(7))
        leaver.wait_for("started")
        stayers.append(client(7))
        joined_at = int(server.wait_for(r"tick (\d+): player 7 is there")[1])
        leaver.wait_for("player 7 is there")
        leaver.process.terminate()

        self.assertEqual(leaver.finish()["outcome"], "left")
        truth = server.finish()
        self.assertGreater(joined_at, 0)
        self.assertEqual((truth["outcome"], truth["ticks"]), ("finished", "420"))
        self.assertEqual(list(players(truth)), [f"player {seat}" for seat in range(1, 8)])
        unscathed = [row for row in players(truth).values() if "0 deaths, 100 health" in row]
        self.assertLess(len(unscathed), 7)
        for stayer in stayers:
            summary = stayer.finish()
            self.assertEqual(summary["outcome"], "finished")
            self.assertEqual(summary["final state"], truth["final state"])
            self.assertEqual(players(summary), players(truth))
            self.assertIn("player 0 is gone", stayer.output)

    def test_a_listen_server_turns_a_mismatch_away_and_plays_on(self):
        flags = ("--ticks", "45", "--players", "2")
        host, address = self.host("--headless", "--wait-for", "1", *flags)
        stranger = self.join(address, "--dedicated", *flags)
        self.assertEqual(stranger.finish(status=1)["outcome"], "refused")
        guest = self.join(address, *flags)
        truth = host.finish()
        self.assertEqual(len(players(truth)), 2)
        self.assertEqual(guest.finish()["final state"], truth["final state"])

    def test_two_peers_agree(self):
        flags = ("--peers", "--ticks", "60", *LOSSY)
        host, address = self.host("--headless", *flags)
        guest = self.join(address, *flags)
        summaries = host.finish(), guest.finish()
        self.assertEqual(summaries[0]["final state"], summaries[1]["final state"])
        self.assertGreater(sum(number(summary["rollbacks"]) for summary in summaries), 0)
