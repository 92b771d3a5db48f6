"""`retcon sim` in server mode, against an oracle."""

import oracle
from harness import ToolTest, events, retcon, seat_changes, statuses
from scenarios import BAD, event, one_way, scripted


def served(**keys) -> dict:
    return scripted(**{"mode": "server", "input_delay": 0} | keys)


class Server(ToolTest):
    def serve(self, scenario: dict) -> list[dict]:
        machines = self.sim(scenario)
        self.assert_follows_the_server(scenario, machines)
        return machines

    def presence(self, player: int) -> list[tuple[str, int]]:
        """When the player came and went, by the server's trace."""
        changes, was_present = [], False
        for line in self.trace("server"):
            present = line["inputs"][player] is not None
            if present != was_present:
                changes.append(("joined" if present else "left", line["tick"]))
            was_present = present
        return changes

    def test_on_a_perfect_link_every_scripted_input_takes_effect_on_its_tick(self):
        for keys in ({}, {"input_delay": 3}, {"game": "mixer-analog", "start_tick": 2**53}):
            with self.subTest(keys):
                scenario = served(link={}, players=3, **keys)
                *clients, server = self.serve(scenario)
                inputs = [{"inputs": line["inputs"]} for line in self.trace("server")]
                self.assert_same_ticks(
                    inputs, [{"inputs": line["inputs"]} for line in oracle.play(scenario)]
                )
                self.assertEqual((server["role"], server["late_inputs"]), ("server", 0))
                for client in clients:
                    self.assertEqual((client["corrections"], client["fields"]), (0, []))
                    self.assertGreaterEqual(client["input_margin_ticks"], 0)
                    self.assertEqual(self.trace(client["id"]), [])

    def test_clients_and_a_spectator_agree_with_the_server_on_a_bad_link(self):
        for keys in ({"link": BAD}, {"options": {"snapshot_every": 7}, "max_prediction": "auto"}):
            with self.subTest(keys):
                machines = self.serve(served(players=3, spectators=1, **keys))
                self.assertEqual(statuses(machines), ["finished"] * 5)

    def test_a_client_joins_late_and_another_leaves(self):
        changes = [event(3000, "join", machine=2), event(6000, "leave", machine=0)]
        machines = self.serve(served(players=3, event=changes))
        self.assertEqual(statuses(machines), ["left", "finished", "finished", "finished"])
        self.assertEqual(self.presence(1), [("joined", 0)])
        lines = self.lines_of("server", "tick")
        for (_, tick), at_ms in ((self.presence(2)[0], 3000), (self.presence(0)[1], 6000)):
            self.assertTrue(at_ms < lines[tick]["at_ms"] < at_ms + 600, lines[tick])
        for machine in machines[1:]:
            for player in range(3):
                self.assertEqual(seat_changes(machine, player), self.presence(player))

    def test_a_client_that_went_takes_its_seat_again(self):
        for how in ("kill", "leave"):
            with self.subTest(how):
                changes = [event(2000, how, machine=1), event(2500, "rejoin", machine=1)]
                machines = self.serve(served(event=changes, timeout_ms=1000))
                self.assertEqual(statuses(machines), ["finished"] * 3)
                seat = self.presence(1)
                self.assertEqual([kind for kind, _ in seat], ["joined", "left", "joined"])
                self.assertEqual(seat_changes(machines[-1], 1), seat)

    def test_the_server_plays_on_when_every_client_has_gone(self):
        gone = [event(1000, "kill", machine=0), event(2000, "cut")]
        machines = self.serve(served(event=gone, timeout_ms=1000))
        self.assertEqual(statuses(machines), ["killed", "dropped", "finished"])
        self.assertEqual(machines[-1]["state"], "0" * 16)

    def test_a_spectator_sees_the_last_mixer_go(self):
        machines = self.serve(
            served(players=1, spectators=1, event=[event(3000, "leave", machine=0)])
        )
        self.assertEqual((machines[1]["status"], machines[1]["state"]), ("finished", "0" * 16))

    def test_a_spectator_that_leaves_reports_the_state_of_its_last_tick(self):
        for at_ms in range(3000, 3050, 10):
            gone = [event(at_ms, "leave", machine=2)]
            self.assertEqual(
                self.serve(served(spectators=1, ticks=200, event=gone))[2]["status"], "left"
            )

    def test_a_match_whose_server_dies_fails(self):
        machines = self.sim(served(event=[event(1000, "kill", machine="server")]), status=1)
        self.assertEqual(statuses(machines), ["dropped", "dropped", "killed"])

    def test_lost_inputs_are_replaced_and_then_corrected(self):
        outage = [one_way(3000, "cut", 0, "server"), one_way(3700, "heal", 0, "server")]
        cut_off, other, server = self.serve(served(link={"rtt_ms": 60}, event=outage))
        self.assertGreater(server["late_inputs"], 30)
        self.assertGreater(cut_off["corrections"], 0)
        self.assertEqual(other["corrections"], 0)

    def test_a_bug_on_a_client_is_one_correction_of_one_field(self):
        scenario = served(link={"rtt_ms": 60}, machine=[{"id": 1, "bug_at_tick": 200}])
        sound, buggy, _ = self.serve(scenario)
        self.assertEqual((sound["corrections"], buggy["corrections"]), (0, 1))
        fields = [(f["entity_type"], f["field"], f["corrections"]) for f in buggy["fields"]]
        self.assertEqual(fields, [("mixer", "state", 1)])
        self.assertEqual(events(buggy, "corrected") + events(buggy, "snapped"), [])
        self.assertIn("mixer.state: corrections 1,", retcon("sim", self.write(scenario)).stdout)

    def test_a_crowd_whose_snapshots_take_several_packets(self):
        scenario = {"game": "mixer", "mode": "server", "players": 250, "ticks": 12}
        *clients, server = self.serve(scenario | {"link": {"rtt_ms": 40}})
        self.assertEqual(statuses(clients), ["finished"] * 250)
        self.assertEqual(len(events(server, "joined")), 250)
        self.assertLessEqual(server["largest_packet"], 1200)

    def test_a_seed_fixes_the_output(self):
        path = self.write(served(link=BAD, event=[event(2000, "join", machine=1)]))
        first, again, other = (retcon("sim", path, "--json", "--seed", s).stdout for s in (4, 4, 5))
        self.assertEqual(first, again)
        self.assertNotEqual(first, other)

    def test_the_other_games_end_with_one_hash_everywhere(self):
        for game, mode in (("arena", "server"), ("arena", "peers"), ("duel", "server")):
            with self.subTest(game, mode=mode):
                machines = self.sim({"game": game, "mode": mode, "ticks": 300, "link": BAD})
                last = self.trace(machines[-1]["id"])[-1]
                self.assertEqual({machine["state"] for machine in machines}, {last["state"]})
