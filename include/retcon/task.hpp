// For a game that steps, saves and loads in its own loop.
#pragma once

#include "retcon/world.hpp"

namespace retcon {

using Save = retcon_save;

// Something for a game without a step callback to do. Valid until the next one is taken.
class Task {
 public:
  enum class Kind : retcon_task_kind {
    save = RETCON_TASK_SAVE,
    load = RETCON_TASK_LOAD,
    step = RETCON_TASK_STEP
  };

  [[nodiscard]] Kind kind() const { return Kind{raw_->kind}; }
  [[nodiscard]] Tick tick() const { return raw_->tick; }
  // To fill in for Kind::save, and to read for Kind::load.
  [[nodiscard]] Save& save() const { return *raw_->save; }

  // For Kind::step.
  [[nodiscard]] World world() const { return {raw_->world, *keys_}; }
  template <class Input>
  [[nodiscard]] Step<Input> step() const {
    return Step<Input>(raw_->step);
  }
  // The tick has run before, so its picture and sound can be skipped.
  [[nodiscard]] bool replay() const { return raw_->replay; }

 private:
  friend class Match;

  Task(const retcon_task* raw, const detail::TypeKeys& keys) : raw_(raw), keys_(&keys) {}

  const retcon_task* raw_;
  const detail::TypeKeys* keys_;
};

}  // namespace retcon
