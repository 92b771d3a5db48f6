"""What a game without a step hook is asked to do. Each lasts until the next is taken."""

import ctypes
from dataclasses import dataclass
from typing import Any, Generic, TypeAlias

from retcon._abi import c
from retcon._game import Game
from retcon._hooks import write_save
from retcon._lease import Lease
from retcon._marshal import Buffer
from retcon._structs import S
from retcon._world import Step, World


class SaveTask:
    def __init__(self, tick: int, save: Any, lease: Lease) -> None:
        self.tick = tick
        self._save = save
        self._lease = lease

    def save(self, data: Buffer) -> None:
        """Without this call, the match fails."""
        self._lease.require("save")
        write_save(self._save, data)


@dataclass(frozen=True)
class LoadTask:
    tick: int
    data: bytes


@dataclass(frozen=True)
class StepTask(Generic[S]):
    tick: int
    world: World
    step: Step[S]
    replay: bool
    """The tick has run before, so its picture and sound can be skipped."""


Task: TypeAlias = SaveTask | LoadTask | StepTask[S]


def read_task(game: Game[S], raw: Any, lease: Lease) -> Task[S]:
    if raw.kind == c.RETCON_TASK_SAVE:
        return SaveTask(raw.tick, raw.save.contents, lease)
    if raw.kind == c.RETCON_TASK_LOAD:
        return LoadTask(raw.tick, ctypes.string_at(raw.save[0].data, raw.save[0].size))
    world = World(raw.world, game._catalogue, lease)
    return StepTask(raw.tick, world, Step(game._input, raw.step.contents, lease), raw.replay)
