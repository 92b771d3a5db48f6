"""One machine's part in a match."""

import contextlib
import ctypes
import itertools
import operator
from collections.abc import Callable, Iterator
from typing import Any, Generic, Self, TypeVar

from retcon._abi import c
from retcon._appearance import Appearance
from retcon._declaration import describe_game
from retcon._effects import Effect
from retcon._errors import BufferFullError, InvalidArgumentError
from retcon._events import Event, Phase, read_event
from retcon._game import Game
from retcon._handle import Closable
from retcon._hits import Query, Receipt, ViewTime, describe_query, read_receipt
from retcon._lease import MatchHandle
from retcon._marshal import Buffer, bytes_of, encode, flags, from_c, sized, to_c
from retcon._options import NO_MACHINE, Options, describe_options
from retcon._recording import Activity, PlaybackOptions, Recording
from retcon._requests import Answer, Readiness
from retcon._rules import Rules
from retcon._stats import FieldStats, LinkStats, PlayerStats, Stats
from retcon._structs import E, Entity, S, Struct, entity_at, struct_at
from retcon._tasks import Task, read_task
from retcon._traffic import Arrival, Datagram, Delivery, Message
from retcon._world import View

T = TypeVar("T")


class Match(Closable, Generic[S]):
    """One machine's part in a match.

    A match belongs to one thread at a time, and its own hooks cannot call it. An exception in a
    hook fails the match, and comes out of the call that ran the hook. Where `player` is left out,
    it is this machine's first.
    """

    _handle: MatchHandle

    def __init__(self, game: Game[S], options: Options | None = None) -> None:
        options = options or Options()
        described = describe_options(options)
        self._game = game
        self._handle = MatchHandle()
        self._handle.create(c.retcon_match_create, describe_game(game, self._handle), described)
        self._machine = options.machine
        seats = options.player_machines or range(options.players)
        self._players = tuple(p for p, machine in enumerate(seats) if machine == options.machine)

    @classmethod
    def play(
        cls, game: Game[S], recording: Recording, options: PlaybackOptions | None = None
    ) -> Self:
        """Makes a match that steps the game with the recorded inputs."""
        if not isinstance(recording, Recording):
            raise InvalidArgumentError(f"a {type(recording).__name__} is not a Recording")
        return cls._play(game, bytes(recording), options or PlaybackOptions())

    @property
    def game(self) -> Game[S]:
        """That it was made from: the way to a simulated machine's own state."""
        return self._game

    @property
    def machine(self) -> int:
        """This one; NO_MACHINE in a playback."""
        return self._machine

    @property
    def local_players(self) -> tuple[int, ...]:
        """Those on this machine."""
        return self._players

    @property
    def phase(self) -> Phase:
        return Phase(self._handle.call(c.retcon_match_phase))

    @property
    def active(self) -> bool:
        """True until the match is over and the others have all that they need from this machine."""
        return bool(self._handle.call(c.retcon_match_active))

    # Running it

    def set_input(self, value: S, *, player: int | None = None) -> None:
        """Sets what a local player holds. A momentary field is kept until a tick has sampled it.

        Without `player`, it does nothing on a machine that has none.
        """
        kind = self._game._input
        if type(value) is not kind:
            raise InvalidArgumentError(f"{value!r} is not this game's input, a {kind.__name__}")
        if player is None and not self._players and not self.closed:
            return
        data = bytes(value)
        self._handle.run(c.retcon_match_set_input, self._player(player), data, len(data))

    def set_input_delay(self, player: int, ticks: int) -> None:
        """Sets a local player's delay, or AUTOMATIC, before or during play."""
        self._handle.call(c.retcon_match_set_input_delay, player, ticks)

    def receive(self, sender: int, datagram: Buffer, now_us: int) -> Arrival:
        """Hands over one datagram. `sender` is NO_MACHINE for an unknown address."""
        self._handle.require_unowned()
        data = bytes_of(datagram)
        arrival = self._handle.advance(c.retcon_match_receive, sender, data, len(data), now_us)
        return from_c(Arrival, arrival)

    def update(self, now_us: int) -> None:
        """Rolls back if need be, and runs the ticks that are due."""
        self._handle.require_unowned()
        self._handle.advance(c.retcon_match_update, now_us)

    def allow_ticks(self, ticks: int) -> None:
        """Makes that many ticks due. From the first call on, the clock makes none."""
        self._handle.call(c.retcon_match_allow_ticks, ticks)

    def tasks(self) -> Iterator[Task[S]]:
        """For a game without a step hook: take all after each update, and do each in turn."""
        while raw := self._handle.advance(c.retcon_match_next_task):
            yield read_task(self._game, raw.contents, self._handle.lease("task"))

    def datagrams(self) -> list[Datagram]:
        """Takes all that there are to send."""
        self._handle.require_unowned()
        return self._take(
            c.retcon_match_next_datagram,
            lambda raw: Datagram(to=raw.to, data=ctypes.string_at(raw.data, raw.size)),
        )

    @property
    def next_update_us(self) -> int:
        """When the next update has work to do, for a loop that sleeps."""
        return int(self._handle.call(c.retcon_match_next_update_us))

    def take_state(self, machine: int) -> None:
        """Mends a desync, with that machine's state."""
        self._handle.advance(c.retcon_match_take_state, machine)

    def leave(self) -> None:
        """Keep updating while the match is active, so that the others hear of it."""
        self._handle.run(c.retcon_match_leave)

    def fail(self, cause: str) -> None:
        """For a task that cannot be carried out. The match ends, and keeps nothing of that tick."""
        self._handle.advance(c.retcon_match_fail, encode(cause))

    # What to draw

    def state(self) -> View:
        """The newest state, as it was simulated or received."""
        return self._view(c.retcon_match_state)

    def view(self) -> View:
        """What to draw."""
        return self._view(c.retcon_match_view)

    def view_time(self, kind: type[Entity]) -> ViewTime:
        """When the view has that type's entities, but for those that a client steps."""
        index = self._game._catalogue.index("entity", kind)
        return from_c(ViewTime, self._handle.run(c.retcon_match_view_time, index))

    def appearance(self, id: int) -> Appearance | None:
        """None if the view does not have that entity."""
        raw = sized(c.retcon_appearance)
        shown = self._handle.run(c.retcon_match_appearance, id, raw)
        return from_c(Appearance, raw) if shown else None

    def set_aids(self, *, prediction: bool = True, smoothing: bool = True) -> None:
        """Switch one off to feel what it is for. Neither changes the simulation."""
        self._handle.run(c.retcon_match_set_aids, prediction, smoothing)

    def effects(self) -> list[Effect]:
        """Takes all that there is to do about effects."""
        kinds = self._game._catalogue.effects
        return self._take(
            c.retcon_match_next_effect,
            lambda raw: from_c(Effect, raw, value=struct_at(kinds[raw.type], raw.data)),
        )

    # Shots and requests

    def shoot(self, query: Query, *, player: int | None = None, earlier_ms: float = 0) -> None:
        """In server mode, sends a shot at what the last view showed."""
        shot = to_c(
            c.retcon_shot,
            player=self._player(player),
            query=ctypes.pointer(describe_query(query)),
            earlier_ms=earlier_ms,
        )
        self._handle.run(c.retcon_match_shoot, shot)

    def receipts(self) -> list[Receipt]:
        """Takes all that have come."""
        return self._take(c.retcon_match_next_receipt, read_receipt)

    def request(self, value: Struct, *, target: int = 0, player: int | None = None) -> int:
        """Returns the id that its one answer will have."""
        index = self._game._catalogue.index("request", type(value))
        id = ctypes.c_uint64()
        asker = self._player(player)
        self._handle.call(c.retcon_match_request, asker, index, bytes(value), target, id)
        return id.value

    def answers(self) -> list[Answer]:
        """Takes those of all the requests that have ended."""
        return self._take(c.retcon_match_next_answer, self._read_answer)

    def answer(self, id: int) -> Answer | None:
        """How one of this machine's last 64 requests stands."""
        raw = self._handle.call(c.retcon_match_answer, id)
        return self._read_answer(raw.contents) if raw else None

    def readiness(self, kind: type[Struct], *, player: int | None = None) -> Readiness:
        """Whether such a request would be taken now."""
        index = self._game._catalogue.index("request", kind)
        raw = sized(c.retcon_readiness)
        if not self._handle.call(c.retcon_match_readiness, self._player(player), index, raw):
            raise InvalidArgumentError(f"player {player} is not on this machine")
        return from_c(Readiness, raw)

    # Server mode

    def edit(self, kind: type[E], id: int) -> E | None:
        """An entity that is delegated to a local player, to change in this frame; or None."""
        index = self._game._catalogue.index("entity", kind)
        address = self._handle.run(c.retcon_match_edit, index, id)
        shown = self.state().find(kind, id)
        if address is None or shown is None:
            return None
        return entity_at(kind, address, shown._slot, self._handle.lease("frame"), writable=True)

    def kick(self, machine: int) -> None:
        """A server drops a client, or a peer drops a spectator or another peer."""
        self._handle.run(c.retcon_match_kick, machine)

    def set_budget(self, machine: int, bytes_per_second: int) -> None:
        """On the server: replaces `client_bytes_per_second` until that client goes."""
        self._handle.call(c.retcon_match_set_budget, machine, bytes_per_second)

    def send(self, to: int, data: Buffer, *, delivery: Delivery = Delivery.RELIABLE) -> None:
        """Sends a message from a client to the server, or back. It may raise BufferFullError."""
        message = bytes_of(data)
        self._handle.call(c.retcon_match_send, to, message, len(message), delivery)

    def messages(self) -> list[Message]:
        """Takes all that have arrived."""

        def read(raw: Any) -> Message:
            data = ctypes.string_at(raw.data, raw.size)
            return from_c(Message, raw, sender=getattr(raw, "from"), data=data)

        return self._take(c.retcon_match_next_message, read)

    # Recordings

    def recorded(self) -> bytes:
        """Takes the next bytes to append to the recording's file, if there are any."""
        take = c.retcon_match_next_recorded
        return b"".join(self._take(take, lambda raw: ctypes.string_at(raw.data, raw.size)))

    def clip(self, from_tick: int = 0, *, bare: bool = False) -> bytes:
        """A whole recording of what is final, from the last key frame at or before that tick."""
        kind = flags((bare, c.RETCON_CLIP_BARE))
        size = ctypes.c_size_t()
        with contextlib.suppress(BufferFullError):
            self._handle.run(c.retcon_match_clip, from_tick, kind, None, 0, size)
        data = ctypes.create_string_buffer(size.value)
        self._handle.run(c.retcon_match_clip, from_tick, kind, data, len(data), size)
        return data.raw[: size.value]

    def set_speed(self, speed: float) -> None:
        """In a playback: 1 at first. 0 pauses, and infinity goes as fast as it may."""
        self._handle.call(c.retcon_match_set_speed, speed)

    def seek(self, tick: int) -> None:
        """In a playback: goes to that state in the next updates, and starts no effect."""
        self._handle.run(c.retcon_match_seek, tick)

    def seek_by(self, ticks: int) -> None:
        """In a playback: pauses, and goes that many ticks on, or back."""
        self._handle.run(c.retcon_match_seek_by, ticks)

    def set_viewer(self, player: int, *, behind_ms: float = 0) -> None:
        """In a playback: draws what that player does not control that much earlier."""
        self._handle.run(c.retcon_match_set_viewer, player, behind_ms)

    # Watching it

    def events(self) -> list[Event]:
        """Takes all that have happened."""
        return self._take(c.retcon_match_next_event, lambda raw: read_event(Event, raw))

    def stats(self) -> Stats:
        raw = sized(c.retcon_stats)
        self._handle.call(c.retcon_match_stats, raw)
        return from_c(Stats, raw)

    @property
    def congested(self) -> bool:
        """Whether any of this machine's links is."""
        return bool(self._handle.call(c.retcon_match_congested))

    def link_stats(self, machine: int) -> LinkStats | None:
        """None if this machine has no link to that one."""
        return self._find(LinkStats, c.retcon_link_stats, c.retcon_match_link_stats, machine)

    def player_stats(self, player: int) -> PlayerStats | None:
        """None if there is no such player."""
        return self._find(PlayerStats, c.retcon_player_stats, c.retcon_match_player_stats, player)

    def field_stats(self) -> list[FieldStats]:
        """Of every field, the most often mispredicted first."""
        raw = sized(c.retcon_field_stats)
        indexes = itertools.takewhile(
            lambda index: self._handle.call(c.retcon_match_field_stats, index, raw),
            itertools.count(),
        )
        return sorted((from_c(FieldStats, raw) for _ in indexes), key=lambda s: -s.corrections)

    def rules(self, kind: type[Entity]) -> Rules | None:
        """With nothing left automatic. None on a relay, which has no entities."""
        index = self._game._catalogue.index("entity", kind)
        raw = sized(c.retcon_rules)
        return from_c(Rules, raw) if self._handle.call(c.retcon_match_rules, index, raw) else None

    @classmethod
    def _play(cls, game: Game[S], data: bytes, options: PlaybackOptions) -> Self:
        handle = MatchHandle()
        handle.kept.append(data)
        struct, hook = c.retcon_playback_options, options.activity
        hear = (
            None if hook is None else handle.callback(struct, "activity", _passing_activity(hook))
        )
        described = to_c(struct, options, activity=hear)
        handle.create(c.retcon_match_play, describe_game(game, handle), data, len(data), described)
        match = cls.__new__(cls)
        match._game, match._handle, match._machine, match._players = game, handle, NO_MACHINE, ()
        return match

    def _player(self, player: int | None) -> int:
        if player is not None:
            return player
        if not self._players:
            raise InvalidArgumentError("this machine has no players")
        return self._players[0]

    def _view(self, function: Callable[..., Any]) -> View:
        return View(self._handle.run(function), self._game._catalogue, self._handle.lease("frame"))

    def _take(self, take: Callable[..., Any], read: Callable[[Any], T]) -> list[T]:
        taken = []
        with self._handle as pointer:
            while raw := take(pointer):
                taken.append(read(raw.contents))
        return taken

    def _find(self, kind: type[T], struct: Any, fill: Callable[..., Any], of: int) -> T | None:
        raw = sized(struct)
        try:
            self._handle.call(fill, operator.index(of), raw)
        except InvalidArgumentError:
            return None
        return from_c(kind, raw)

    def _read_answer(self, raw: Any) -> Answer:
        kind = self._game._catalogue.requests[raw.type]
        return from_c(Answer, raw, value=struct_at(kind, raw.data))


def _passing_activity(hook: Callable[[Activity], None]) -> Callable[[int], None]:
    return lambda activity: hook(Activity(activity))
