"""The decorators that declare a game's types. A `Game` then lists those that it uses."""

from collections.abc import Callable
from typing import dataclass_transform

from retcon._abi import c
from retcon._effects import Policy
from retcon._errors import InvalidGameError
from retcon._layout import declare
from retcon._marshal import flags
from retcon._options import AUTOMATIC
from retcon._rules import Rules
from retcon._structs import E, S


@dataclass_transform(kw_only_default=True)
def input(kind: type[S]) -> type[S]:
    """Declares what a player holds in one tick."""
    return declare(kind, "input", "input")


@dataclass_transform(kw_only_default=True)
def entity(name: str, capacity: int, rules: Rules | None = None) -> Callable[[type[E]], type[E]]:
    """Declares a type of which a world has room for `capacity`."""
    if not isinstance(rules, Rules | None):
        raise InvalidGameError(f"the rules of entity {name!r} are not a Rules")
    return _declaring("entity", name, capacity=capacity, rules=rules or Rules())


@dataclass_transform(kw_only_default=True)
def effect(
    name: str,
    *,
    policy: Policy = Policy.CANCELLABLE,
    slack_ticks: int = 0,
    fade_ms: int = AUTOMATIC,
    per_tick: int = AUTOMATIC,
    decoration: bool = False,
    personal: bool = False,
    predicted: bool = True,
) -> Callable[[type[S]], type[S]]:
    """Declares something that the step emits, and the game takes from `Match.effects`."""
    return _declaring(
        "effect",
        name,
        policy=policy,
        slack_ticks=slack_ticks,
        fade_ms=fade_ms,
        per_tick=per_tick,
        flags=flags(
            (decoration, c.RETCON_EFFECT_DECORATION),
            (personal, c.RETCON_EFFECT_PERSONAL),
            (not predicted, c.RETCON_EFFECT_UNPREDICTED),
        ),
    )


@dataclass_transform(kw_only_default=True)
def request(
    name: str, *, cooldown_ms: int = 0, timeout_ms: int = AUTOMATIC, predicted: bool = True
) -> Callable[[type[S]], type[S]]:
    """Declares something that a player asks for, and the step finds in `World.requests`."""
    return _declaring(
        "request",
        name,
        cooldown_ms=cooldown_ms,
        timeout_ms=timeout_ms,
        flags=flags((not predicted, c.RETCON_REQUEST_UNPREDICTED)),
    )


def _declaring(role: str, name: str, **settings: object) -> Callable[[type[S]], type[S]]:
    if not isinstance(name, str):
        raise InvalidGameError(f'@retcon.{role} takes a name first: @retcon.{role}("name", ...)')
    return lambda kind: declare(kind, role, name, **settings)
