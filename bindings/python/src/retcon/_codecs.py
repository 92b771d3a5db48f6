"""Turns a type hint into a row of scalars, and the conversions to and from it."""

import enum
import operator
import struct
import typing
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any

from retcon._fields import Kind, Scalar
from retcon._marshal import bytes_of
from retcon._portable import Random
from retcon._vectors import Quat

_CODES = dict(zip(Scalar, "?bBhHiIqQfd", strict=True))
_PLAIN = {bool: Scalar.BOOL, int: Scalar.I32, float: Scalar.F64}
_FLOATS = (Scalar.F32, Scalar.F64)
_first: Callable[[Sequence[Any]], object] = operator.itemgetter(0)


@dataclass(frozen=True)
class Codec:
    scalar: Scalar
    count: int
    kind: Kind
    build: Callable[[Sequence[Any]], object]
    flatten: Callable[[Any], Sequence[object]]

    @property
    def is_random(self) -> bool:
        return self.flatten is _state_of

    def packing(self) -> struct.Struct:
        return struct.Struct(f"={self.count}{_CODES[self.scalar]}")


def codec_of(
    hint: Any, scalar: Scalar | None = None, *, size: int | None = None, count: int | None = None
) -> Codec:
    """Raises TypeError with the rest of a sentence that begins with the field's name."""
    if typing.get_origin(hint) is Annotated:
        bare, *notes = typing.get_args(hint)
        scalar = scalar or next((note for note in notes if isinstance(note, Scalar)), None)
        codec = codec_of(bare, scalar, size=size, count=count)
        is_reference = any(note is Kind.REFERENCE for note in notes)
        return replace(codec, kind=Kind.REFERENCE) if is_reference else codec

    items = typing.get_args(hint) if typing.get_origin(hint) is tuple else ()
    if size is not None and hint not in (str, bytes):
        raise TypeError("has a `size`, which is for str and bytes")
    if count is not None and items[1:] != (...,):
        raise TypeError("has a `count`, which is for tuple[T, ...]")
    if hint in (str, bytes):
        return (_text if hint is str else _bytes)(_positive("size", size))
    if items[1:] == (...,):
        return _row([codec_of(items[0], scalar)] * _positive("count", count), tuple)
    if items:
        return _row([codec_of(item, scalar) for item in items], tuple)
    if isinstance(hint, type) and issubclass(hint, tuple) and hasattr(hint, "_make"):
        members = typing.get_type_hints(hint, include_extras=True).values()
        codec = _row([codec_of(member, scalar) for member in members], hint._make)
        return replace(codec, kind=Kind.QUATERNION) if hint is Quat else codec
    return _single(hint, scalar)


def _positive(name: str, number: object) -> int:
    if not isinstance(number, int) or number < 1:
        raise TypeError(f"needs a `{name}` of 1 or more")
    return number


def _single(hint: Any, scalar: Scalar | None) -> Codec:
    if hint is Random:
        return Codec(Scalar.U64, 1, Kind.NUMBERS, lambda row: Random(row[0]), _state_of)
    is_enum = isinstance(hint, type) and issubclass(hint, enum.IntEnum | enum.IntFlag)
    usual = Scalar.I32 if is_enum else _PLAIN.get(hint)
    if usual is None:
        raise TypeError(
            f"cannot hold {hint!r}: a field is a bool, int, float, IntEnum, IntFlag, str, bytes or "
            "Random, or a tuple or NamedTuple of numbers"
        )
    scalar = scalar or usual
    if (scalar in _FLOATS, scalar is Scalar.BOOL) != (usual in _FLOATS, usual is Scalar.BOOL):
        raise TypeError(f"cannot store {hint.__name__} as {scalar.name}")
    build = _member_of(hint) if is_enum else _first
    return Codec(scalar, 1, Kind.NUMBERS, build, lambda value: (value,))


def _state_of(value: object) -> Sequence[object]:
    if not isinstance(value, Random):
        raise TypeError("it is not a Random")
    return (value.state,)


def _member_of(kind: Callable[[int], object]) -> Callable[[Sequence[Any]], object]:
    def build(row: Sequence[Any]) -> object:
        try:
            return kind(row[0])
        except ValueError:
            # Another machine's input must not be able to raise in this one's step.
            return row[0]

    return build


def _row(items: list[Codec], make: Callable[[Any], object]) -> Codec:
    if len({(item.scalar, item.count, item.kind) for item in items}) != 1:
        raise TypeError("must be a tuple whose items are all stored alike")
    if any(item.is_random for item in items):
        raise TypeError("cannot hold a Random in a tuple, where a draw would not advance it")
    each = items[0].count

    def build(row: Sequence[Any]) -> object:
        return make([item.build(row[i * each : (i + 1) * each]) for i, item in enumerate(items)])

    def flatten(value: Any) -> Sequence[object]:
        if len(value) != len(items):
            raise ValueError(f"it has {len(value)} items, not {len(items)}")
        return [n for item, part in zip(items, value, strict=True) for n in item.flatten(part)]

    if all(item.build is _first for item in items):  # plain numbers, such as a Vec3's
        return Codec(items[0].scalar, len(items), items[0].kind, make, tuple)
    return Codec(items[0].scalar, each * len(items), items[0].kind, build, flatten)


def _text(length: int) -> Codec:
    def flatten(text: str) -> Sequence[object]:
        encoded = str.encode(text)
        if len(encoded) >= length or 0 in encoded:
            raise ValueError(f"it takes up to {length - 1} bytes of UTF-8, and no NUL")
        return encoded.ljust(length, b"\0")

    def build(row: Sequence[Any]) -> object:
        return bytes(row).partition(b"\0")[0].decode(errors="replace")

    return Codec(Scalar.U8, length, Kind.TEXT, build, flatten)


def _bytes(length: int) -> Codec:
    return Codec(Scalar.U8, length, Kind.BYTES, bytes, bytes_of)
