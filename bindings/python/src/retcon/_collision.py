"""Shapes and the built-in collider."""

import enum
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from retcon._abi import c
from retcon._errors import InvalidArgumentError
from retcon._handle import Handle
from retcon._marshal import array, from_c, to_c
from retcon._vectors import NO_ROTATION, ZERO, Quat, Vec3


class ShapeKind(enum.IntEnum):
    SPHERE = c.RETCON_SHAPE_SPHERE
    CAPSULE = c.RETCON_SHAPE_CAPSULE
    BOX = c.RETCON_SHAPE_BOX
    CUSTOM = c.RETCON_SHAPE_CUSTOM


@dataclass(frozen=True, kw_only=True)
class Shape:
    kind: ShapeKind = ShapeKind.SPHERE
    part: int = 0
    centre: Vec3 = ZERO
    rotation: Quat = NO_ROTATION
    half_size: Vec3 = ZERO
    radius: float = 0


@dataclass(frozen=True, kw_only=True)
class Contact:
    share: float = 0
    point: Vec3 = ZERO
    normal: Vec3 = ZERO
    part: int = 0


@dataclass(kw_only=True)
class Projectile:
    position: Vec3 = ZERO
    velocity: Vec3 = ZERO
    gravity: Vec3 = ZERO
    radius: float = 0
    bounces: int = 0
    restitution: float = 0
    friction: float = 0
    position_precision: float = 0
    velocity_precision: float = 0


def sphere(centre: Vec3, radius: float, *, part: int = 0) -> Shape:
    """`part` is the game's own name for it, which a contact gives back."""
    return Shape(kind=ShapeKind.SPHERE, part=part, centre=centre, radius=radius)


def capsule(
    centre: Vec3, half_length: float, radius: float, *, rotation: Quat = NO_ROTATION, part: int = 0
) -> Shape:
    """The centres of its two caps are `half_length` from its own, along its y axis."""
    return Shape(
        kind=ShapeKind.CAPSULE,
        part=part,
        centre=centre,
        rotation=rotation,
        half_size=Vec3(0, half_length, 0),
        radius=radius,
    )


def box(centre: Vec3, half_size: Vec3, *, rotation: Quat = NO_ROTATION, part: int = 0) -> Shape:
    """It reaches `half_size` from its centre, along each of its axes."""
    return Shape(
        kind=ShapeKind.BOX, part=part, centre=centre, rotation=rotation, half_size=half_size
    )


def describe_shape(shape: Shape) -> Any:
    if not isinstance(shape, Shape):
        raise InvalidArgumentError(f"{shape!r} is not a Shape")
    return to_c(c.retcon_shape, shape)


def cast(moving: Shape, path: Vec3, target: Shape) -> Contact | None:
    """Where `moving` first touches `target` on its way along `path`."""
    contact = c.retcon_contact()
    touches = c.retcon_shape_cast(
        describe_shape(moving), c.retcon_vec3(*path), describe_shape(target), contact
    )
    return from_c(Contact, contact) if touches else None


class Scenery:
    """A map, for `Game.map`: shapes that never move. Matches and threads may share one."""

    def __init__(self, shapes: Iterable[Shape]) -> None:
        described = array(c.retcon_shape, map(describe_shape, shapes))
        self._handle = Handle("scenery", c.retcon_scenery_destroy)
        self._handle.create(c.retcon_scenery_create, described, len(described), None)

    def __call__(self, moving: Shape, path: Vec3) -> Contact | None:
        """Where `moving` first touches the map on its way along `path`."""
        contact = c.retcon_contact()
        touches = c.retcon_scenery_cast(
            self._handle.pointer, describe_shape(moving), c.retcon_vec3(*path), contact
        )
        return from_c(Contact, contact) if touches else None
