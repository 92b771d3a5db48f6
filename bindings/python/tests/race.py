"""The small game, and the helpers, that most of the tests share."""

from collections.abc import Iterable
from typing import Any, TypeVar

import retcon
from retcon import I8, Impairment, Mode, Options, Preset, Rules, Vec3, field
from retcon.testkit import Bot

T = TypeVar("T")

ROUGH = Impairment(rtt_ms=120, jitter_ms=15, loss=0.05)
ALONE = Options(players=1, ticks=30)
SERVED = Options(mode=Mode.SERVER, ticks=120)


@retcon.input
class Pad(retcon.Struct):
    move: I8 = field(range=(-1, 1))
    fire: bool = field(momentary=True, trigger=True)
    aim: Vec3 = field()


@retcon.entity("runner", 4, Rules(preset=Preset.SHOOTER, hit_radius=0.5, delegable=True))
class Runner(retcon.Entity):
    position: Vec3 = field(position=True, precision=0.001)
    score: int = field(authoritative=True)


@retcon.effect("cheer")
class Cheer(retcon.Struct):
    loudness: int = 0


@retcon.request("boost", cooldown_ms=500)
class Boost(retcon.Struct):
    points: int = field(range=(1, 50))


def bare_game() -> retcon.Game[Pad]:
    """With a runner for each player, but no step."""
    game = retcon.Game("race", Pad, entities=[Runner], effects=[Cheer], requests=[Boost])
    game.setup(line_up)
    return game


def new_game() -> retcon.Game[Pad]:
    game = bare_game()
    game.step(run)
    game.sample(whim)
    return game


def line_up(world: retcon.World, players: int) -> None:
    for player in range(players):
        world.spawn(Runner(position=Vec3(0, 0, 5 * player)), player)


def run(world: retcon.World, step: retcon.Step[Pad]) -> None:
    for runner in world.each(Runner):
        runner.position += Vec3(step.input(runner.controller).move, 0, 0)


def whim(player: int, tick: int) -> Pad:
    return Pad(move=Bot(7, player).at(tick).between(-1, 1))


def distance(player: int, ticks: int) -> int:
    """Where `whim` takes a runner, worked out without a match."""
    return sum(whim(player, tick).move for tick in range(ticks))


def positions(view: retcon.View) -> list[float]:
    return [runner.position.x for runner in view.each(Runner)]


def play(match: retcon.Match[Any], frames: Iterable[int] = range(100)) -> None:
    """Updates a match that has no other machines."""
    for frame in frames:
        match.update(frame * 16_667)


def some(value: T | None) -> T:
    if value is None:
        raise AssertionError("it is None")
    return value
