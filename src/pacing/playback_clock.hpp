#pragma once

#include <array>

#include "base/types.hpp"

namespace retcon::core {

// Follows the tick of the snapshots that are arriving, without their jitter. It keeps to the late
// ones, so that a delay behind it is all spare, and changes its speed by too little to be seen.
class PlaybackClock {
 public:
  PlaybackClock(int tick_rate, int every_ticks);

  // The longest that `adaptive_delay` gets.
  static Tick longest_delay_ticks(int tick_rate, int every_ticks) {
    return tick_rate / 2 + 2 * every_ticks;
  }

  void hear(Tick tick, Micros now_us);
  // Once for each update. `is_lossy`: a packet of a snapshot may be lost where the rest come.
  void advance(Micros now_us, bool is_lossy);

  [[nodiscard]] bool started() const { return samples_ > 0; }
  [[nodiscard]] Fine clock() const;
  // The shortest delay with which a view seldom runs out of snapshots.
  [[nodiscard]] Fine adaptive_delay() const {
    return static_cast<Fine>(delay_ticks_ * fine_per_tick);
  }
  [[nodiscard]] Tick first_tick() const { return first_tick_; }
  [[nodiscard]] Tick newest_tick() const { return newest_tick_; }
  // Grows whenever the clock is set, and not steered.
  [[nodiscard]] int jumps() const { return jumps_; }

 private:
  [[nodiscard]] double ticks_in(Micros time_us) const {
    return static_cast<double>(time_us) * tick_rate_ / second;
  }
  void learn(double lag_ticks, Tick gap_ticks);
  void set(double lag_ticks);

  double tick_rate_;
  int every_ticks_;
  Tick first_tick_ = 0;
  Tick newest_tick_ = -1;
  Tick learnt_tick_ = -1;
  Micros heard_us_ = 0;
  Micros now_us_ = 0;

  // A lag is this machine's time less the tick.
  double lag_ticks_ = 0;
  double mean_lag_ticks_ = 0;
  double deviation_ticks_ = 0;
  double drift_ = 0;  // the share by which this clock is faster than the server's
  std::int64_t samples_ = 0;
  int far_samples_ = 0;
  int jumps_ = 0;

  // The delay that each recent snapshot needed, to come before the view had passed the last.
  std::array<float, 128> needed_ticks_{};
  double wanted_delay_ticks_;
  double delay_ticks_;
};

}  // namespace retcon::core
