"""`retcon check`."""

import oracle
from harness import ToolTest, on_a_terminal, retcon, verdict
from motion import darting, watched, write_track
from scenarios import scripted


class Check(ToolTest):
    def check(self, scenario: dict, status: int = 0) -> dict:
        return self.answer("check", self.write(scenario), status=status)

    def test_a_sound_mixer_ends_as_an_offline_run(self):
        for keys in (
            {},
            {"game": "mixer-analog", "mode": "relay", "players": 8, "spectators": 1},
            {"mode": "lockstep", "input_delay": 0, "start_tick": 2**53},
            {"max_prediction": 20, "machine": [{"id": 0, "bug_at_tick": 50}]},
            {"ticks": 1},
        ):
            with self.subTest(keys):
                scenario = scripted(**{"ticks": 200} | keys)
                last = oracle.play(scenario)[-1]
                self.assertEqual(verdict(self.check(scenario)), (last["tick"], last["state"], None))

    def test_every_game_passes_with_the_state_that_sim_reports(self):
        write_track(self, watched(60), darting)
        games = [{"game": game, "ticks": 60} for game in ("mixer", "duel", "arena")]
        served = [game | {"mode": "server", "max_prediction": 10} for game in games]
        for scenario in (*games, *served, watched(60), served[0] | {"players": 20}):
            with self.subTest(scenario):
                answer = self.check(scenario)
                self.assertEqual(verdict(answer), (59, self.sim(scenario)[-1]["state"], None))
                self.assertGreater(answer["fresh_instances"], 0)

    def test_a_leak_is_named_at_its_tick(self):
        for mode in ("peers", "lockstep", "relay", "server"):
            for tick in (1000, 1100, 1199):
                with self.subTest(mode=mode, tick=tick):
                    leaky = scripted(mode=mode, start_tick=1000, ticks=200)
                    answer = self.check(leaky | {"options": {"leak_at_tick": tick}}, status=1)
                    self.assertEqual(verdict(answer), (tick, None, "state"))
                    self.assertNotEqual(answer["ours"], answer["theirs"])

    def test_the_profile_is_of_the_deepest_rollback_and_the_frame_rate(self):
        scenario = scripted(ticks=100, max_prediction=12, machine=[{"id": 0, "frame_rate": 125}])
        profile = self.check(scenario)["profile"]
        self.assertEqual((profile["rollback_ticks"], profile["budget_ms"]), (12, 8))
        self.assertGreaterEqual(profile["worst"]["total_ms"], profile["median"]["total_ms"])
        shallow = self.check(scenario | {"max_prediction": 2})["profile"]
        self.assertGreater(profile["history_bytes"], shallow["history_bytes"])
        summary = retcon("check", self.write(scenario)).stdout
        self.assertRegex(summary, r"(?s)every depth up to 12.*worst.*budget +8\.00 ms.*\nok\n$")

    def test_progress_is_shown_only_on_a_terminal(self):
        path, recording = self.write(scripted(ticks=100)), self.folder / "match.rec"
        for command in (
            ["check", path],
            ["sim", path, "--record", recording],
            ["replay", "verify", recording],
            ["replay", "diff", recording, recording],
            ["replay", "report", recording],
        ):
            with self.subTest(command):
                self.assertRegex(on_a_terminal(*command), r"^(\r[a-z -]+: \d+%\x1b\[K)+\r\x1b\[K$")
                self.assertEqual(retcon(*command).stderr, "")
