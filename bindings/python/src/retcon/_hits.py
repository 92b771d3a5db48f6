"""Queries and their receipts."""

import enum
from dataclasses import dataclass
from typing import Any, NamedTuple

from retcon._abi import c
from retcon._collision import Contact, Shape, describe_shape, sphere
from retcon._errors import InvalidArgumentError
from retcon._marshal import decode, from_c, to_c
from retcon._vectors import ZERO, Pose, Vec3


class Verdict(enum.IntEnum):
    MISS = c.RETCON_VERDICT_MISS
    HIT = c.RETCON_VERDICT_HIT
    BLOCKED = c.RETCON_VERDICT_BLOCKED
    REFUSED = c.RETCON_VERDICT_REFUSED


class Refusal(enum.IntEnum):
    NONE = c.RETCON_REFUSAL_NONE
    TOO_OLD = c.RETCON_REFUSAL_TOO_OLD
    IN_FUTURE = c.RETCON_REFUSAL_IN_FUTURE
    TOO_FREQUENT = c.RETCON_REFUSAL_TOO_FREQUENT
    BAD_QUERY = c.RETCON_REFUSAL_BAD_QUERY
    NO_VIEW = c.RETCON_REFUSAL_NO_VIEW
    DECLINED = c.RETCON_REFUSAL_DECLINED

    @property
    def text(self) -> str:
        """A few words, such as "the view time is too old"."""
        return decode(c.retcon_refusal_text(self))


class Skip(enum.IntFlag):
    """What a query passes through."""

    NONE = 0
    MAP = c.RETCON_SKIP_MAP
    OBSTACLES = c.RETCON_SKIP_OBSTACLES
    TARGETS = c.RETCON_SKIP_TARGETS


class ViewTime(NamedTuple):
    """A time between two states."""

    tick: int
    fraction: float = 0.0


@dataclass(frozen=True, kw_only=True)
class Query:
    shape: Shape
    path: Vec3 = ZERO
    skip: Skip = Skip.NONE
    ignored: int = 0
    tag: int = 0


def ray(origin: Vec3, path: Vec3, *, tag: int = 0) -> Query:
    """A point that goes from `origin` to `origin + path`."""
    return sweep(sphere(origin, 0), path, tag=tag)


def sweep(shape: Shape, path: Vec3, *, tag: int = 0) -> Query:
    """A shape that moves along `path`, without turning."""
    return Query(shape=shape, path=path, tag=tag)


@dataclass(frozen=True, kw_only=True)
class Shot:
    player: int
    query: Query


@dataclass(frozen=True, kw_only=True)
class Receipt:
    verdict: Verdict
    refusal: Refusal
    retry_ms: int
    player: int
    tick: int
    tag: int
    rewound_ms: float
    entity: int
    contact: Contact

    subject: int
    tested: Pose
    present: Pose
    replaced: bool
    capped: bool
    extrapolated: bool
    fading: bool
    shielded: bool
    evaded: bool

    @property
    def hit(self) -> bool:
        """The verdict is HIT."""
        return self.verdict is Verdict.HIT


@dataclass(frozen=True, kw_only=True)
class Forecast:
    """Where a projectile will be after each tick, and what stops it."""

    points: list[Vec3]
    end: Receipt


def describe_query(query: Query) -> Any:
    if not isinstance(query, Query):
        raise InvalidArgumentError(f"{query!r} is not a Query")
    return to_c(c.retcon_query, query, shape=describe_shape(query.shape))


def read_shot(raw: Any) -> Shot:
    return Shot(player=raw.player, query=from_c(Query, raw.query.contents))


def read_receipt(raw: Any) -> Receipt:
    return from_c(
        Receipt,
        raw,
        replaced=bool(raw.notes & c.RETCON_NOTE_REPLACED),
        capped=bool(raw.notes & c.RETCON_NOTE_CAPPED),
        extrapolated=bool(raw.notes & c.RETCON_NOTE_EXTRAPOLATED),
        fading=bool(raw.notes & c.RETCON_NOTE_FADING),
        shielded=bool(raw.notes & c.RETCON_NOTE_SHIELDED),
        evaded=bool(raw.notes & c.RETCON_NOTE_EVADED),
    )
