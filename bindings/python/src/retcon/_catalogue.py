"""The numbers by which the C API knows one game's types."""

from collections.abc import Iterable

from retcon._errors import InvalidArgumentError
from retcon._structs import Entity, Struct, layout_of


class Catalogue:
    def __init__(
        self,
        game: str,
        entities: Iterable[type[Entity]],
        effects: Iterable[type[Struct]],
        requests: Iterable[type[Struct]],
    ) -> None:
        self.entities = tuple(entities)
        self.effects = tuple(effects)
        self.requests = tuple(requests)
        self._game = game
        self._indexes: dict[tuple[str, type], int] = {}
        lists = {"entity": self.entities, "effect": self.effects, "request": self.requests}
        for role, kinds in lists.items():
            for index, kind in enumerate(kinds):
                layout_of(kind, role)
                self._indexes[role, kind] = index

    def index(self, role: str, kind: type) -> int:
        try:
            return self._indexes[role, kind]
        except (KeyError, TypeError):
            name = getattr(kind, "__name__", repr(kind))
            raise InvalidArgumentError(
                f"{name} is not among the {role} types of game {self._game!r}"
            ) from None
