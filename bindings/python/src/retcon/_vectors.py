"""Vectors. Their arithmetic is in the same order as that of the C++ headers, for the same bits."""

import math
from typing import NamedTuple


class Vec3(NamedTuple):
    x: float = 0.0
    y: float = 0.0
    z: float = 0.0

    def __add__(self, other: "Vec3") -> "Vec3":  # type: ignore[override]
        return Vec3(self.x + other.x, self.y + other.y, self.z + other.z)

    def __sub__(self, other: "Vec3") -> "Vec3":
        return Vec3(self.x - other.x, self.y - other.y, self.z - other.z)

    def __neg__(self) -> "Vec3":
        return Vec3(-self.x, -self.y, -self.z)

    def __mul__(self, factor: float) -> "Vec3":  # type: ignore[override]
        return Vec3(self.x * factor, self.y * factor, self.z * factor)

    def __rmul__(self, factor: float) -> "Vec3":  # type: ignore[override]
        return self * factor

    def dot(self, other: "Vec3") -> float:
        return self.x * other.x + self.y * other.y + self.z * other.z

    def cross(self, other: "Vec3") -> "Vec3":
        return Vec3(
            self.y * other.z - self.z * other.y,
            self.z * other.x - self.x * other.z,
            self.x * other.y - self.y * other.x,
        )

    def length(self) -> float:
        return math.sqrt(self.dot(self))

    def rotated(self, rotation: "Quat") -> "Vec3":
        axis = Vec3(rotation.x, rotation.y, rotation.z)
        twice = axis.cross(self) * 2
        return self + twice * rotation.w + axis.cross(twice)


class Quat(NamedTuple):
    """A unit quaternion. `Quat()` is no rotation."""

    x: float = 0.0
    y: float = 0.0
    z: float = 0.0
    w: float = 1.0

    def __mul__(self, first: "Quat") -> "Quat":  # type: ignore[override]
        """Turns by `first`, then by this."""
        a, b = self, first
        return Quat(
            a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
            a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
            a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w,
            a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z,
        )

    def inverse(self) -> "Quat":
        return Quat(-self.x, -self.y, -self.z, self.w)

    def normalised(self) -> "Quat":
        """No rotation, if this has no length."""
        size = math.sqrt(self.x * self.x + self.y * self.y + self.z * self.z + self.w * self.w)
        return Quat(*(part / size for part in self)) if size > 0 else Quat()


class Pose(NamedTuple):
    position: Vec3 = Vec3()
    rotation: Quat = Quat()


ZERO = Vec3()
NO_ROTATION = Quat()
