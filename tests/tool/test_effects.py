"""The mixers' effects. The harness judges their stories in every match that it checks."""

from collections import Counter

import effect_audit
from harness import ToolTest, retcon, statuses
from scenarios import BAD, event, one_way, scripted

OUTAGE = [one_way(3000, "cut", 0, "server"), one_way(3600, "heal", 0, "server")]


class Effects(ToolTest):
    def endings(self, machine: int | str) -> Counter:
        """How many effects of each policy had each last action."""
        told = effect_audit.stories(self.trace_lines(machine))
        return Counter((effect.policy, story[-1]) for effect, story in told.items())

    def assert_some_proved_false(self, machine: int):
        endings = self.endings(machine)
        self.assertTrue(endings["cancellable", "x"] and endings["run-out", "s"], endings)

    def assert_none_proved_false(self, machine: int | str):
        endings = {("cancellable", "c"), ("run-out", "c"), ("confirmed", "s")}
        self.assertEqual(set(self.endings(machine)), endings)

    def test_peers_guess_but_spectators_and_lockstep_do_not(self):
        for mode in ("peers", "relay", "lockstep"):
            for keys in ({}, {"game": "mixer-analog", "start_tick": 2**53}):
                with self.subTest(mode, **keys):
                    scenario = scripted(mode=mode, players=3, spectators=1, link=BAD, **keys)
                    self.assert_as_offline(scenario, *self.sim(scenario)[:4])
                    self.assert_none_proved_false(3)
                    if mode == "lockstep":
                        self.assert_none_proved_false(0)
                    else:
                        self.assert_some_proved_false(0)

    def test_peers_that_leave_or_are_killed(self):
        for mode in ("peers", "relay", "lockstep"):
            with self.subTest(mode):
                gone = [event(3000, "leave", machine=1), event(5000, "kill", machine=2)]
                keys = {"players": 4, "spectators": 1, "timeout_ms": 1500, "event": gone}
                machines = self.sim(scripted(mode=mode, link=BAD, **keys))[:5]
                self.assertEqual(statuses(machines)[:3], ["finished", "left", "killed"])
                for machine in machines:
                    self.assert_follows_its_inputs(machine)

    def test_a_client_guesses_only_its_own(self):
        for keys in ({}, {"game": "mixer-analog", "options": {"snapshot_every": 5}}):
            with self.subTest(keys):
                scenario = scripted(mode="server", spectators=1, link=BAD, event=OUTAGE, **keys)
                self.assert_follows_the_server(scenario, self.sim(scenario))
                self.assert_some_proved_false(0)
                self.assert_none_proved_false(2)
                self.assert_none_proved_false("server")
                lines = self.lines_of(0, "effect")
                self.assertEqual({e["player"] for e in lines if e["action"] == "cancel"}, {0})

    def test_clients_that_join_late_leave_are_killed_and_come_back(self):
        changes = [
            event(2000, "join", machine=3),
            event(3000, "kill", machine=1),
            event(3500, "rejoin", machine=1),
            event(5000, "leave", machine=0),
            event(7000, "kill", machine=2),
        ]
        keys = {"players": 4, "spectators": 1, "timeout_ms": 1500, "event": changes}
        scenario = scripted(mode="server", link=BAD, **keys)
        machines = self.sim(scenario)
        self.assertEqual(statuses(machines)[:4], ["left", "finished", "killed", "finished"])
        self.assert_follows_the_server(scenario, machines)
        self.assertGreater(min(line["tick"] for line in self.lines_of(3, "effect")), 60)

    def test_a_client_starts_its_own_before_the_server_and_the_others_after(self):
        self.sim(scripted(mode="server", link={"rtt_ms": 100}))

        def starts(machine: int | str) -> dict:
            lines = self.lines_of(machine, "effect")
            return {effect_audit.effect_of(e): e["at_ms"] for e in lines if e["action"] == "start"}

        client = starts(0)
        for effect, at_ms in starts("server").items():
            predicted = effect.player == 0 and effect.policy != "confirmed"
            self.assertEqual(client[effect] < at_ms, predicted, effect)

    def test_an_effect_keeps_its_id_and_says_how_late_it_is_and_how_to_fade(self):
        self.sim(scripted(link=BAD))
        lines, ids = self.lines_of(0, "effect"), {}
        for line in lines:
            self.assertRegex(line["id"], "^[0-9a-f]{16}$")
            self.assertEqual(ids.setdefault(effect_audit.effect_of(line), line["id"]), line["id"])
            self.assertEqual(line.get("fade_ms"), 200 if line["action"] == "cancel" else None)
            self.assertNotIn("player", line)
        self.assertEqual(len(set(ids.values())), len(ids))
        late_ms = [line["late_ms"] for line in lines if line["action"] == "start"]
        self.assertTrue(0 <= min(late_ms) < 17 and 50 < max(late_ms) < 1000, late_ms)

    def test_the_report_counts_what_the_trace_shows(self):
        for game, mode in (("mixer", "peers"), ("mixer", "server"), ("duel", "peers")):
            with self.subTest(game, mode=mode):
                for machine in self.sim({"game": game, "mode": mode, "ticks": 900, "link": BAD}):
                    told = Counter(e["action"] for e in self.lines_of(machine["id"], "effect"))
                    keys = ("started", "cancelled", "confirmed", "lost")
                    counts = [machine["effects"][key] for key in keys]
                    self.assertEqual(counts, [told["start"], told["cancel"], told["confirm"], 0])
                    self.assertGreater(told["start"], 0)

    def test_effects_are_taken_without_a_trace_too(self):
        # Long enough to fill a ledger that nobody empties.
        done = retcon("sim", self.write({"game": "mixer", "ticks": 10_000}))
        self.assertRegex(done.stdout, r"machine 1: effects started 1\d{3}, .* lost 0\n")

    def test_the_checker_finds_each_kind_of_fault(self):
        machine = self.sim(scripted(link=BAD))[0]
        lines = self.trace_lines(0)

        def first(policy: str, action: str) -> dict:
            return next(e for e in lines if (e.get("policy"), e.get("action")) == (policy, action))

        confirmed, cancel = first("confirmed", "start"), first("cancellable", "cancel")
        for name, spoilt in {
            "doubled": [*lines, first("run-out", "start")],
            "missing": [line for line in lines if line is not confirmed],
            "not cancelled": [line for line in lines if line is not cancel],
            "false": [*lines, confirmed | {"payload": f"{2:016x}"}],
            "too soon": [confirmed, *(line for line in lines if line is not confirmed)],
        }.items():
            self.assertEqual(len(effect_audit.faults_among_peers(spoilt, machine)), 1, name)
