import dataclasses
import unittest
from collections.abc import Iterator

import retcon
from race import ROUGH, SERVED, Pad, Runner, bare_game, new_game, some
from retcon import SERVER, Match, Refusal, Skip, Step, Vec3, Verdict, World, ray
from retcon.testkit import Simulator

DOWN = Vec3(0, -20, 0)
GROUND = retcon.box(Vec3(0, -6, 0), Vec3(99, 1, 99), part=9)


def sprint(world: World, step: Step[Pad]) -> None:
    some(world.controlled_by(Runner, 1)).position += Vec3(0.3, 0, 0)


def edge_of_target(match: Match[Pad]) -> Vec3:
    return some(match.view().controlled_by(Runner, 1)).position + Vec3(-0.4999, 10, 0)


class Rewinding(unittest.TestCase):
    def test_a_trigger_is_judged_on_what_the_shooter_saw(self) -> None:
        game = bare_game()

        @game.step
        def step(world: World, step: Step[Pad]) -> None:
            sprint(world, step)
            if (pad := step.input(0)).fire:
                world.seen_by(0).shoot(ray(pad.aim, DOWN))

        with Simulator(game, dataclasses.replace(SERVED, ticks=0), link=ROUGH) as simulator:
            simulator.run_until(1500)
            client = simulator.match(0)
            client.set_input(Pad(fire=True, aim=edge_of_target(client)))
            simulator.run_for(20)
            client.set_input(Pad())
            [receipt] = simulator.wait_for(client.receipts)
        self.assertTrue(receipt.hit)
        self.assertGreater(receipt.present.position.x - receipt.tested.position.x, 2)
        self.assertGreater(receipt.rewound_ms, 150)

    def test_the_shot_hook_gets_the_whole_query_and_may_decline(self) -> None:
        game = bare_game()
        game.step(sprint)
        heard: list[retcon.Shot] = []

        @game.shot
        def judge(world: World, shot: retcon.Shot) -> None:
            heard.append(shot)
            if shot.query.tag == 1:
                world.seen_by(shot.player).shoot(shot.query)

        with Simulator(game, dataclasses.replace(SERVED, ticks=0), link=ROUGH) as simulator:
            simulator.run_until(1500)
            client = simulator.match(0)
            query = dataclasses.replace(ray(edge_of_target(client), DOWN, tag=1), skip=Skip.MAP)
            client.shoot(query)
            self.assertTrue(simulator.wait_for(client.receipts)[0].hit)
            client.shoot(ray(Vec3(), DOWN, tag=2))
            self.assertIs(simulator.wait_for(client.receipts)[0].refusal, Refusal.DECLINED)
        self.assertEqual(heard[0], retcon.Shot(player=0, query=query))

    def test_a_server_recalls_the_past_within_its_window(self) -> None:
        game = bare_game()
        game.step(sprint)
        with Simulator(game, dataclasses.replace(SERVED, ticks=0)) as simulator:
            simulator.run_until(3000)
            server = simulator.match(SERVER)
            state, tick = server.state(), server.stats().tick
            id = some(state.controlled_by(Runner, 1)).id
            past = state.at(retcon.ViewTime(tick - 10, 0.5)).recall(Runner, id)
            assert isinstance(past, Runner)
            self.assertAlmostEqual(past.position.x, (tick - 9.5) * 0.3)
            self.assertIs(state.at(retcon.ViewTime(0)).recall(Runner, id), Refusal.TOO_OLD)
            self.assertIs(state.now().recall(Runner, 999), Refusal.NONE)
        self.assertIn("too old", Refusal.TOO_OLD.text)


class Geometry(unittest.TestCase):
    def test_shapes_and_the_map_name_the_part_that_was_touched(self) -> None:
        game = new_game()
        game.map(retcon.Scenery([GROUND]))

        @game.shapes(Runner)
        def shapes(runner: Runner) -> Iterator[retcon.Shape]:
            yield retcon.capsule(Vec3(), 0.1, 0.1, part=1)
            yield retcon.sphere(Vec3(0, 0.3, 0), 0.1, part=2)

        with Match(game) as match:
            view, query = match.view(), ray(Vec3(0, 10, 0), DOWN)
            head, floor = view.now().cast(query), view.now(0).cast(query)
            self.assertEqual((head.verdict, head.contact.part), (Verdict.HIT, 2))
            self.assertEqual((floor.verdict, floor.contact.part), (Verdict.BLOCKED, 9))
            self.assertEqual(floor.contact.normal, Vec3(0, 1, 0))
            blast = retcon.sphere(Vec3(), 9)
            self.assertEqual(
                {receipt.entity for receipt in view.now().overlap(blast)},
                {runner.id for runner in view.each(Runner)},
            )
            self.assertEqual(view.now().overlap(blast, skip=Skip.TARGETS), [])

    def test_an_overlap_finds_a_whole_crowd(self) -> None:
        @retcon.entity("fan", 100, retcon.Rules(hit_radius=1))
        class Fan(retcon.Entity):
            position: Vec3 = retcon.field(position=True)

        game = retcon.Game("stand", Pad, entities=[Fan])

        @game.setup
        def seat(world: World, players: int) -> None:
            for _ in range(100):
                world.spawn(Fan())

        with Match(game) as match:
            found = match.view().now().overlap(retcon.sphere(Vec3(), 1))
        self.assertEqual(len({receipt.entity for receipt in found}), 100)

    def test_a_collider_replaces_the_built_in_one(self) -> None:
        game = new_game()

        @game.collider
        def collide(
            moving: retcon.Shape, path: Vec3, target: retcon.Shape
        ) -> retcon.Contact | None:
            contact = retcon.cast(moving, path, target)
            return contact and dataclasses.replace(contact, share=contact.share / 2)

        with Match(game) as match:
            now = match.view().now()
            touched = now.cast(retcon.sweep(retcon.sphere(Vec3(0, 10, 0), 1), DOWN)).contact
        self.assertAlmostEqual(touched.share, 8.5 / 20 / 2)

    def test_a_forecast_ends_where_the_projectile_does(self) -> None:
        game = new_game()
        game.map(retcon.Scenery([GROUND]))
        grenade = retcon.Projectile(
            velocity=Vec3(5, 0, 0), gravity=Vec3(0, -30, 0), bounces=1, restitution=0.5
        )
        with Match(game) as match:
            now = match.view().now(0)
            arc = now.forecast(grenade, ticks=300)
            self.assertIs(now.catch_up(grenade).verdict, Verdict.MISS)
            flown = []
            for _ in arc.points:
                last = now.fly(grenade)
                flown.append(grenade.position)
        self.assertEqual(flown, arc.points)
        self.assertEqual((last.verdict, arc.end.verdict), (Verdict.BLOCKED, Verdict.BLOCKED))
        self.assertEqual(grenade.bounces, 0)
