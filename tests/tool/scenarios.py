"""Builds scenarios as dictionaries, and writes them as TOML."""

import json
import random

TYPICAL = {"rtt_ms": 100, "jitter_ms": 10, "loss": 0.02}
BAD = {"rtt_ms": 200, "jitter_ms": 30, "loss": 0.10}


def to_toml(scenario: dict) -> str:
    def inline(value) -> str:
        if isinstance(value, dict):
            return "{" + ", ".join(f"{key} = {inline(item)}" for key, item in value.items()) + "}"
        if isinstance(value, list):
            return "[" + ", ".join(map(inline, value)) + "]"
        return repr(value) if isinstance(value, float) else json.dumps(value)

    return "".join(f"{key} = {inline(value)}\n" for key, value in scenario.items())


def button_rows(rng: random.Random, ticks: range) -> list[list[int]]:
    """A new 16-bit value every 4 to 20 ticks."""
    rows = [[ticks.start, rng.randrange(2**16)]]
    while (tick := rows[-1][0] + rng.randint(4, 20)) in ticks:
        rows.append([tick, rng.randrange(2**16)])
    return rows


def axis(rng: random.Random):
    """Sweeps to one random position after another, each in 30 to 90 ticks."""
    position = 0
    while True:
        origin, goal, length = position, rng.randint(-(2**15), 2**15 - 1), rng.randint(30, 90)
        for done in range(1, length + 1):
            position = origin + (goal - origin) * done // length
            yield position


def stick_rows(rng: random.Random, ticks: range) -> list[list[int]]:
    presses = dict(button_rows(rng, ticks))
    x, y, buttons, rows = axis(rng), axis(rng), 0, []
    for tick in ticks:
        buttons = presses.get(tick, buttons)
        rows.append([tick, next(x), next(y), buttons])
    return rows


def scripted(**keys) -> dict:
    """A mixer match in which every player has a script. `keys` replace the defaults."""
    scenario = {"game": "mixer", "ticks": 600, "input_delay": 2, "link": TYPICAL} | keys
    rng = random.Random(scenario.get("seed", 1))
    start = scenario.get("start_tick", 0)
    ticks = range(start, start + scenario["ticks"])
    rows = stick_rows if scenario["game"] == "mixer-analog" else button_rows
    players = [{"id": p, "inputs": rows(rng, ticks)} for p in range(scenario.get("players", 2))]
    return {"player": players} | scenario


def event(at_ms: float, do: str, **keys) -> dict:
    return {"at_ms": at_ms, "do": do} | keys


def one_way(at_ms: float, do: str, sender, receiver) -> dict:
    return event(at_ms, do) | {"from": sender, "to": receiver}
