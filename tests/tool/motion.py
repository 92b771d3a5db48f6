"""Tracks for tests, and what should be drawn and hit on them, worked out without the library."""

import json
import math
from collections.abc import Callable

from harness import ToolTest

FILE = "motion.jsonl"
TICK_RATE = 20
LOSSY = {"rtt_ms": 100, "jitter_ms": 10, "loss": 0.05}

# From a tick, counted from the start, to that line of the file without its number.
Track = Callable[[int], dict]


def watched(ticks: int, options: dict | None = None, **keys) -> dict:
    scenario = {"game": "tracks", "mode": "server", "players": 1, "tick_rate": TICK_RATE}
    return scenario | {"ticks": ticks, "options": {"file": FILE} | (options or {})} | keys


def drawn(ticks: int, options: dict | None = None, **keys) -> dict:
    """Each player draws 144 frames a second, and traces them."""
    machines = [{"id": player, "frame_rate": 144} for player in range(keys.get("players", 1))]
    return watched(ticks, {"trace_frames": True} | (options or {}), machine=machines) | keys


def steady(tick: int) -> dict:
    """Entity 7 moves along x at 10 m/s."""
    return {"entities": [[7, tick / 2, 0, 0]]}


def darting(tick: int) -> dict:
    """Six that circle and turn at up to 12 m/s, and cross above and below each other."""
    rows = []
    for key in range(6):
        angle = tick * (0.1 + key / 50) + key
        place = [3 * math.cos(angle), 7 * key - 20, 3 * math.sin(angle)]
        rows.append([key, *place, 0, math.sin(angle / 2), 0, math.cos(angle / 2)])
    return {"entities": rows}


def rows_of(line: dict) -> dict[int, list[float]]:
    return {row[0]: row[1:] for row in line["entities"]}


def place_at(track: Track, key: int, time: float) -> list[float]:
    tick = math.floor(time)
    before, after = (rows_of(track(each))[key][:3] for each in (tick, tick + 1))
    return [a + (b - a) * (time - tick) for a, b in zip(before, after, strict=True)]


def degrees_between(a: list[float], b: list[float]) -> float:
    dot = sum(x * y for x, y in zip(a, b, strict=True)) / (math.hypot(*a) * math.hypot(*b))
    return math.degrees(2 * math.acos(min(1, abs(dot))))


def first_sphere(frame: dict, shot: list, radius: float) -> int | None:
    """What a shot straight down hits in that frame."""
    _, key, dx, dz = shot[:4]
    x, y, z = rows_of(frame)[key][:3]
    tops = []
    for other, (cx, cy, cz, *_) in rows_of(frame).items():
        aside = math.hypot(x + dx - cx, z + dz - cz)
        if aside <= radius:
            half = math.sqrt(radius**2 - aside**2)
            if cy - half <= y + 10:
                tops.append((cy + half, other))
    return max(tops)[1] if tops else None


def frames_fired_in(frames: list[dict], shots: list[list]) -> dict[int, dict]:
    """By the index of each shot that is fired."""
    fired = {}
    for index, (at_ms, key, *_) in enumerate(shots):
        frame = next((frame for frame in frames if frame["at_ms"] >= at_ms), None)
        if frame and key in rows_of(frame):
            fired[index] = frame
    return fired


def write_track(test: ToolTest, scenario: dict, track: Track):
    start = scenario.get("start_tick", 0)
    lines = ({"tick": start + tick} | track(tick) for tick in range(scenario["ticks"] + 1))
    test.write("".join(json.dumps(line) + "\n" for line in lines), FILE)


def verdicts(test: ToolTest, player: int = 0) -> dict[int, dict]:
    """By index. No shot may have two."""
    lines = [line for line in test.lines_of("server", "shot") if line["player"] == player]
    by_index = {line["shot"]: line for line in lines}
    test.assertEqual(len(by_index), len(lines))
    return by_index


def assert_judged_as_drawn(test: ToolTest, shots: list[list], player: int = 0, radius: float = 0.5):
    """Each shot that was fired, and no other, has the verdict that its frame gives."""
    frames = test.lines_of(player, "frame")
    fired, lines = frames_fired_in(frames, shots), verdicts(test, player)
    test.assertEqual(sorted(lines), sorted(fired))
    test.assertEqual(sorted(index for frame in frames for index in frame["fired"]), sorted(fired))
    for index, frame in fired.items():
        seen, line = first_sphere(frame, shots[index], radius), lines[index]
        expected = ("miss" if seen is None else "hit", seen)
        test.assertEqual((line["verdict"], line["entity"]), expected, (line, frame))
        if seen is not None:
            test.assertEqual(line["tested"][:4], [seen, *rows_of(frame)[seen][:3]])
    return lines
