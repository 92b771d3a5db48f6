"""The mixer games played offline, sharing no code with the tool."""

from collections.abc import Iterator

MASK = 2**64 - 1


def mix(x: int) -> int:
    x = (x + 0x9E3779B97F4A7C15) & MASK
    x = ((x ^ (x >> 30)) * 0xBF58476D1CE4E5B9) & MASK
    x = ((x ^ (x >> 27)) * 0x94D049BB133111EB) & MASK
    return x ^ (x >> 31)


def value_of(fields: list[int]) -> int:
    if len(fields) == 1:
        return fields[0]
    x, y, buttons = fields
    return (x & 0xFFFF) | (y & 0xFFFF) << 16 | buttons << 32


def step(state: int, tick: int, inputs: list[list[int] | None]) -> int:
    state = mix(state ^ tick)
    for fields in inputs:
        if fields is not None:
            state = mix(state ^ value_of(fields))
    return state


def tick_range(scenario: dict) -> range:
    start = scenario.get("start_tick", 0)
    return range(start, start + scenario["ticks"])


def effective_inputs(scenario: dict, rows: list[list[int]]) -> Iterator[list[int]]:
    """What one scripted player's input is at each tick, under a fixed delay."""
    ticks = tick_range(scenario)
    zero = [0] * {"mixer": 1, "mixer-analog": 3, "duel": 7}[scenario["game"]]
    held, waiting = zero, rows[::-1]
    for tick in ticks:
        sampled = tick - scenario.get("input_delay", 0)
        while waiting and waiting[-1][0] <= sampled:
            held = waiting.pop()[1:]
        yield held if sampled >= ticks.start else zero


def play(scenario: dict, left: dict[int, int] | None = None) -> list[dict]:
    """Every tick as a trace shows it. `left` maps a player to its first tick of absence."""
    players = sorted(scenario["player"], key=lambda player: player["id"])
    scripts = [effective_inputs(scenario, player["inputs"]) for player in players]
    state, lines = 0, []
    for tick, *held in zip(tick_range(scenario), *scripts, strict=True):
        gone = {player for player, since in (left or {}).items() if tick >= since}
        inputs = [None if player in gone else fields for player, fields in enumerate(held)]
        state = step(state, tick, inputs)
        lines.append({"tick": tick, "inputs": inputs, "state": f"{state:016x}"})
    return lines


def serve(scenario: dict, inputs: list[list[list[int] | None]]) -> Iterator[dict[int, int]]:
    """Server mode: the present players' mixers after each tick, given the inputs of each."""
    mixers: dict[int, int] = {}
    for tick, held in zip(tick_range(scenario), inputs, strict=False):
        mixers = {
            player: step(mixers.get(player, 0), tick, [fields])
            for player, fields in enumerate(held)
            if fields is not None
        }
        yield mixers
