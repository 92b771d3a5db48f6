// How a view shows an entity. match.h describes each member.
#pragma once

#include "retcon/retcon.h"

namespace retcon {

using Motion = retcon_motion;

enum class Source : retcon_source {
  simulated = RETCON_SOURCE_SIMULATED,
  interpolated = RETCON_SOURCE_INTERPOLATED,
  extrapolated = RETCON_SOURCE_EXTRAPOLATED,
  held = RETCON_SOURCE_HELD
};

struct Appearance {
  Source source = Source::simulated;
  bool stale = false;
  bool fading = false;
  Motion motion{};
};

// What a view does to hide delay. Switch one off to feel what it is for.
struct Aids {
  bool prediction = true;
  bool smoothing = true;
};

}  // namespace retcon
