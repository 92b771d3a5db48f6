#pragma once

#include <array>
#include <optional>
#include <utility>

#include "rewind/volley.hpp"
#include "timeline/local_inputs.hpp"

namespace retcon::core {

// Pairs each local input that pulls a trigger with the frame that its player was looking at, which
// may be several frames before a tick samples it.
class Triggers {
 public:
  Triggers(const InputTable& table, LocalInputs& local) : table_(table), local_(local) {}

  // The input that was just set pulls one.
  void latch(int track, const SightSlip& sight) { latched_[track] = sight; }

  // Samples `tick` as LocalInputs does, and logs a sight for each new input that needs one. `look`
  // gives the last frame's.
  template <class Look>
  void sample(Tick tick, std::span<const SightLog> logs, Look look) {
    std::array<Tick, RETCON_MAX_PLAYERS> frontiers;
    for (const int track : local_.tracks()) frontiers[track] = table_.frontier(track);
    local_.sample(tick);
    for (const int track : local_.tracks()) {
      const Tick last = table_.frontier(track) - 1;
      if (last < frontiers[track]) continue;
      const std::optional<SightSlip> latched = std::exchange(latched_[track], {});
      const InputWord* input = table_.track(track).at(last);
      if (!table_.layout().pulls_trigger(input)) continue;
      logs[track].put(last, latched ? *latched : look(), table_.layout().taps_trigger(input));
    }
  }

 private:
  const InputTable& table_;
  LocalInputs& local_;
  std::array<std::optional<SightSlip>, RETCON_MAX_PLAYERS> latched_{};
};

}  // namespace retcon::core
