#pragma once

#include "image/trail.hpp"
#include "timeline/shared_inputs.hpp"

namespace retcon::core {

// Shared inputs whose final states go on to a trail, and perhaps to a keeper.
class KeptInputs : public SharedInputs {
 public:
  class Keeper {
   public:
    [[nodiscard]] virtual bool needs_opaque(Tick tick) const = 0;
    // That step made the newest final state.
    virtual void keep(const retcon_step& step, bool is_live, bool is_last) = 0;

   protected:
    ~Keeper() = default;
  };

  using SharedInputs::SharedInputs;

  void attach(Trail& trail, Keeper* keeper) {
    trail_ = &trail;
    keeper_ = keeper;
  }

  [[nodiscard]] bool needs_opaque(Tick tick) const {
    return keeper_ != nullptr && keeper_->needs_opaque(tick);
  }

  void finalise(const History& history, Tick tick, retcon_step& step, bool is_live, bool is_last) {
    const World after = history.world(tick + 1, is_live);
    SharedInputs::finalise(history, after, tick, step, is_last);
    trail_->keep(history, after, tick + 1);
    if (keeper_ != nullptr) [[unlikely]]
      hand_on(tick, step, history.is_live(after), is_last);
  }

 private:
  [[gnu::noinline]] void hand_on(Tick tick, retcon_step& step, bool is_live, bool is_last) {
    describe_step(tick, step);
    keeper_->keep(step, is_live, is_last);
  }

  Trail* trail_ = nullptr;
  Keeper* keeper_ = nullptr;
};

}  // namespace retcon::core
