"""Links that carry less than the game wants."""

import math
import random
import statistics

from harness import ToolTest, events, statuses
from motion import TICK_RATE, watched, write_track
from scenarios import event, one_way, scripted

HEADER_BYTES = 28
STEADY = {"rtt_ms": 60}


def kbps_of(machine: dict) -> float:
    sent = machine["sent_bytes"] + HEADER_BYTES * machine["sent_packets"]
    return sent * 8 / 1000 / machine["seconds"]


def swarm(tick: int) -> dict:
    rows = []
    for key in range(200):
        angle = tick * (0.05 + key / 1000) + key
        rows.append([key, 30 * math.cos(angle), 30 * math.sin(3 * angle), 30 * math.sin(angle)])
    return {"entities": rows}


def bobbing(tick: int) -> dict:
    heights = (math.sin(tick * (0.05 + key % 7 / 100) + key) for key in range(500))
    return {"entities": [[key, key * 7919 % 200, y, key % 90] for key, y in enumerate(heights)]}


def roaming(ticks: int) -> list[dict]:
    """A hundred that walk at 3 m/s, and now and then start to turn another way."""
    dice = random.Random(1)
    walkers = [[dice.uniform(-30, 30), dice.uniform(-30, 30), key, 0] for key in range(100)]
    lines = []
    for _ in range(ticks + 1):
        rows = []
        for key, walker in enumerate(walkers):
            x, z, heading, turn = walker
            turn = dice.uniform(-0.1, 0.1) if dice.random() < 0.05 else 0.95 * turn
            walker[:] = (
                x + 0.15 * math.sin(heading),
                z + 0.15 * math.cos(heading),
                heading + turn,
                turn,
            )
            rows.append([key, x, 0, z, 0, math.sin(heading / 2), 0, math.cos(heading / 2)])
        lines.append({"entities": rows})
    return lines


class Tracks(ToolTest):
    NARROW_MS, WIDE_MS, END_MS = 3000, 10_000, 20_000

    def setUp(self):
        super().setUp()
        self.scenario = watched(self.END_MS * TICK_RATE // 1000, link=STEADY)
        write_track(self, self.scenario, swarm)
        self.free = self.sim(self.scenario)
        self.free_ms = statistics.median(self.lateness_ms(0, self.END_MS))

    def squeeze(self, **keys) -> list[dict]:
        """For a while, the link carries a quarter of what the server sent over a free one."""
        narrow = one_way(self.NARROW_MS, "set_link", "server", 0)
        changes = [narrow | {"kbps": kbps_of(self.free[-1]) / 4}, event(self.WIDE_MS, "set_link")]
        return self.sim(self.scenario | {"event": changes} | keys)

    def snapshots(self, from_ms: float, to_ms: float) -> list[dict]:
        return [line for line in self.lines_of(0, "snapshot") if from_ms <= line["at_ms"] < to_ms]

    def lateness_ms(self, from_ms: float, to_ms: float) -> list[float]:
        stepped = {line["tick"] + 1: line["at_ms"] for line in self.lines_of("server", "tick")}
        lines = self.snapshots(from_ms, to_ms)
        return [line["at_ms"] - stepped[line["tick"]] for line in lines if line["tick"] in stepped]

    def test_the_queue_is_short_again_within_two_seconds_and_the_rate_comes_back(self):
        self.assertEqual([events(machine, "congested") for machine in self.free], [[], []])
        machines = self.squeeze()
        settled_ms = self.NARROW_MS + 2000
        # Beside 100 ms of queue, a packet takes its own time to pass, and then waits for a frame.
        allowed_ms = self.free_ms + 100 + 1000 / TICK_RATE
        self.assertLessEqual(max(self.lateness_ms(settled_ms, self.WIDE_MS)), allowed_ms)
        lines = self.snapshots(settled_ms, self.WIDE_MS)
        self.assertEqual(len({row[0] for line in lines for row in line["entities"]}), 200)
        last_second = self.snapshots(self.END_MS - 1000, self.END_MS)
        self.assertEqual(sum(len(line["entities"]) for line in last_second), 200 * TICK_RATE)
        for machine, other in zip(machines, ("server", 0), strict=True):
            congested, relieved = events(machine, "congested")[0], events(machine, "relieved")[-1]
            self.assertTrue(self.NARROW_MS < congested["at_ms"] < settled_ms, congested)
            self.assertGreater(relieved["at_ms"], self.WIDE_MS)
            self.assertEqual((congested["machine"], relieved["machine"]), (other, other))

    def test_smooth_motion_keeps_its_baselines_at_half_of_its_need(self):
        write_track(self, self.scenario, bobbing)
        half = kbps_of(self.sim(self.scenario)[-1]) / 2
        narrow = one_way(self.NARROW_MS, "set_link", "server", 0) | {"kbps": half}
        self.sim(self.scenario | {"event": [narrow]})
        rows = sum(len(line["entities"]) for line in self.snapshots(8000, 18_000))
        self.assertGreater(rows, 0.2 * 500 * 10 * TICK_RATE)

    def test_a_queue_that_the_first_state_has_filled_does_not_stay(self):
        # Through a full queue baselines are older, so a link that is enough can seem too narrow.
        scenario = self.scenario | {"link": {}}
        write_track(self, scenario, roaming(scenario["ticks"]).__getitem__)
        need = kbps_of(self.sim(scenario)[-1])
        for percent in range(125, 155, 5):
            self.sim(scenario | {"link": {"kbps": need * percent / 100}})
            lateness_ms = statistics.median(self.lateness_ms(10_000, self.END_MS))
            self.assertLess(lateness_ms, 125, percent)

    def test_without_congestion_control_the_queue_stays_full(self):
        self.squeeze(congestion_control=False)
        lateness_ms = self.lateness_ms(self.NARROW_MS + 2000, self.WIDE_MS)
        self.assertGreater(statistics.median(lateness_ms), self.free_ms + 200)


class Mixers(ToolTest):
    def test_peers_send_fewer_packets_over_a_narrow_link_and_still_agree(self):
        free = self.sim(scripted(link=STEADY))
        scenario = scripted(link=STEADY | {"kbps": kbps_of(free[0]) / 2})
        machines = self.sim(scenario)
        self.assert_as_offline(scenario, *machines)
        for machine, before in zip(machines, free, strict=True):
            self.assertTrue(events(machine, "congested"))
            self.assertLess(machine["sent_packets"], 0.6 * before["sent_packets"])
            self.assertLess(machine["seconds"], 1.2 * before["seconds"])

    def test_a_congested_client_is_still_told_of_every_effect(self):
        scenario = scripted(mode="server", players=4, link=STEADY)
        quarter = kbps_of(self.sim(scenario)[-1]) / 4 / 4
        scenario["link"] = STEADY | {"override": [{"from": "server", "to": 0, "kbps": quarter}]}
        machines = self.sim(scenario)
        self.assertEqual(statuses(machines), ["finished"] * 5)
        self.assert_follows_the_server(scenario, machines)
        self.assertEqual({each["machine"] for each in events(machines[-1], "congested")}, {0})

    def test_set_link_leaves_the_rest_as_the_scenario_has_it(self):
        link = STEADY | {"override": [{"from": 0, "to": 1, "rtt_ms": 200, "loss": 0.1}]}
        plain = self.sim(scripted(link=link))
        self.assertEqual(self.sim(scripted(link=link, event=[event(1000, "set_link")])), plain)
        slowed = self.sim(scripted(link=link, event=[event(1000, "set_link", rtt_ms=600)]))
        self.assertGreater(slowed[0]["stalled"], plain[0]["stalled"] + 100)
