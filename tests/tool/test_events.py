"""`retcon sim` on matches with `[[event]]`s."""

import oracle
from harness import ToolTest, departures, events, seat_changes, statuses
from scenarios import event, one_way, scripted

MODES = ("peers", "lockstep", "relay")


class Arrivals(ToolTest):
    def test_a_player_joins_late_and_another_comes_back(self):
        changes = [
            event(1000, "join", machine=2),
            event(4000, "kill", machine=1),
            event(4200, "rejoin", machine=1),
        ]
        for mode in MODES:
            with self.subTest(mode=mode):
                scenario = scripted(mode=mode, players=3, ticks=600, timeout_ms=1000, event=changes)
                machines = self.sim(scenario)[:3]
                self.assertEqual(statuses(machines), ["finished"] * 3)
                self.assertEqual({machine["state"] for machine in machines}, {machines[0]["state"]})
                self.assert_follows_its_inputs(machines[0])
                self.assertEqual(
                    [kind for kind, _ in seat_changes(machines[0], 1)], ["left", "joined"]
                )
                [(_, joined)] = seat_changes(machines[0], 2)
                absences = [line["inputs"][2] is None for line in self.trace(0)]
                self.assertEqual(absences, [tick < joined for tick in range(600)])
                self.assertEqual(self.trace(2)[-200:], self.trace(0)[-200:])


class Departures(ToolTest):
    def test_all_who_stay_drop_a_player_at_one_tick(self):
        for mode in MODES:
            for do, status in (("kill", "killed"), ("leave", "left")):
                with self.subTest(mode=mode, do=do):
                    going = [event(3000, do, machine=2)]
                    scenario = scripted(mode=mode, players=3, spectators=1, event=going)
                    first, second, gone, spectator = self.sim(scenario)[:4]
                    self.assertEqual(gone["status"], status)
                    self.assertAlmostEqual(gone["seconds"], 3, delta=0.5)
                    self.assertEqual(list(departures(first)), [2])
                    self.assertEqual(departures(second), departures(first))
                    self.assertEqual(departures(spectator), departures(first))
                    self.assert_as_offline(scenario, first, second, spectator)

    def test_a_kill_takes_the_timeout_to_notice_and_a_leave_does_not(self):
        for do, noticed_ms in (("kill", 4500), ("leave", 3000)):
            with self.subTest(do):
                survivor, _ = self.sim(
                    scripted(timeout_ms=1500, event=[event(3000, do, machine=1)])
                )
                self.assertAlmostEqual(events(survivor, "left")[0]["at_ms"], noticed_ms, delta=400)

    def test_players_finish_without_their_spectator(self):
        scenario = scripted(spectators=1, event=[event(2000, "kill", machine=2)])
        machines = self.sim(scenario)
        self.assert_as_offline(scenario, *machines[:2])
        self.assertLess(machines[0]["seconds"], 11)

    def test_a_match_whose_relay_dies_fails(self):
        killed = [event(3000, "kill", machine="server")]
        machines = self.sim(scripted(mode="relay", event=killed), status=1)
        self.assertEqual(statuses(machines), ["dropped", "dropped", "killed"])

    def test_a_match_that_everyone_quits_is_no_failure(self):
        quitting = [event(3000, "leave", machine=0), event(3000, "kill", machine=1)]
        self.assertEqual(statuses(self.sim(scripted(event=quitting))), ["left", "killed"])

    def test_an_event_after_the_end_never_happens(self):
        late = [event(1e12, "kill", machine=0)]
        self.assertEqual(self.sim(scripted(event=late)), self.sim(scripted()))


class Links(ToolTest):
    def test_a_short_cut_only_stalls(self):
        for mode, far_end in (("peers", 1), ("relay", "server")):
            with self.subTest(mode):
                cut = [one_way(2000, "cut", far_end, 0), one_way(4000, "heal", far_end, 0)]
                scenario = scripted(mode=mode, event=cut)
                machines = self.sim(scenario)[:2]
                self.assert_as_offline(scenario, *machines)
                self.assertEqual(departures(machines[0]), {})
                self.assertGreater(machines[0]["stalled"], 100)
                self.assertEqual(events(machines[0], "waiting")[0]["player"], 1)

    def test_two_peers_that_lose_each_other_play_on_apart(self):
        for cut in (one_way(2000, "cut", 0, 1), event(2000, "cut")):
            with self.subTest(cut):
                scenario = scripted(event=[cut])
                machines = self.sim(scenario)
                self.assertEqual([list(departures(machine)) for machine in machines], [[1], [0]])
                self.assert_as_offline(scenario, *machines)

    def test_where_a_third_hears_both_the_higher_id_is_dropped(self):
        cuts = [one_way(2000, "cut", 0, 1), one_way(2000, "cut", 1, 0)]
        scenario = scripted(players=3, event=cuts)
        first, second, third = self.sim(scenario)
        self.assertEqual(second["status"], "dropped")
        self.assertEqual(list(departures(first)), [1])
        self.assertEqual(departures(third), departures(first))
        self.assert_as_offline(scenario, first, third)

    def test_a_match_starts_when_a_link_heals_late(self):
        scenario = scripted(event=[event(0, "cut"), event(90_000, "heal")])
        self.assert_as_offline(scenario, *self.sim(scenario))

    def test_machines_that_never_meet_are_unfinished(self):
        machines = self.sim(scripted(link={"loss": 1}, start_tick=50), status=1)
        self.assertEqual(statuses(machines), ["unfinished"] * 2)
        self.assertEqual(machines[0]["confirmed_tick"], 49)
        self.assertAlmostEqual(machines[0]["seconds"], 15, delta=1)
        self.assertIn("machine 1", events(machines[0], "ended")[0]["message"])


class Pauses(ToolTest):
    def test_a_freeze_within_the_timeout_changes_no_tick(self):
        for mode in MODES:
            with self.subTest(mode):
                scenario = scripted(
                    mode=mode, event=[event(2000, "freeze", machine=1, for_ms=3000)]
                )
                machines = self.sim(scenario)[:2]
                self.assertEqual([departures(machine) for machine in machines], [{}, {}])
                self.assert_as_offline(scenario, *machines)
                frozen = [line for line in self.trace_lines(1) if 2000 <= line["at_ms"] < 5000]
                self.assertEqual(frozen, [])

    def test_the_others_go_on_without_a_machine_frozen_for_a_day(self):
        scenario = scripted(players=3, event=[event(2000, "freeze", machine=2, for_ms=86_400_000)])
        first, second, frozen = self.sim(scenario)
        self.assertEqual(list(departures(first)), [2])
        self.assert_as_offline(scenario, first, second)
        self.assertGreater(frozen["seconds"], 86_400)


class Migration(ToolTest):
    def test_an_heir_traces_the_ticks_that_the_server_left(self):
        kill = [event(3000, "kill", machine="server")]
        scenario = scripted(mode="server", host_migration=True, secure=True, event=kill)
        *clients, _ = self.sim(scenario)
        (change,) = events(clients[1], "host_changed")
        self.assertEqual([client["host"] for client in clients], [change["machine"]] * 2)
        lines = self.trace("server")[: change["tick"]] + self.trace(change["machine"])
        self.assertEqual([line["tick"] for line in lines], list(range(600)))
        *_, mixers = oracle.serve(scenario, [line["inputs"] for line in lines])
        for client in clients:
            self.assertEqual(client["state"], f"{mixers[client['id']]:016x}")


class Delay(ToolTest):
    def test_a_longer_delay_repeats_an_input_and_a_shorter_one_drops_some(self):
        # The input is the tick at which it was sampled, so the trace shows each tick's delay.
        counting = [{"id": p, "inputs": [[tick, tick] for tick in range(600)]} for p in (0, 1)]
        changes = [
            event(3000, "set_input_delay", machine=0, ticks=6),
            event(6000, "set_input_delay", machine=0, ticks=1),
        ]
        machines = self.sim(scripted(player=counting, event=changes))
        lines = self.trace(1)[2:]
        delays = [line["tick"] - line["inputs"][0][0] for line in lines]
        self.assertEqual(list(dict.fromkeys(delays)), [2, 3, 4, 5, 6, 1])
        self.assertEqual({line["tick"] - line["inputs"][1][0] for line in lines}, {2})
        self.assert_follows_its_inputs(machines[0])
