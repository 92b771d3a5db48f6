"""Written against release 1.0. Never edit it: every later release must run it as it is.

The C# and TypeScript programs beside it have the same game, and so the same hash.
"""

import unittest
from collections import deque

import retcon
from retcon import SERVER, Impairment, Match, Mode, Options, Phase, Vec3, field, testkit
from retcon.testkit import Incident, Simulator

HASH_AFTER_120_TICKS = 0xCC6E301CCE3C0B2A
LINK = Impairment(rtt_ms=100, jitter_ms=10, loss=0.02)


@retcon.input
class Pad(retcon.Struct):
    walk: retcon.I8 = field(range=(-1, 1))


@retcon.entity("walker", 4, retcon.Rules(preset=retcon.Preset.SHOOTER, hit_radius=0.5))
class Walker(retcon.Entity):
    position: Vec3 = field(position=True, precision=0.125)
    hp: int = field(authoritative=True, range=(0, 100), default=50)


@retcon.entity("badge", 4)
class Badge(retcon.Entity):
    number: int = 0


@retcon.effect("chime", policy=retcon.Policy.CANCELLABLE)
class Chime(retcon.Struct):
    tick: int = 0


@retcon.request("heal", cooldown_ms=5000)
class Heal(retcon.Struct):
    points: int = field(range=(1, 10))


def whim(player: int, tick: int) -> Pad:
    return Pad(walk=(tick // 7 + player) % 3 - 1)


def new_game(bots: bool = True) -> retcon.Game[Pad]:
    game = retcon.Game(
        "range", Pad, entities=[Walker, Badge], effects=[Chime], requests=[Heal], version=1
    )
    game.map(retcon.Scenery([retcon.box(Vec3(0, -6, 0), Vec3(999, 1, 999), part=9)]))
    if bots:
        game.sample(whim)

    @game.setup
    def setup(world: retcon.World, players: int) -> None:
        for player in range(players):
            world.spawn(Walker(position=Vec3(0, 0, 5 * player)), player)

    @game.step
    def step(world: retcon.World, step: retcon.Step[Pad]) -> None:
        step.seat(world, Badge, lambda player: Badge(number=10 + player))
        step.vacate(world, Walker)
        for walker in world.each(Walker):
            walker.position += Vec3(step.input(walker.controller).walk * 0.125, 0, 0)
        if step.tick % 40 == 10:
            world.emit(Chime(tick=step.tick), player=0)
        for heal in world.requests(Heal):
            if heal.value.points == 7:
                heal.reject(3)
            elif own := world.controlled_by(Walker, heal.player):
                own.hp += heal.value.points
                heal.accept()

    @game.shot
    def shot(world: retcon.World, shot: retcon.Shot) -> None:
        if target := world.victim(Walker, world.seen_by(shot.player).shoot(shot.query)):
            target.hp -= 20

    return game


def walked(player: int, ticks: int) -> float:
    return sum(whim(player, tick).walk for tick in range(ticks)) * 0.125


def walker_of(view: retcon.View, player: int) -> Walker:
    walker = view.controlled_by(Walker, player)
    assert walker is not None
    return walker.copy()


class Peers(unittest.TestCase):
    def test_they_agree_play_each_effect_once_and_record(self) -> None:
        confirmed = []
        options = Options(ticks=120, input_delay_ticks=1, record_notes="a map")
        with Simulator(new_game(), options, seed=3, link=LINK, record=True) as simulator:

            @simulator.after_update
            def listen(machine: int, match: Match[Pad]) -> None:
                for effect in match.effects():
                    if machine == 1 and effect.action is retcon.Action.CONFIRM:
                        confirmed.append((effect.value, effect.cause.player))

            report = simulator.run()
            first, second = (simulator.recording(each) for each in (0, 1))
        self.assertTrue(report.ok)
        self.assertIs(report.machines[1].ending, testkit.Ending.FINISHED)
        self.assertGreater(report.machines[0].stats.rollbacks, 0)
        self.assertEqual(confirmed, [(Chime(tick=tick), 0) for tick in (10, 50, 90)])

        self.assertEqual((first.info.game, first.info.notes), ("range", "a map"))
        self.assertIs(first.compare(second).kind, retcon.DifferenceKind.NOWHERE)
        self.assertIs(first.read_log().events[0].kind, retcon.EventKind.STARTED)
        with Match.play(new_game(), first) as playback:
            playback.set_speed(0)
            playback.seek(60)
            playback.update(0)
            playback.seek_by(-10)
            playback.update(1)
            self.assertEqual(playback.stats().tick, 50)
            playback.set_speed(float("inf"))
            for now_us in range(2, 12):
                playback.update(now_us)
            self.assertIs(playback.phase, Phase.FINISHED)
            self.assertEqual(
                playback.stats().confirmed_hash, report.machines[0].stats.confirmed_hash
            )

    def test_the_rest_play_on_when_one_dies(self) -> None:
        options = Options(players=3, ticks=150, timeout_ms=500)
        incidents = [Incident.kill(2, at_ms=1500)]
        with Simulator(new_game(), options, link=LINK, incidents=incidents) as simulator:
            self.assertIs(simulator.run().machines[2].ending, testkit.Ending.KILLED)
            [left] = simulator.events(0, retcon.EventKind.LEFT)
            self.assertEqual(left.player, 2)
            self.assertGreater(left.at_ms, 1500)
            state = simulator.match(0).state()
            self.assertEqual(walker_of(state, 1).position.x, walked(1, 150))
            self.assertEqual([badge.number for badge in state.each(Badge)], [10, 11])
            self.assertEqual(walker_of(state, retcon.NO_PLAYER).position.z, 10)

    def test_a_game_carries_the_datagrams(self) -> None:
        matches = [Match(new_game(), Options(machine=each, ticks=120)) for each in (0, 1)]
        for now_us in range(0, 5_000_000, 10_000):
            for match in matches:
                match.update(now_us)
                for datagram in match.datagrams():
                    matches[datagram.to].receive(match.machine, datagram.data, now_us)
        for match in matches:
            self.assertEqual((match.phase, match.active), (Phase.FINISHED, False))
            self.assertEqual(match.stats().confirmed_hash, HASH_AFTER_120_TICKS)
            match.close()


class Server(unittest.TestCase):
    def setUp(self) -> None:
        game = new_game(bots=False)
        self.simulator = self.enterContext(Simulator(game, Options(mode=Mode.SERVER), link=LINK))
        self.simulator.before_update(lambda machine, match: match.set_input(Pad(walk=1)))
        self.simulator.run_until(3000)
        self.client, self.server = self.simulator.match(0), self.simulator.match(SERVER)

    def test_a_client_predicts_its_own_and_hits_what_it_sees(self) -> None:
        view, truth = self.client.view(), self.server.state()
        own, other = walker_of(view, 0), walker_of(view, 1)
        self.assertGreater(own.position.x, walker_of(truth, 0).position.x)
        self.assertLess(other.position.x, walker_of(truth, 1).position.x - 0.5)
        appearance, rules = self.client.appearance(own.id), self.client.rules(Walker)
        self.assertIs(appearance and appearance.source, retcon.Source.SIMULATED)
        self.assertIs(rules and rules.prediction, retcon.Predict.OWN)

        self.client.shoot(retcon.ray(other.position + Vec3(0, 3, 0), Vec3(0, -6, 0), tag=8))
        [receipt] = self.simulator.wait_for(self.client.receipts)
        self.assertEqual((receipt.hit, receipt.entity, receipt.tag), (True, other.id, 8))
        self.assertGreater(receipt.rewound_ms, 50)
        self.assertEqual(walker_of(self.server.state(), 1).hp, 30)

    def test_hit_tests_see_the_map_the_present_and_the_past(self) -> None:
        state = self.server.state()
        walker = walker_of(state, 1)
        [found] = state.now().overlap(retcon.sphere(walker.position, 1))
        self.assertEqual(found.entity, walker.id)
        past = state.at(retcon.ViewTime(self.server.stats().tick - 8)).recall(Walker, walker.id)
        self.assertLess(past.position.x if isinstance(past, Walker) else 1e9, walker.position.x)
        stone = retcon.Projectile(position=Vec3(0, 0, -9), gravity=Vec3(0, -10, 0))
        arc = state.now().forecast(stone, 300)
        self.assertEqual((arc.end.verdict, arc.end.contact.part), (retcon.Verdict.BLOCKED, 9))
        state.now().fly(stone)
        self.assertEqual(stone.position, arc.points[0])

    def test_requests_are_answered_and_messages_arrive(self) -> None:
        self.assertTrue(self.client.readiness(Heal).ready)
        ids = [self.client.request(Heal(points=points)) for points in (7, 4, 5)]
        self.client.send(SERVER, b"hello")
        self.simulator.run_for(1500)
        answers = [(each.id, each.accepted, each.reason) for each in self.client.answers()]
        cooling = retcon.Reason.COOLING_DOWN
        self.assertEqual(answers, [(ids[0], False, 3), (ids[1], True, 0), (ids[2], False, cooling)])
        self.assertEqual(walker_of(self.client.state(), 0).hp, 54)
        self.assertEqual([(m.sender, m.data) for m in self.server.messages()], [(0, b"hello")])
        link = self.client.link_stats(SERVER)
        self.assertTrue(link and link.connected and link.rtt_us > 80_000)
        self.assertRaises(retcon.NotAllowedError, self.client.kick, 1)
        self.server.kick(0)
        self.simulator.wait_for(lambda: self.client.phase is Phase.DROPPED)


class OwnState(unittest.TestCase):
    def test_a_check_finds_what_is_not_saved(self) -> None:
        def game_of(saves: bool) -> retcon.Game[Pad]:
            game, counts = new_game(), bytearray(8)
            if saves:
                game.region("counts", counts)

            @game.step
            def step(world: retcon.World, step: retcon.Step[Pad]) -> None:
                counts[0] = (counts[0] + 1) % 100
                for walker in world.each(Walker):
                    walker.hp = counts[0]

            return game

        testkit.check(lambda machine: game_of(True), Options(ticks=20))
        with self.assertRaises(testkit.NotRepeatableError) as raised:
            testkit.check(lambda machine: game_of(False), Options(ticks=20))
        self.assertEqual(raised.exception.difference.field, "hp")

    def test_a_game_carries_out_tasks(self) -> None:
        totals = [0, 0]

        def game_of(machine: int) -> retcon.Game[Pad]:
            game = retcon.Game("tasks", Pad)
            game.opaque(16)
            game.sample(whim)
            return game

        def carry_out(machine: int, match: Match[Pad]) -> None:
            for task in match.tasks():
                if isinstance(task, retcon.SaveTask):
                    task.save(str(totals[machine]).encode())
                elif isinstance(task, retcon.LoadTask):
                    totals[machine] = int(task.data)
                else:
                    totals[machine] += task.step.input(1).walk

        with Simulator(game_of, Options(ticks=60), link=LINK) as simulator:
            simulator.after_update(carry_out)
            simulator.run()
        self.assertEqual(totals, [walked(1, 60) * 8] * 2)


class Wire(retcon.Transport):
    def __init__(self, inbox: deque[bytes], outbox: deque[bytes]) -> None:
        self.inbox, self.outbox = inbox, outbox

    def send(self, to: bytes, datagram: bytes) -> None:
        self.outbox.append(datagram)

    def receive(self) -> tuple[bytes, bytes] | None:
        return (b"other", self.inbox.popleft()) if self.inbox else None


class Transports(unittest.TestCase):
    def play(self, *drivers: retcon.Driver | retcon.Udp) -> None:
        key = retcon.generate_key()
        matches = [Match(new_game(), Options(machine=each, ticks=120)) for each in (0, 1)]
        for machine, driver in enumerate(drivers):
            driver.use_shared_key(key, machine)
        for now_us in range(0, 6_000_000, 10_000):
            for driver, match in zip(drivers, matches, strict=True):
                driver.receive(match, now_us)
                match.update(now_us)
                driver.send(match)
        for driver, match in zip(drivers, matches, strict=True):
            self.assertEqual(match.stats().confirmed_hash, HASH_AFTER_120_TICKS)
            self.assertGreater(driver.traffic().received_packets, 0)

    def test_udp(self) -> None:
        with retcon.Udp("127.0.0.1:0") as first, retcon.Udp("127.0.0.1:0") as second:
            first.add_peer(1, f"127.0.0.1:{second.port}")
            self.play(first, second)

    def test_a_games_own(self) -> None:
        there, back = deque[bytes](), deque[bytes]()
        with retcon.Driver(Wire(back, there)) as first, retcon.Driver(Wire(there, back)) as second:
            first.add_peer(1, b"other")
            self.play(first, second)

    def test_a_token_holds_its_claims(self) -> None:
        claims = retcon.Claims(room=2, machine=1, user=77, expires_unix_s=4_000_000_000)
        token = retcon.issue_token(retcon.generate_key(), claims)
        self.assertEqual(retcon.read_token(token), claims)


class TheRest(unittest.TestCase):
    def test_errors(self) -> None:
        self.assertRaises(retcon.InvalidOptionsError, Match, new_game(), Options(players=0))
        self.assertRaises(retcon.BadRecordingError, retcon.Recording, b"not a recording")
        game = new_game()
        game.step(lambda world, step: self.fail("the game's own"))
        with Simulator(game, Options(ticks=9)) as simulator:
            self.assertRaisesRegex(AssertionError, "the game's own", simulator.run)

    def test_helpers(self) -> None:
        self.assertEqual(retcon.Random(0).next(), 0xE220A8397B1DCDAF)
        self.assertAlmostEqual(retcon.atan2(retcon.sin(1), retcon.cos(1)), 1)
        self.assertEqual(retcon.lerp(Vec3(), Vec3(4, 8, 0), 0.25), Vec3(1, 2, 0))
        keys = [retcon.CurveKey(0, Vec3()), retcon.CurveKey(2, Vec3(4, 0, 0))]
        self.assertEqual(retcon.Curve(keys, boundary=retcon.Boundary.LOOP).at(3), Vec3(2, 0, 0))
        extrapolator = retcon.Extrapolator(window_ms=500)
        extrapolator.observe(retcon.Kinematics(velocity=Vec3(8, 0, 0)), 0, 0)
        self.assertEqual(extrapolator.at(250_000).position, Vec3(2, 0, 0))


if __name__ == "__main__":
    unittest.main()
