"""Field specifications: what a declaration says of one attribute, beside its type."""

import enum
from dataclasses import dataclass
from typing import Annotated, Any, TypeAlias

from retcon._abi import c
from retcon._marshal import flags


class Scalar(enum.IntEnum):
    """How each number is stored: `Annotated[Vec3, Scalar.F32]`, `Annotated[Team, Scalar.U8]`."""

    BOOL = c.RETCON_BOOL
    I8 = c.RETCON_I8
    U8 = c.RETCON_U8
    I16 = c.RETCON_I16
    U16 = c.RETCON_U16
    I32 = c.RETCON_I32
    U32 = c.RETCON_U32
    I64 = c.RETCON_I64
    U64 = c.RETCON_U64
    F32 = c.RETCON_F32
    F64 = c.RETCON_F64


class Kind(enum.IntEnum):
    NUMBERS = c.RETCON_KIND_NUMBERS
    ANGLE = c.RETCON_KIND_ANGLE
    QUATERNION = c.RETCON_KIND_QUATERNION
    REFERENCE = c.RETCON_KIND_REFERENCE
    TEXT = c.RETCON_KIND_TEXT
    BYTES = c.RETCON_KIND_BYTES


I8: TypeAlias = Annotated[int, Scalar.I8]
U8: TypeAlias = Annotated[int, Scalar.U8]
I16: TypeAlias = Annotated[int, Scalar.I16]
U16: TypeAlias = Annotated[int, Scalar.U16]
I32: TypeAlias = Annotated[int, Scalar.I32]
U32: TypeAlias = Annotated[int, Scalar.U32]
I64: TypeAlias = Annotated[int, Scalar.I64]
U64: TypeAlias = Annotated[int, Scalar.U64]
F32: TypeAlias = Annotated[float, Scalar.F32]
F64: TypeAlias = Annotated[float, Scalar.F64]
EntityId: TypeAlias = Annotated[int, Scalar.U64, Kind.REFERENCE]
"""A field that refers to an entity, or is 0."""


@dataclass(frozen=True)
class Specification:
    default: object = None
    name: str | None = None
    size: int | None = None
    count: int | None = None
    range: tuple[float, float] | None = None
    precision: float = 0
    angle: bool = False
    rate_of: str | None = None
    tolerance: float = 0
    snap_threshold: float = 0
    flags: int = 0


def field(
    *,
    default: object = None,
    name: str | None = None,
    size: int | None = None,
    count: int | None = None,
    range: tuple[float, float] | None = None,
    precision: float = 0,
    angle: bool = False,
    momentary: bool = False,
    trigger: bool = False,
    predicted: bool = False,
    authoritative: bool = False,
    consensus: bool = False,
    controller_only: bool = False,
    position: bool = False,
    orientation: bool = False,
    smooth: bool = False,
    rate_of: str | None = None,
    teleports: bool = False,
    rewindable: bool = False,
    life: bool = False,
    shield: bool = False,
    evasion: bool = False,
    incidental: bool = False,
    tolerance: float = 0,
    snap_threshold: float = 0,
) -> Any:
    """Specifies one field of an input, entity, effect or request.

    Args:
        default: What the constructor gives it, in place of zero.
        name: What other machines call it, if not the attribute's name.
        size: The bytes of a `str`, with a final zero, or of a `bytes`.
        count: The items of a `tuple[T, ...]`.
        range: After each step, a value outside is clamped and reported.
        precision: After each step, a float is rounded to this.
        angle: It is in radians, and kept within +-pi.
        momentary: An input that means "just now", such as a tap: no guess or gap repeats it.
        trigger: An input that, while not zero, says what its player sees: for `seen_by`.
        predicted: A client steps it ahead of the server, as is usual in a predicted type.
        authoritative: A client sees it as last received, whatever its step writes.
        consensus: Authoritative, never blended, and changes together with all such fields.
        controller_only: No other client is sent it.
        position: It places the entity, and is smooth and rewindable.
        orientation: It turns the entity, and is smooth and rewindable.
        smooth: A view blends it. Any other field changes in one step.
        rate_of: It is how fast the field of that name changes, per second.
        teleports: A counter: add one for each jump, and nothing glides across that.
        rewindable: A hit test sees it as the shooter did.
        life: A counter of respawns: a shot at one life cannot touch the next.
        shield: While it is not zero now, the entity blocks shots.
        evasion: While it is not zero now, shots pass through.
        incidental: Of an effect, which is the same effect whatever this holds.
        tolerance: In place of that in the type's `Rules`.
        snap_threshold: In place of that in the type's `Rules`.
    """
    chosen = flags(
        (momentary, c.RETCON_FIELD_MOMENTARY),
        (trigger, c.RETCON_FIELD_TRIGGER),
        (predicted, c.RETCON_FIELD_PREDICTED),
        (authoritative, c.RETCON_FIELD_AUTHORITATIVE),
        (consensus, c.RETCON_FIELD_CONSENSUS),
        (controller_only, c.RETCON_FIELD_CONTROLLER_ONLY),
        (position, c.RETCON_FIELD_POSITION),
        (orientation, c.RETCON_FIELD_ORIENTATION),
        (smooth, c.RETCON_FIELD_SMOOTH),
        (teleports, c.RETCON_FIELD_TELEPORTS),
        (rewindable, c.RETCON_FIELD_REWINDABLE),
        (life, c.RETCON_FIELD_LIFE),
        (shield, c.RETCON_FIELD_SHIELD),
        (evasion, c.RETCON_FIELD_EVASION),
        (incidental, c.RETCON_FIELD_INCIDENTAL),
    )
    return Specification(
        default,
        name,
        size,
        count,
        range,
        precision,
        angle,
        rate_of,
        tolerance,
        snap_threshold,
        chosen,
    )
