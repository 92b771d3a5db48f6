#pragma once

#include <algorithm>

#include "base/types.hpp"

namespace retcon::core {

// Says when a tick is due. Time is counted in millionths of a tick, so no rate leaves a remainder.
class TickClock {
 public:
  explicit TickClock(int tick_rate)
      : tick_rate_(tick_rate), max_credit_(std::max(4, tick_rate / 4) * one_tick) {}

  // Starting half a tick in puts a game that draws once per tick furthest from a boundary.
  void start(Micros now_us) {
    if (is_timed()) credit_ = one_tick / 2;
    last_us_ = now_us;
  }

  // That many are due, and time no longer earns any.
  void allow(int ticks) {
    tick_rate_ = 0;
    max_credit_ = credit_ = ticks * one_tick - one_tick / 2;
    stalled_ = false;
  }

  // `stretch` is the share of time to give up: 0.01 makes ticks about 1% longer.
  void begin_update(Micros now_us, float stretch) {
    const std::int64_t elapsed = (now_us - last_us_) * tick_rate_;
    last_us_ = now_us;
    stretch_ = stretch;
    waited_ = 0;
    if (stalled_) [[unlikely]] {
      stalled_time_ += waited_ = elapsed;
      stalled_ = false;
    }
    credit_ += elapsed - static_cast<std::int64_t>(static_cast<float>(elapsed) * stretch);
    credit_ = std::min(credit_, max_credit_);
    // After an update with one tick, lean towards one again. Otherwise the jitter of a display
    // at the tick rate would show as none, then two.
    threshold_ = taken_ == 1 ? -leaning : 0;
    taken_ = 0;
  }

  [[nodiscard]] bool due() const { return credit_ >= threshold_; }

  void take() {
    credit_ -= one_tick;
    threshold_ = threshold_ < 0 ? leaning : 0;
    ++taken_;
  }

  // The due tick cannot run. It stays due, but waiting earns no others.
  void stall() {
    stalled_ = true;
    if (is_timed()) credit_ %= one_tick;
    // A machine that runs at full speed with one tick always due is not losing that time.
    stalled_time_ -= std::min(waited_, taken_ * one_tick);
  }

  // How much of the time from the last tick to the next has passed.
  [[nodiscard]] double share() const {
    if (!is_timed()) return 1;
    return std::clamp(1 + static_cast<double>(credit_) / one_tick, 0.0, 1.0);
  }
  [[nodiscard]] bool stalled() const { return stalled_; }
  [[nodiscard]] std::int64_t stalled_ticks() const {
    return (stalled_time_ + one_tick / 2) / one_tick;
  }
  [[nodiscard]] Micros next_due_us() const {
    if (credit_ >= 0) return last_us_;
    if (!is_timed()) return never;
    const float per_us = static_cast<float>(tick_rate_) * (1 - stretch_);
    return last_us_ + static_cast<Micros>(static_cast<float>(-credit_) / per_us) + 1;
  }

 private:
  static constexpr std::int64_t one_tick = second;
  static constexpr std::int64_t leaning = one_tick / 8;

  [[nodiscard]] bool is_timed() const { return tick_rate_ != 0; }

  std::int64_t tick_rate_;
  std::int64_t max_credit_;
  std::int64_t credit_ = 0;
  std::int64_t threshold_ = 0;
  std::int64_t stalled_time_ = 0;
  std::int64_t waited_ = 0;  // before this update
  Micros last_us_ = 0;
  float stretch_ = 0;
  int taken_ = 0;
  bool stalled_ = false;
};

}  // namespace retcon::core
