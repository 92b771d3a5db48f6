#pragma once

#include <algorithm>
#include <span>

#include "base/memory.hpp"
#include "base/types.hpp"

namespace retcon::core {

// Limits how many view times one player claims in any second.
//
// It goes by when they were fired, as honest ones bunch up behind a lost packet. That is a claim
// too, so it is kept between the present and as far back as a shot can be from.
class Cadence {
 public:
  Cadence() = default;
  Cadence(int per_second, int window_ms, Memory& memory)
      : fired_ms_(memory.take<std::int64_t>(per_second)), window_ms_(window_ms) {}
  void clear() { count_ = 0; }

  // Returns 0 if it is taken, or else how much later it would have been.
  int take(std::int64_t claimed_ms, Micros now_us) {
    const std::int64_t now_ms = now_us / millisecond;
    const std::int64_t earliest_ms = now_ms - window_ms_;
    // The first may have been held up, so those behind it need all the room to come sooner.
    const std::int64_t fired_ms =
        count_ == 0 ? earliest_ms : std::clamp(claimed_ms + offset_ms_, earliest_ms, now_ms);
    offset_ms_ = fired_ms - claimed_ms;
    last_ms_ = count_ == 0 ? fired_ms : std::max(last_ms_, fired_ms);
    std::int64_t& oldest_ms = fired_ms_[count_ % fired_ms_.size()];
    const std::int64_t wait_ms = count_ < fired_ms_.size() ? 0 : oldest_ms + span_ms - last_ms_;
    if (wait_ms > 0) return static_cast<int>(wait_ms);
    oldest_ms = last_ms_;
    ++count_;
    return 0;
  }

 private:
  // A little under a second, as a client's clock may be slow.
  static constexpr std::int64_t span_ms = 980;

  std::span<std::int64_t> fired_ms_;
  int window_ms_ = 0;
  std::uint64_t count_ = 0;
  std::int64_t offset_ms_ = 0;
  std::int64_t last_ms_ = 0;
};

}  // namespace retcon::core
