"""Reads a recording."""

import enum
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from retcon._abi import c
from retcon._events import Difference, Event, Phase, read_event
from retcon._handle import Closable, Handle
from retcon._marshal import Buffer, bytes_of, from_c, sized
from retcon._options import Mode


@dataclass(frozen=True, kw_only=True)
class RecordingInfo:
    format_version: int
    game: str
    game_version: int
    game_settings: int
    notes: str
    mode: Mode
    machine: int
    players: int
    tick_rate: int
    start_tick: int
    first_tick: int
    end_tick: int
    cut_off: bool
    phase: Phase
    has_changes: bool
    key_frames: int


class FigureKind(enum.IntEnum):
    RTT_US = c.RETCON_FIGURE_RTT_US
    LOSS_PERMILLE = c.RETCON_FIGURE_LOSS_PERMILLE
    SENT_BYTES = c.RETCON_FIGURE_SENT_BYTES
    RECEIVED_BYTES = c.RETCON_FIGURE_RECEIVED_BYTES
    ROLLBACKS = c.RETCON_FIGURE_ROLLBACKS
    REPLAYED_TICKS = c.RETCON_FIGURE_REPLAYED_TICKS
    STALLED_TICKS = c.RETCON_FIGURE_STALLED_TICKS
    LATE_INPUTS = c.RETCON_FIGURE_LATE_INPUTS
    CORRECTIONS = c.RETCON_FIGURE_CORRECTIONS
    FIELD_BYTES = c.RETCON_FIGURE_FIELD_BYTES


@dataclass(frozen=True, kw_only=True)
class Figure:
    kind: FigureKind
    tick: int
    ticks: int
    machine: int
    entity_type: str
    field: str
    value: int


@dataclass(frozen=True, kw_only=True)
class RecordingLog:
    """What a recording says of how its match went. Each list is in order of time."""

    figures: list[Figure]
    events: list[Event]


class Activity(enum.IntEnum):
    OTHER = c.RETCON_ACTIVITY_OTHER
    RESTORE = c.RETCON_ACTIVITY_RESTORE
    STEP = c.RETCON_ACTIVITY_STEP
    SAVE = c.RETCON_ACTIVITY_SAVE


@dataclass(frozen=True, kw_only=True)
class PlaybackOptions:
    max_steps_per_update: int = 0
    min_rollback_ticks: int = 0
    max_rollback_ticks: int = 0
    rollback_every_ticks: int = 0
    activity: Callable[[Activity], None] | None = None


class Recording(Closable):
    """The bytes of a recording, checked. Its matches may outlive it."""

    def __init__(self, data: Buffer) -> None:
        self._data = bytes_of(data)
        self._handle = Handle("recording", c.retcon_recording_close)
        self._handle.kept.append(self._data)
        self._handle.create(c.retcon_recording_open, self._data, len(self._data), None)

    def __bytes__(self) -> bytes:
        with self._handle:
            return self._data

    @property
    def info(self) -> RecordingInfo:
        info = sized(c.retcon_recording_info)
        self._handle.call(c.retcon_recording_describe, info)
        return from_c(RecordingInfo, info)

    def read_log(self) -> RecordingLog:
        """Its figures and its events."""
        log = RecordingLog(figures=[], events=[])

        def on_figure(figure: Any) -> None:
            log.figures.append(from_c(Figure, figure.contents))

        def on_event(event: Any) -> None:
            log.events.append(read_event(Event, event.contents))

        read = c.retcon_recording_read_log
        figure_type, event_type = read.argtypes[2:4]
        hearers = (
            self._handle.native(figure_type, on_figure),
            self._handle.native(event_type, on_event),
        )
        self._handle.run(read, None, *hearers)
        return log

    def compare(self, other: "Recording") -> Difference:
        """The first tick whose step gave different states. `ours` is of this one."""
        difference = sized(c.retcon_difference)
        with other._handle as theirs:
            if other is self:
                c.retcon_recording_compare(theirs, theirs, difference)
            else:
                self._handle.call(c.retcon_recording_compare, theirs, difference)
        return from_c(Difference, difference)
