"""Lays out a declared class as a C struct."""

import typing
from typing import Any, ClassVar

from retcon._abi import c
from retcon._codecs import codec_of
from retcon._errors import InvalidArgumentError, InvalidGameError
from retcon._fields import Kind, Specification
from retcon._marshal import array, to_c
from retcon._structs import Entity, Field, Layout, RandomField, S, Struct


def declare(kind: type[S], role: str, name: str, **settings: Any) -> type[S]:
    """Lays out the annotated attributes as a C compiler would, and gives them descriptors."""
    base = Entity if role == "entity" else Struct
    if not issubclass(kind, base) or (base is Struct and issubclass(kind, Entity)):
        raise InvalidGameError(f"@retcon.{role} needs {kind.__name__} to extend {base.__name__}")
    if kind.__bytes__ is not Struct.__bytes__:
        raise InvalidGameError(f"{kind.__name__} cannot replace __bytes__, which is its C struct")
    fields: dict[str, Field] = {}
    described = []
    data = bytearray()
    alignment = 1
    for attribute, hint in _hints_of(kind, base).items():
        label = f"{kind.__name__}.{attribute}"
        specification = _specification_of(kind, attribute)
        try:
            codec = codec_of(hint, size=specification.size, count=specification.count)
            scalar_bytes = codec.packing().size // codec.count
            data += bytes(-len(data) % scalar_bytes)
            field = (RandomField if codec.is_random else Field)(
                label, specification, codec, len(data)
            )
            described.append(_describe(attribute, field))
        except (TypeError, InvalidArgumentError) as error:
            raise InvalidGameError(f"field {label} {error}") from None
        data += _default_of(field)
        alignment = max(alignment, scalar_bytes)
        fields[attribute] = field
    for attribute, field in fields.items():
        setattr(kind, attribute, field)
    defaults = bytes(data + bytes(-len(data) % alignment)) or b"\0"
    kind._layout = Layout(
        role, name, len(defaults), fields, defaults, array(c.retcon_field, described), settings
    )
    return kind


def _hints_of(kind: type, base: type) -> dict[str, Any]:
    try:
        hints = typing.get_type_hints(kind, include_extras=True)
    except NameError as error:
        raise InvalidGameError(f"an annotation of {kind.__name__} is unknown: {error}") from None
    for attribute, value in vars(kind).items():
        if isinstance(value, Specification) and attribute not in hints:
            raise InvalidGameError(f"field {kind.__name__}.{attribute} needs a type annotation")
    inherited = typing.get_type_hints(base)
    own = {
        attribute: hint
        for attribute, hint in hints.items()
        if attribute not in inherited and typing.get_origin(hint) is not ClassVar
    }
    if taken := [attribute for attribute in own if hasattr(base, attribute)]:
        raise InvalidGameError(
            f"field {kind.__name__}.{taken[0]} would hide {base.__name__}.{taken[0]}: "
            f"call it something else, with field(name={taken[0]!r})"
        )
    return own


def _specification_of(kind: type, attribute: str) -> Specification:
    given = getattr(kind, attribute, None)
    if isinstance(given, Field):
        return given.specification
    return given if isinstance(given, Specification) else Specification(default=given)


def _default_of(field: Field) -> bytes:
    default = field.specification.default
    if default is None and field.codec.kind is Kind.QUATERNION:
        return field.packing.pack(*[0, 0, 0, 1] * (field.codec.count // 4))
    try:
        return bytes(field.packing.size) if default is None else field.pack(default)
    except InvalidArgumentError as error:
        raise InvalidGameError(f"the default of field {error}") from None


def _describe(attribute: str, field: Field) -> Any:
    specification = field.specification
    bounds = specification.range
    # The library would take a range of 0 to 0 as none at all.
    if bounds is not None and (len(bounds) != 2 or bounds[0] == bounds[1]):
        raise TypeError(f"has a range of {bounds!r}, and needs a low and a higher high")
    low, high = bounds or (0, 0)
    return to_c(
        c.retcon_field,
        specification,
        name=specification.name or attribute,
        scalar=field.codec.scalar,
        offset=field.offset,
        count=field.codec.count,
        kind=Kind.ANGLE if specification.angle else field.codec.kind,
        low=low,
        high=high,
    )
