"""`retcon sim` on matches that nothing interrupts."""

import json
import shlex
import tomllib

import oracle
from harness import SAMPLES, ToolTest, departures, events, retcon, statuses
from scenarios import BAD, TYPICAL, scripted


class Modes(ToolTest):
    def test_the_oracle_mixes_as_splitmix64(self):
        self.assertEqual(oracle.mix(0), 0xE220A8397B1DCDAF)

    def test_every_mode_agrees_with_an_offline_run_and_so_do_its_spectators(self):
        for mode in ("peers", "lockstep", "relay"):
            for game in ("mixer", "mixer-analog"):
                with self.subTest(mode=mode, game=game):
                    link = BAD | {"duplicate": 0.05}
                    scenario = scripted(game=game, mode=mode, players=3, spectators=2, link=link)
                    machines = self.sim(scenario)[:5]
                    self.assert_as_offline(scenario, *machines)
                    self.assertEqual([departures(machine) for machine in machines], [{}] * 5)
                    roles = [(machine["id"], machine["role"]) for machine in machines]
                    self.assertEqual(roles, list(enumerate(["player"] * 3 + ["spectator"] * 2)))

    def test_a_relay_has_neither_state_nor_trace(self):
        relay = self.sim(scripted(mode="relay"))[-1]
        self.assertEqual((relay["id"], relay["role"]), ("server", "server"))
        self.assertEqual((relay["status"], relay["confirmed_tick"]), ("finished", 599))
        self.assertNotIn("state", relay)
        names = sorted(path.name for path in self.traces.iterdir())
        self.assertEqual(names, ["machine-0.jsonl", "machine-1.jsonl"])

    def test_lockstep_stalls_instead_of_rolling_back(self):
        for machine in self.sim(scripted(mode="lockstep")):
            self.assertEqual((machine["rollbacks"], machine["resimulated"]), (0, 0))
            self.assertGreater(machine["stalled"], 0)

    def test_the_smallest_and_the_largest_matches(self):
        for keys in ({"players": 1}, {"ticks": 1}, {"players": 8, "spectators": 32, "ticks": 60}):
            with self.subTest(keys):
                scenario = scripted(**keys)
                self.assert_as_offline(scenario, *self.sim(scenario))

    def test_ticks_past_two_to_the_53_are_exact(self):
        scenario = scripted(start_tick=2**53, ticks=100)
        self.assert_as_offline(scenario, *self.sim(scenario))

    def test_uneven_clocks_and_frame_rates_change_no_tick(self):
        machines = [
            {"id": 0, "clock_rate": 1.02, "frame_rate": 144},
            {"id": 1, "frame_rate": 25, "start_ms": 700},
        ]
        scenario = scripted(machine=machines)
        self.assert_as_offline(scenario, *self.sim(scenario))


class Inputs(ToolTest):
    def test_a_row_is_held_and_takes_effect_after_the_delay(self):
        players = [{"id": 0, "inputs": [[3, 9], [12, 5]]}, {"id": 1, "inputs": [[11, 7]]}]
        self.sim(scripted(start_tick=10, ticks=6, player=players))
        expected = [[[0], [0]], [[0], [0]], [[9], [0]], [[9], [7]], [[5], [7]], [[5], [7]]]
        self.assertEqual([line["inputs"] for line in self.trace(1)], expected)

    def test_each_field_carries_its_whole_range(self):
        rows = [[0, -32768, 32767, 2**32 - 1], [5, 32767, -1, 2**31]]
        players = [{"id": 0, "inputs": rows}, {"id": 1, "inputs": []}]
        scenario = scripted(game="mixer-analog", ticks=20, player=players)
        self.assert_as_offline(scenario, *self.sim(scenario))

    def test_bots_follow_the_seed_and_not_the_link(self):
        for game in ("mixer", "mixer-analog", "duel"):
            with self.subTest(game):
                scenario = {"game": game, "ticks": 300}
                perfect = self.sim(scenario)[0]
                inputs = [line["inputs"] for line in self.trace(0)]
                self.assertGreater(len({str(first) for first, _ in inputs}), 3)
                self.assertTrue(any(first != second for first, second in inputs))
                self.assertEqual(self.sim(scenario | {"link": BAD})[1]["state"], perfect["state"])
                self.assertNotEqual(self.sim(scenario, "--seed", 2)[0]["state"], perfect["state"])

    def test_automatic_delay_is_chosen_and_reported(self):
        machines = self.sim({"game": "mixer", "ticks": 600, "input_delay": "auto", "link": BAD})
        for machine in machines:
            self.assertGreater(events(machine, "input_delay")[-1]["ticks"], 0)
            self.assert_follows_its_inputs(machine)

    def test_duel_takes_rows_of_its_own_fields(self):
        rows = [[0, -1, 0, 0, 1, 0, 0, 0], [20, 1, 1, 0, 0, 0, 1, 0], [21, 0, 0, 1, 0, 1, 0, 1]]
        scenario = {"game": "duel", "ticks": 200, "player": [{"id": 1, "inputs": rows}]}
        machines = self.sim(scenario | {"link": TYPICAL})
        held = [line["inputs"][1] for line in self.trace(0)]
        self.assertEqual(held, list(oracle.effective_inputs(scenario, rows)))
        self.assert_same_ticks(self.trace(0), self.trace(1))
        self.assertEqual(machines[0]["state"], self.trace(0)[-1]["state"])


class Output(ToolTest):
    def test_the_defaults_are_two_peers_at_60_hz_with_no_delay(self):
        players = [{"id": player, "inputs": [[0, 1]]} for player in (0, 1)]
        scenario = {"game": "mixer", "ticks": 600, "player": players}
        machines = self.sim(scenario)
        self.assert_as_offline(scenario, *machines)
        self.assertEqual([machine["events"] for machine in machines], [[], []])
        self.assertAlmostEqual(machines[0]["seconds"], 10, delta=0.5)

    def test_the_counters_fit_each_other(self):
        for machine in self.sim(scripted(link=BAD)):
            self.assertIn(machine["deepest_rollback"], range(1, 9))
            self.assertGreater(machine["rollbacks"], 0)
            self.assertIn(machine["resimulated"] // machine["rollbacks"], range(1, 9))
            self.assertGreater(machine["sent_packets"], 500)
            mean_bytes = machine["sent_bytes"] / machine["sent_packets"]
            self.assertLess(mean_bytes, machine["largest_packet"])

    def test_times_count_from_the_run_and_seconds_from_the_machine(self):
        early, late = self.sim(scripted(machine=[{"id": 1, "start_ms": 40_000}]))
        self.assertAlmostEqual(early["seconds"] - late["seconds"], 40, delta=0.5)
        lines = self.trace_lines(1)
        self.assertEqual({line["type"] for line in lines}, {"tick", "effect"})
        times = [line["at_ms"] for line in lines]
        self.assertEqual(times, sorted(times))
        self.assertGreater(times[0], 40_000)

    def test_a_seed_repeats_byte_for_byte(self):
        def output(scenario: dict, *flags) -> list:
            done = retcon("sim", self.write(scenario), "--json", "--trace", self.traces, *flags)
            return [done.stdout, *(path.read_bytes() for path in sorted(self.traces.iterdir()))]

        scenario = scripted(players=3, link=BAD)
        first = output(scenario | {"seed": 5})
        self.assertTrue(first == output(scenario | {"seed": 5}))
        self.assertTrue(first == output(scenario, "--seed", 5))
        self.assertNotEqual(first[0], output(scenario, "--seed", 6)[0])

    def test_an_override_changes_one_direction_and_keeps_the_rest_of_the_link(self):
        link = {"rtt_ms": 100, "override": [{"from": 1, "to": 0, "loss": 0.5}]}
        first, second = self.sim(scripted(link=link, input_delay=0))
        self.assertAlmostEqual(first["received_packets"] / second["sent_packets"], 0.5, delta=0.1)
        self.assertAlmostEqual(second["received_packets"] / first["sent_packets"], 1, delta=0.05)
        self.assertGreater(second["deepest_rollback"], 2)

    def test_without_json_it_prints_a_summary(self):
        scenario = scripted()
        done = retcon("sim", self.write(scenario))
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        self.assertEqual(done.stdout.count(oracle.play(scenario)[-1]["state"]), 2)
        self.assertRaises(ValueError, json.loads, done.stdout)


class Desyncs(ToolTest):
    def test_a_planted_bug_is_reported_at_its_tick(self):
        for mode in ("peers", "lockstep", "relay"):
            for tick in (0, 250, 599):
                with self.subTest(mode=mode, tick=tick):
                    scenario = scripted(mode=mode, machine=[{"id": 1, "bug_at_tick": tick}])
                    for machine in self.sim(scenario, status=1)[:2]:
                        self.assertEqual(events(machine, "desync")[0]["tick"], tick)

    def test_the_bug_flips_the_lowest_bit(self):
        scenario = scripted(players=1, machine=[{"id": 0, "bug_at_tick": 599}])
        expected = int(oracle.play(scenario)[-1]["state"], 16) ^ 1
        self.assertEqual(self.sim(scenario)[0]["state"], f"{expected:016x}")

    def test_unsaved_state_shows_only_with_rollbacks(self):
        leaky = scripted(ticks=300, options={"leak_at_tick": 100})
        self.assertGreaterEqual(events(self.sim(leaky, status=1)[0], "desync")[0]["tick"], 100)
        state = 0
        for line in oracle.play(leaky):
            state = oracle.step(state, line["tick"], line["inputs"])
            state = oracle.mix(state ^ (line["tick"] - 99)) if line["tick"] >= 100 else state
        self.assertEqual(self.sim(leaky | {"mode": "lockstep"})[0]["state"], f"{state:016x}")

    def test_a_failure_prints_the_command_that_repeats_it(self):
        path = self.write(scripted(options={"leak_at_tick": 0}), "it's leaky.toml")
        first = retcon("sim", path, "--seed", 99)
        _, *arguments = shlex.split(first.stderr.splitlines()[-1].partition(": ")[2])
        again = retcon(*arguments)
        self.assertEqual((again.returncode, again.stdout), (1, first.stdout))


class StoredFormat(ToolTest):
    sample = SAMPLES / "scenario-1.toml"

    def test_version_1_still_plays(self):
        machines = self.sim(self.sample)
        self.assertEqual(statuses(machines), ["finished"] * 2 + ["left", "killed", "finished"])
        self.assert_as_offline(tomllib.loads(self.sample.read_text()), *machines[:2])

    def test_a_byte_order_mark_and_crlf_change_nothing(self):
        windows = b"\xef\xbb\xbf" + self.sample.read_bytes().replace(b"\n", b"\r\n")
        self.assertEqual(self.sim(windows), self.sim(self.sample))

    def test_a_scenario_may_come_through_a_pipe(self):
        done = retcon("sim", "/dev/stdin", "--json", input=self.sample.read_text())
        self.assertEqual(json.loads(done.stdout)["machines"], self.sim(self.sample))

    def test_comments_and_decimal_points_do_not_count_as_nesting(self):
        freezes = [
            {"at_ms": 0.5 + i, "do": "freeze", "machine": 0, "for_ms": 0.5} for i in range(40)
        ]
        text = self.write(scripted(event=freezes)).read_text() + "# it's " + "[a." * 40
        self.assertEqual(statuses(self.sim(text)), ["finished"] * 2)
