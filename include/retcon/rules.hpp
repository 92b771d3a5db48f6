// How a server and its clients treat one entity type. retcon_rules in game.h describes each
// member.
#pragma once

#include "retcon/options.hpp"
#include "retcon/retcon.h"

namespace retcon {

enum class Preset : retcon_preset {
  arcade = RETCON_PRESET_ARCADE,
  shooter = RETCON_PRESET_SHOOTER,
  observer = RETCON_PRESET_OBSERVER,
  none = RETCON_PRESET_NONE
};

enum class Predict : retcon_prediction {
  as_preset = RETCON_AUTO,
  none = RETCON_PREDICT_NONE,
  own = RETCON_PREDICT_OWN,
  all = RETCON_PREDICT_ALL
};

enum class Display : retcon_display {
  as_preset = RETCON_AUTO,
  as_sent = RETCON_DISPLAY_AS_SENT,
  interpolate = RETCON_DISPLAY_INTERPOLATE,
  extrapolate = RETCON_DISPLAY_EXTRAPOLATE
};

// In place of an interpolation delay: one that follows the link.
inline constexpr int adaptive = RETCON_ADAPTIVE;

struct Rules {
  Preset preset = Preset::arcade;
  Predict prediction = Predict::as_preset;
  int prediction_ticks = automatic;
  int history_ticks = automatic;
  double tolerance = automatic;
  double snap_threshold = automatic;
  Display display = Display::as_preset;
  int interpolation_delay_ms = automatic;
  int extrapolation_window_ms = automatic;
  int compensation_window_ms = automatic;
  bool predicted_spawns = false;
  bool delegable = false;
  double visible_within = 0;
  double priority = 1;
  int extrapolation_order = automatic;
  int fade_ms = automatic;
  double hit_radius = 0;
  bool obstacle = false;
  double claim_tolerance = automatic;
  int max_rewind_ms = automatic;
};

namespace detail {

// Which of a type's callbacks the game has given.
struct Asked {
  bool filtered;
  bool constrained;
  bool shaped;
};

inline retcon_rules describe(const Rules& rules, Asked asked) {
  return {sizeof(retcon_rules),
          static_cast<retcon_preset>(rules.preset),
          static_cast<retcon_prediction>(rules.prediction),
          rules.prediction_ticks,
          rules.history_ticks,
          rules.tolerance,
          rules.snap_threshold,
          static_cast<retcon_display>(rules.display),
          rules.interpolation_delay_ms,
          rules.extrapolation_window_ms,
          rules.compensation_window_ms,
          rules.predicted_spawns,
          rules.delegable,
          asked.filtered,
          rules.visible_within,
          rules.priority,
          rules.extrapolation_order,
          rules.fade_ms,
          asked.constrained,
          rules.hit_radius,
          asked.shaped,
          rules.obstacle,
          rules.claim_tolerance,
          rules.max_rewind_ms};
}

inline Rules typed(const retcon_rules& raw) {
  return {Preset{raw.preset},
          Predict{raw.prediction},
          raw.prediction_ticks,
          raw.history_ticks,
          raw.tolerance,
          raw.snap_threshold,
          Display{raw.display},
          raw.interpolation_delay_ms,
          raw.extrapolation_window_ms,
          raw.compensation_window_ms,
          raw.predicted_spawns,
          raw.delegable,
          raw.visible_within,
          raw.priority,
          raw.extrapolation_order,
          raw.fade_ms,
          raw.hit_radius,
          raw.obstacle,
          raw.claim_tolerance,
          raw.max_rewind_ms};
}

}  // namespace detail
}  // namespace retcon
