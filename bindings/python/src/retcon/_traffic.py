"""What goes in and out of a match."""

import enum
from dataclasses import dataclass

from retcon._abi import c


class Delivery(enum.IntEnum):
    RELIABLE = c.RETCON_DELIVERY_RELIABLE
    UNRELIABLE = c.RETCON_DELIVERY_UNRELIABLE


@dataclass(frozen=True, kw_only=True)
class Message:
    sender: int
    delivery: Delivery
    data: bytes


@dataclass(frozen=True, kw_only=True)
class Datagram:
    to: int
    data: bytes


@dataclass(frozen=True, kw_only=True)
class Arrival:
    """What a datagram turned out to be."""

    machine: int
    proven: bool
    vacant: bool
