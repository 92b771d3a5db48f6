"""Keys and tokens, which are plain bytes."""

import ctypes
from dataclasses import dataclass
from typing import Any

from retcon._abi import c
from retcon._errors import InvalidArgumentError
from retcon._marshal import Buffer, bytes_of, from_c, to_c


@dataclass(frozen=True, kw_only=True)
class Claims:
    room: int = 0
    machine: int
    user: int = 0
    issued_unix_s: int = 0
    expires_unix_s: int


def generate_key() -> bytes:
    """Draws a key from the system's random source."""
    key = c.retcon_key()
    c.retcon_key_generate(key)
    return bytes(key)


def issue_token(key: Buffer, claims: Claims) -> bytes:
    """For the back end. A token holds a secret: hand it over by HTTPS, and never log it."""
    token = c.retcon_token()
    c.retcon_token_issue(describe_key(key), to_c(c.retcon_claims, claims), token)
    return bytes(token)


def read_token(token: Buffer) -> Claims:
    """For its holder, to learn its seat. This checks only the format."""
    claims = c.retcon_claims()
    c.retcon_token_read(describe_token(token), claims)
    return from_c(Claims, claims)


def describe_key(key: Buffer) -> Any:
    return _exactly(c.retcon_key, "key", key)


def describe_token(token: Buffer) -> Any:
    return _exactly(c.retcon_token, "token", token)


def _exactly(struct: Any, noun: str, data: Buffer) -> Any:
    given = bytes_of(data)
    if len(given) != ctypes.sizeof(struct):
        raise InvalidArgumentError(f"a {noun} has {ctypes.sizeof(struct)} bytes, not {len(given)}")
    return struct.from_buffer_copy(given)
