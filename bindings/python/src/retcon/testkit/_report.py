"""How a simulated match went."""

import enum
from dataclasses import dataclass, field
from typing import NamedTuple

from retcon._abi import c
from retcon._events import Event
from retcon._stats import Stats


class Ending(enum.IntEnum):
    FINISHED = c.RETCON_ENDING_FINISHED
    KILLED = c.RETCON_ENDING_KILLED
    LEFT = c.RETCON_ENDING_LEFT
    DROPPED = c.RETCON_ENDING_DROPPED
    UNFINISHED = c.RETCON_ENDING_UNFINISHED


class LoggedEvent(NamedTuple):
    at_ms: float
    event: Event


@dataclass(frozen=True)
class MachineReport:
    ending: Ending
    seconds: float
    """From its start, or its last rejoin, until its match ended."""
    stats: Stats = field(repr=False)
    events: list[LoggedEvent] = field(repr=False)


@dataclass(frozen=True)
class Report:
    problem: str
    """Empty if there was no desync, no machine is unfinished, and those that are left agree."""
    machines: dict[int, MachineReport]

    @property
    def ok(self) -> bool:
        return not self.problem
