// Effects. effects.h describes each type and member.
#pragma once

#include <cstdint>
#include <string_view>

#include "retcon/detail/type_key.hpp"
#include "retcon/effects.h"
#include "retcon/options.hpp"

namespace retcon {

enum class Policy : retcon_policy {
  cancellable = RETCON_POLICY_CANCELLABLE,
  run_out = RETCON_POLICY_RUN_OUT,
  confirmed = RETCON_POLICY_CONFIRMED
};

enum class Action : retcon_action {
  start = RETCON_ACTION_START,
  cancel = RETCON_ACTION_CANCEL,
  confirm = RETCON_ACTION_CONFIRM
};

// How one type of effect is predicted and sent.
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
  detail::Payload payload = {};  // Retcon's own: see `as`
};

namespace detail {

inline Effect typed(const retcon_effect& raw, const TypeKeys& keys) {
  return {Action{raw.action},
          Policy{raw.policy},
          raw.name,
          raw.id,
          raw.tick,
          {raw.cause.entity, raw.cause.player},
          raw.late_ms,
          raw.fade_ms,
          payload_of(keys.effects, raw.type, raw.data)};
}

}  // namespace detail
}  // namespace retcon
