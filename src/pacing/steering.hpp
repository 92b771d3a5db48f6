#pragma once

#include <array>

#include "base/types.hpp"

namespace retcon::core {

// Sets a client's pace, so that its inputs reach the server early enough and no earlier.
//
// An input's margin is how far ahead of the clock it was sent, which the client chooses, plus a
// part that only the link and the server's clock decide. Reports teach it that second part. So it
// knows each input's margin as it sends it, and does not steer by news that is a round trip old.
class Steering {
 public:
  explicit Steering(int tick_rate) : ticks_per_us_(static_cast<double>(tick_rate) / second) {}

  // The inputs from `first` up to `end` have been made now.
  void sent(Tick first, Tick end, Micros now_us);
  // The input of `tick` waited that long on the server. `is_newest` marks the last of a report.
  void hear(Tick tick, Tick margin_ticks, bool is_newest);
  // The link or the server's clock has changed by an unknown amount.
  void forget(Tick first_trusted);

  // For TickClock::begin_update. `loss` is the share of packets lost on the way to the server.
  [[nodiscard]] float stretch(Micros frame_us, float loss) const;
  // The least margin that is safe.
  [[nodiscard]] double wanted_ticks(float loss) const;
  [[nodiscard]] float mean_margin_ticks() const {
    return heard_ > 0 ? static_cast<float>(margin_sum_ / static_cast<double>(heard_)) : 0;
  }

 private:
  static constexpr Tick kept_ticks = 1024;

  [[nodiscard]] double expected_margin(Tick tick) const;

  double ticks_per_us_;
  Tick sent_end_ = 0;
  Tick first_trusted_ = 0;

  // The link's part of the margin at `level_tick_`, and its change in each tick.
  double level_ = 0;
  double slope_ = 0;
  Tick level_tick_ = 0;
  int level_samples_ = 0;
  double variance_ = 0.2;
  int variance_samples_ = 8;
  int surprises_ = 0;  // reports in a row that were far too high, or if negative too low

  double margin_sum_ = 0;
  std::int64_t heard_ = 0;
  std::array<double, kept_ticks> advance_{};  // of each input over the clock
};

}  // namespace retcon::core
