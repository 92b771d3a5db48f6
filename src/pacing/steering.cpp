#include "pacing/steering.hpp"

#include <algorithm>
#include <cmath>

namespace retcon::core {
namespace {

constexpr int level_window = 48;
constexpr int variance_window = 256;
constexpr int surprises_to_believe = 3;
constexpr Tick recent_ticks = 4;

}  // namespace

void Steering::sent(Tick first, Tick end, Micros now_us) {
  for (Tick tick = std::max(first, end - kept_ticks); tick < end; ++tick) {
    advance_[tick % kept_ticks] =
        static_cast<double>(tick) - static_cast<double>(now_us) * ticks_per_us_;
  }
  sent_end_ = end;
}

void Steering::forget(Tick first_trusted) {
  first_trusted_ = first_trusted;
  level_samples_ = surprises_ = 0;
}

double Steering::expected_margin(Tick tick) const {
  return advance_[tick % kept_ticks] + level_ + slope_ * static_cast<double>(tick - level_tick_);
}

void Steering::hear(Tick tick, Tick margin_ticks, bool is_newest) {
  if (tick < std::max(first_trusted_, sent_end_ - kept_ticks) || tick >= sent_end_) return;
  margin_sum_ += static_cast<double>(margin_ticks);
  ++heard_;
  // The others may have waited for a packet that was lost.
  if (level_samples_ == 0 && !is_newest) return;

  double error = static_cast<double>(margin_ticks) - expected_margin(tick);
  const double limit = 1.5 + 3 * std::sqrt(variance_);
  if (is_newest) {
    const int side = (error > limit ? 1 : 0) - (error < -limit ? 1 : 0);
    surprises_ = side * surprises_ > 0 ? surprises_ + side : side;
    if (std::abs(surprises_) == surprises_to_believe) level_samples_ = surprises_ = 0;
  }
  if (level_samples_ > 0) {
    error = std::clamp(error, -limit, limit);
    variance_samples_ = std::min(variance_samples_ + 1, variance_window);
    variance_ += (error * error - variance_) / variance_samples_;
  }

  level_samples_ = std::min(level_samples_ + 1, level_window);
  const double gain = 1.0 / level_samples_;
  level_ += slope_ * static_cast<double>(tick - level_tick_) + error * gain;
  level_tick_ = tick;
  if (level_samples_ == level_window) {
    slope_ = std::clamp(slope_ + error * gain * gain / 3, -0.25, 0.25);
  }
}

double Steering::wanted_ticks(float loss) const {
  // Margins are whole ticks, which alone gives them a variance of 1/12, and a little loss adds to
  // it.
  const double jitter_ticks = std::sqrt(3 * std::max(0.0, variance_ - 0.14));
  // One lost packet is covered anyway. This keeps the longer runs of losses under 1 in 2,000.
  const double loss_ticks = std::clamp((loss - 0.035) * 20, 0.0, 8.0);
  return 0.9 + jitter_ticks + loss_ticks;
}

float Steering::stretch(Micros frame_us, float loss) const {
  if (level_samples_ == 0) return 0;
  const Tick newest = sent_end_ - 1;
  // Inputs that come too late are of no use, so nothing is lost by hurrying.
  if (expected_margin(newest) < -0.5) return -1;
  double least = expected_margin(newest);
  for (Tick tick = std::max(first_trusted_, sent_end_ - recent_ticks); tick < newest; ++tick) {
    least = std::min(least, expected_margin(tick));
  }
  // Inputs go out with frames, so a margin can only move by a whole frame.
  const double low = wanted_ticks(loss);
  const double frame_ticks = static_cast<double>(frame_us) * ticks_per_us_;
  const double high = low + std::clamp(frame_ticks, 0.5, 3.0) + 0.05;

  double stretch = slope_ - std::clamp(slope_, -0.015, 0.015);
  if (least < low) stretch -= 0.05 + 0.03 * (low - least);
  if (least > high) stretch += 0.02 + 0.03 * (least - high);
  return static_cast<float>(std::clamp(stretch, -1.0, 0.75));
}

}  // namespace retcon::core
