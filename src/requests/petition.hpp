// A request as it travels, and how it ended.
#pragma once

#include "schema/payloads.hpp"

namespace retcon::core {

struct Petition {
  [[nodiscard]] retcon_request_id id() const {
    return static_cast<retcon_request_id>(player + 1) << 32 | number;
  }
  // The last tick in which it may take effect.
  [[nodiscard]] Tick deadline(const Schema& schema) const {
    return tick + schema.requests()[type].timeout_ticks;
  }

  alignas(16) std::array<std::byte, RETCON_MAX_REQUEST_BYTES> value{};
  retcon_entity target = 0;
  Tick tick = 0;             // the first in which it may
  std::uint32_t number = 0;  // among its machine's
  std::uint32_t type = 0;
  int player = 0;
  std::uint32_t tenure = 0;  // of its target, when it is referred to a client
};

struct Decision {
  static Decision rejected(std::int32_t reason, Tick tick, Tick wait_ticks = 0) {
    return {RETCON_OUTCOME_REJECTED, reason, tick, wait_ticks};
  }
  static Decision expired(Tick tick) {
    return {RETCON_OUTCOME_TIMED_OUT, RETCON_REASON_EXPIRED, tick};
  }

  [[nodiscard]] bool is_made() const { return outcome != RETCON_OUTCOME_PENDING; }
  [[nodiscard]] bool accepts() const { return outcome == RETCON_OUTCOME_ACCEPTED; }
  [[nodiscard]] Tick ready() const { return tick + wait_ticks; }

  retcon_outcome outcome = RETCON_OUTCOME_PENDING;
  std::int32_t reason = 0;
  Tick tick = 0;
  Tick wait_ticks = 0;
};

}  // namespace retcon::core
