"""Is never run: scripts/lint checks it. An `ignore` that is not needed is an error there."""

from typing import assert_type

import retcon
from race import Boost, Cheer, Pad, Runner
from retcon import Vec3
from retcon.testkit import Simulator


def fields_have_their_declared_types(world: retcon.World, step: retcon.Step[Pad]) -> None:
    assert_type(world.spawn(Runner()), Runner | None)
    assert_type(step.input(0).move, int)
    assert_type(world.requests(Boost)[0].value.points, int)
    for runner in world.each(Runner):
        assert_type(runner.position * 2 + Vec3(), Vec3)
        assert_type(runner.copy(), Runner)
        runner.score = "many"  # type: ignore[assignment]
        runner.scor = 1  # type: ignore[attr-defined]
        runner.position.x = 1  # type: ignore[misc]
    world.each(Cheer)  # type: ignore[type-var]


def a_game_knows_its_input(game: retcon.Game[Pad]) -> None:
    def step_of_another(world: retcon.World, step: retcon.Step[Cheer]) -> None:
        pass

    game.step(step_of_another)  # type: ignore[arg-type]
    with Simulator(game, retcon.Options()) as simulator:
        match = simulator.match(0)
        match.set_input(Cheer())  # type: ignore[arg-type]
        match.view().spawn(Runner())  # type: ignore[attr-defined]
        assert_type(simulator.wait_for(lambda: match.view().first(Runner)), Runner)
