"""Random numbers and trigonometry that give the same bits on every platform and in every language.

Those of `random` and `math` do not.
"""

import ctypes
from collections.abc import Callable
from typing import Any

from retcon._abi import c

_BITS = 2**64 - 1


class Random:
    """SplitMix64, which is no good for secrets. As an entity's field, it rolls back."""

    def __init__(self, seed: int = 0, stream: int | None = None) -> None:
        """`stream` chooses one of many independent sequences. Both are taken modulo 2**64."""
        seed &= _BITS
        self._state: int = seed if stream is None else c.retcon_random_stream(seed, stream & _BITS)

    @property
    def state(self) -> int:
        """As a seed, it continues this sequence."""
        return self._load()

    def next(self) -> int:
        """64 bits."""
        return int(self._draw(c.retcon_random_next))

    def unit(self) -> float:
        """In [0, 1)."""
        return float(self._draw(c.retcon_random_unit))

    def chance(self, probability: float) -> bool:
        """True with that probability."""
        return probability > 0 and self.unit() < probability

    def between(self, low: int, high: int) -> int:
        """Both are included, and all are equally likely. `low` if `high` is less."""
        return int(self._draw(c.retcon_random_between, low, high))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Random) and self.state == other.state

    def __repr__(self) -> str:
        return f"Random({self.state})"

    def _load(self) -> int:
        return self._state

    def _store(self, state: int) -> None:
        self._state = state

    def _draw(self, function: Callable[..., Any], *arguments: int) -> Any:
        state = ctypes.c_uint64(self._load())
        drawn = function(state, *arguments)
        self._store(state.value)
        return drawn


def sin(angle: float) -> float:
    """The same bits on every platform and in every language."""
    return float(c.retcon_sin(angle))


def cos(angle: float) -> float:
    """The same bits on every platform and in every language."""
    return float(c.retcon_cos(angle))


def atan2(y: float, x: float) -> float:
    """The same bits on every platform and in every language."""
    return float(c.retcon_atan2(y, x))
