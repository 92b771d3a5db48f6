"""A game under test: makes its matches for the library, and calls the test's hooks on them."""

import ctypes
from collections.abc import Callable
from typing import Any, Generic, TypeAlias

from retcon._abi import c
from retcon._game import Game
from retcon._handle import Handle
from retcon._marshal import from_c, to_c
from retcon._match import Match
from retcon._options import NO_MACHINE, read_options
from retcon._recording import PlaybackOptions
from retcon._structs import S

Games: TypeAlias = Game[S] | Callable[[int], Game[S]]
FrameHook: TypeAlias = Callable[[int, Match[S]], None]


class Subject(Generic[S]):
    def __init__(self, games: Games[S], owner: Handle) -> None:
        self.before_update: list[FrameHook[S]] = []
        self.after_update: list[FrameHook[S]] = []
        self.matches: dict[int, Match[S]] = {}  # by pointer
        self._games = games
        self._owner = owner

    def describe(self) -> Any:
        struct, callback = c.retcon_subject, self._owner.callback
        return to_c(
            struct,
            create=callback(struct, "create", self._create, c.RETCON_STOPPED),
            play=callback(struct, "play", self._play, c.RETCON_STOPPED),
            release=callback(struct, "release", self._release, cleanup=True),
            before_update=callback(struct, "before_update", self._before_update, False),
            after_update=callback(struct, "after_update", self._after_update, False),
        )

    def _game(self, machine: int) -> Game[S]:
        return self._games if isinstance(self._games, Game) else self._games(machine)

    def _create(self, raw: Any, made: Any, _error: Any) -> Any:
        options = read_options(raw.contents)
        return self._adopt(Match(self._game(options.machine), options), made)

    def _play(self, data: int, size: int, raw: Any, made: Any, _error: Any) -> Any:
        options = from_c(PlaybackOptions, raw.contents, activity=None)
        match = Match._play(self._game(NO_MACHINE), ctypes.string_at(data, size), options)
        return self._adopt(match, made)

    def _adopt(self, match: Match[S], made: Any) -> Any:
        with match._handle as pointer:
            match._handle.owner = f"a {self._owner.noun}"
            match._handle.fuse = self._owner.fuse
            match._handle.kept.append(self._owner)
            self.matches[pointer] = match
            made[0] = pointer
        return c.RETCON_OK

    def _release(self, pointer: int) -> None:
        self.matches.pop(pointer)._handle.destroy()

    def _before_update(self, pointer: int) -> bool:
        return self._call(self.before_update, self.matches[pointer])

    def _after_update(self, pointer: int) -> bool:
        return self._call(self.after_update, self.matches[pointer])

    def _call(self, hooks: list[FrameHook[S]], match: Match[S]) -> bool:
        # The library receives before the first and updates between the two, unseen from here.
        match._handle.expire()
        try:
            for hook in hooks:
                hook(match.machine, match)
        finally:
            match._handle.expire()
        return not self._owner.fuse.blown
