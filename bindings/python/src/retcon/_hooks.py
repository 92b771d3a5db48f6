"""Calls a game's hooks for one match: each method is the C callback of its name."""

import ctypes
import operator
from collections.abc import Callable
from typing import Any

from retcon._abi import c
from retcon._collision import Contact, Shape, describe_shape
from retcon._errors import InvalidArgumentError
from retcon._game import Game
from retcon._hits import read_shot
from retcon._lease import Lease, MatchHandle
from retcon._marshal import Buffer, bytes_of, from_c, to_c
from retcon._structs import Struct, entity_at, struct_at
from retcon._vectors import Vec3
from retcon._world import Step, View, World


class Hooks:
    def __init__(self, game: Game[Any], match: MatchHandle) -> None:
        self._input = game._input
        self._catalogue = game._catalogue
        self._hooks = dict(game._hooks)
        self._type_hooks = dict(game._type_hooks)
        self._match = match

    def setup(self, world: int, players: int) -> None:
        with self._lease("setup") as lease:
            self._hooks["setup"](World(world, self._catalogue, lease), players)

    def step(self, world: int, step: Any) -> None:
        with self._lease("step") as lease:
            inputs = Step(self._input, step.contents, lease)
            self._hooks["step"](World(world, self._catalogue, lease), inputs)

    def inherit(self, world: int, tick: int) -> None:
        with self._lease("inherit") as lease:
            self._hooks["inherit"](World(world, self._catalogue, lease), tick)

    def shot(self, world: int, shot: Any) -> None:
        with self._lease("shot") as lease:
            self._hooks["shot"](World(world, self._catalogue, lease), read_shot(shot.contents))

    def confirmed(self, world: int, step: Any, state_hash: int) -> None:
        with self._lease("confirmed") as lease:
            inputs = Step(self._input, step.contents, None)
            self._hooks["confirmed"](View(world, self._catalogue, lease), inputs, state_hash)

    def received(self, world: int, tick: int) -> None:
        with self._lease("received") as lease:
            self._hooks["received"](View(world, self._catalogue, lease), tick)

    def visible(self, world: int, player: int, index: int, slot: int) -> bool:
        with self._lease("visible") as lease:
            view = View(world, self._catalogue, lease)
            entity = view._in_slot(self._catalogue.entities[index], slot)
            return bool(self._type_hooks["visible", index](view, player, entity))

    def sample(self, player: int, tick: int, into: int) -> None:
        self._give_input("sample", self._hooks["sample"](player, tick), into)

    def guess(self, player: int, _tick: int, age_ticks: int, into: int) -> None:
        last = struct_at(self._input, into)
        self._give_input("guess", self._hooks["guess"](player, last, age_ticks), into)

    def save(self, save: Any) -> None:
        write_save(save.contents, self._hooks["save"]())

    def load(self, data: int | None, size: int) -> None:
        self._hooks["load"](ctypes.string_at(data or 0, size))

    def hash(self) -> int:
        return operator.index(self._hooks["hash"]()) & (2**64 - 1)

    def constrain(self, index: int, known: int, drawn: int) -> None:
        kind = self._catalogue.entities[index]
        with self._lease("constrain") as lease:
            self._geometry(
                self._type_hooks["constrain", index],
                entity_at(kind, known, None, lease, writable=False),
                entity_at(kind, drawn, None, lease, writable=True),
            )

    def shapes(self, index: int, entity: int, into: Any) -> int:
        kind = self._catalogue.entities[index]
        hook = self._type_hooks["shapes", index]
        with self._lease("shapes") as lease:
            value = entity_at(kind, entity, None, lease, writable=False)
            shapes = self._geometry(lambda: list(hook(value)))
        if len(shapes) > c.RETCON_MAX_SHAPES:
            raise InvalidArgumentError(
                f"a {kind.__name__} has {len(shapes)} shapes: the limit is {c.RETCON_MAX_SHAPES}"
            )
        for place, shape in enumerate(shapes):
            into[place] = describe_shape(shape)
        return len(shapes)

    def map(self, moving: Any, path: Any, into: Any) -> bool:
        return self._touch("map", into, from_c(Shape, moving[0]), from_c(Vec3, path[0]))

    def collider(self, moving: Any, path: Any, target: Any, into: Any) -> bool:
        arguments = from_c(Shape, moving[0]), from_c(Vec3, path[0]), from_c(Shape, target[0])
        return self._touch("collider", into, *arguments)

    def _lease(self, hook: str) -> Lease:
        return Lease(self._match, f"`{hook}` callback")

    def _give_input(self, hook: str, value: Struct, into: int) -> None:
        if type(value) is not self._input:
            raise InvalidArgumentError(f"`{hook}` gave {value!r}, not a {self._input.__name__}")
        ctypes.memmove(into, bytes(value), self._input._layout.size)

    def _geometry(self, hook: Callable[..., Any], *arguments: object) -> Any:
        outer, self._match.in_geometry = self._match.in_geometry, True
        try:
            return hook(*arguments)
        finally:
            self._match.in_geometry = outer

    def _touch(self, hook: str, into: Any, *arguments: object) -> bool:
        contact = self._geometry(self._hooks[hook], *arguments)
        if contact is None:
            return False
        if not isinstance(contact, Contact):
            raise InvalidArgumentError(f"`{hook}` gave {contact!r}, not a Contact or None")
        into[0] = to_c(c.retcon_contact, contact)
        return True


def write_save(save: Any, data: Buffer) -> None:
    saved = bytes_of(data)
    if len(saved) > save.capacity:
        raise InvalidArgumentError(
            f"a save of {len(saved)} bytes is past the game's capacity of {save.capacity}"
        )
    ctypes.memmove(save.data, saved, len(saved))
    save.size = len(saved)
