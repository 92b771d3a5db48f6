#pragma once

#include <algorithm>

#include "base/types.hpp"

namespace retcon::core {

// The time that this machine has been running, from the host's clock. A pause (a debugger, a
// dragged window) counts as one tick, so it owes no burst of ticks and makes no peer seem silent.
class AwakeClock {
 public:
  explicit AwakeClock(Micros tick_us)
      : tick_us_(tick_us), pause_us_(std::max(250 * millisecond, 4 * tick_us)) {}

  void start(Micros host_us) { host_us_ = host_us; }

  void advance(Micros host_us) {
    // Unsigned, so that a clock that jumps back is a pause too and nothing overflows.
    const std::uint64_t gap_us =
        static_cast<std::uint64_t>(host_us) - static_cast<std::uint64_t>(host_us_);
    if (gap_us <= static_cast<std::uint64_t>(pause_us_)) [[likely]] {
      now_us_ += static_cast<Micros>(gap_us);
    } else if (-gap_us <= static_cast<std::uint64_t>(pause_us_)) {
      return;  // a packet's timestamp from just before the last update
    } else {
      // One long gap after another is a slow loop, such as a hidden tab's, whose time is real.
      const bool is_slow_loop =
          now_us_ - woke_us_ < pause_us_ / 4 && gap_us <= static_cast<std::uint64_t>(8 * pause_us_);
      now_us_ += is_slow_loop ? static_cast<Micros>(gap_us) : tick_us_;
      woke_us_ = now_us_;
    }
    host_us_ = host_us;
  }

  [[nodiscard]] Micros now_us() const { return now_us_; }
  [[nodiscard]] Micros host_time_us(Micros awake_us) const {
    return std::min(host_us_, never) + (awake_us - now_us_);
  }

 private:
  Micros tick_us_;
  Micros pause_us_;
  Micros host_us_ = 0;
  Micros now_us_ = 0;
  Micros woke_us_ = -never;
};

}  // namespace retcon::core
