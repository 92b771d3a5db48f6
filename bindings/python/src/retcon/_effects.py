"""Effects."""

import enum
from dataclasses import dataclass

from retcon._abi import c
from retcon._options import NO_PLAYER
from retcon._structs import Struct


class Policy(enum.IntEnum):
    CANCELLABLE = c.RETCON_POLICY_CANCELLABLE
    RUN_OUT = c.RETCON_POLICY_RUN_OUT
    CONFIRMED = c.RETCON_POLICY_CONFIRMED


class Action(enum.IntEnum):
    START = c.RETCON_ACTION_START
    CANCEL = c.RETCON_ACTION_CANCEL
    CONFIRM = c.RETCON_ACTION_CONFIRM


@dataclass(frozen=True, kw_only=True)
class Cause:
    entity: int = 0
    player: int = NO_PLAYER


@dataclass(frozen=True, kw_only=True)
class Effect:
    """Something to do about an effect."""

    action: Action
    policy: Policy
    name: str
    id: int
    tick: int
    cause: Cause
    late_ms: float
    fade_ms: int
    value: Struct
    """What was emitted. Tell its type with `isinstance` or `match`."""
