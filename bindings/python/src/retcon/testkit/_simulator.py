"""Plays a whole match in one process."""

import ctypes
import itertools
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Generic, TypeVar

from retcon._abi import c
from retcon._driver import Impairment
from retcon._errors import CheckFailedError, InvalidArgumentError, StoppedError
from retcon._events import EventKind, read_event
from retcon._handle import Closable, Handle
from retcon._interrupts import shielded
from retcon._marshal import from_c, sized
from retcon._match import Match
from retcon._options import Options
from retcon._recording import Recording
from retcon._structs import S
from retcon.testkit._report import LoggedEvent, MachineReport, Report
from retcon.testkit._scenario import (
    PERFECT,
    Incident,
    MachineModel,
    describe_incident,
    describe_scenario,
)
from retcon.testkit._subject import FrameHook, Games, Subject

T = TypeVar("T")


class Simulator(Closable, Generic[S]):
    """Runs every machine of a match in simulated time, over links that carry the real packets.

    The same arguments give the same run. An exception in any hook, such as a failed `assert`, ends
    the run and comes out of the call that was running it.

    Args:
        game: For one with regions or opaque state, a function that makes a machine's own.
        options: For every machine. They decide which machines there are.
        link: Every direction of every link.
        overrides: Other models, by sender and receiver.
        machines: Other clocks and frame rates, by machine.
        record: Keeps each machine's `recording`.
        secure: Encrypts all traffic.
    """

    def __init__(
        self,
        game: Games[S],
        options: Options,
        *,
        seed: int = 1,
        link: Impairment = PERFECT,
        overrides: Mapping[tuple[int, int], Impairment] | None = None,
        machines: Mapping[int, MachineModel] | None = None,
        incidents: Iterable[Incident] = (),
        record: bool = False,
        secure: bool = False,
    ) -> None:
        members = {"seed": seed, "record": record, "secure": secure}
        scenario = describe_scenario(
            options, link, overrides or {}, machines or {}, incidents, **members
        )
        self._handle = Handle("simulator", c.retcon_simulator_destroy)
        self._subject = Subject(game, self._handle)
        self._seed = seed
        self._tick_rate = options.tick_rate
        self._handle.create(c.retcon_simulator_create, scenario, self._subject.describe())

    def before_update(self, hook: FrameHook[S]) -> FrameHook[S]:
        """Adds `hook(machine, match)` to each frame of each machine: the place to set input."""
        self._subject.before_update.append(hook)
        return hook

    def after_update(self, hook: FrameHook[S]) -> FrameHook[S]:
        """Adds `hook(machine, match)` to the end of each: to carry out tasks, and to look."""
        self._subject.after_update.append(hook)
        return hook

    def run(self, *, check: bool = True) -> Report:
        """Runs until every machine is done, or none has made progress for long.

        With `check`, a report that is not `ok` raises CheckFailedError, which names the seed.
        """
        self._advance(c.retcon_simulator_run)
        report = self.report()
        if check and not report.ok:
            raise CheckFailedError(report.problem)
        return report

    def run_until(self, ms: float) -> bool:
        """Runs up to a time since the run began. Returns False once every machine is done."""
        running = ctypes.c_bool()
        self._advance(c.retcon_simulator_run_until, ms, running)
        return running.value

    def run_for(self, ms: float) -> bool:
        """Runs on for that long. Returns False once every machine is done."""
        return self.run_until(self.now_ms + ms)

    def wait_for(self, condition: Callable[[], T | None], *, within_ms: float = 10_000) -> T:
        """Runs a tick at a time until `condition()` gives something true, and returns that.

        Raises CheckFailedError if the time or the match runs out first.
        """
        deadline_ms = self.now_ms + within_ms
        running = True
        while not (found := condition()):
            if not running or self.now_ms >= deadline_ms:
                why = f"within {within_ms:g} ms" if running else "before the match ended"
                raise CheckFailedError(f"the condition was not met {why} (seed {self._seed})")
            running = self.run_until(min(self.now_ms + 1000 / self._tick_rate, deadline_ms))
        return found

    def schedule(self, incident: Incident) -> None:
        """Adds an incident. One in the past happens now."""
        c.retcon_simulator_schedule(self._handle.live(), describe_incident(incident))

    @property
    def now_ms(self) -> float:
        """Since the run began."""
        return float(c.retcon_simulator_now_ms(self._handle.live()))

    def match(self, machine: int) -> Match[S]:
        """The simulator takes its events, and closes it when a rejoin replaces it."""
        pointer = c.retcon_simulator_match(self._handle.live(), machine)
        if pointer is None:
            raise InvalidArgumentError(f"this scenario has no machine {machine}")
        return self._subject.matches[pointer]

    def events(self, machine: int, *kinds: EventKind) -> list[LoggedEvent]:
        """All that machine's so far, or those of some kinds."""
        self.match(machine)
        at_ms = ctypes.c_double()
        pointer = self._handle.live()
        found = (c.retcon_simulator_event(pointer, machine, i, at_ms) for i in itertools.count())
        return [
            read_event(LoggedEvent, raw.contents, at_ms=at_ms.value)
            for raw in itertools.takewhile(bool, found)
            if not kinds or raw.contents.kind in kinds
        ]

    def report(self) -> Report:
        """Of the run so far."""
        pointer = self._handle.live()
        machines: dict[int, MachineReport] = {}
        raw = sized(c.retcon_machine_report)
        while c.retcon_simulator_report(pointer, len(machines), raw):
            stats, events = self.match(raw.id).stats(), self.events(raw.id)
            machines[raw.id] = from_c(MachineReport, raw, stats=stats, events=events)
        try:
            c.retcon_simulator_verdict(pointer)
        except CheckFailedError as error:
            return Report(problem=str(error), machines=machines)
        return Report(problem="", machines=machines)

    def recording(self, machine: int) -> Recording:
        """That machine's so far, with `record`. A relay or a client makes none."""
        raw = c.retcon_simulator_recorded(self._handle.live(), machine)
        if raw.size == 0:
            raise InvalidArgumentError(f"machine {machine} has recorded nothing")
        return Recording(ctypes.string_at(raw.data, raw.size))

    def close(self) -> None:
        """Closes its matches too."""
        for match in self._subject.matches.values():
            match._handle.require_idle()
        super().close()

    def _advance(self, function: Callable[..., Any], *arguments: object) -> None:
        with self._handle as pointer:
            if self._handle.fuse.blown:
                raise StoppedError("an exception has ended this run")
            for match in self._subject.matches.values():
                with match._handle:  # which refuses if the call comes from one of its hooks
                    match._handle.expire()
            shielded(function, pointer, *arguments)
