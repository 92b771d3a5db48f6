"""Joins a transport to a match."""

import ctypes
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from retcon._abi import c
from retcon._address import describe_address
from retcon._errors import InvalidArgumentError, StoppedError
from retcon._handle import Closable, Handle
from retcon._marshal import Buffer, encode, from_c, sized, to_c
from retcon._match import Match
from retcon._secure import describe_key, describe_token
from retcon._transport import Transport, describe_transport


@dataclass(frozen=True, kw_only=True)
class Impairment:
    """How bad one direction of a link is made, on a socket or in the simulator."""

    rtt_ms: float = 0
    jitter_ms: float = 0
    loss: float = 0
    duplicate: float = 0
    kbps: float = 0


@dataclass(frozen=True, kw_only=True)
class Traffic:
    largest_packet_bytes: int
    sent_packets: int
    sent_bytes: int
    received_packets: int
    received_bytes: int
    refused_packets: int


def now_us() -> int:
    """The steady clock that a driver goes by."""
    return int(c.retcon_driver_now_us())


class _Driven(Closable):
    """What a Driver and a Udp share. They differ in what an address is."""

    def use_shared_key(self, key: Buffer, machine: int) -> None:
        """Encrypts, for machines that trust each other with one key. `machine` is this one."""
        self._handle.run(c.retcon_driver_use_shared_key, describe_key(key), machine)

    def admit_tokens(self, key: Buffer, *, room: int = 0) -> None:
        """Encrypts, for a server or relay: admits those with tokens from `key` for `room`."""
        self._handle.run(c.retcon_driver_admit_tokens, describe_key(key), room)

    def use_token(self, token: Buffer) -> None:
        """Encrypts, for a client of one that admits tokens."""
        self._handle.run(c.retcon_driver_use_token, describe_token(token))

    def impair(self, impairment: Impairment, *, seed: int = 1) -> None:
        """Loses, doubles and delays all that is sent from now on."""
        self._handle.run(c.retcon_driver_impair, describe_impairment(impairment), seed)

    def update(self, match: Match[Any]) -> None:
        """Receives, updates the match and sends, without blocking."""
        self._drive(c.retcon_driver_update, match, ends_frame=True)

    def receive(self, match: Match[Any], now_us: int | None = None) -> None:
        """The first part of `update`, for a game that carries out tasks or has its own clock."""
        at_us = c.retcon_driver_now_us() if now_us is None else now_us
        self._drive(c.retcon_driver_receive, match, at_us, ends_frame=True)

    def send(self, match: Match[Any]) -> None:
        """The last part of `update`."""
        self._drive(c.retcon_driver_send, match)

    def wait(self, match: Match[Any]) -> None:
        """Sleeps until the match has work to do or a datagram arrives."""
        self._drive(c.retcon_driver_wait, match)

    def wait_until(self, deadline_us: int) -> None:
        """Sleeps until a time on the clock of `now_us`, whatever arrives."""
        self._handle.run(c.retcon_driver_wait_until, deadline_us)

    def flush(self) -> None:
        """Sleeps until every packet that `impair` holds has left."""
        self._handle.run(c.retcon_driver_flush)

    def traffic(self) -> Traffic:
        """What the transport has carried."""
        raw = sized(c.retcon_traffic)
        self._handle.call(c.retcon_driver_traffic, raw)
        return from_c(Traffic, raw)

    def _drive(
        self, function: Callable[..., Any], match: Match[Any], *rest: int, ends_frame: bool = False
    ) -> None:
        if not isinstance(match, Match):
            raise InvalidArgumentError(f"{match!r} is not a Match")
        if self._handle.fuse.blown and not self.closed:
            raise StoppedError("this driver's transport has raised an exception")
        match._handle.require_unowned()
        with match._handle as pointer:
            if ends_frame:
                match._handle.expire()
            self._handle.run(function, pointer, *rest)


class Driver(_Driven):
    """Keeps the addresses of a transport of the game's own, reports its failures, and encrypts."""

    def __init__(self, transport: Transport) -> None:
        self._handle = Handle("driver", c.retcon_driver_destroy)
        self._handle.create(c.retcon_driver_create, describe_transport(transport, self._handle))

    def add_peer(self, machine: int, address: Buffer) -> None:
        """Of two machines only one needs the other's address, but that is never a server."""
        self._handle.run(c.retcon_driver_add_peer, machine, describe_address(address))

    def address(self, machine: int) -> bytes | None:
        """None if it is neither given nor learnt."""
        raw = c.retcon_address()
        return bytes(raw) if self._handle.call(c.retcon_driver_address, machine, raw) else None


class Udp(_Driven):
    """One socket and its driver. An address is "host:port", and port 0 takes a free one."""

    def __init__(self, address: str) -> None:
        self._udp = ctypes.c_void_p()
        self._handle = Handle("UDP socket", c.retcon_driver_destroy)
        c.retcon_udp_open(encode(address), self._udp)
        self._handle.pointer = c.retcon_udp_driver(self._udp)

    @property
    def port(self) -> int:
        """The one that it is bound to."""
        with self._handle:
            return int(c.retcon_udp_port(self._udp))

    def add_peer(self, machine: int, address: str) -> None:
        """Of two machines only one needs the other's address, but that is never a server."""
        with self._handle:
            c.retcon_udp_add_peer(self._udp, machine, encode(address))


def describe_impairment(impairment: Impairment) -> Any:
    if not isinstance(impairment, Impairment):
        raise InvalidArgumentError(f"{impairment!r} is not an Impairment")
    return to_c(c.retcon_impairment, impairment)
