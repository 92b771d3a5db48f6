"""State outside entities, the check that finds what is missing from it, and recordings."""

import array
import itertools
import unittest
from collections.abc import Iterator

import retcon
from race import ALONE, ROUGH, Pad, Runner, distance, new_game, play, positions, some, whim
from retcon import Match, Options, Phase, Recording, Step, World
from retcon.testkit import NotRepeatableError, Simulator, check

TICKS = 40
TOTAL = distance(0, TICKS) + distance(1, TICKS)


def pull(step: Step[Pad]) -> int:
    return step.input(0).move + step.input(1).move


class Rope(retcon.Game[Pad]):
    """Its state is a plain Python number."""

    def __init__(self, machine: int) -> None:
        super().__init__("rope", Pad)
        self.position = 0
        self.sample(whim)

    def save(self) -> bytes:
        return str(self.position).encode()

    def load(self, data: bytes) -> None:
        self.position = int(data)

    def tug(self, world: World, step: Step[Pad]) -> None:
        self.position += pull(step)


def rope_with_hooks(machine: int) -> Rope:
    rope = Rope(machine)
    rope.opaque(16, rope.save, rope.load)
    rope.hash(lambda: rope.position)
    rope.step(rope.tug)
    return rope


def rope_with_tasks(machine: int) -> Rope:
    rope = Rope(machine)
    rope.opaque(16)
    return rope


def rope_of(match: Match[Pad]) -> Rope:
    assert isinstance(match.game, Rope)
    return match.game


def carry_out_tasks(machine: int, match: Match[Pad]) -> None:
    rope = rope_of(match)
    for task in match.tasks():
        match task:
            case retcon.SaveTask():
                task.save(rope.save())
            case retcon.LoadTask():
                rope.load(task.data)
            case retcon.StepTask():
                rope.tug(task.world, task.step)


class State(unittest.TestCase):
    def test_opaque_state_rolls_back_through_hooks_or_tasks(self) -> None:
        for make in (rope_with_hooks, rope_with_tasks):
            with Simulator(make, Options(ticks=TICKS), link=ROUGH) as simulator:
                if make is rope_with_tasks:
                    simulator.after_update(carry_out_tasks)
                self.assertGreater(simulator.run().machines[0].stats.rollbacks, 0)
                self.assertEqual(
                    [rope_of(simulator.match(m)).position for m in (0, 1)], [TOTAL] * 2
                )

    def test_a_region_rolls_back_in_place_whether_compared_or_told(self) -> None:
        memories = [array.array("i", [0] * 200) for _ in range(2)]

        def game_of(machine: int) -> retcon.Game[Pad]:
            game = Rope(machine)
            region = game.region("rope", memories[machine], told=machine == 1)

            @game.step
            def step(world: World, step: Step[Pad]) -> None:
                region.tell(150 * 4, 4)
                memories[machine][150] += pull(step)

            return game

        with Simulator(game_of, Options(ticks=TICKS), link=ROUGH) as simulator:
            self.assertTrue(all(m.stats.rollbacks for m in simulator.run().machines.values()))
            with self.assertRaises(BufferError):
                memories[0].append(0)
        self.assertEqual([memory[150] for memory in memories], [TOTAL] * 2)

    def test_state_that_cannot_be_handed_over_is_refused(self) -> None:
        with self.assertRaisesRegex(retcon.InvalidGameError, "'rom' needs a writable buffer"):
            Rope(0).region("rom", b"fixed")
        with self.assertRaisesRegex(retcon.InvalidGameError, "make a Game for each"):
            Simulator(rope_with_hooks(0), Options(ticks=TICKS))
        rope = rope_with_hooks(0)
        rope.opaque(16, lambda: bytes(17), rope.load)
        with Simulator(lambda m: rope_with_hooks(m) if m else rope, Options(ticks=9)) as simulator:
            self.assertRaisesRegex(ValueError, "17 bytes is past .* 16", simulator.run)

    def test_a_task_lasts_until_the_next_and_may_fail_the_match(self) -> None:
        def all_tasks() -> Iterator[object]:
            for frame in range(99):
                play(match, [frame])
                yield from match.tasks()

        with Match(rope_with_tasks(0), ALONE) as match:
            tasks = all_tasks()
            first = next(tasks)
            assert isinstance(first, retcon.SaveTask)
            first.save(b"0")
            next(tasks)
            self.assertRaisesRegex(retcon.StaleError, "past its task", first.save, b"0")
            match.fail("out of cartridges")
            self.assertIs(match.phase, Phase.FAILED)
            self.assertIn("out of cartridges", match.events()[-1].message)


class Check(unittest.TestCase):
    def test_sound_games_pass(self) -> None:
        steps: list[int] = []
        game = new_game()
        game.step(lambda world, step: steps.append(step.tick))
        check(game, Options(ticks=12))
        self.assertGreater(steps.count(5), 10)
        check(rope_with_hooks, Options(ticks=12))
        check(rope_with_tasks, Options(ticks=12), after_update=carry_out_tasks)

    def test_state_that_is_not_saved_is_found_by_tick_and_field(self) -> None:
        def game_of(machine: int) -> retcon.Game[Pad]:
            game = retcon.Game("leaky", Pad, entities=[Runner])
            unsaved = itertools.count(1)

            @game.step
            def step(world: World, step: Step[Pad]) -> None:
                runner = world.first(Runner) or some(world.spawn(Runner()))
                if step.tick == 6 and step.input(0).move:
                    runner.score += next(unsaved)

            return game

        with self.assertRaisesRegex(NotRepeatableError, "score") as raised:
            check(
                game_of,
                Options(ticks=12),
                before_update=lambda machine, match: match.set_input(Pad(move=1)),
            )
        found = raised.exception.difference
        self.assertEqual((found.tick, found.field, found.theirs), (6, "score", "1"))


class Recordings(unittest.TestCase):
    data: bytes
    clip: bytes

    @classmethod
    def setUpClass(cls) -> None:
        options = Options(ticks=130, record_bytes=1 << 16, key_frame_ticks=50, record_notes="é")
        parts: list[bytes] = []
        with Simulator(new_game(), options, link=ROUGH) as simulator:
            simulator.after_update(lambda m, match: parts.append(match.recorded() if m else b""))
            simulator.run()
            cls.data, cls.clip = b"".join(parts), simulator.match(0).clip(from_tick=110)

    def test_a_recording_describes_itself(self) -> None:
        with Recording(self.data) as whole, Recording(self.clip) as clip:
            info = whole.info
            self.assertEqual((info.game, info.notes, info.machine), ("race", "é", 1))
            self.assertEqual((info.end_tick, info.cut_off), (130, False))
            self.assertEqual(clip.info.first_tick, 100)
            self.assertIs(whole.compare(clip).kind, retcon.DifferenceKind.NOWHERE)
            self.assertEqual(whole.compare(whole).tick, 129)
            log = whole.read_log()
            kinds = {each.kind.name for each in log.figures} | {e.kind.name for e in log.events}
            self.assertLessEqual({"STARTED", "ENDED", "RTT_US", "ROLLBACKS"}, kinds)

    def test_a_playback_outlives_its_recording_and_seeks(self) -> None:
        activities: set[retcon.Activity] = set()
        with Recording(bytearray(self.data)) as recording:
            match = Match.play(
                new_game(), recording, retcon.PlaybackOptions(activity=activities.add)
            )
        with match:
            match.set_speed(float("inf"))
            match.set_viewer(0)
            play(match, range(5))
            self.assertEqual(positions(match.state()), [distance(0, 130), distance(1, 130)])
            match.set_speed(0)
            match.seek(70)
            play(match, range(5, 10))
            match.seek_by(-3)
            play(match, range(10, 15))
            self.assertEqual(match.stats().tick, 67)
            self.assertEqual(positions(match.state())[1], distance(1, 67))
        self.assertIn(retcon.Activity.STEP, activities)

    def test_damage_and_another_game_are_refused(self) -> None:
        self.assertRaises(retcon.BadRecordingError, Recording, b"not a recording")
        with Recording(self.data) as recording, self.assertRaises(retcon.BadRecordingError):
            Match.play(retcon.Game("other", Pad, entities=[Runner]), recording)

    def test_the_simulator_keeps_each_machines(self) -> None:
        with Simulator(new_game(), Options(ticks=10), record=True) as simulator:
            simulator.run()
            self.assertEqual(simulator.recording(1).info.end_tick, 10)
