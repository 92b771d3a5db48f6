#pragma once

#include "image/trail.hpp"
#include "record/recorder.hpp"
#include "timeline/shared_inputs.hpp"

namespace retcon::core {

// Shared inputs whose final states go on to a trail, and perhaps to a recorder.
class KeptInputs : public SharedInputs {
 public:
  using SharedInputs::SharedInputs;

  void attach(Trail& trail, Recorder* recorder) {
    trail_ = &trail;
    recorder_ = recorder;
  }

  [[nodiscard]] bool needs_opaque(Tick tick) const {
    return recorder_ != nullptr && recorder_->has_key_frame_at(tick);
  }

  void finalise(const History& history, Tick tick, retcon_step& step, bool is_live, bool is_last) {
    SharedInputs::finalise(history, tick, step, is_live, is_last);
    trail_->keep(history, tick + 1, is_live);
    if (recorder_ != nullptr) [[unlikely]]
      record(tick, step, is_live, is_last);
  }

 private:
  [[gnu::noinline]] void record(Tick tick, retcon_step& step, bool is_live, bool is_last) {
    describe_step(tick, step);
    recorder_->add_tick(step, is_live, is_last, hashes().last_hash());
  }

  Trail* trail_ = nullptr;
  Recorder* recorder_ = nullptr;
};

}  // namespace retcon::core
