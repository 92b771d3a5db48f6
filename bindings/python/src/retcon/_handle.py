"""Ownership of native objects, and the way back from a callback's exception to its caller."""

import ctypes
from collections.abc import Callable
from types import TracebackType
from typing import Any, Self

from retcon._errors import NotAllowedError, OutOfOrderError, StaleError
from retcon._interrupts import shielded


class Fuse:
    """Carries an exception across the native frames. A simulator shares one with its matches."""

    def __init__(self) -> None:
        self.blown = False
        self._pending: BaseException | None = None

    def blow(self, error: BaseException) -> None:
        self.blown = True
        if self._pending is None:
            self._pending = error

    def raise_pending(self) -> None:
        error, self._pending = self._pending, None
        if error is None:
            return
        context = error.__context__
        try:
            raise error
        finally:
            # Not the status with which the library answered the failure.
            error.__context__ = context


class Handle:
    """One native object, with all that must live as long as it does."""

    def __init__(self, noun: str, destroy: Callable[[int], None]) -> None:
        self.noun = noun
        self.pointer: int | None = None
        self.fuse = Fuse()
        self.kept: list[object] = []
        self.owner: str | None = None  # what closes it, if the user does not
        self._destroy = destroy
        self._calls = 0

    def __del__(self) -> None:
        if self.owner is None:
            self.destroy()

    def create(self, function: Callable[..., Any], *arguments: object) -> None:
        """For a function whose last argument is where it puts the new object."""
        made = ctypes.c_void_p()
        try:
            shielded(function, *arguments, made)
        finally:
            self.pointer = made.value
            if self.fuse.blown:
                self.destroy()
                self.fuse.raise_pending()

    def live(self) -> int:
        if self.pointer is None:
            raise StaleError(f"this {self.noun} is closed")
        return self.pointer

    def __enter__(self) -> int:
        pointer = self.live()
        self.require_idle()
        self._calls += 1
        return pointer

    def __exit__(self, *_: object) -> None:
        self._calls -= 1
        self.fuse.raise_pending()

    def call(self, function: Callable[..., Any], *arguments: object) -> Any:
        """For a function that takes the object first, and calls nothing back."""
        with self as pointer:
            return function(pointer, *arguments)

    def run(self, function: Callable[..., Any], *arguments: object) -> Any:
        """For one that may call back."""
        with self as pointer:
            return shielded(function, pointer, *arguments)

    def close(self) -> None:
        if self.pointer is None:
            return
        if self.owner is not None:
            raise NotAllowedError(f"this {self.noun} belongs to {self.owner}, which closes it")
        self.require_idle()
        self.destroy()
        self.fuse.raise_pending()

    def destroy(self) -> None:
        pointer, self.pointer = self.pointer, None
        if pointer is not None:
            self._destroy(pointer)
        self.kept.clear()

    def fail(self, error: BaseException) -> None:
        self.fuse.blow(error)

    def callback(
        self,
        struct: Any,
        member: str,
        body: Callable[..., object],
        fallback: object = None,
        *,
        cleanup: bool = False,
    ) -> Any:
        """A `native` for that member of a struct, which is kept as long as the object."""
        self.kept.append(self.native(dict(struct._fields_)[member], body, fallback, cleanup))
        return self.kept[-1]

    def native(
        self,
        prototype: Any,
        body: Callable[..., object],
        fallback: object = None,
        cleanup: bool = False,
    ) -> Any:
        """Makes a C function of `body`, which is not passed the context.

        After an exception the library gets `fallback`, and only a `cleanup` is still called.
        """
        fail = self.fail

        def _enter_callback(_context: object, *arguments: object) -> object:
            self._calls += 1
            try:
                return body(*arguments) if cleanup or not self.fuse.blown else fallback
            except BaseException as error:
                fail(error)
                return fallback
            finally:
                self._calls -= 1

        return prototype(_enter_callback)

    def require_idle(self) -> None:
        if self._calls:
            raise OutOfOrderError(
                f"this {self.noun} is in a call: neither its hooks nor another thread can use it"
            )


class Closable:
    """Frees its native object on `close`, at the end of a `with`, or when it is collected."""

    _handle: Handle

    def close(self) -> None:
        """Closing twice does nothing. Any other use from now on raises StaleError."""
        self._handle.close()

    @property
    def closed(self) -> bool:
        """Whether it has been freed."""
        return self._handle.pointer is None

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        self.close()
