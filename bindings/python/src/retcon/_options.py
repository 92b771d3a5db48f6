"""How a match is set up."""

import ctypes
import enum
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Final

from retcon._abi import c
from retcon._errors import InvalidArgumentError, InvalidOptionsError
from retcon._marshal import from_c, to_c

SERVER: Final[int] = c.RETCON_SERVER
"""The machine of a server or a relay. Those with players count from 0."""
NO_MACHINE: Final[int] = c.RETCON_NO_MACHINE
"""In place of a machine: none, or one that is not known."""
NO_PLAYER: Final[int] = c.RETCON_NO_PLAYER
"""In place of a player: none, or a spectator."""
AUTOMATIC: Final[int] = c.RETCON_AUTO
"""In place of a setting: Retcon chooses."""
ADAPTIVE: Final[int] = c.RETCON_ADAPTIVE
"""In place of an interpolation delay: one that follows the link."""


class Mode(enum.IntEnum):
    PEERS = c.RETCON_MODE_PEERS
    LOCKSTEP = c.RETCON_MODE_LOCKSTEP
    RELAY = c.RETCON_MODE_RELAY
    SERVER = c.RETCON_MODE_SERVER


@dataclass(frozen=True, kw_only=True)
class Options:
    machine: int = 0
    mode: Mode = Mode.PEERS
    players: int = 2
    player_machines: Sequence[int] = ()
    tick_rate: int = 60
    start_tick: int = 0
    ticks: int = 0
    spectators: int = 0
    spectator_backlog_ticks: int = 7000
    input_delay_ticks: int = 0
    max_prediction_ticks: int = AUTOMATIC
    max_steps_per_update: int = 0
    timeout_ms: int = 5000
    connect_timeout_ms: int = 60000
    nonce: int = 0

    snapshot_every_ticks: int = 1
    message_buffer_bytes: int = 16384
    awaited_machines: Sequence[int] = ()
    client_bytes_per_second: int = 0
    max_predicted_entities: int = 256
    shots_per_second: int = 100

    max_effects: int = AUTOMATIC
    congestion_control: bool = True
    desync_trail_bytes: int = AUTOMATIC

    record_bytes: int = 0
    key_frame_ticks: int = AUTOMATIC
    record_changes: bool = True
    record_notes: str = ""

    state_transfer: bool = False
    host_migration: bool = False


def describe_options(options: Options) -> Any:
    if not isinstance(options, Options):
        raise InvalidOptionsError(f"{options!r} is not an Options")
    if options.player_machines and len(options.player_machines) != options.players:
        raise InvalidOptionsError("player_machines must name one machine for each player")
    try:
        return to_c(
            c.retcon_options,
            options,
            player_machines=_machines("player_machines", options.player_machines),
            awaited_machines=_machines("awaited_machines", options.awaited_machines),
            awaited_machine_count=len(options.awaited_machines),
        )
    except InvalidArgumentError as error:
        raise InvalidOptionsError(*error.args) from None


def read_options(raw: Any) -> Options:
    return from_c(
        Options,
        raw,
        player_machines=tuple(raw.player_machines[: raw.players] if raw.player_machines else ()),
        awaited_machines=tuple(raw.awaited_machines[: raw.awaited_machine_count]),
    )


def _machines(name: str, machines: Sequence[int]) -> Any:
    if not all(isinstance(each, int) and abs(each) < 2**31 for each in machines):
        raise InvalidOptionsError(f"`{name}` cannot be {machines!r}")
    return (ctypes.c_int32 * len(machines))(*machines) if machines else None
