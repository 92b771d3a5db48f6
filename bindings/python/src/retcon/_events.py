"""What a match tells its game."""

import enum
from dataclasses import dataclass
from typing import Any, TypeVar

from retcon._abi import c
from retcon._marshal import from_c


class Phase(enum.IntEnum):
    CONNECTING = c.RETCON_PHASE_CONNECTING
    RUNNING = c.RETCON_PHASE_RUNNING
    FINISHED = c.RETCON_PHASE_FINISHED
    LEFT = c.RETCON_PHASE_LEFT
    DROPPED = c.RETCON_PHASE_DROPPED
    FAILED = c.RETCON_PHASE_FAILED


class EventKind(enum.IntEnum):
    STARTED = c.RETCON_EVENT_STARTED
    ENDED = c.RETCON_EVENT_ENDED
    LEFT = c.RETCON_EVENT_LEFT
    WAITING = c.RETCON_EVENT_WAITING
    DESYNC = c.RETCON_EVENT_DESYNC
    INPUT_DELAY = c.RETCON_EVENT_INPUT_DELAY
    REPLAY_SPREAD = c.RETCON_EVENT_REPLAY_SPREAD
    REFUSED = c.RETCON_EVENT_REFUSED
    TRANSPORT_ERROR = c.RETCON_EVENT_TRANSPORT_ERROR
    SPECTATOR_JOINED = c.RETCON_EVENT_SPECTATOR_JOINED
    SPECTATOR_LEFT = c.RETCON_EVENT_SPECTATOR_LEFT
    UNCOMPARED = c.RETCON_EVENT_UNCOMPARED
    OUT_OF_RANGE = c.RETCON_EVENT_OUT_OF_RANGE
    JOINED = c.RETCON_EVENT_JOINED
    CORRECTED = c.RETCON_EVENT_CORRECTED
    SNAPPED = c.RETCON_EVENT_SNAPPED
    PAUSED = c.RETCON_EVENT_PAUSED
    RESUMED = c.RETCON_EVENT_RESUMED
    SKIPPED = c.RETCON_EVENT_SKIPPED
    CAPPED = c.RETCON_EVENT_CAPPED
    CONGESTED = c.RETCON_EVENT_CONGESTED
    RELIEVED = c.RETCON_EVENT_RELIEVED
    EFFECTS_LOST = c.RETCON_EVENT_EFFECTS_LOST
    HISTORY_SHALLOW = c.RETCON_EVENT_HISTORY_SHALLOW
    RECORDING_LOST = c.RETCON_EVENT_RECORDING_LOST
    STATE_TAKEN = c.RETCON_EVENT_STATE_TAKEN
    STATE_NOT_TAKEN = c.RETCON_EVENT_STATE_NOT_TAKEN
    HOST_LOST = c.RETCON_EVENT_HOST_LOST
    HOST_CHANGED = c.RETCON_EVENT_HOST_CHANGED


class DifferenceKind(enum.IntEnum):
    NOWHERE = c.RETCON_DIFFERS_NOWHERE
    SOMEWHERE = c.RETCON_DIFFERS_SOMEWHERE
    IN_FIELD = c.RETCON_DIFFERS_IN_FIELD
    IN_ENTITY = c.RETCON_DIFFERS_IN_ENTITY
    IN_REGION = c.RETCON_DIFFERS_IN_REGION
    IN_HASH = c.RETCON_DIFFERS_IN_HASH
    IN_REQUESTS = c.RETCON_DIFFERS_IN_REQUESTS
    IN_ENDING = c.RETCON_DIFFERS_IN_ENDING
    UNTOLD = c.RETCON_DIFFERS_UNTOLD


@dataclass(frozen=True, kw_only=True)
class Difference:
    """The first thing in which two states differ."""

    kind: DifferenceKind
    tick: int
    entity: int
    entity_type: str
    field: str
    index: int
    first_byte: int
    end_byte: int
    ours: str
    theirs: str
    message: str


@dataclass(frozen=True, kw_only=True)
class Event:
    kind: EventKind
    tick: int
    player: int
    machine: int
    value: int
    entity: int
    entity_type: str
    field: str
    amount: float
    message: str
    difference: Difference | None


E = TypeVar("E", bound=Event)


def read_event(kind: type[E], raw: Any, **members: object) -> E:
    difference = from_c(Difference, raw.difference.contents) if raw.difference else None
    return from_c(kind, raw, difference=difference, **members)
