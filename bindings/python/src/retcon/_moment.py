"""Hit tests."""

import ctypes
from collections.abc import Callable
from typing import Any

from retcon._abi import c
from retcon._catalogue import Catalogue
from retcon._collision import Projectile, Shape
from retcon._errors import InvalidArgumentError
from retcon._hits import Forecast, Query, Receipt, Refusal, Skip, describe_query, read_receipt
from retcon._lease import Lease
from retcon._marshal import from_c, sized, to_c
from retcon._structs import E, struct_from
from retcon._vectors import Vec3

_USUAL_OVERLAPS = 16


class Moment:
    """A world at one moment: see `View.now`, `seen_by` and `at`. It lasts as long as that world."""

    def __init__(self, world: int | None, raw: Any, catalogue: Catalogue, lease: Lease) -> None:
        self._world = world
        self._raw = raw
        self._catalogue = catalogue
        self._lease = lease

    def cast(self, query: Query) -> Receipt:
        """Finds the first thing that the query's shape touches along its path."""
        return self._judge(c.retcon_world_cast, describe_query(query))

    def shoot(self, query: Query) -> Receipt:
        """A cast whose receipt both the authority and the shooter get from `Match.receipts`."""
        return self._judge(c.retcon_world_shoot, describe_query(query))

    def overlap(self, shape: Shape, *, skip: Skip = Skip.NONE) -> list[Receipt]:
        """A receipt for each entity that the shape overlaps, or one refusal."""
        query = describe_query(Query(shape=shape, skip=skip))
        room = _USUAL_OVERLAPS
        while True:
            found = (c.retcon_receipt * room)(sized(c.retcon_receipt))
            count = self._test(c.retcon_world_overlap, query, found, room)
            if count <= room:
                return [read_receipt(receipt) for receipt in found[:count]]
            room = count

    def recall(self, kind: type[E], id: int) -> E | Refusal:
        """A copy of an entity's fields, as hit tests have them at this moment.

        Or else why not, which is `Refusal.NONE` if it was not there or is gone now.
        """
        index = self._catalogue.index("entity", kind)
        value = ctypes.create_string_buffer(kind._layout.size)
        refusal = ctypes.c_int32()
        if self._test(c.retcon_world_recall, index, id, value, refusal):
            return struct_from(kind, value.raw)
        return Refusal(refusal.value)

    def fly(self, projectile: Projectile, *, skip: Skip = Skip.NONE) -> Receipt:
        """Moves it on by one tick. The verdict is MISS while it is still flying."""
        return self._move(c.retcon_world_fly, projectile, skip)

    def catch_up(self, projectile: Projectile, *, skip: Skip = Skip.NONE, tag: int = 0) -> Receipt:
        """Flies it for each tick from this moment to now, and sends the receipt."""
        return self._move(c.retcon_world_catch_up, projectile, skip, tag)

    def forecast(self, projectile: Projectile, ticks: int, *, skip: Skip = Skip.NONE) -> Forecast:
        """Where it will be after each of up to `ticks` ticks, if nothing else moves."""
        if ticks < 0:
            raise InvalidArgumentError("`ticks` cannot be negative")
        points = (c.retcon_vec3 * ticks)()
        end = sized(c.retcon_receipt)
        count = self._test(c.retcon_world_forecast, _describe(projectile), skip, points, ticks, end)
        return Forecast(points=[Vec3(p.x, p.y, p.z) for p in points[:count]], end=read_receipt(end))

    def _test(self, function: Callable[..., Any], *arguments: object) -> Any:
        self._lease.require("moment")
        return self._lease.match.test(function, self._world, self._raw, *arguments)

    def _judge(self, function: Callable[..., Any], *arguments: object) -> Receipt:
        receipt = sized(c.retcon_receipt)
        self._test(function, *arguments, receipt)
        return read_receipt(receipt)

    def _move(self, function: Callable[..., Any], projectile: Projectile, *rest: int) -> Receipt:
        raw = _describe(projectile)
        receipt = self._judge(function, raw, *rest)
        projectile.position = from_c(Vec3, raw.position)
        projectile.velocity = from_c(Vec3, raw.velocity)
        projectile.bounces = raw.bounces
        return receipt


def _describe(projectile: Projectile) -> Any:
    if not isinstance(projectile, Projectile):
        raise InvalidArgumentError(f"{projectile!r} is not a Projectile")
    return to_c(c.retcon_projectile, projectile)
