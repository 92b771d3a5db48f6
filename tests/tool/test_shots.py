"""The server's verdicts in `tracks` are compared with the frames that the shooters drew."""

import math
import random
from collections import Counter

from harness import ToolTest
from motion import (
    LOSSY,
    Track,
    assert_judged_as_drawn,
    darting,
    drawn,
    frames_fired_in,
    rows_of,
    steady,
    verdicts,
    write_track,
)
from scenarios import event, one_way


def grazing(times_ms, seed: int = 1, radius: float = 0.5) -> list[list]:
    """At any of the darting six, a micrometre inside or outside its edge, and in no order."""
    rng = random.Random(seed)
    shots = []
    for at_ms in times_ms:
        angle, aside = rng.uniform(0, 2 * math.pi), radius + rng.choice((-1e-6, 1e-6))
        shots.append([at_ms, rng.randrange(6), aside * math.cos(angle), aside * math.sin(angle)])
    rng.shuffle(shots)
    return shots


def outcome(line: dict) -> str:
    return line.get("reason", line["verdict"])


class Shots(ToolTest):
    def fire(self, scenario: dict, track: Track, *lists: list[list]) -> list[str]:
        """Returns the outcomes of the first player's shots, in the order of its list."""
        players = [{"id": player, "shots": shots} for player, shots in enumerate(lists)]
        write_track(self, scenario, track)
        self.machines = self.sim(scenario | {"player": players})
        return [outcome(line) for _, line in sorted(verdicts(self).items())]

    def test_grazing_shots_are_judged_as_they_were_drawn(self):
        for options, keys in (
            ({}, {}),
            ({"snapshot_every": 3, "radius": 1.25}, {"tick_rate": 60, "start_tick": 2**53}),
            ({"interpolation_delay_ms": "auto", "precision": 0.05}, {"input_delay": 3}),
        ):
            with self.subTest(options):
                radius = options.get("radius", 0.5)
                lists = [grazing(range(1500, 4500, 15), seed, radius) for seed in (1, 2)]
                link = LOSSY | {"duplicate": 0.05}
                scenario = drawn(4 * keys.get("tick_rate", 20), options, players=2, link=link)
                self.fire(scenario | keys, darting, *lists)
                for player, shots in enumerate(lists):
                    lines = assert_judged_as_drawn(self, shots, player, radius).values()
                    counts = Counter(map(outcome, lines))
                    self.assertGreater(min(counts["hit"], counts["miss"]), 50)

    def test_an_extrapolated_pose_is_rebuilt_within_a_millimetre(self):
        shots = [[at_ms, at_ms % 6, 0, 0] for at_ms in range(1500, 4500, 25)]
        self.fire(drawn(80, {"display": "extrapolate"}, link=LOSSY), darting, shots)
        fired, lines = frames_fired_in(self.lines_of(0, "frame"), shots), verdicts(self)
        self.assertEqual(len(lines), len(shots))
        for index, line in lines.items():
            key, *tested = line["tested"]
            self.assertLess(math.dist(tested[:3], rows_of(fired[index])[key][:3]), 0.001)

    def test_the_nearest_sphere_below_the_muzzle_is_hit(self):
        def stack(_tick: int) -> dict:
            rows = [[1, 0, 0, 0], [2, 0.6, 4, 0], [3, 0, 12, 0], [2**53, -0.9, -4096, 0]]
            return {"entities": rows}

        shots = [[1200, 1, dx, 0] for dx in (0, 0.3, -0.8, 2)] + [[1200, 3, 0, 0]]
        self.fire(drawn(20), stack, shots)
        lines = assert_judged_as_drawn(self, shots)
        self.assertEqual([lines[index]["entity"] for index in range(5)], [1, 2, 2**53, None, 3])

    def test_a_shot_at_what_is_not_drawn_is_not_fired(self):
        def late(tick: int) -> dict:
            return {"entities": [[7, 0, 0, 0]] + [[8, 5, 0, 0]] * (tick >= 20)}

        shots = [[0, 7, 0, 0], [1400, 8, 0, 0], [1400, 9, 0, 0], [2500, 8, 0, 0], [9000, 7, 0, 0]]
        self.fire(drawn(40, link=LOSSY), late, shots)
        self.assertEqual(list(assert_judged_as_drawn(self, shots)), [3])

    def test_an_id_that_has_come_back_takes_no_hit_meant_for_the_one_before(self):
        def blinking(tick: int) -> dict:
            return {"entities": [[7, 0, 0, 0]] * (tick != 30)}

        shots = [[at_ms, 7, 0, 0] for at_ms in range(2000, 3500, 20)]
        self.fire(drawn(60, link={"rtt_ms": 200}), blinking, shots)
        fired, lines = frames_fired_in(self.lines_of(0, "frame"), shots), verdicts(self)
        self.assertEqual(sorted(lines), sorted(fired))
        for index, line in lines.items():
            gone = fired[index]["view_tick"] < 30 <= line["tick"]
            self.assertEqual(line["entity"], None if gone else 7, line)
        self.assertIn("miss", map(outcome, lines.values()))

    def test_every_shot_gets_one_verdict_whatever_is_lost_and_up_to_the_end(self):
        shots = [[at_ms, 7, 0, 0] for at_ms in range(1500, 6000, 12)]
        events = [one_way(2500, "cut", 0, "server"), one_way(2900, "heal", 0, "server")]
        for seed in (1, 2, 3):
            with self.subTest(seed):
                link = {"rtt_ms": 150, "jitter_ms": 40, "loss": 0.25, "duplicate": 0.2}
                self.fire(drawn(70, link=link, event=events, seed=seed), steady, shots)
                self.assertGreater(len(assert_judged_as_drawn(self, shots)), 200)

    def test_a_lie_inside_the_window_is_judged_at_the_time_claimed(self):
        # Half a second before, it was 5 m back; and a twentieth later, half a metre on.
        shots = [[2000, 7, dx, 0, lie_ms] for lie_ms, dx in ((500, -5), (500, 0), (-50, 0.9))]
        outcomes = self.fire(drawn(60, link=LOSSY), steady, [*shots, [2000, 7, 0.9, 0]])
        self.assertEqual(outcomes, ["hit", "miss", "hit", "miss"])
        lines = verdicts(self)
        self.assertAlmostEqual(lines[0]["rewound_ms"] - lines[3]["rewound_ms"], 500, delta=0.1)
        self.assertAlmostEqual(lines[3]["tested"][1] - lines[0]["tested"][1], 5, delta=0.002)

    def test_a_view_time_outside_the_window_is_refused(self):
        for window_ms in (0, 1, 330, 1500):
            with self.subTest(window_ms):
                scenario = drawn(70, {"compensation_window_ms": window_ms}, link={"rtt_ms": 60})
                lies = [*range(-420, 1700, 23), 1e12, -1e12]
                shots = [[2500, 7, 0, 0, lie_ms] for lie_ms in lies]
                self.assertEqual(len(self.fire(scenario, steady, shots)), len(shots))
                frame = frames_fired_in(self.lines_of(0, "frame"), shots)[0]
                for index, line in verdicts(self).items():
                    age_ms = (line["tick"] - frame["view_tick"]) * 50 + lies[index]
                    reason = (
                        "in_future" if age_ms < 0 else "too_old" if age_ms > window_ms else None
                    )
                    self.assertEqual(line.get("reason"), reason, (line, age_ms))
                    self.assertEqual(line["verdict"] == "refused", reason is not None)
                    self.assertTrue(reason is None or line["entity"] is None)

    def test_a_pose_past_the_claim_tolerance_is_replaced_by_the_true_one(self):
        def reversing(tick: int) -> dict:
            return {"entities": [[7, min(tick, 60 - tick) / 2, 0, 0]]}

        # It hears nothing of the turn, and draws the entity running on.
        events = [one_way(1900, "cut", "server", 0), one_way(2900, "heal", "server", 0)]
        for tolerance, expected in ((1, ("miss", True)), (50, ("hit", False))):
            options = {"claim_tolerance": tolerance, "extrapolation_window_ms": 1000}
            self.fire(drawn(60, options, event=events), reversing, [[2500, 7, 0, 0]])
            line = verdicts(self)[0]
            self.assertEqual((line["verdict"], line.get("replaced", True)), expected)

    def test_a_player_may_fire_100_shots_in_any_second(self):
        shots = [[1500, 7, 0, 0]] * 60 + [[2400, 7, 0, 0]] * 60 + [[3600, 7, 0, 0]] * 100
        outcomes = self.fire(drawn(80, players=2, link=LOSSY), steady, shots, shots[:100])
        self.assertEqual(outcomes, ["hit"] * 100 + ["too_frequent"] * 20 + ["hit"] * 100)
        self.assertIn(verdicts(self)[100]["retry_ms"], range(1, 101))
        self.assertEqual(list(map(outcome, verdicts(self, 1).values())), ["hit"] * 100)
        self.assertEqual(self.machines[-1]["refused_shots"], 20)

    def test_more_shots_than_can_be_on_their_way_each_get_a_verdict(self):
        shots = [[1500, 7, 0, 0]] * 700
        outcomes = self.fire(drawn(120, players=3, link=LOSSY), steady, shots, shots, shots)
        self.assertEqual(outcomes[:256], ["hit"] * 100 + ["too_frequent"] * 156)
        self.assertNotIn("miss", outcomes)
        for player in range(3):
            self.assertEqual(sorted(verdicts(self, player)), list(range(700)))

    def test_shots_that_wait_for_room_are_sent_after_the_end(self):
        self.fire(drawn(40, link=LOSSY), steady)
        last_ms = self.lines_of("server", "tick")[-1]["at_ms"]
        outcomes = self.fire(drawn(40, link=LOSSY), steady, [[last_ms - 50, 7, 0, 0]] * 800)
        self.assertEqual(len(outcomes), 800)
        self.assertLessEqual(set(outcomes), {"hit", "too_frequent"})

    def test_a_client_that_leaves_has_a_verdict_for_each_shot_that_it_fired(self):
        shots = [[at_ms, 7, 0, 0] for at_ms in range(1500, 3000, 11)]
        link = LOSSY | {"loss": 0.2}
        self.fire(drawn(60, link=link, event=[event(2500, "leave", machine=0)]), steady, shots)
        self.assertGreater(len(assert_judged_as_drawn(self, shots)), 80)

    def test_a_client_that_rejoins_or_thaws_fires_nothing_twice(self):
        shots = grazing([*range(900, 1100, 20), 1500, *range(2500, 3500, 20)])
        events = [event(1200, "leave", machine=0), event(2000, "rejoin", machine=0)]
        events.append(event(2800, "freeze", machine=0, for_ms=300))
        self.fire(drawn(80, event=events), darting, shots)
        self.assertEqual(len(assert_judged_as_drawn(self, shots)), len(shots) - 1)

    def test_tracing_frames_changes_no_verdict(self):
        def lines(traced: bool) -> dict:
            scenario = drawn(60, {"trace_frames": traced}, link=LOSSY | {"loss": 0.3})
            self.fire(scenario, darting, grazing(range(1000, 2500, 30)))
            return verdicts(self)

        self.assertEqual(lines(False), lines(True))

    def test_a_radius_of_zero_leaves_a_point(self):
        shots = [[1200, 7, 0, 0], [1200, 7, 1e-6, 0], [1200, 7, 0, 0, 5000]]
        outcomes = self.fire(drawn(20, {"radius": 0}), steady, shots)
        self.assertEqual(outcomes, ["hit", "miss", "too_old"])
