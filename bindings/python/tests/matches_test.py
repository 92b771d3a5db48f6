import dataclasses
import unittest
from collections import Counter
from collections.abc import Callable

import retcon
from race import (
    ALONE,
    ROUGH,
    SERVED,
    Boost,
    Cheer,
    Pad,
    Runner,
    bare_game,
    distance,
    new_game,
    play,
    positions,
    run,
    some,
)
from retcon import SERVER, EventKind, Impairment, Match, Mode, Options, Phase, Step, Vec3, World
from retcon.testkit import Ending, Incident, MachineModel, Simulator

ENDLESS = dataclasses.replace(SERVED, ticks=0)


class Peers(unittest.TestCase):
    def test_every_machine_ends_where_the_inputs_lead(self) -> None:
        for mode in (Mode.PEERS, Mode.LOCKSTEP, Mode.RELAY):
            options = Options(mode=mode, ticks=60, spectators=1)
            with self.subTest(mode), Simulator(new_game(), options, link=ROUGH) as simulator:
                report = simulator.run()
                for machine in range(3):
                    reached = positions(simulator.match(machine).state())
                    self.assertEqual(reached, [distance(0, 60), distance(1, 60)])
                self.assertEqual(report.machines[0].stats.rollbacks > 0, mode is not Mode.LOCKSTEP)

    def test_a_guess_that_is_always_right_never_rolls_back(self) -> None:
        game = new_game()
        game.sample(lambda player, tick: Pad(move=1))
        game.guess(lambda player, last, age_ticks: Pad(move=1))
        with Simulator(game, Options(ticks=40), link=ROUGH) as simulator:
            self.assertEqual(simulator.run().machines[0].stats.rollbacks, 0)

    def test_confirmed_hears_each_tick_once_and_a_step_can_end_the_match(self) -> None:
        game = new_game()
        heard: list[tuple[int, float, int]] = []

        @game.step
        def step(world: World, step: Step[Pad]) -> None:
            run(world, step)
            if step.tick == 9:
                step.end_match()

        game.confirmed(lambda view, step, hash: heard.append((step.tick, positions(view)[0], hash)))
        with Match(game, Options(players=1)) as match:
            play(match)
            self.assertIs(match.phase, Phase.FINISHED)
            self.assertEqual(heard[-1][2], match.stats().confirmed_hash)
        self.assertEqual([h[:2] for h in heard], [(t, distance(0, t + 1)) for t in range(10)])

    def test_the_step_sees_a_player_join_and_leave(self) -> None:
        game = new_game()
        changes: set[tuple[str, int]] = set()

        @game.confirmed
        def note(view: retcon.View, step: Step[Pad], hash: int) -> None:
            changes.update(("joined", p) for p in range(-1, 3) if step.joined(p))
            changes.update(("left", p) for p in range(-1, 3) if step.left(p))
            if not step.present(1):
                self.assertEqual(step.input(1), Pad())

        with Simulator(game, Options(ticks=90), incidents=[Incident.leave(1, at_ms=700)]) as sim:
            self.assertIs(sim.run().machines[1].ending, Ending.LEFT)
            self.assertEqual([e.player for e in sim.events(0, EventKind.LEFT)], [1])
            self.assertFalse(some(sim.match(0).player_stats(1)).present)
            self.assertIsNone(sim.match(0).player_stats(2))
            self.assertIsNone(sim.match(0).link_stats(7))
        self.assertEqual(changes, {("joined", 0), ("joined", 1), ("left", 1)})

    def test_a_desync_names_its_field_and_can_be_mended(self) -> None:
        def game_of(machine: int) -> retcon.Game[Pad]:
            game = new_game()

            @game.step
            def step(world: World, step: Step[Pad]) -> None:
                some(world.first(Runner)).score += machine if step.tick == 20 else 0

            return game

        with Simulator(game_of, Options(state_transfer=True)) as simulator:
            desync = simulator.wait_for(lambda: simulator.events(1, EventKind.DESYNC))[0]
            found = some(desync.difference)
            self.assertEqual((found.tick, found.field, found.ours), (20, "score", "1"))
            simulator.match(1).take_state(0)
            simulator.wait_for(lambda: simulator.events(1, EventKind.STATE_TAKEN))
            self.assertEqual(some(simulator.match(1).state().first(Runner)).score, 0)

    def test_two_players_on_one_machine_each_have_their_input(self) -> None:
        game = bare_game()
        game.step(run)
        with Match(game, Options(player_machines=[0, 0], ticks=10)) as match:
            match.set_input(Pad(move=1))
            match.set_input(Pad(move=-1), player=1)
            match.set_input_delay(1, 2)
            play(match)
            self.assertEqual((match.local_players, positions(match.state())), ((0, 1), [10, -8]))

    def test_the_game_can_decide_when_ticks_run(self) -> None:
        with Match(new_game(), ALONE) as match:
            match.allow_ticks(3)
            play(match)
            self.assertEqual(match.stats().tick, 3)

    def test_spawning_stops_at_the_capacity_and_a_loop_may_despawn(self) -> None:
        game = new_game()

        @game.setup
        def setup(world: World, players: int) -> None:
            spawned = [world.spawn(Runner(score=n)) for n in range(5)]
            self.assertEqual([each is None for each in spawned], [False] * 4 + [True])
            for runner in world.each(Runner):
                if runner.score % 2:
                    self.assertTrue(world.despawn(runner.id))
                    self.assertIsNone(world.find(Runner, runner.id))
                else:
                    self.assertTrue(world.set_controller(runner.id, 0))

        with Match(game, ALONE) as match:
            left = [(runner.score, runner.controller) for runner in match.state().each(Runner)]
        self.assertEqual(left, [(0, 0), (2, 0)])


class Server(unittest.TestCase):
    def test_a_client_predicts_its_own_and_interpolates_the_others(self) -> None:
        game = new_game()
        game.sample(lambda player, tick: Pad(move=1))
        received: list[int] = []
        game.received(lambda view, tick: received.append(tick))
        with Simulator(game, ENDLESS, link=Impairment(rtt_ms=200)) as simulator:
            simulator.run_until(2000)
            client, truth = simulator.match(0), positions(simulator.match(SERVER).state())
            own, other = client.view().each(Runner)
            self.assertGreater(own.position.x, truth[0])
            self.assertLess(other.position.x, truth[1])
            self.assertIs(some(client.appearance(own.id)).source, retcon.Source.SIMULATED)
            shown = some(client.appearance(other.id))
            self.assertIs(shown.source, retcon.Source.INTERPOLATED)
            self.assertIsNone(client.appearance(12345))
            self.assertLess(client.view_time(Runner).tick, max(received))
            self.assertAlmostEqual(some(client.link_stats(SERVER)).rtt_us, 220_000, delta=30_000)
            self.assertFalse(client.congested)

            client.set_aids(prediction=False)
            simulator.run_for(1000)
            truth = positions(simulator.match(SERVER).state())
            self.assertLess(positions(client.view())[0], truth[0])

    def test_a_correction_is_counted_for_its_field(self) -> None:
        def game_of(machine: int) -> retcon.Game[Pad]:
            game = new_game()

            @game.step
            def step(world: World, step: Step[Pad]) -> None:
                if machine == SERVER and step.tick == 60:
                    some(world.first(Runner)).position += Vec3(0.25, 0, 0)

            return game

        with Simulator(game_of, SERVED, link=Impairment(rtt_ms=80)) as simulator:
            simulator.run()
            worst = simulator.match(0).field_stats()[0]
        self.assertEqual((worst.field, worst.corrections), ("position", 1))
        self.assertAlmostEqual(worst.largest_error, 0.25)

    def test_visible_hides_entities(self) -> None:
        game = new_game()
        game.visible(Runner)(lambda view, player, runner: player == 0 and runner.controller == 1)
        with Simulator(game, SERVED) as simulator:
            simulator.run()
            self.assertEqual([len(positions(simulator.match(m).state())) for m in (0, 1)], [2, 1])

    def test_constrain_holds_back_an_extrapolation(self) -> None:
        game = new_game()
        game.sample(lambda player, tick: Pad(move=1))

        @game.constrain(Runner)
        def hold(known: Runner, drawn: Runner) -> None:
            drawn.position = known.position + Vec3(0, 7, 0)

        with Simulator(game, ENDLESS, incidents=[Incident.cut(SERVER, 0, at_ms=1000)]) as simulator:
            simulator.run_until(1600)
            other = some(simulator.match(0).view().controlled_by(Runner, 1))
            self.assertEqual(other.position.y, 7)

    def test_messages_go_both_ways_and_a_client_can_be_kicked(self) -> None:
        with Simulator(new_game(), ENDLESS, link=ROUGH) as simulator:
            client, server = simulator.match(1), simulator.match(SERVER)
            simulator.wait_for(lambda: client.phase is Phase.RUNNING)
            client.send(SERVER, b"x" * 3000)
            self.assertEqual(
                simulator.wait_for(server.messages),
                [retcon.Message(sender=1, delivery=retcon.Delivery.RELIABLE, data=b"x" * 3000)],
            )
            server.send(1, bytearray(b"bye"))
            self.assertEqual(simulator.wait_for(client.messages)[0].data, b"bye")
            with self.assertRaises(retcon.NotAllowedError):
                client.kick(0)
            server.set_budget(0, 20_000)
            server.kick(1)
            simulator.wait_for(lambda: client.phase is Phase.DROPPED)

    def test_a_client_edits_what_is_delegated_to_it(self) -> None:
        game = bare_game()

        @game.step
        def step(world: World, step: Step[Pad]) -> None:
            if step.tick == 0:
                world.delegate(some(world.first(Runner)).id, 0)

        with Simulator(game, ENDLESS) as simulator:
            simulator.run_until(1000)
            client = simulator.match(0)
            own, other = client.state().each(Runner)
            self.assertEqual((own.delegated, other.delegated), (True, False))
            self.assertIsNone(client.edit(Runner, other.id))
            edited = some(client.edit(Runner, own.id))
            edited.position = Vec3(42, 0, 0)
            simulator.wait_for(lambda: positions(simulator.match(SERVER).state())[0] == 42)
            with self.assertRaises(retcon.StaleError):
                edited.position = Vec3()

    def test_a_client_inherits_the_match_from_a_dead_server(self) -> None:
        game = new_game()
        heirs: list[int] = []
        game.inherit(lambda world, tick: heirs.append(len(positions(world))))
        options = dataclasses.replace(ENDLESS, host_migration=True, timeout_ms=500)
        with Simulator(game, options, incidents=[Incident.kill(SERVER, at_ms=1000)]) as simulator:
            simulator.wait_for(lambda: simulator.events(1, EventKind.HOST_CHANGED))
            simulator.run_for(500)
            self.assertIn(simulator.match(1).stats().host, (0, 1))
        self.assertEqual(heirs, [2])


class EffectsAndRequests(unittest.TestCase):
    def test_an_effect_starts_and_is_confirmed_once_whatever_is_replayed(self) -> None:
        game = new_game()

        @game.step
        def step(world: World, step: Step[Pad]) -> None:
            run(world, step)
            if step.tick % 20 == 0:
                world.emit(Cheer(loudness=step.tick), entity=some(world.first(Runner)).id, player=1)

        with Simulator(game, Options(ticks=60), link=ROUGH) as simulator:
            told: list[retcon.Effect] = []
            simulator.after_update(lambda m, match: told.extend(match.effects() if m == 0 else []))
            self.assertGreater(simulator.run().machines[0].stats.rollbacks, 0)
        self.assertEqual(Counter(e.action.name for e in told), {"START": 3, "CONFIRM": 3})
        for effect in told:
            self.assertEqual((effect.value, effect.cause.player), (Cheer(loudness=effect.tick), 1))

    def test_a_request_ends_in_one_answer(self) -> None:
        game = new_game()

        @game.step
        def step(world: World, step: Step[Pad]) -> None:
            for boost in world.requests(Boost):
                if boost.value.points > 10:
                    boost.reject(3, retry_ms=100)
                else:
                    some(world.controlled_by(Runner, boost.player)).score += boost.value.points
                    boost.accept()

        for mode in (Mode.PEERS, Mode.SERVER):
            with self.subTest(mode), Simulator(game, Options(mode=mode), link=ROUGH) as simulator:
                simulator.run_until(1500)
                match = simulator.match(1)
                id = match.request(Boost(points=20))
                self.assertIs(some(match.answer(id)).outcome, retcon.Outcome.PENDING)
                [refused] = simulator.wait_for(match.answers)
                self.assertEqual((refused.id, refused.reason, refused.accepted), (id, 3, False))

                match.request(Boost(points=7))
                [granted] = simulator.wait_for(match.answers)
                self.assertEqual((granted.accepted, granted.value), (True, Boost(points=7)))
                self.assertFalse(match.readiness(Boost).ready)
                match.request(Boost(points=7))
                self.assertEqual(
                    simulator.wait_for(match.answers)[0].reason, retcon.Reason.COOLING_DOWN
                )
                self.assertEqual([runner.score for runner in match.state().each(Runner)], [0, 7])
                with self.assertRaisesRegex(retcon.InvalidArgumentError, "points"):
                    match.request(Boost(points=51))
        self.assertIn("cooling", retcon.Reason.COOLING_DOWN.text)


class Simulation(unittest.TestCase):
    def test_a_seed_repeats_its_run(self) -> None:
        def report(seed: int) -> object:
            with Simulator(
                new_game(), Options(ticks=40), link=ROUGH, seed=seed, secure=True
            ) as sim:
                return sim.run()

        self.assertEqual(report(5), report(5))
        self.assertNotEqual(report(5), report(6))

    def test_a_failed_run_or_wait_is_an_assertion_that_names_the_seed(self) -> None:
        options = Options(ticks=10, connect_timeout_ms=200, timeout_ms=200)
        cuts = [Incident.cut(0, 1), Incident.cut(1, 0)]
        with Simulator(new_game(), options, incidents=cuts, seed=77) as simulator:
            with self.assertRaisesRegex(AssertionError, r"within 50 ms \(seed 77\)"):
                simulator.wait_for(lambda: False, within_ms=50)
            self.assertEqual(simulator.now_ms, 50)
            with self.assertRaisesRegex(AssertionError, "77"):
                simulator.run()
            with self.assertRaisesRegex(AssertionError, "before the match ended"):
                simulator.wait_for(lambda: False)
            with self.assertRaisesRegex(ValueError, "no machine 9"):
                simulator.match(9)

    def test_links_and_machines_follow_their_models(self) -> None:
        with Simulator(
            new_game(),
            Options(),
            overrides={(0, 1): Impairment(rtt_ms=200)},
            machines={1: MachineModel(frame_rate=120)},
        ) as simulator:
            frames: Counter[int] = Counter()
            simulator.before_update(lambda machine, match: frames.update([machine]))
            simulator.run_until(1500)
            self.assertAlmostEqual(frames[1] / frames[0], 2, delta=0.05)
            self.assertGreater(some(simulator.match(0).link_stats(1)).rtt_us, 100_000)
            simulator.schedule(Incident.set_all_links(Impairment()))
            simulator.schedule(Incident.set_input_delay(0, 3))
            simulator.run_for(1500)
            self.assertLess(some(simulator.match(0).link_stats(1)).rtt_us, 50_000)
            self.assertEqual(some(simulator.match(0).player_stats(0)).input_delay_ticks, 3)

    def test_only_the_simulator_runs_its_matches(self) -> None:
        with Simulator(new_game(), Options(ticks=9)) as simulator, retcon.Udp("127.0.0.1:0") as udp:
            match = simulator.match(1)
            self.assertEqual((match.machine, match.local_players), (1, (1,)))
            calls: list[Callable[[], object]] = [
                match.datagrams,
                lambda: match.update(0),
                lambda: match.receive(0, b"", 0),
                lambda: udp.update(match),
                lambda: udp.send(match),
            ]
            for call in calls:
                self.assertRaisesRegex(retcon.NotAllowedError, "a simulator, which runs it", call)
            simulator.run()

    def test_a_rejoin_closes_the_old_match(self) -> None:
        late = [Incident.join(1, at_ms=300)]
        with Simulator(new_game(), ENDLESS, incidents=late) as simulator:
            simulator.wait_for(lambda: simulator.match(1).phase is Phase.RUNNING)
            self.assertGreater(simulator.now_ms, 300)
            old = simulator.match(1)
            simulator.schedule(Incident.rejoin(1))
            simulator.run_for(100)
            self.assertEqual((old.closed, simulator.match(1).closed), (True, False))
