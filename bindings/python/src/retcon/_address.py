"""A transport's address: up to 32 bytes, which come back padded with zeros."""

from typing import Any

from retcon._abi import c
from retcon._errors import InvalidArgumentError
from retcon._marshal import Buffer, bytes_of

_SIZE = len(bytes(c.retcon_address()))


def describe_address(address: Buffer) -> Any:
    given = bytes_of(address)
    if len(given) > _SIZE:
        raise InvalidArgumentError(f"an address has up to {_SIZE} bytes, not {len(given)}")
    return c.retcon_address.from_buffer_copy(given.ljust(_SIZE, b"\0"))
