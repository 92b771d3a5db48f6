"""Inputs, entities, effects and requests: classes whose fields lie in a block of bytes."""

import ctypes
import struct
from dataclasses import dataclass
from typing import Any, ClassVar, Self, TypeVar

from retcon._abi import c
from retcon._codecs import Codec
from retcon._errors import InvalidArgumentError, InvalidGameError, NotAllowedError, StaleError
from retcon._fields import Specification
from retcon._lease import Lease, memory_at
from retcon._options import NO_PLAYER
from retcon._portable import Random

S = TypeVar("S", bound="Struct")
E = TypeVar("E", bound="Entity")


class Field:
    """The descriptor that a decorator puts in a specification's place."""

    def __init__(self, label: str, specification: Specification, codec: Codec, offset: int) -> None:
        self.label = label
        self.specification = specification
        self.codec = codec
        self.offset = offset
        self.packing = codec.packing()

    def __get__(self, value: "Struct | None", owner: object = None) -> Any:
        if value is None:
            return self
        value._require_live()
        return self.codec.build(self.packing.unpack_from(value._memory, self.offset))

    def __set__(self, value: "Struct", new: object) -> None:
        packed = self.pack(new)
        value._require_live()
        if not value._writable:
            raise NotAllowedError(f"{self.label} can only be read here")
        value._memory[self.offset : self.offset + len(packed)] = packed

    def pack(self, new: object) -> bytes:
        try:
            return self.packing.pack(*self.codec.flatten(new))
        except (struct.error, TypeError, ValueError, OverflowError) as error:
            raise InvalidArgumentError(f"{self.label} cannot hold {new!r}: {error}") from None


class RandomField(Field):
    def __get__(self, value: "Struct | None", owner: object = None) -> Any:
        return self if value is None else _RandomInPlace(self, value)


class _RandomInPlace(Random):
    """Each draw advances the field itself."""

    def __init__(self, field: Field, value: "Struct") -> None:
        self._field = field
        self._value = value

    def _load(self) -> int:
        return int(Field.__get__(self._field, self._value).state)

    def _store(self, state: int) -> None:
        self._field.__set__(self._value, Random(state))


@dataclass(frozen=True)
class Layout:
    role: str  # the decorator's name
    name: str
    size: int
    fields: dict[str, Field]
    defaults: bytes
    described: Any  # the retcon_field array
    settings: dict[str, Any]  # the other members of the type's C struct


class _Slotted(type):
    """Without a __dict__, a misspelt field raises instead of becoming state that nothing saves."""

    def __new__(
        cls, name: str, bases: tuple[type, ...], namespace: dict[str, Any], **keywords: Any
    ) -> "_Slotted":
        return super().__new__(cls, name, bases, {"__slots__": (), **namespace}, **keywords)


class Struct(metaclass=_Slotted):
    """The base of an input, effect or request. A field left out of the constructor is zero."""

    __slots__ = ("_memory", "_writable")
    _layout: ClassVar[Layout]
    _memory: bytearray | memoryview
    _writable: bool

    def __init__(self, **fields: Any) -> None:
        layout = layout_of(type(self))
        self._own(layout.defaults)
        for name, value in fields.items():
            if name not in layout.fields:
                raise TypeError(f"{type(self).__name__} has no field {name!r}")
            setattr(self, name, value)

    def copy(self) -> Self:
        """One with memory of its own, which may be kept and changed."""
        return struct_from(type(self), bytes(self))

    def __copy__(self) -> Self:
        return self.copy()

    def __deepcopy__(self, _: object) -> Self:
        return self.copy()

    def __bytes__(self) -> bytes:
        self._require_live()
        return bytes(self._memory)

    def __eq__(self, other: object) -> bool:
        if type(other) is not type(self):
            return NotImplemented
        return all(getattr(self, name) == getattr(other, name) for name in self._layout.fields)

    def __repr__(self) -> str:
        try:
            fields = ", ".join(f"{name}={getattr(self, name)!r}" for name in self._layout.fields)
        except StaleError as error:
            return f"<{error}>"
        return f"{type(self).__name__}({fields})"

    def _own(self, data: bytes) -> None:
        self._memory = bytearray(data)
        self._writable = True

    def _require_live(self) -> None:
        pass


class Entity(Struct):
    """The base of an entity type.

    One that a world gives out is a window on the match's memory, for one callback or frame: keep
    its `id` or a `copy()` beyond that. One that is constructed is a plain value, to be spawned.
    """

    __slots__ = ("_id", "_lease", "_slot")
    _id: int
    _lease: Lease | None
    _slot: Any

    @property
    def id(self) -> int:
        """0 if it is in no world."""
        return self._id

    @property
    def controller(self) -> int:
        """A player, or NO_PLAYER."""
        self._require_live()
        return NO_PLAYER if self._slot is None else int(self._slot.controller)

    @property
    def delegated(self) -> bool:
        """Its controller is its authority."""
        self._require_live()
        return self._slot is not None and bool(self._slot.delegated)

    def copy(self) -> Self:
        """One with memory of its own, and the same `id` and `controller`."""
        copied = struct_from(type(self), bytes(self))
        copied._id = self._id
        if self._slot is not None:
            copied._slot = c.retcon_slot.from_buffer_copy(self._slot)
        return copied

    def _own(self, data: bytes) -> None:
        super()._own(data)
        self._id = 0
        self._lease = self._slot = None

    def _require_live(self) -> None:
        lease = self._lease
        if lease is None or (lease.valid and (self._slot is None or self._slot.entity == self._id)):
            return
        lease.require(type(self).__name__)
        raise StaleError(f"this {type(self).__name__} has been despawned")


def layout_of(kind: object, role: str | None = None) -> Layout:
    layout: Layout | None = vars(kind).get("_layout") if isinstance(kind, type) else None
    if layout is None or role not in (None, layout.role):
        name = getattr(kind, "__name__", repr(kind))
        wanted = f"@retcon.{role}" if role else "one of Retcon's decorators"
        raise InvalidGameError(f"{name} is not a class declared with {wanted}")
    return layout


def struct_from(kind: type[S], data: bytes) -> S:
    value = object.__new__(kind)
    value._own(data)
    return value


def struct_at(kind: type[S], address: int) -> S:
    """A copy of what is there."""
    return struct_from(kind, ctypes.string_at(address, kind._layout.size))


def entity_at(kind: type[E], address: int, slot: Any, lease: Lease, writable: bool) -> E:
    """A window on what is there. `slot` is None where the library does not name the entity."""
    entity = object.__new__(kind)
    entity._memory = memory_at(address, kind._layout.size)
    entity._writable = writable
    entity._id = 0 if slot is None else slot.entity
    entity._lease = lease
    entity._slot = slot
    return entity
