"""A transport of the game's own: something that moves datagrams, and knows nothing of matches."""

import ctypes
import time
from abc import ABC, abstractmethod
from typing import Any

from retcon._abi import c
from retcon._address import describe_address
from retcon._handle import Handle
from retcon._marshal import Buffer, bytes_of, to_c


class Transport(ABC):
    """It may lose, repeat and reorder datagrams, but not split or join them.

    An address is up to 32 bytes of its choosing, which come back padded with zeros. An OSError
    from `send` or `receive` becomes a TRANSPORT_ERROR event, and play goes on.
    """

    shares_addresses = False
    """An address means the same on every machine, as host migration needs."""

    @abstractmethod
    def send(self, to: bytes, datagram: bytes) -> None:
        """Must not block."""

    @abstractmethod
    def receive(self) -> tuple[Buffer, Buffer] | None:
        """The sender's address and a datagram, or None if there is none yet. Must not block."""

    def wait(self, timeout_us: int) -> bool:
        """Sleeps for at most that long, and returns True as soon as a datagram is ready."""
        time.sleep(max(timeout_us, 0) / 1e6)
        return False

    def close(self) -> None:  # noqa: B027 (not every transport has something to close)
        """Called when its driver is closed."""


def describe_transport(transport: Transport, driver: Handle) -> Any:
    cause = ctypes.create_string_buffer(c.RETCON_MAX_TEXT_BYTES)

    def explain(error: OSError) -> int:
        cause.value = str(error).encode(errors="replace")[: len(cause) - 1]
        return ctypes.addressof(cause)

    def send(to: Any, data: int, size: int) -> int | None:
        try:
            transport.send(bytes(to.contents), ctypes.string_at(data, size))
        except OSError as error:
            return explain(error)
        return None

    def receive(into: Any) -> Any:
        incoming = into.contents
        try:
            arrived = transport.receive()
        except OSError as error:
            incoming.cause = explain(error)
            return c.RETCON_INCOMING_FAILURE
        if arrived is None:
            return c.RETCON_INCOMING_NOTHING
        # The buffer is one byte longer than any valid datagram, so one that is cut is dropped.
        data = bytes_of(arrived[1])[: len(incoming.bytes)]
        setattr(incoming, "from", describe_address(arrived[0]))
        ctypes.memmove(incoming.bytes, data, len(data))
        incoming.size = len(data)
        return c.RETCON_INCOMING_DATAGRAM

    struct = c.retcon_transport
    return to_c(
        struct,
        send=driver.callback(struct, "send", send),
        receive=driver.callback(struct, "receive", receive, c.RETCON_INCOMING_NOTHING),
        wait=driver.callback(struct, "wait", lambda us: bool(transport.wait(us)), True),
        close=driver.callback(struct, "close", transport.close, cleanup=True),
        shares_addresses=transport.shares_addresses,
    )
