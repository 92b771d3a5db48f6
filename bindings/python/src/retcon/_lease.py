"""How long a match's memory may be touched."""

import ctypes
from collections.abc import Callable
from typing import Any

from retcon._abi import c
from retcon._errors import NotAllowedError, OutOfOrderError, StaleError
from retcon._handle import Handle
from retcon._interrupts import shielded


class Lease:
    """Shared by a world and all that is reached through it. It keeps their match alive."""

    __slots__ = ("match", "span", "valid")

    def __init__(self, match: "MatchHandle", span: str) -> None:
        self.match = match
        self.span = span
        self.valid = True

    def __enter__(self) -> "Lease":
        return self

    def __exit__(self, *_: object) -> None:
        self.valid = False

    def require(self, noun: str) -> None:
        if self.valid:
            return
        if self.match.pointer is None:
            raise StaleError(f"this {noun} is of a match that is closed")
        raise StaleError(f"this {noun} was kept past its {self.span}")


class MatchHandle(Handle):
    def __init__(self) -> None:
        super().__init__("match", c.retcon_match_destroy)
        self.in_geometry = False
        self._leases: dict[str, Lease] = {}

    def lease(self, span: str) -> Lease:
        """For memory that is lent outside a callback, until `expire`."""
        if span not in self._leases:
            self._leases[span] = Lease(self, span)
        return self._leases[span]

    def expire(self) -> None:
        for lease in self._leases.values():
            lease.valid = False
        self._leases.clear()

    def require_unowned(self) -> None:
        """For what moves the match on or carries its datagrams."""
        self.require_idle()
        if self.owner is not None and self.pointer is not None:
            raise NotAllowedError(f"this match belongs to {self.owner}, which runs it")

    def advance(self, function: Callable[..., Any], *arguments: object) -> Any:
        """For a call that ends the frame."""
        with self as pointer:
            self.expire()
            return shielded(function, pointer, *arguments)

    def test(self, function: Callable[..., Any], *arguments: object) -> Any:
        """For a hit test, which a step may make and which may call back in its turn."""
        if self.in_geometry:
            raise OutOfOrderError(
                "`shapes`, `constrain`, `map` and `collider` cannot test for hits"
            )
        self._calls += 1
        try:
            return shielded(function, *arguments)
        finally:
            self.__exit__()

    def fail(self, error: BaseException) -> None:
        super().fail(error)
        if self.pointer is not None:
            # Only the type: the message may be private, and making it may raise again.
            c.retcon_match_fail(self.pointer, f"the game raised {type(error).__name__}".encode())

    def destroy(self) -> None:
        self.expire()
        super().destroy()


def memory_at(address: int, size: int) -> memoryview:
    return memoryview((ctypes.c_ubyte * size).from_address(address)).cast("B")
