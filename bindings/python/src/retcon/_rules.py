"""How a server and its clients treat one entity type."""

import enum
from dataclasses import dataclass

from retcon._abi import c
from retcon._options import AUTOMATIC


class Preset(enum.IntEnum):
    ARCADE = c.RETCON_PRESET_ARCADE
    SHOOTER = c.RETCON_PRESET_SHOOTER
    OBSERVER = c.RETCON_PRESET_OBSERVER
    NONE = c.RETCON_PRESET_NONE


class Predict(enum.IntEnum):
    AS_PRESET = c.RETCON_AUTO
    NONE = c.RETCON_PREDICT_NONE
    OWN = c.RETCON_PREDICT_OWN
    ALL = c.RETCON_PREDICT_ALL


class Display(enum.IntEnum):
    AS_PRESET = c.RETCON_AUTO
    AS_SENT = c.RETCON_DISPLAY_AS_SENT
    INTERPOLATE = c.RETCON_DISPLAY_INTERPOLATE
    EXTRAPOLATE = c.RETCON_DISPLAY_EXTRAPOLATE


@dataclass(frozen=True, kw_only=True)
class Rules:
    preset: Preset = Preset.ARCADE
    prediction: Predict = Predict.AS_PRESET
    prediction_ticks: int = AUTOMATIC
    history_ticks: int = AUTOMATIC
    tolerance: float = AUTOMATIC
    snap_threshold: float = AUTOMATIC
    display: Display = Display.AS_PRESET
    interpolation_delay_ms: int = AUTOMATIC
    extrapolation_window_ms: int = AUTOMATIC
    compensation_window_ms: int = AUTOMATIC
    predicted_spawns: bool = False
    delegable: bool = False
    visible_within: float = 0
    priority: float = 1
    extrapolation_order: int = AUTOMATIC
    fade_ms: int = AUTOMATIC
    hit_radius: float = 0
    obstacle: bool = False
    claim_tolerance: float = AUTOMATIC
    max_rewind_ms: int = AUTOMATIC
