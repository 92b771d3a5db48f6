"""How a view shows an entity."""

import enum
from dataclasses import dataclass

from retcon._abi import c
from retcon._motion import Motion


class Source(enum.IntEnum):
    SIMULATED = c.RETCON_SOURCE_SIMULATED
    INTERPOLATED = c.RETCON_SOURCE_INTERPOLATED
    EXTRAPOLATED = c.RETCON_SOURCE_EXTRAPOLATED
    HELD = c.RETCON_SOURCE_HELD


@dataclass(frozen=True, kw_only=True)
class Appearance:
    source: Source
    stale: bool
    fading: bool
    motion: Motion
