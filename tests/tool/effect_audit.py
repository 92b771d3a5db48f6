"""Judges the `effect` lines of a mixer's trace by the final states, as an outside checker would."""

import re
from collections import defaultdict
from typing import NamedTuple

POLICIES = ("cancellable", "run-out", "confirmed")
LETTERS = {"start": "s", "cancel": "x", "confirm": "c"}

# By policy and truth: an effect's whole story, and its story where the match was cut short.
WHOLE = {
    ("cancellable", True): "(sx)*sc",
    ("cancellable", False): "(sx)*",
    ("run-out", True): "sc",
    ("run-out", False): "s",
    ("confirmed", True): "s",
    ("confirmed", False): "",
}
CUT_SHORT = WHOLE | {
    ("cancellable", True): "(sx)*(sc?)?",
    ("cancellable", False): "(sx)*s?",
    ("run-out", True): "sc?",
}
# A client that goes may have a snapshot without having had its effects, or shown them.
TRAILING_TICKS = 60


class Effect(NamedTuple):
    tick: int
    player: int | None
    policy: str
    payload: str


def emitted(tick: int, player: int | None, state: int) -> set[Effect]:
    if state % 16 >= len(POLICIES):
        return set()
    return {Effect(tick, player, POLICIES[state % 16], f"{state:016x}")}


def effect_of(line: dict) -> Effect:
    return Effect(line["tick"], line.get("player"), line["policy"], line["payload"])


def stories(lines: list[dict]) -> dict[Effect, str]:
    """What was done about each effect, in order, with a letter for each action."""
    told = defaultdict(str)
    for line in lines:
        if line["type"] == "effect":
            told[effect_of(line)] += LETTERS[line["action"]]
    return dict(told)


def story_faults(lines: list[dict], truth: set[Effect], owed: range, status: str) -> list[str]:
    """The machine must have been told all about the effects of the ticks in `owed`."""
    told, faults = stories(lines), []
    for effect in told.keys() | {effect for effect in truth if effect.tick in owed}:
        story, is_true = told.get(effect, ""), effect in truth
        rules = WHOLE if effect.tick in owed else CUT_SHORT
        left_playing = effect.policy == "cancellable" and story.endswith("s")
        allowed = re.fullmatch(rules[effect.policy, is_true], story)
        if not allowed or (left_playing and status != "killed" and effect.tick >= owed.start):
            faults.append(f"{effect}, which is {is_true}, went '{story}'")
    return sorted(faults)


def hasty_faults(lines: list[dict]) -> list[str]:
    """For a machine that writes `tick` lines: nothing is taken as true before it is final."""
    final, faults = -1, []
    for line in lines:
        if line["type"] == "tick":
            final = line["tick"]
        elif line["tick"] > final and "confirm" in line["action"] + line["policy"]:
            faults.append(f"{line} came when only {final} was final")
    return faults


def faults_among_peers(lines: list[dict], machine: dict) -> list[str]:
    truth = set()
    for line in lines:
        if line["type"] == "tick":
            truth |= emitted(line["tick"], None, int(line["state"], 16))
    owed = range(machine["confirmed_tick"] + 1)
    return story_faults(lines, truth, owed, machine["status"]) + hasty_faults(lines)


def first_tick_owed(lines: list[dict], machine: dict, mixers: dict[int, dict], truth: set) -> int:
    if machine["role"] == "spectator":
        # Nothing in a report says when the server let it in.
        heard = truth & stories(lines).keys()
        return min((effect.tick for effect in heard), default=min(mixers))
    seat = machine["id"]
    joins = (t for t in mixers if seat in mixers[t] and seat not in mixers.get(t - 1, {}))
    return max(joins, default=max(mixers) + 1)


def faults_with_a_server(lines: list[dict], machine: dict, mixers: dict[int, dict]) -> list[str]:
    """`mixers` has, for each tick, each present player's state after it."""
    truth = set()
    for tick, states in mixers.items():
        for player, state in states.items():
            truth |= emitted(tick, player, state)
    status, end = machine["status"], machine["confirmed_tick"] + 1
    if machine["role"] == "server":
        return story_faults(lines, truth, range(end), status) + hasty_faults(lines)
    first = first_tick_owed(lines, machine, mixers, truth)
    owed = range(first, end if status == "finished" else end - TRAILING_TICKS)
    return story_faults(lines, truth, owed, status)
