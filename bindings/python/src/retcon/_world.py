"""What a step works on: the entities and one tick's inputs."""

import ctypes
import itertools
from collections.abc import Callable, Iterator
from typing import Any, Generic

from retcon._abi import c
from retcon._catalogue import Catalogue
from retcon._errors import NotAllowedError
from retcon._hits import Receipt, ViewTime
from retcon._lease import Lease
from retcon._marshal import to_c
from retcon._moment import Moment
from retcon._options import NO_PLAYER
from retcon._requests import Request
from retcon._structs import E, Entity, S, Struct, entity_at, struct_from


class View:
    """Entities to read, for one callback or until the match next receives or updates."""

    _noun = "view"
    _writable = False

    def __init__(self, pointer: int | None, catalogue: Catalogue, lease: Lease) -> None:
        self._pointer = pointer
        self._catalogue = catalogue
        self._lease = lease

    def each(self, kind: type[E]) -> Iterator[E]:
        """In slot order. A loop over them may spawn and despawn."""
        return self._occupants(kind, self._table(kind))

    def find(self, kind: type[E], id: int) -> E | None:
        """None if it is gone, or of another type."""
        index = self._catalogue.index("entity", kind)
        return self._in_slot(kind, c.retcon_world_find(self._live(), index, id))

    def first(self, kind: type[E]) -> E | None:
        """For types of which there is one, such as a score board."""
        return next(self.each(kind), None)

    def controlled_by(self, kind: type[E], player: int) -> E | None:
        """The first that `player` controls."""
        return next((entity for entity in self.each(kind) if entity.controller == player), None)

    def victim(self, kind: type[E], receipt: Receipt) -> E | None:
        """What a shot has hit, if that is of this type. None if it missed or was blocked."""
        return self.find(kind, receipt.entity if receipt.hit else 0)

    def now(self, player: int = NO_PLAYER) -> Moment:
        """This world as it is, for hit tests that never touch what `player` controls."""
        return self._moment(c.RETCON_MOMENT_NOW, player)

    def seen_by(self, player: int) -> Moment:
        """As that player saw it when it pulled a trigger or fired a shot."""
        return self._moment(c.RETCON_MOMENT_SEEN, player)

    def at(self, time: ViewTime, player: int = NO_PLAYER) -> Moment:
        """On a server, as it was."""
        return self._moment(c.RETCON_MOMENT_PAST, player, time)

    def _live(self) -> int | None:
        self._lease.require(self._noun)
        return self._pointer

    def _table(self, kind: type[E]) -> Any:
        return c.retcon_world_entities(self._live(), self._catalogue.index("entity", kind))

    def _occupants(self, kind: type[E], table: Any) -> Iterator[E]:
        slots = table.slots
        self._live()
        for slot in range(table.count):
            if slots[slot].entity:
                yield self._entity(kind, table, slot)
                self._live()  # the loop's body may have ended the frame

    def _in_slot(self, kind: type[E], slot: int) -> E | None:
        return self._entity(kind, self._table(kind), slot) if slot >= 0 else None

    def _entity(self, kind: type[E], table: Any, slot: int) -> E:
        address = table.data + slot * kind._layout.size
        return entity_at(kind, address, table.slots[slot], self._lease, self._writable)

    def _moment(self, kind: int, player: int, time: ViewTime | None = None) -> Moment:
        raw = to_c(c.retcon_moment, kind=kind, player=player, time=time)
        return Moment(self._live(), raw, self._catalogue, self._lease)


class World(View):
    """Entities to change, for one callback."""

    _noun = "world"
    _writable = True

    def spawn(self, value: E, controller: int = NO_PLAYER) -> E | None:
        """Adds a copy of `value`. None if its type is full, or there is no such player."""
        kind = type(value)
        index = self._catalogue.index("entity", kind)
        data = bytes(value)
        entity = self._in_slot(kind, c.retcon_world_spawn(self._live(), index, controller))
        if entity is not None:
            entity._memory[:] = data
        return entity

    def despawn(self, id: int) -> bool:
        """False if it was already gone."""
        return bool(c.retcon_world_despawn(self._live(), id))

    def set_controller(self, id: int, player: int) -> bool:
        """Gives an entity to a player, or to NO_PLAYER. The server is then its authority."""
        return bool(c.retcon_world_set_controller(self._live(), id, player, False))

    def delegate(self, id: int, player: int) -> bool:
        """Gives an entity to a player, whose machine then decides its predicted fields."""
        return bool(c.retcon_world_set_controller(self._live(), id, player, True))

    def emit(self, effect: Struct, *, entity: int = 0, player: int = NO_PLAYER) -> bool:
        """`entity` and `player` are its cause. False if this tick has had as many as it may."""
        index = self._catalogue.index("effect", type(effect))
        cause = to_c(c.retcon_cause, entity=entity, player=player)
        return bool(c.retcon_world_emit(self._live(), index, bytes(effect), cause))

    def requests(self, kind: type[S]) -> list[Request[S]]:
        """This tick's. One that the step neither accepts nor rejects is rejected."""
        index = self._catalogue.index("request", kind)
        found = (c.retcon_world_request(self._live(), i) for i in itertools.count())
        return [
            Request(kind, raw.contents, self._lease)
            for raw in itertools.takewhile(bool, found)
            if raw.contents.type == index
        ]


class Step(Generic[S]):
    """One tick's inputs."""

    tick: int
    players: int

    def __init__(self, kind: type[S], raw: Any, lease: Lease | None) -> None:
        self.tick = raw.tick
        self.players = raw.players
        self._kind = kind
        self._stride: int = raw.input_stride
        self._inputs = ctypes.string_at(raw.inputs, self.players * self._stride)
        self._present = ctypes.string_at(raw.present, self.players)
        self._was_present = ctypes.string_at(raw.was_present, self.players)
        self._raw = raw
        self._lease = lease

    def input(self, player: int) -> S:
        """All zero for a player who is absent or does not exist."""
        size = self._kind._layout.size
        start = player * self._stride
        data = self._inputs[start : start + size] if self.present(player) else bytes(size)
        return struct_from(self._kind, data)

    def present(self, player: int) -> bool:
        """That player is in the match at this tick."""
        return 0 <= player < self.players and self._present[player] != 0

    def joined(self, player: int) -> bool:
        """This is the first tick with that player."""
        return self.present(player) and not self._was_present[player]

    def left(self, player: int) -> bool:
        """This is the first tick without that player."""
        return 0 <= player < self.players and self._was_present[player] > self._present[player]

    def seat(self, world: World, kind: type[E], make: Callable[[int], E]) -> None:
        """Spawns `make(player)` for each player who joins in this tick, if the type has room.

        It despawns those of a player who has left. Call it in every step.
        """
        for entity in world.each(kind):
            if self.left(entity.controller):
                world.despawn(entity.id)
        for player in filter(self.joined, range(self.players)):
            world.spawn(make(player), player)

    def vacate(self, world: World, kind: type[Entity]) -> None:
        """Gives each entity whose controller has left to NO_PLAYER. Call it in every step."""
        for entity in world.each(kind):
            if self.left(entity.controller):
                world.set_controller(entity.id, NO_PLAYER)

    def end_match(self) -> None:
        """Makes this tick the last, once it is final. A rollback takes it back."""
        if self._lease is None:
            raise NotAllowedError("a tick that is confirmed can no longer end the match")
        self._lease.require("step")
        self._raw.ends_match = True
