"""What goes in and out of a match. retcon.h describes each member."""

import enum
from dataclasses import dataclass
from typing import NamedTuple

from retcon._abi import c


class Delivery(enum.IntEnum):
    RELIABLE = c.RETCON_RELIABLE
    UNRELIABLE = c.RETCON_UNRELIABLE


@dataclass(frozen=True)
class Message:
    sender: int
    delivery: Delivery
    data: bytes


class Datagram(NamedTuple):
    to: int
    data: bytes


@dataclass(frozen=True)
class Arrival:
    """What a datagram turned out to be."""

    machine: int
    proven: bool
    vacant: bool
