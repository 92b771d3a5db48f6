// Effects. effects.h describes each type and member.
#pragma once

#include <cstdint>
#include <string_view>

#include "retcon/effects.h"
#include "retcon/options.hpp"
#include "retcon/type_key.hpp"

namespace retcon {

enum class Policy : retcon_policy {
  cancellable = RETCON_CANCELLABLE,
  run_out = RETCON_RUN_OUT,
  confirmed = RETCON_CONFIRMED
};

enum class Action : retcon_action {
  start = RETCON_START,
  cancel = RETCON_CANCEL,
  confirm = RETCON_CONFIRM
};

struct EffectRules {
  Policy policy = Policy::cancellable;
  int slack_ticks = 0;
  int fade_ms = automatic;
  int per_tick = automatic;
  bool decoration = false;
  bool personal = false;
  bool predicted = true;
};

struct Cause {
  retcon_entity entity = 0;
  int player = RETCON_NO_PLAYER;
};

// Something to do about an effect.
struct Effect {
  // Null unless it is a T. Valid until the next effect is taken.
  template <class T>
  [[nodiscard]] const T* as() const {
    return payload.as<T>();
  }

  Action action{};
  Policy policy{};
  std::string_view name;
  std::uint64_t id = 0;
  retcon_tick tick = 0;
  Cause cause;
  double late_ms = 0;
  int fade_ms = 0;
  detail::Payload payload;
};

}  // namespace retcon
