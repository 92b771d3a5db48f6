// The links and inputs that the figures are taken on.
#pragma once

#include <cstdint>
#include <vector>

#include "mixer/mixer.hpp"
#include "retcon/random.hpp"
#include "retcon/testkit/scenario.hpp"

namespace bench {

using retcon::Impairment;
using retcon::Random;

inline constexpr int match_ticks = 3600;
inline constexpr double match_seconds = 60;

inline constexpr Impairment perfect_link{};
inline constexpr Impairment typical_link{.rtt_ms = 100, .jitter_ms = 10, .loss = 0.02};
inline constexpr Impairment bad_link{.rtt_ms = 200, .jitter_ms = 30, .loss = 0.10};
inline constexpr Impairment lossy_link{.rtt_ms = 100, .jitter_ms = 10, .loss = 0.05};

inline retcon::testkit::Scenario scenario_on(const Impairment& link, int players = 2) {
  return {.options = {.players = players, .ticks = match_ticks, .input_delay_ticks = 2},
          .link = link};
}

// Random bits, each value held for 4 to 20 ticks.
inline std::vector<mixer::Buttons> mash_buttons(Random& random) {
  std::vector<mixer::Buttons> inputs;
  while (inputs.size() < match_ticks) {
    const mixer::Buttons held{static_cast<std::uint16_t>(random.next())};
    inputs.insert(inputs.end(), random.between(4, 20), held);
  }
  return inputs;
}

// One axis, in straight lines to random places that take 30 to 90 ticks each.
inline std::vector<std::int16_t> sweep_axis(Random& random) {
  std::vector<std::int16_t> values;
  for (std::int64_t from = 0; values.size() < match_ticks; from = values.back()) {
    const std::int64_t distance = random.between(INT16_MIN, INT16_MAX) - from;
    const std::int64_t ticks = random.between(30, 90);
    for (std::int64_t tick = 1; tick <= ticks; ++tick) {
      values.push_back(static_cast<std::int16_t>(from + distance * tick / ticks));
    }
  }
  return values;
}

inline std::vector<mixer::Analog> work_stick(Random& random) {
  const std::vector<mixer::Buttons> buttons = mash_buttons(random);
  const std::vector<std::int16_t> x = sweep_axis(random);
  const std::vector<std::int16_t> y = sweep_axis(random);
  std::vector<mixer::Analog> inputs(match_ticks);
  for (int tick = 0; tick < match_ticks; ++tick) {
    inputs[tick] = {x[tick], y[tick], buttons[tick].buttons};
  }
  return inputs;
}

}  // namespace bench
