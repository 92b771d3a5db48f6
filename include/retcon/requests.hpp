// Requests. requests.h describes each type and member.
#pragma once

#include <cstdint>
#include <iterator>
#include <string_view>

#include "retcon/detail/type_key.hpp"
#include "retcon/options.hpp"
#include "retcon/requests.h"

namespace retcon {

using RequestId = retcon_request_id;

enum class Outcome : retcon_outcome {
  pending = RETCON_OUTCOME_PENDING,
  accepted = RETCON_OUTCOME_ACCEPTED,
  rejected = RETCON_OUTCOME_REJECTED,
  timed_out = RETCON_OUTCOME_TIMED_OUT
};

// Retcon's own reasons. A game's are 0 and above.
namespace reason {
inline constexpr int cooling_down = RETCON_REASON_COOLING_DOWN;
inline constexpr int too_frequent = RETCON_REASON_TOO_FREQUENT;
inline constexpr int no_target = RETCON_REASON_NO_TARGET;
inline constexpr int unanswered = RETCON_REASON_UNANSWERED;
inline constexpr int expired = RETCON_REASON_EXPIRED;
inline constexpr int ended = RETCON_REASON_ENDED;
}  // namespace reason

// The limits on one type of request.
struct RequestRules {
  int cooldown_ms = 0;
  int timeout_ms = automatic;
  bool predicted = true;
};

// One of this tick's requests, for the step to accept or reject.
template <class T>
class Request {
 public:
  explicit Request(retcon_request* raw) : raw_(raw) {}

  const T& operator*() const { return *static_cast<const T*>(raw_->data); }
  const T* operator->() const { return static_cast<const T*>(raw_->data); }
  [[nodiscard]] RequestId id() const { return raw_->id; }
  [[nodiscard]] int player() const { return raw_->player; }
  [[nodiscard]] retcon_entity target() const { return raw_->target; }

  void accept() const { raw_->outcome = RETCON_OUTCOME_ACCEPTED; }
  // In place of the type's cooldown.
  void accept(int cooldown_ms) const {
    accept();
    raw_->cooldown_ms = cooldown_ms;
  }
  // `reason` is a number or an enumerator.
  template <class Reason>
  void reject(Reason reason, int retry_ms = 0) const {
    raw_->outcome = RETCON_OUTCOME_REJECTED;
    raw_->reason = static_cast<std::int32_t>(reason);
    raw_->retry_ms = retry_ms;
  }

 private:
  retcon_request* raw_;
};

// This tick's requests of one type.
template <class T>
class Requests {
 public:
  Requests(retcon_world* world, std::uint32_t type) : world_(world), type_(type) {}

  Requests begin() { return ++*this; }
  static std::default_sentinel_t end() { return {}; }

  Request<T> operator*() const { return Request<T>(raw_); }
  bool operator==(std::default_sentinel_t /*end*/) const { return raw_ == nullptr; }
  Requests& operator++() {
    do {
      raw_ = retcon_world_request(world_, next_++);
    } while (raw_ != nullptr && raw_->type != type_);
    return *this;
  }

 private:
  retcon_world* world_;
  std::uint32_t type_;
  std::uint32_t next_ = 0;
  retcon_request* raw_ = nullptr;
};

struct Answer {
  [[nodiscard]] bool accepted() const { return outcome == Outcome::accepted; }
  // What was asked; null unless it was a T. Valid until the next answer is taken.
  template <class T>
  [[nodiscard]] const T* as() const {
    return payload.as<T>();
  }

  RequestId id = 0;
  std::string_view name;
  int player = RETCON_NO_PLAYER;
  retcon_entity target = 0;
  Outcome outcome{};
  int reason = 0;
  retcon_tick tick = 0;
  int wait_ms = 0;
  detail::Payload payload = {};  // Retcon's own: see `as`
};

struct Readiness {
  [[nodiscard]] bool ready() const { return pending == 0 && wait_ms == 0; }

  int pending = 0;
  double wait_ms = 0;
};

namespace detail {

inline Answer typed(const retcon_answer& raw, const TypeKeys& keys) {
  return {raw.id,
          raw.name,
          raw.player,
          raw.target,
          Outcome{raw.outcome},
          raw.reason,
          raw.tick,
          raw.wait_ms,
          payload_of(keys.requests, raw.type, raw.data)};
}

}  // namespace detail
}  // namespace retcon
