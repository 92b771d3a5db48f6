"""Memory of the game's own that rolls back in place."""

import ctypes
from typing import Any

from retcon._abi import c
from retcon._errors import InvalidGameError
from retcon._marshal import flags, to_c


class Region:
    """What `Game.region` returns."""

    def __init__(
        self, name: str, memory: Any, local: bool, told: bool, change_bytes_per_tick: int
    ) -> None:
        try:
            # While this holds the buffer, its owner can neither move nor resize it.
            self._bytes = (ctypes.c_ubyte * memoryview(memory).nbytes).from_buffer(memory)
        except TypeError as error:
            raise InvalidGameError(f"region {name!r} needs a writable buffer: {error}") from None
        self._changes = c.retcon_changes()
        self._described = to_c(
            c.retcon_region,
            name=name,
            data=ctypes.addressof(self._bytes),
            size=len(self._bytes),
            flags=flags((local, c.RETCON_REGION_LOCAL)),
            changes=ctypes.pointer(self._changes) if told else None,
            change_bytes_per_tick=change_bytes_per_tick,
        )

    def tell(self, offset: int, size: int) -> None:
        """For a region that is `told`: those bytes may change in this step."""
        c.retcon_changes_tell(self._changes, ctypes.addressof(self._bytes) + offset, size)
