import copy
import enum
import unittest
from typing import Annotated, Any, ClassVar, NamedTuple

import retcon
from race import ALONE, Cheer, Pad, Runner, new_game, play, some
from retcon import F32, I8, U8, U64, EntityId, Quat, Random, Scalar, Vec3, field
from retcon.testkit import Simulator


class Team(enum.IntEnum):
    RED = 0
    BLUE = 1


class Buttons(enum.IntFlag):
    A = 1
    B = 2


class Cell(NamedTuple):
    column: I8
    row: I8


@retcon.entity("everything", 2)
class Everything(retcon.Entity):
    LIMIT: ClassVar[int] = 3
    flag: bool = False
    small: U8 = 0
    huge: U64 = 0
    single: F32 = 0
    double: float = 0
    team: Annotated[Team, Scalar.U8] = Team.RED
    buttons: Buttons = field()
    place: Annotated[Vec3, Scalar.F32] = field()
    turn: Quat = field()
    yaw: float = field(angle=True)
    cell: Cell = field()
    pair: tuple[int, int] = field()
    path: tuple[Vec3, ...] = field(count=2)
    friend: EntityId = 0
    label: str = field(size=8, name="name")
    blob: bytes = field(size=3)
    dice: Random = field()

    def is_blue(self) -> bool:
        return self.team is Team.BLUE


def sample() -> Everything:
    return Everything(
        flag=True,
        small=255,
        huge=2**64 - 1,
        single=0.5,
        double=0.1,
        team=Team.BLUE,
        buttons=Buttons.A | Buttons.B,
        place=Vec3(1, 2, 3),
        cell=Cell(-1, 2),
        pair=(4, -5),
        path=(Vec3(1, 0, 0), Vec3(0, 0, 2)),
        label="naïve",
        blob=b"a\0b",
        dice=Random(9),
    )


def entity_with(hint: object, value: object = None, name: str = "x") -> Any:
    members = {"__annotations__": {name: hint}, name: value}
    return retcon.entity("thing", 1)(type("Thing", (retcon.Entity,), members))


class Values(unittest.TestCase):
    def test_every_kind_of_field_reaches_a_client_as_its_declared_type(self) -> None:
        game = retcon.Game("kinds", Pad, entities=[Everything])
        game.step(lambda world, step: None)

        @game.setup
        def setup(world: retcon.World, players: int) -> None:
            spawned = some(world.spawn(sample()))
            spawned.friend, spawned.yaw = spawned.id, 4

        with Simulator(game, retcon.Options(mode=retcon.Mode.SERVER, players=1)) as simulator:
            got = simulator.wait_for(lambda: simulator.match(0).state().first(Everything)).copy()
        self.assertEqual(got.friend, got.id)
        self.assertAlmostEqual(got.yaw, 4 - 6.2832, delta=0.01)
        self.assertAlmostEqual(got.turn.w, 1, delta=0.001)
        got.friend, got.yaw, got.turn = 0, 0, Quat()
        self.assertEqual(got, sample())
        self.assertTrue(got.is_blue())
        kinds = [type(each) for each in (got.flag, got.buttons, got.cell, got.path[1])]
        self.assertEqual(kinds, [bool, Buttons, Cell, Vec3])

    def test_fields_are_laid_out_as_in_c(self) -> None:
        self.assertEqual(len(bytes(Pad())), 32)
        self.assertEqual(bytes(Pad(move=-1, fire=True))[:8], b"\xff\x01" + bytes(6))

    def test_a_value_that_does_not_fit_names_the_field_and_changes_nothing(self) -> None:
        unfit: list[tuple[str, object]] = [
            ("small", 256),
            ("small", 1.5),
            ("huge", -1),
            ("single", 1e300),
            ("place", (1, 2)),
            ("place", None),
            ("path", (Vec3(),)),
            ("label", "eight ch"),
            ("label", b"text"),
            ("blob", b"four"),
            ("blob", 3),
            ("dice", 3),
        ]
        value = sample()
        for name, bad in unfit:
            with self.assertRaisesRegex(retcon.InvalidArgumentError, f"Everything.{name} cannot"):
                setattr(value, name, bad)
        self.assertEqual(value, sample())

    def test_a_misspelt_field_is_refused(self) -> None:
        runner: Any = Runner()
        with self.assertRaisesRegex(AttributeError, "scor"):
            runner.scor = 1
        misspelt: dict[str, Any] = {"scor": 1}
        with self.assertRaisesRegex(TypeError, "Runner has no field 'scor'"):
            Runner(**misspelt)

    def test_a_number_that_is_no_member_of_its_enum_reads_as_an_int(self) -> None:
        value: Any = Everything()
        value.team = 7
        self.assertEqual(value.team, 7)

    def test_a_copy_has_memory_of_its_own(self) -> None:
        value = Cheer(loudness=1)
        for copied in (value.copy(), copy.copy(value), copy.deepcopy(value)):
            copied.loudness = 2
            self.assertNotEqual(copied, value)
        self.assertEqual(repr(value), "Cheer(loudness=1)")

    def test_a_subclass_inherits_fields_and_their_specifications(self) -> None:
        @retcon.entity("sprinter", 1)
        class Sprinter(Runner):
            stamina: int = 5

        game = retcon.Game("heirs", Pad, entities=[Runner, Sprinter])
        game.step(lambda world, step: None)

        @game.setup
        def setup(world: retcon.World, players: int) -> None:
            world.spawn(Sprinter(position=Vec3(0.12345, 0, 0)))

        with retcon.Match(game, ALONE) as match:
            play(match)
            sprinter = some(match.state().first(Sprinter))
            self.assertEqual((sprinter.position.x, sprinter.stamina), (0.123, 5))
            self.assertIsNone(match.state().first(Runner))

    def test_a_random_field_advances_in_place(self) -> None:
        value, twin = sample(), Random(9)
        self.assertEqual([value.dice.next() for _ in range(3)], [twin.next() for _ in range(3)])
        self.assertEqual(value.dice, twin)


class Mistakes(unittest.TestCase):
    def test_the_decorator_names_a_field_that_it_cannot_store(self) -> None:
        cases: list[tuple[object, object, str]] = [
            (list[int], None, "cannot hold list"),
            (str, None, "needs a `size`"),
            (tuple[int, ...], field(count=0), "needs a `count`"),
            (int, field(size=2), "has a `size`"),
            (bytes, field(size=2, count=2), "has a `count`"),
            (tuple[int, float], None, "stored alike"),
            (Annotated[float, Scalar.I8], None, "cannot store float as I8"),
            (tuple[Random, Random], None, "Random in a tuple"),
            (U8, 300, "cannot hold 300"),
            (int, field(range=(0, 0)), "range"),
        ]
        for hint, value, words in cases:
            with self.assertRaisesRegex(retcon.InvalidGameError, f"Thing.x.*{words}"):
                entity_with(hint, value)
        with self.assertRaisesRegex(retcon.InvalidGameError, "Thing.id would hide Entity.id"):
            entity_with(int, name="id")
        with self.assertRaisesRegex(retcon.InvalidGameError, "Thing cannot replace __bytes__"):
            entity_with(int, lambda self: b"", name="__bytes__")
        with self.assertRaisesRegex(retcon.InvalidGameError, "Thing.*Nowhere"):
            entity_with("Nowhere")

    def test_a_specification_needs_an_annotation(self) -> None:
        with self.assertRaisesRegex(retcon.InvalidGameError, "Bare.x needs a type annotation"):

            @retcon.input
            class Bare(retcon.Struct):
                x = field()

    def test_the_library_names_a_field_that_it_refuses(self) -> None:
        thing = entity_with(int, field(predicted=True, authoritative=True), name="hp")
        with self.assertRaisesRegex(
            retcon.InvalidGameError, "field 'hp' of entity 'thing' is both"
        ):
            retcon.Match(retcon.Game("bad", Pad, entities=[thing]))

    def test_a_class_in_the_wrong_place_is_named(self) -> None:
        with self.assertRaisesRegex(retcon.InvalidGameError, "Cheer is not .*@retcon.input"):
            retcon.Game("bad", Cheer)
        with self.assertRaisesRegex(retcon.InvalidGameError, "Plain to extend Struct"):
            retcon.input(type("Plain", (), {}))
        with retcon.Match(new_game()) as match:  # noqa: SIM117
            with self.assertRaisesRegex(ValueError, "Everything is not among the entity types"):
                match.state().each(Everything)

    def test_a_number_that_c_would_wrap_is_refused_by_name(self) -> None:
        with self.assertRaisesRegex(retcon.InvalidOptionsError, "`players` cannot be 4294967298"):
            retcon.Match(new_game(), retcon.Options(players=2**32 + 2))
        with self.assertRaisesRegex(retcon.InvalidGameError, "`version` cannot be -1"):
            retcon.Match(retcon.Game("bad", Pad, entities=[Runner], version=-1))
        with retcon.Match(new_game()) as match:  # noqa: SIM117
            with self.assertRaisesRegex(retcon.InvalidArgumentError, "`player` cannot be"):
                match.set_input(Pad(), player=2**32)

    def test_bad_options_are_named(self) -> None:
        with self.assertRaisesRegex(retcon.InvalidOptionsError, "tick_rate"):
            retcon.Match(new_game(), retcon.Options(tick_rate=0))
        with self.assertRaisesRegex(retcon.InvalidOptionsError, "player_machines"):
            retcon.Match(new_game(), retcon.Options(player_machines=[0]))

    def test_machines_whose_declarations_differ_refuse_each_other(self) -> None:
        def game_of(machine: int) -> retcon.Game[Pad]:
            game = retcon.Game("odd", Pad, entities=[entity_with(U8 if machine else I8)])
            game.step(lambda world, step: None)
            return game

        with Simulator(game_of, retcon.Options(ticks=10)) as simulator:
            self.assertFalse(simulator.run(check=False).ok)
            self.assertIs(simulator.match(0).phase, retcon.Phase.FAILED)
            ending = simulator.events(0, retcon.EventKind.ENDED)[0]
            self.assertIn("thing.x", ending.message)

    def test_rules_come_back_with_nothing_automatic(self) -> None:
        with retcon.Match(new_game(), retcon.Options(mode=retcon.Mode.SERVER)) as match:
            rules = some(match.rules(Runner))
        self.assertEqual((rules.compensation_window_ms, rules.hit_radius), (1500, 0.5))
        self.assertIs(rules.prediction, retcon.Predict.OWN)
