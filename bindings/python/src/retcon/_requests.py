"""Requests."""

import enum
from dataclasses import dataclass
from typing import Any, Generic

from retcon._abi import c
from retcon._lease import Lease
from retcon._marshal import decode, to_c
from retcon._structs import S, Struct, struct_at


class Outcome(enum.IntEnum):
    PENDING = c.RETCON_OUTCOME_PENDING
    ACCEPTED = c.RETCON_OUTCOME_ACCEPTED
    REJECTED = c.RETCON_OUTCOME_REJECTED
    TIMED_OUT = c.RETCON_OUTCOME_TIMED_OUT


class Reason(enum.IntEnum):
    """Retcon's own. A game's are 0 and above."""

    COOLING_DOWN = c.RETCON_REASON_COOLING_DOWN
    TOO_FREQUENT = c.RETCON_REASON_TOO_FREQUENT
    NO_TARGET = c.RETCON_REASON_NO_TARGET
    UNANSWERED = c.RETCON_REASON_UNANSWERED
    EXPIRED = c.RETCON_REASON_EXPIRED
    ENDED = c.RETCON_REASON_ENDED

    @property
    def text(self) -> str:
        """A few words for it."""
        return decode(c.retcon_reason_text(self))


class Request(Generic[S]):
    """One of this tick's requests, for the step to accept or reject."""

    id: int
    player: int
    target: int
    value: S
    """What is asked."""

    def __init__(self, kind: type[S], raw: Any, lease: Lease) -> None:
        self.id = raw.id
        self.player = raw.player
        self.target = raw.target
        self.value = struct_at(kind, raw.data)
        self._raw = raw
        self._lease = lease

    def accept(self, *, cooldown_ms: int | None = None) -> None:
        """`cooldown_ms` replaces the type's."""
        chosen = {} if cooldown_ms is None else {"cooldown_ms": cooldown_ms}
        self._answer(outcome=Outcome.ACCEPTED, **chosen)

    def reject(self, reason: int, *, retry_ms: int = 0) -> None:
        """`reason` is the game's own, from 0 up. The asker's readiness follows `retry_ms`."""
        self._answer(outcome=Outcome.REJECTED, reason=reason, retry_ms=retry_ms)

    def _answer(self, **members: int) -> None:
        checked = to_c(c.retcon_request, **members)
        self._lease.require("request")
        for name in members:
            setattr(self._raw, name, getattr(checked, name))


@dataclass(frozen=True, kw_only=True)
class Answer:
    id: int
    name: str
    player: int
    target: int
    outcome: Outcome
    reason: int
    tick: int
    wait_ms: int
    value: Struct
    """What was asked."""

    @property
    def accepted(self) -> bool:
        """The outcome is ACCEPTED."""
        return self.outcome is Outcome.ACCEPTED


@dataclass(frozen=True, kw_only=True)
class Readiness:
    """All that a button needs."""

    pending: int
    wait_ms: float

    @property
    def ready(self) -> bool:
        """None is pending, and there is no wait."""
        return self.pending == 0 and self.wait_ms == 0
