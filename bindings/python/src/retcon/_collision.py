"""Shapes and the built-in collider. collision.h describes each type and call."""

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
    SPHERE = c.RETCON_SPHERE
    CAPSULE = c.RETCON_CAPSULE
    BOX = c.RETCON_BOX
    CUSTOM = c.RETCON_CUSTOM


@dataclass(frozen=True)
class Shape:
    kind: ShapeKind = ShapeKind.SPHERE
    part: int = 0
    centre: Vec3 = ZERO
    rotation: Quat = NO_ROTATION
    half_size: Vec3 = ZERO
    radius: float = 0


@dataclass(frozen=True)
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


def sphere(centre: Vec3, radius: float, part: int = 0) -> Shape:
    return Shape(ShapeKind.SPHERE, part, centre, radius=radius)


def capsule(
    centre: Vec3, half_length: float, radius: float, rotation: Quat = NO_ROTATION, part: int = 0
) -> Shape:
    """The centres of its two caps are `half_length` from its own, along its y axis."""
    return Shape(ShapeKind.CAPSULE, part, centre, rotation, Vec3(0, half_length, 0), radius)


def box(centre: Vec3, half_size: Vec3, rotation: Quat = NO_ROTATION, part: int = 0) -> Shape:
    return Shape(ShapeKind.BOX, part, centre, rotation, half_size)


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
        contact = c.retcon_contact()
        touches = c.retcon_scenery_cast(
            self._handle.pointer, describe_shape(moving), c.retcon_vec3(*path), contact
        )
        return from_c(Contact, contact) if touches else None
