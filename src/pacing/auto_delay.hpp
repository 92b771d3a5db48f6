#pragma once

#include <algorithm>

#include "base/types.hpp"
#include "link/link.hpp"

namespace retcon::core {

// The way to the furthest other player.
struct Distance {
  void cover(const Link& link) {
    rtt_us = std::max(rtt_us, link.rtt_us());
    jitter_us = std::max(jitter_us, link.jitter_us());
  }

  Micros rtt_us = 0;
  Micros jitter_us = 0;
};

// Chooses an input delay: half the one-way trip, up to the 50 ms that players begin to feel, and
// beyond that as much as keeps the match from waiting at its prediction limit.
class AutoDelay {
 public:
  AutoDelay(int tick_rate, int max_prediction_ticks)
      : ticks_per_us_(static_cast<float>(tick_rate) / second),
        max_prediction_ticks_(static_cast<float>(max_prediction_ticks)) {}

  [[nodiscard]] int choose(Distance distance, float bias_ticks = 0) const {
    const float one_way = ticks(distance.rtt_us) / 2 + bias_ticks;
    const float comfortable = std::min(one_way / 2, ticks(50 * millisecond));
    const float one_lost_packet = 1;
    const float needed =
        one_way + 2 * ticks(distance.jitter_us) + one_lost_packet - max_prediction_ticks_;
    const float delay = std::max(comfortable, needed) + 0.5F;
    return static_cast<int>(std::clamp<float>(delay, 0, RETCON_MAX_INPUT_DELAY_TICKS));
  }

  // A change is felt, so the link must be clearly past a boundary, and a fall is gradual.
  [[nodiscard]] int revise(int delay_ticks, Distance distance) const {
    if (choose(distance, -0.75F) > delay_ticks) return choose(distance);
    return choose(distance, 1.5F) < delay_ticks ? delay_ticks - 1 : delay_ticks;
  }

 private:
  [[nodiscard]] float ticks(Micros us) const { return static_cast<float>(us) * ticks_per_us_; }

  float ticks_per_us_;
  float max_prediction_ticks_;
};

}  // namespace retcon::core
