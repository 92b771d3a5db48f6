#pragma once

#include <array>

#include "rewind/volley.hpp"
#include "timeline/local_inputs.hpp"

namespace retcon::core {

// Pairs each local input that pulls a trigger with the frame that its player was looking at.
//
// Several frames may pass before a tick samples a tap. The aim belongs to the same frame as the
// sight, so the whole input of that moment is kept for the tick, and the newest is put back after.
class Triggers {
 public:
  Triggers(const InputTable& table, LocalInputs& local) : table_(table), local_(local) {}

  // The input that was just set pulls one.
  void latch(int track, const SightSlip& sight) {
    latches_[track] = {true, local_.held(track), sight};
  }

  // Samples `tick` as LocalInputs does, and logs a sight for each new input that needs one. `look`
  // gives the last frame's.
  template <class Look>
  void sample(Tick tick, std::span<const SightLog> logs, Look look) {
    std::array<InputValue, RETCON_MAX_PLAYERS> newest;
    std::array<Tick, RETCON_MAX_PLAYERS> frontiers;
    for (const int track : local_.tracks()) {
      frontiers[track] = table_.frontier(track);
      newest[track] = local_.held(track);
      if (latches_[track].is_set) local_.hold(track, latches_[track].input.data());
    }
    local_.sample(tick);
    for (const int track : local_.tracks()) {
      Latch& latch = latches_[track];
      const Tick last = table_.frontier(track) - 1;
      const bool was_taken = last >= frontiers[track];
      const InputWord* input = table_.track(track).at(last);
      if (was_taken && table_.layout().pulls_trigger(input)) {
        logs[track].put(last, latch.is_set ? latch.sight : look(),
                        table_.layout().taps_trigger(input));
      }
      if (!latch.is_set) continue;
      table_.layout().copy_held(newest[track].data(), newest[track].data());
      local_.hold(track, newest[track].data());
      latch.is_set = !was_taken;
    }
  }

 private:
  struct Latch {
    bool is_set = false;
    InputValue input{};
    SightSlip sight{};
  };

  const InputTable& table_;
  LocalInputs& local_;
  std::array<Latch, RETCON_MAX_PLAYERS> latches_{};
};

}  // namespace retcon::core
