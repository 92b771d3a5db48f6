"""How a simulated match went."""

import enum
from dataclasses import dataclass, field

from retcon._abi import c
from retcon._events import Event
from retcon._stats import Stats


class Ending(enum.IntEnum):
    FINISHED = c.RETCON_ENDING_FINISHED
    KILLED = c.RETCON_ENDING_KILLED
    LEFT = c.RETCON_ENDING_LEFT
    DROPPED = c.RETCON_ENDING_DROPPED
    UNFINISHED = c.RETCON_ENDING_UNFINISHED


@dataclass(frozen=True, kw_only=True)
class LoggedEvent(Event):
    """An event of a simulated machine's."""

    at_ms: float
    """Since the run began."""


@dataclass(frozen=True, kw_only=True)
class MachineReport:
    id: int
    ending: Ending
    seconds: float
    """From its start, or its last rejoin, until its match ended."""
    stats: Stats = field(repr=False)
    events: list[LoggedEvent] = field(repr=False)


@dataclass(frozen=True, kw_only=True)
class Report:
    """How a simulated match went."""

    problem: str
    """Empty if there was no desync, no machine is unfinished, and those that are left agree."""
    machines: dict[int, MachineReport]
    """By id: players, spectators, then the server."""

    @property
    def ok(self) -> bool:
        """There is no problem."""
        return not self.problem
