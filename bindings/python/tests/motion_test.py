"""The parts that need no match."""

import math
import unittest

import retcon
from retcon import Break, Kinematics, Pose, Quat, Random, Vec3
from retcon.testkit import Bot

X, Y, Z = Vec3(1, 0, 0), Vec3(0, 1, 0), Vec3(0, 0, 1)
QUARTER_TURN = Quat(0, 0, 1, 1).normalised()


class Arithmetic(unittest.TestCase):
    def assert_near(self, a: Vec3, b: Vec3) -> None:
        self.assertLess((a - b).length(), 1e-9, f"{a} is not {b}")

    def test_vectors_add_and_turn(self) -> None:
        self.assertEqual(2 * X + Y * 3 - -Z, Vec3(2, 3, 1))
        self.assertEqual((X.cross(Y), X.dot(Y)), (Z, 0))
        self.assert_near(X.rotated(QUARTER_TURN), Y)
        self.assert_near(X.rotated(QUARTER_TURN * QUARTER_TURN), -X)
        self.assert_near(Y.rotated(QUARTER_TURN.inverse()), X)

    def test_blends(self) -> None:
        self.assertEqual(retcon.lerp(X, Y, 0.25), Vec3(0.75, 0.25, 0))
        self.assert_near(retcon.hermite(Vec3(), Y, X, -Y, 1, 0.5), Vec3(0.5, 0.25, 0))
        self.assertAlmostEqual(abs(retcon.lerp_angle(3, -3, 0.5)), math.pi)
        half = retcon.slerp(Quat(), QUARTER_TURN, 0.5)
        self.assert_near(X.rotated(half), (X + Y) * math.sqrt(0.5))
        pose = retcon.predict_pose(Pose(), X, Z * (math.pi / 4), 2)
        self.assert_near(pose.position + X.rotated(pose.rotation), Vec3(2, 1, 0))

    def test_trigonometry(self) -> None:
        self.assertAlmostEqual(retcon.atan2(retcon.sin(0.7), retcon.cos(0.7)), 0.7, places=14)

    def test_random_numbers_are_those_of_splitmix64(self) -> None:
        self.assertEqual(Random(0).next(), 0xE220A8397B1DCDAF)
        random = Random(1, stream=2)
        self.assertEqual({random.between(1, 3) for _ in range(50)}, {1, 2, 3})
        self.assertEqual(Random(random.state).unit(), random.unit())
        self.assertEqual((random.chance(0), random.chance(1)), (False, True))

    def test_a_bot_holds_each_choice_for_4_to_20_ticks(self) -> None:
        bot = Bot(3, 1)
        draws = [bot.at(tick).next() for tick in range(240)]
        self.assertEqual(len(set(draws)), 20)
        self.assertTrue(all(4 <= draws.count(draw) <= 20 for draw in draws))
        self.assertEqual(draws[100], 12588194017396183349)  # as the C++ Bot draws
        self.assertNotEqual(Bot(3, 0).at(0).next(), draws[0])


class Helpers(unittest.TestCase):
    def test_a_tracker_gives_motion_until_a_break(self) -> None:
        tracker = retcon.Tracker()
        self.assertIs(tracker.frame(Pose(X)).cause, Break.SPAWN)
        self.assertEqual(tracker.frame(Pose(X + Y)).translation, Y)
        tracker.interrupt(Break.TELEPORT)
        self.assertFalse(tracker.frame(Pose()).valid)

    def test_an_extrapolator_follows_freezes_and_is_constrained(self) -> None:
        def wall(known: Vec3, drawn: Vec3) -> Vec3:
            if drawn.x < 0:
                raise LookupError
            return drawn._replace(x=min(drawn.x, 2))

        extrapolator = retcon.Extrapolator(constrain=wall)
        extrapolator.observe(Kinematics(velocity=-X), 0, 0)
        self.assertRaises(LookupError, extrapolator.at, 100_000)
        extrapolator.reset()
        extrapolator.observe(Kinematics(velocity=X * 10), 0, 0)
        self.assertEqual(extrapolator.at(100_000), retcon.Estimate(position=X, stale=False))
        self.assertEqual(extrapolator.at(900_000), retcon.Estimate(position=X * 2, stale=True))

    def test_a_curve_loops_and_refuses_keys_out_of_order(self) -> None:
        keys = [retcon.CurveKey(0, Vec3()), retcon.CurveKey(2, X)]
        self.assertEqual(retcon.Curve(keys, boundary=retcon.Boundary.LOOP).at(3), X * 0.5)
        self.assertRaises(retcon.InvalidArgumentError, retcon.Curve, reversed(keys))
