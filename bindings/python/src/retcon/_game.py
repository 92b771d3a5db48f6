"""Declares a game: its input, its state and its step."""

from collections.abc import Callable, Iterable
from typing import Any, Generic, TypeAlias, TypeVar

from retcon._catalogue import Catalogue
from retcon._collision import Contact, Shape
from retcon._errors import InvalidGameError
from retcon._hits import Shot
from retcon._marshal import Buffer
from retcon._regions import Region
from retcon._structs import E, Entity, S, Struct, layout_of
from retcon._vectors import Vec3
from retcon._world import Step, View, World

Hook = TypeVar("Hook", bound=Callable[..., object])
Visible: TypeAlias = Callable[[View, int, E], bool]
Constrain: TypeAlias = Callable[[E, E], None]
Shapes: TypeAlias = Callable[[E], Iterable[Shape]]
Map: TypeAlias = Callable[[Shape, Vec3], Contact | None]
Collider: TypeAlias = Callable[[Shape, Vec3, Shape], Contact | None]


class Game(Generic[S]):
    """The types of a game, and its hooks, which the decorators here register.

    A match takes the hooks that there are when it is made, and reports any mistakes then. Machines
    refuse each other unless all that is declared here is equal. `settings` is a number for the
    map, the rules, or a hash of them.
    """

    name: str
    version: int
    settings: int
    requests_per_second: int
    """That the authority takes from one player. 0: 20."""

    def __init__(
        self,
        name: str,
        input: type[S],
        *,
        entities: Iterable[type[Entity]] = (),
        effects: Iterable[type[Struct]] = (),
        requests: Iterable[type[Struct]] = (),
        version: int = 0,
        settings: int = 0,
        requests_per_second: int = 0,
    ) -> None:
        layout_of(input, "input")
        self.name = name
        self.version = version
        self.settings = settings
        self.requests_per_second = requests_per_second
        self._input = input
        self._catalogue = Catalogue(name, entities, effects, requests)
        self._hooks: dict[str, Any] = {}
        self._type_hooks: dict[tuple[str, int], Any] = {}
        self._regions: list[Region] = []
        self._opaque_capacity: int | None = None
        self._user: Callable[[], Any] = lambda: None  # the match that has its regions and saves

    def setup(self, hook: Callable[[World, int], None]) -> Callable[[World, int], None]:
        """`hook(world, players)` spawns the first entities."""
        return self._set("setup", hook)

    def step(self, hook: Callable[[World, Step[S]], None]) -> Callable[[World, Step[S]], None]:
        """`hook(world, step)` runs one tick. Without it, the game carries out `Match.tasks`."""
        return self._set("step", hook)

    def sample(self, hook: Callable[[int, int], S]) -> Callable[[int, int], S]:
        """`hook(player, tick)` gives a local player's input, in place of `Match.set_input`."""
        return self._set("sample", hook)

    def guess(self, hook: Callable[[int, S, int], S]) -> Callable[[int, S, int], S]:
        """`hook(player, last, age_ticks)` replaces the guess at a late input."""
        return self._set("guess", hook)

    def confirmed(
        self, hook: Callable[[View, Step[S], int], None]
    ) -> Callable[[View, Step[S], int], None]:
        """`hook(view, step, hash)` hears of each tick once, when it is final."""
        return self._set("confirmed", hook)

    def received(self, hook: Callable[[View, int], None]) -> Callable[[View, int], None]:
        """`hook(view, tick)` hears on a client of each packet of a snapshot."""
        return self._set("received", hook)

    def inherit(self, hook: Callable[[World, int], None]) -> Callable[[World, int], None]:
        """`hook(world, tick)` puts back, on a new server, what no client was sent."""
        return self._set("inherit", hook)

    def shot(self, hook: Callable[[World, Shot], None]) -> Callable[[World, Shot], None]:
        """`hook(world, shot)` hears on the server of each `Match.shoot`, just before a step.

        It judges it with `world.seen_by(shot.player).shoot(...)`, or declines it by returning.
        """
        return self._set("shot", hook)

    def map(self, hook: Map) -> Map:
        """`hook(moving, path)` answers for all that never moves. A `Scenery` will do."""
        return self._set("map", hook)

    def collider(self, hook: Collider) -> Collider:
        """`hook(moving, path, target)` tests entities' shapes, in place of `cast`."""
        return self._set("collider", hook)

    def visible(self, kind: type[E]) -> Callable[[Visible[E]], Visible[E]]:
        """`hook(view, player, entity)` decides on the server who may know of each."""
        return self._setter("visible", kind)

    def constrain(self, kind: type[E]) -> Callable[[Constrain[E]], Constrain[E]]:
        """`hook(known, drawn)` keeps a guessed pose out of walls, by changing `drawn`."""
        return self._setter("constrain", kind)

    def shapes(self, kind: type[E]) -> Callable[[Shapes[E]], Shapes[E]]:
        """`hook(entity)` gives its shapes, which are within its `hit_radius`."""
        return self._setter("shapes", kind)

    def hash(self, hook: Callable[[], int]) -> Callable[[], int]:
        """`hook()` hashes local regions and opaque state, in place of their bytes: 64 bits."""
        return self._set("hash", hook)

    def region(
        self,
        name: str,
        memory: object,
        *,
        local: bool = False,
        told: bool = False,
        change_bytes_per_tick: int = 0,
    ) -> Region:
        """Has a writable buffer, such as a `bytearray` or an `array`, roll back in place.

        A `local` one differs between processes, and needs `hash`. Unless it is `told` of every
        write, through the result, it is compared after each step.
        """
        self._regions.append(Region(name, memory, local, told, change_bytes_per_tick))
        return self._regions[-1]

    def opaque(
        self,
        capacity: int,
        save: Callable[[], Buffer] | None = None,
        load: Callable[[bytes], None] | None = None,
    ) -> None:
        """Declares state that only the game can save, in up to `capacity` bytes.

        A game without a step hook saves and loads when `Match.tasks` says so.
        """
        self._opaque_capacity = capacity
        self._hooks |= {"save": save, "load": load}

    def _set(self, name: str, hook: Hook) -> Hook:
        self._hooks[name] = _callable(name, hook)
        return hook

    def _setter(self, name: str, kind: type[Entity]) -> Callable[[Any], Any]:
        index = self._catalogue.index("entity", kind)

        def set_hook(hook: Any) -> Any:
            self._type_hooks[name, index] = _callable(name, hook)
            return hook

        return set_hook


def _callable(name: str, hook: Hook) -> Hook:
    if not callable(hook):
        raise InvalidGameError(f"the `{name}` hook cannot be called: {hook!r}")
    return hook
