"""What a `tracks` client draws is compared with the file that the server read."""

import itertools
import json
import math
from fractions import Fraction

from harness import ToolTest
from motion import (
    LOSSY,
    TICK_RATE,
    Track,
    darting,
    degrees_between,
    drawn,
    place_at,
    rows_of,
    steady,
    write_track,
)
from scenarios import TYPICAL, event, one_way

FRAME_MS = 1000 / 144


def outage(start_ms: float, end_ms: float) -> list[dict]:
    return [one_way(start_ms, "cut", "server", 0), one_way(end_ms, "heal", "server", 0)]


class Frames(ToolTest):
    def frames(self, scenario: dict, track: Track, from_ms: float = 0) -> list[dict]:
        write_track(self, scenario, track)
        self.sim(scenario)
        return [frame for frame in self.lines_of(0, "frame") if frame["at_ms"] >= from_ms]

    def trails_ms(self, frames: list[dict]) -> float:
        """By how much the view is behind the server's own clock, on average."""
        began_ms = self.lines_of("server", "tick")[0]["at_ms"]
        lags = (f["at_ms"] - began_ms - f["view_tick"] * 1000 / TICK_RATE for f in frames)
        return sum(lags) / len(frames)

    def test_each_frame_is_the_track_at_its_view_tick(self):
        frames = self.frames(drawn(60), darting)
        self.assertGreater(len(frames), 400)
        for last, frame in itertools.pairwise(frames):
            self.assertAlmostEqual(frame["at_ms"] - last["at_ms"], FRAME_MS, delta=0.002)
            self.assertGreaterEqual(frame["view_tick"], last["view_tick"])
        for frame in frames:
            time = frame["view_tick"]
            self.assertEqual((sorted(rows_of(frame)), frame["stale"]), (list(range(6)), []))
            for key, row in rows_of(frame).items():
                self.assertLess(math.dist(row[:3], place_at(darting, key, time)), 0.001)
                self.assertLess(degrees_between(row[3:], rows_of(darting(time))[key][3:]), 0.25)

    def test_a_steady_mover_is_drawn_at_its_speed(self):
        frames = self.frames(drawn(200, link=TYPICAL), steady, from_ms=1000)
        places = [rows_of(frame)[7][0] for frame in frames]
        speeds = [(b - a) * 144 for a, b in itertools.pairwise(places)]
        self.assertGreaterEqual(sum(9.5 <= speed <= 10.5 for speed in speeds), 0.99 * len(speeds))

    def test_the_view_trails_by_the_delay(self):
        def trails_ms(**options) -> float:
            return self.trails_ms(self.frames(drawn(60, options), steady, from_ms=1500))

        usual = trails_ms()
        self.assertAlmostEqual(trails_ms(interpolation_delay_ms=300) - usual, 200, delta=5)
        self.assertAlmostEqual(usual - trails_ms(display="extrapolate"), 100, delta=5)

    def test_an_automatic_delay_grows_with_jitter(self):
        def trails_ms(jitter_ms: float) -> float:
            link = {"rtt_ms": 200, "jitter_ms": jitter_ms}
            scenario = drawn(160, {"interpolation_delay_ms": "auto"}, link=link)
            return self.trails_ms(self.frames(scenario, steady, from_ms=5000))

        self.assertGreater(trails_ms(90), trails_ms(0) + 30)

    def test_extrapolation_carries_the_newest_snapshot_forward(self):
        scenario = drawn(80, {"display": "extrapolate", "snapshot_every": 2}, link=LOSSY)
        frames = self.frames(scenario, steady, from_ms=1500)
        self.assertGreater(sum(frame["extrapolated"] == [7] for frame in frames), len(frames) / 2)
        for frame in frames:
            if not frame["stale"] and not frame["fading"]:
                self.assertAlmostEqual(rows_of(frame)[7][0], frame["view_tick"] / 2, delta=0.005)

    def test_past_the_window_an_entity_freezes_and_is_stale(self):
        for window_ms in (0, 250, 600):
            with self.subTest(window_ms):
                options = {"extrapolation_window_ms": window_ms}
                frames = self.frames(drawn(100, options, event=outage(1500, 3000)), steady)
                snapshots = self.lines_of(0, "snapshot")
                newest = max(line["tick"] for line in snapshots if line["at_ms"] < 2900)
                limit = newest + window_ms * TICK_RATE / 1000
                cut_off = [frame for frame in frames if 1000 < frame["at_ms"] < 2900]
                for frame in cut_off:
                    time = frame["view_tick"]
                    self.assertAlmostEqual(rows_of(frame)[7][0], min(time, limit) / 2, delta=0.005)
                    if abs(time - limit) > 0.001:
                        self.assertEqual(frame["stale"], [7] if time > limit else [], frame)
                self.assertEqual((cut_off[-1]["stale"], frames[-1]["stale"]), ([7], []))
                self.assertEqual(rows_of(frames[-1])[7][0], frames[-1]["view_tick"] / 2)

    def test_no_frame_is_between_the_two_sides_of_a_jump(self):
        def jumping(tick: int) -> dict:
            """7 teleports every 7 ticks. 8 goes for a tick, and comes back on the other side."""
            side = tick // 7 % 2 * 100
            rows = [[7, side, 0, tick / 10]] + [[8, side, 5, tick / 10]] * (tick % 7 != 0)
            return {"entities": rows, "teleported": [7] * (tick % 7 == 0)}

        link = LOSSY | {"loss": 0.2}
        for options in ({}, {"snapshot_every": 3}, {"display": "extrapolate"}):
            with self.subTest(options):
                frames = self.frames(drawn(100, options, link=link), jumping)
                places = {(row[0], row[1]) for frame in frames for row in frame["entities"]}
                self.assertEqual(places, {(7, 0), (7, 100), (8, 0), (8, 100)})

    def test_an_entity_is_drawn_for_as_long_as_the_view_is_in_its_life(self):
        def brief(tick: int) -> dict:
            return {"entities": [[7, 0, 0, 0]] + [[8, tick, 0, 0]] * (20 <= tick < 30)}

        for frame in self.frames(drawn(50), brief):
            self.assertEqual(8 in rows_of(frame), 20 <= frame["view_tick"] < 30, frame)

    def test_an_id_that_comes_back_before_its_end_is_heard_is_drawn_once(self):
        def swapping(tick: int) -> dict:
            """In each tick one of a large crowd goes. It comes back in another's packet."""
            keys = [key for key in range(-tick, 300) if key != tick - 1]
            return {"entities": [[100 + key, *[tick**3 * key * 7.3 % 4000] * 3] for key in keys]}

        scenario = drawn(40, {"display": "extrapolate"}, link={"loss": 0.4}, machine=[])
        frames = self.frames(scenario, swapping)
        self.assertGreater(len(frames), 30)
        for frame in frames:
            ids = [row[0] for row in frame["entities"]]
            self.assertEqual(ids, sorted(set(ids)))

    def test_view_tick_keeps_its_fraction_at_the_largest_start_tick(self):
        def view_ticks(start: int) -> list[Fraction]:
            self.frames(drawn(20, start_tick=start), steady)
            text = (self.traces / "machine-0.jsonl").read_text()
            lines = (json.loads(line, parse_float=Fraction) for line in text.splitlines())
            return [line["view_tick"] - start for line in lines if line["type"] == "frame"]

        early = view_ticks(0)
        self.assertGreater(len(set(early)), 100)
        self.assertEqual(view_ticks(2**53), early)

    def test_a_spectator_and_a_client_that_rejoins_draw_too(self):
        events = [event(1000, "leave", machine=0), event(2000, "rejoin", machine=0)]
        frames = self.frames(drawn(80, spectators=1, event=events), steady)
        self.assertFalse([frame for frame in frames if 1010 < frame["at_ms"] < 2000])
        for lines in (frames, self.lines_of(1, "frame")):
            self.assertGreater(lines[-1]["view_tick"], 70)
            for frame in lines:
                self.assertEqual(frame["entities"], [[7, frame["view_tick"] / 2, 0, 0]])

    def test_frames_are_traced_only_if_asked_for(self):
        self.assertEqual(self.frames(drawn(10, {"trace_frames": False}), steady), [])
