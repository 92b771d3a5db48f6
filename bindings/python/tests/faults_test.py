"""Exceptions in hooks, and things that are used too late."""

import contextlib
import ctypes
import functools
import gc
import signal
import traceback
import unittest
import weakref
from collections.abc import Callable
from typing import Any

import retcon
from race import ALONE, SERVED, Boost, Pad, Runner, line_up, new_game, play, positions, run, some
from retcon import EventKind, Match, Options, Phase, StaleError, Step, Vec3, World
from retcon.testkit import Simulator, check

THROUGH_A_RUNNER = retcon.ray(Vec3(0, 5, 0), Vec3(0, -9, 0))


class Boom(Exception):
    pass


def explode(*_: object) -> Any:
    raise Boom


class Exceptions(unittest.TestCase):
    def test_one_in_the_step_reaches_the_caller_whole_and_ends_the_match(self) -> None:
        game = new_game()
        ticks: list[int] = []

        @game.step
        def faulty_step(world: World, step: Step[Pad]) -> None:
            ticks.append(step.tick)
            if step.tick == 5:
                try:
                    int("x")
                except ValueError:
                    explode()

        with Match(game, ALONE) as match:
            try:
                play(match)
            except Boom as error:
                frames = [frame.name for frame in traceback.extract_tb(error.__traceback__)]
                self.assertIsInstance(error.__context__, ValueError)
            self.assertEqual([frames[1], *frames[-2:]], ["play", "faulty_step", "explode"])
            self.assertIs(match.phase, Phase.FAILED)
            self.assertIn("Boom", match.events()[-1].message)
            play(match, range(100, 130))
            self.assertEqual((ticks[-2:], match.stats().confirmed_tick), ([4, 5], 4))

    def test_one_in_any_hook_comes_out_of_the_simulator_and_stops_the_rest(self) -> None:
        hooks: dict[str, Callable[[retcon.Game[Pad]], Callable[[Any], object]]] = {
            "setup": lambda game: game.setup,
            "step": lambda game: game.step,
            "sample": lambda game: game.sample,
            "confirmed": lambda game: game.confirmed,
            "received": lambda game: game.received,
            "shot": lambda game: game.shot,
            "map": lambda game: game.map,
            "collider": lambda game: game.collider,
            "visible": lambda game: game.visible(Runner),
            "shapes": lambda game: game.shapes(Runner),
        }
        calls: list[object] = []

        def hook(*arguments: object) -> None:
            calls.append(arguments)
            explode()

        def fire(machine: int, match: Match[Pad]) -> None:
            if machine == 1 and match.stats().tick > 40 and match.phase is Phase.RUNNING:
                match.view()
                match.shoot(THROUGH_A_RUNNER)

        for name, register in hooks.items():
            game = new_game()
            game.sample(lambda player, tick: Pad())
            register(game)(hook)
            calls.clear()
            with self.subTest(name), self.assertRaises(Boom), Simulator(game, SERVED) as simulator:
                simulator.after_update(fire)
                simulator.run()
            self.assertEqual(len(calls), 1, name)

    def test_a_failed_assertion_ends_the_run_there(self) -> None:
        with Simulator(new_game(), Options(ticks=600)) as simulator:
            simulator.after_update(lambda machine, match: self.assertLess(match.stats().tick, 20))
            self.assertRaisesRegex(AssertionError, "20 not less", simulator.run)
            self.assertEqual(max(simulator.match(m).stats().tick for m in (0, 1)), 20)
            self.assertRaises(retcon.StoppedError, simulator.run)

    def test_one_comes_out_of_creation_and_of_check(self) -> None:
        game = new_game()
        game.setup(explode)
        self.assertRaises(Boom, Match, game)
        self.assertRaises(Boom, Simulator, explode, ALONE)
        game.setup(line_up)
        runs: list[int] = []

        @game.step
        def fails_in_playback(world: World, step: Step[Pad]) -> None:
            runs.append(step.tick)
            if runs.count(3) == 2:
                explode()

        self.assertRaises(Boom, check, game, Options(ticks=10))

    def test_one_comes_out_of_a_hit_test_on_a_view(self) -> None:
        game = new_game()
        game.shapes(Runner)(explode)
        with Match(game) as match:
            self.assertRaises(Boom, match.view().now().cast, THROUGH_A_RUNNER)
            self.assertIs(match.phase, Phase.FAILED)

    def test_a_hook_that_returns_the_wrong_thing_is_named(self) -> None:
        game: Any = new_game()
        game.sample(lambda player, tick: None)
        with Match(game, ALONE) as match:
            self.assertRaisesRegex(ValueError, "`sample` gave None, not a Pad", play, match)
        game.shapes(Runner)(lambda runner: [retcon.sphere(Vec3(), 0.1)] * 33)
        with (
            Match(game, ALONE) as match,
            self.assertRaisesRegex(ValueError, "Runner has 33 shapes"),
        ):
            match.view().now().cast(THROUGH_A_RUNNER)

    def test_a_signal_during_native_code_is_not_lost(self) -> None:
        for number in (signal.SIGINT, signal.SIGTERM):
            with self.subTest(number):
                self.interrupt_with(number)

    def interrupt_with(self, number: int) -> None:
        class Interrupting:
            """Sends the signal from C, as ctypes drops it: the next Python to run is a callback."""

            __del__ = staticmethod(functools.partial(ctypes.CDLL(None)["raise"], number))

        def activity(now: retcon.Activity) -> Any:
            return Interrupting() if now is retcon.Activity.STEP else None

        usual = signal.signal(number, signal.default_int_handler)
        self.addCleanup(signal.signal, number, usual)
        with Simulator(new_game(), ALONE, record=True) as simulator:
            simulator.run()
            recording = simulator.recording(0)
        with Match.play(new_game(), recording, retcon.PlaybackOptions(activity=activity)) as match:
            self.assertRaises(KeyboardInterrupt, play, match)
            self.assertIs(match.phase, Phase.FAILED)
        self.assertIs(signal.getsignal(number), signal.default_int_handler)


class Lifetimes(unittest.TestCase):
    def test_all_that_a_step_is_lent_goes_stale_with_it(self) -> None:
        game = new_game()
        uses: list[tuple[str, Callable[[], object]]] = []

        @game.step
        def step(world: World, step: Step[Pad]) -> None:
            runner, moment, rest = some(world.first(Runner)), world.now(), world.each(Runner)
            for request in world.requests(Boost):
                uses.append(("request", request.accept))
                uses.append(("world", lambda: world.spawn(Runner())))
                uses.append(("world", lambda: next(rest)))
                uses.append(("Runner", lambda: runner.score))
                uses.append(("Runner", lambda: runner.controller))
                uses.append(("Runner", lambda: setattr(runner, "score", 1)))
                uses.append(("moment", lambda: moment.cast(THROUGH_A_RUNNER)))
                uses.append(("step", step.end_match))

        with Match(game, ALONE) as match:
            play(match, range(20))
            match.request(Boost(points=1))
            play(match, range(20, 30))
            self.assertEqual(len(uses), 8)
            for noun, use in uses:
                self.assertRaisesRegex(StaleError, f"{noun} was kept past its `step` callback", use)

    def test_a_view_lasts_for_its_frame_and_a_copy_for_ever(self) -> None:
        with Match(new_game(), ALONE) as match:
            view = match.view()
            runner = some(view.first(Runner))
            kept = runner.copy()
            with self.assertRaisesRegex(retcon.NotAllowedError, "Runner.score can only be read"):
                runner.score = 1
            match.update(0)
            self.assertRaisesRegex(StaleError, "view was kept past its frame", positions, view)
            self.assertEqual(repr(runner), "<this Runner was kept past its frame>")
        self.assertEqual((kept.id, kept.controller, kept.score), (runner.id, 0, 0))

    def test_a_view_goes_stale_as_a_simulator_runs(self) -> None:
        with Simulator(new_game(), Options()) as simulator:
            views = [simulator.match(0).view()]
            simulator.after_update(lambda machine, match: views.append(match.view()))
            simulator.run_for(40)
            for view in views:
                self.assertRaises(StaleError, positions, view)

    def test_a_despawned_entity_cannot_touch_the_next_in_its_slot(self) -> None:
        game = new_game()

        @game.setup
        def setup(world: World, players: int) -> None:
            old = some(world.spawn(Runner()))
            world.despawn(old.id)
            world.spawn(Runner())
            old.score = 1

        self.assertRaisesRegex(StaleError, "Runner has been despawned", Match, game)

    def test_a_hook_that_a_query_runs_cannot_close_the_simulator(self) -> None:
        game = new_game()
        game.map(lambda *_: simulator.close())
        with Simulator(game, ALONE) as simulator:
            moment = simulator.match(0).state().now()
            self.assertRaises(retcon.OutOfOrderError, moment.cast, THROUGH_A_RUNNER)

    def test_a_dropped_match_gives_up_its_games_regions(self) -> None:
        game = new_game()
        game.region("heap", bytearray(64))
        Match(game, ALONE)
        with Match(game, ALONE) as second:
            self.assertRaises(retcon.InvalidGameError, Match, game, ALONE)
            self.assertTrue(second.active)

    def test_a_number_is_no_text(self) -> None:
        number: Any = 5
        with self.assertRaisesRegex(retcon.InvalidOptionsError, "record_notes"):
            Match(new_game(), Options(record_notes=number))

    def test_whatever_is_closed_says_so(self) -> None:
        with Match(new_game(), ALONE) as match:
            runners = match.state().each(Runner)
            runner = next(runners)
        match.close()
        self.assertRaisesRegex(StaleError, "this match is closed", match.update, 0)
        self.assertRaisesRegex(StaleError, "this match is closed", match.events)
        self.assertRaisesRegex(StaleError, "Runner is of a match that is closed", runner.copy)
        self.assertRaisesRegex(StaleError, "closed", next, runners)
        with Simulator(new_game(), ALONE, record=True) as simulator:
            simulator.run()
            simulated, recording = simulator.match(0), simulator.recording(0)
            self.assertRaisesRegex(retcon.NotAllowedError, "a simulator", simulated.close)
        recording.close()
        self.assertRaisesRegex(StaleError, "this simulator is closed", simulator.report)
        self.assertRaisesRegex(StaleError, "this match is closed", simulated.stats)
        self.assertRaisesRegex(StaleError, "this recording is closed", recording.read_log)

    def test_a_hook_cannot_pull_its_match_or_simulator_from_under_itself(self) -> None:
        def attempt(misuse: Callable[[Simulator[Pad]], object]) -> None:
            game = new_game()

            @game.step
            def step(world: World, step: Step[Pad]) -> None:
                misuse(simulator)

            with Simulator(game, ALONE) as simulator:
                self.assertRaisesRegex(retcon.OutOfOrderError, "is in a call", simulator.run)

        attempt(lambda simulator: simulator.close())
        attempt(lambda simulator: simulator.run())
        attempt(lambda simulator: simulator.match(0).update(0))
        game = new_game()
        game.step(lambda world, step: match.close())
        with Match(game, ALONE) as match:
            self.assertRaisesRegex(retcon.OutOfOrderError, "match is in a call", play, match)

    def test_a_geometry_hook_cannot_test_for_hits(self) -> None:
        game = new_game()
        game.map(lambda moving, path: now.cast(THROUGH_A_RUNNER).contact)
        with Match(game) as match:
            now = match.view().now()
            self.assertRaisesRegex(retcon.OutOfOrderError, "`map`", now.cast, THROUGH_A_RUNNER)

    def test_what_is_dropped_is_freed_but_not_while_a_part_is_held(self) -> None:
        game = new_game()
        view = Match(game, ALONE).view()
        simulated = Simulator(game, ALONE).match(0)
        gc.collect()
        self.assertEqual((positions(view), positions(simulated.state())), ([0], [0]))
        watch = weakref.ref(game)
        del game, view, simulated
        gc.collect()
        self.assertIsNone(watch())

    def test_the_others_hear_that_a_failed_machine_has_left(self) -> None:
        games = [new_game(), new_game()]

        @games[1].step
        def step(world: World, step: Step[Pad]) -> None:
            run(world, step)
            if step.tick == 20:
                explode()

        matches = [Match(games[m], Options(machine=m, ticks=40)) for m in (0, 1)]
        for frame in range(90):
            for machine, match in enumerate(matches):
                with contextlib.suppress(Boom):
                    match.update(frame * 16_667)
                for datagram in match.datagrams():
                    matches[datagram.to].receive(machine, datagram.data, frame * 16_667)
        self.assertEqual([match.phase for match in matches], [Phase.FINISHED, Phase.FAILED])
        self.assertIn(EventKind.LEFT, [event.kind for event in matches[0].events()])
