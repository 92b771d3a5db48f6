"""Copies between the package's value classes and the C structs whose members have their names."""

import ctypes
import enum
import functools
import typing
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from retcon._errors import InvalidArgumentError

T = TypeVar("T")
Buffer = bytes | bytearray | memoryview


def encode(text: str) -> bytes:
    if not isinstance(text, str) or "\0" in text:
        raise InvalidArgumentError(f"{text!r} is not a string without NULs")
    return text.encode()


def decode(text: bytes | None) -> str:
    # A file or another machine may have written it, and a message may be cut inside a character.
    return (text or b"").decode(errors="replace")


def bytes_of(data: Buffer) -> bytes:
    """Refuses an int, of which `bytes` would make zeros."""
    return data if isinstance(data, bytes) else memoryview(data).tobytes()


def sized(struct: Any) -> Any:
    """A zeroed struct that carries its size, if it is of that kind."""
    raw = struct()
    if hasattr(struct, "struct_size"):
        raw.struct_size = ctypes.sizeof(struct)
    return raw


def array(element: Any, items: Iterable[object]) -> Any:
    listed = list(items)
    return (element * len(listed))(*listed)


def flags(*choices: tuple[bool, int]) -> int:
    return sum(flag for chosen, flag in choices if chosen)


def to_c(struct: Any, value: object = None, /, **members: object) -> Any:
    """Fills in a new struct from `members`, and then from the attributes of `value`."""
    raw = sized(struct)
    for name, member_type in struct._fields_:
        member = members[name] if name in members else getattr(value, name, None)
        if member is None:
            continue
        try:
            _set(raw, name, member_type, member)
        except (TypeError, RuntimeError, OverflowError) as error:
            raise InvalidArgumentError(f"`{name}` cannot be {member!r}") from error
    return raw


def _set(raw: Any, name: str, member_type: Any, member: object) -> None:
    if isinstance(member, str):
        member = encode(member)
    elif member_type is ctypes.c_char_p and not isinstance(member, bytes):
        raise TypeError("it is no text")  # ctypes would take a number for an address
    elif hasattr(member, "__dataclass_fields__"):
        member = to_c(member_type, member)
    setattr(raw, name, member)
    # ctypes wraps an integer that does not fit, without a word.
    if isinstance(member, int) and isinstance(kept := getattr(raw, name), int) and kept != member:
        raise OverflowError("it does not fit")


def from_c(kind: type[T], raw: Any, /, **members: object) -> T:
    """Makes a value of `members`, and of copies of the struct's for the rest."""
    for name, convert in _readers(typing.cast(type, kind)):
        if name not in members:
            members[name] = convert(getattr(raw, name))
    return kind(**members)


@functools.cache
def _readers(kind: type) -> list[tuple[str, Callable[[Any], object]]]:
    return [(name, _reader(hint)) for name, hint in typing.get_type_hints(kind).items()]


def _reader(hint: Any) -> Callable[[Any], object]:
    if hint is str:
        return decode
    if hint in (int, float, bool) or isinstance(hint, enum.EnumMeta):
        return typing.cast(Callable[[Any], object], hint)
    return functools.partial(from_c, hint)
