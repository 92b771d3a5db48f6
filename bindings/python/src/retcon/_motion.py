"""Interpolation, extrapolation and curves that need no match."""

import ctypes
import enum
from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass
from typing import Any

from retcon._abi import c
from retcon._handle import Fuse, Handle
from retcon._interrupts import shielded
from retcon._marshal import array, from_c, to_c
from retcon._vectors import ZERO, Pose, Quat, Vec3


class Break(enum.IntEnum):
    """Why a picture of something does not follow from the last."""

    NONE = c.RETCON_BREAK_NONE
    SPAWN = c.RETCON_BREAK_SPAWN
    TELEPORT = c.RETCON_BREAK_TELEPORT
    SNAP = c.RETCON_BREAK_SNAP


@dataclass(frozen=True, kw_only=True)
class Motion:
    """What something did since the last frame."""

    translation: Vec3
    rotation: Quat
    valid: bool
    cause: Break


def lerp(start: Vec3, end: Vec3, share: float) -> Vec3:
    """`start` at a share of 0 and `end` at 1. It carries on outside those."""
    return from_c(Vec3, c.retcon_lerp(c.retcon_vec3(*start), c.retcon_vec3(*end), share))


def hermite(
    start: Vec3, start_velocity: Vec3, end: Vec3, end_velocity: Vec3, seconds: float, share: float
) -> Vec3:
    """The cubic with those velocities, per second, at two ends that are `seconds` apart."""
    vectors = (c.retcon_vec3(*each) for each in (start, start_velocity, end, end_velocity))
    return from_c(Vec3, c.retcon_hermite(*vectors, seconds, share))


def lerp_angle(start: float, end: float, share: float) -> float:
    """The shorter way round, in radians."""
    return float(c.retcon_lerp_angle(start, end, share))


def slerp(start: Quat, end: Quat, share: float) -> Quat:
    """At a steady rate along the shortest arc."""
    return from_c(Quat, c.retcon_slerp(c.retcon_quat(*start), c.retcon_quat(*end), share))


def predict_pose(pose: Pose, velocity: Vec3, angular_velocity: Vec3, seconds: float) -> Pose:
    """Where a head or hand will be after `seconds`."""
    predicted = c.retcon_pose()
    rates = c.retcon_vec3(*velocity), c.retcon_vec3(*angular_velocity)
    c.retcon_predict_pose(c.retcon_pose(*pose), *rates, seconds, predicted)
    return from_c(Pose, predicted)


class Tracker:
    """Follows one thing from frame to frame."""

    def __init__(self) -> None:
        self._raw = c.retcon_tracker()

    def interrupt(self, cause: Break) -> None:
        """Gives the next frame's motion that cause."""
        c.retcon_tracker_interrupt(self._raw, cause)

    def frame(self, pose: Pose) -> Motion:
        """Call it once a frame, with the pose that is drawn."""
        motion = c.retcon_motion()
        c.retcon_tracker_frame(self._raw, c.retcon_pose(*pose), motion)
        return from_c(Motion, motion)


@dataclass(frozen=True, kw_only=True)
class Kinematics:
    position: Vec3 = ZERO
    velocity: Vec3 = ZERO
    acceleration: Vec3 = ZERO


@dataclass(frozen=True, kw_only=True)
class Estimate:
    position: Vec3
    stale: bool


class Extrapolator:
    """Carries the newest truth forward. `constrain(known, drawn)` returns what to draw instead."""

    def __init__(
        self,
        *,
        order: int = 1,
        window_ms: int = 250,
        fade_ms: int = 75,
        snap_threshold: float = 0,
        constrain: Callable[[Vec3, Vec3], Vec3] | None = None,
    ) -> None:
        def on_constrain(known: Any, drawn: Any) -> None:
            if constrain is not None:
                drawn[0] = c.retcon_vec3(*constrain(from_c(Vec3, known[0]), from_c(Vec3, drawn[0])))

        self._raw = c.retcon_extrapolator()
        self._handle = Handle("extrapolator", lambda _: None)
        rules = to_c(
            c.retcon_extrapolation,
            order=order,
            window_ms=window_ms,
            fade_ms=fade_ms,
            snap_threshold=snap_threshold,
            constrain=self._handle.callback(c.retcon_extrapolation, "constrain", on_constrain),
        )
        c.retcon_extrapolator_init(self._raw, rules)

    def observe(self, truth: Kinematics, truth_us: int, now_us: int) -> Break:
        """Takes what was true at `truth_us`. Returns why the estimate jumped, if it did."""
        cause = ctypes.c_int32()
        described = to_c(c.retcon_kinematics, truth)
        self._run(c.retcon_extrapolator_observe, described, truth_us, now_us, cause)
        return Break(cause.value)

    def reset(self) -> None:
        """Forgets the truth, so that the next is shown at once."""
        c.retcon_extrapolator_reset(self._raw)

    def at(self, now_us: int) -> Estimate:
        """Where to draw it."""
        return from_c(Estimate, self._run(c.retcon_extrapolator_at, now_us))

    def _run(self, function: Callable[..., Any], *arguments: object) -> Any:
        # One exception does not end an extrapolator, as it does a match.
        fuse = self._handle.fuse = Fuse()
        result = shielded(function, self._raw, *arguments)
        fuse.raise_pending()
        return result


class Boundary(enum.IntEnum):
    CLAMP = c.RETCON_BOUNDARY_CLAMP
    LOOP = c.RETCON_BOUNDARY_LOOP
    PING_PONG = c.RETCON_BOUNDARY_PING_PONG
    LINEAR = c.RETCON_BOUNDARY_LINEAR


class Blend(enum.IntEnum):
    LINEAR = c.RETCON_BLEND_LINEAR
    HERMITE = c.RETCON_BLEND_HERMITE


@dataclass(frozen=True)
class CurveKey:
    time: float
    value: Vec3
    _: KW_ONLY
    velocity: Vec3 = ZERO


class Curve:
    """Values at times, with a rule for what lies outside them."""

    def __init__(
        self,
        keys: Iterable[CurveKey],
        *,
        boundary: Boundary = Boundary.CLAMP,
        blend: Blend = Blend.LINEAR,
    ) -> None:
        listed = array(c.retcon_curve_key, (to_c(c.retcon_curve_key, key) for key in keys))
        self._raw = to_c(
            c.retcon_curve, keys=listed, count=len(listed), boundary=boundary, blend=blend
        )
        c.retcon_curve_check(self._raw)

    def at(self, time: float) -> Vec3:
        value = c.retcon_vec3()
        c.retcon_curve_at(self._raw, time, value)
        return from_c(Vec3, value)
