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
    """Save the game's own state, which is that of `tick`."""

    tick: int

    def __init__(self, tick: int, save: Any, lease: Lease) -> None:
        self.tick = tick
        self._save = save
        self._lease = lease

    def save(self, data: Buffer) -> None:
        """Without this call, the match fails."""
        self._lease.require("save")
        write_save(self._save, data)


@dataclass(frozen=True, kw_only=True)
class LoadTask:
    """Load what was saved for `tick`."""

    tick: int
    data: bytes


@dataclass(frozen=True, kw_only=True)
class StepTask(Generic[S]):
    """Run one tick."""

    tick: int
    world: World
    step: Step[S]
    replay: bool
    """The tick has run before, so its picture and sound can be skipped."""


Task: TypeAlias = SaveTask | LoadTask | StepTask[S]
"""Something for a game without a step hook to do. It lasts until the next is taken."""


def read_task(game: Game[S], raw: Any, lease: Lease) -> Task[S]:
    if raw.kind == c.RETCON_TASK_SAVE:
        return SaveTask(raw.tick, raw.save.contents, lease)
    if raw.kind == c.RETCON_TASK_LOAD:
        return LoadTask(tick=raw.tick, data=ctypes.string_at(raw.save[0].data, raw.save[0].size))
    world = World(raw.world, game._catalogue, lease)
    step = Step(game._input, raw.step.contents, lease)
    return StepTask(tick=raw.tick, world=world, step=step, replay=raw.replay)
