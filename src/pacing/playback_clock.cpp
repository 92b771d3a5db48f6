#include "pacing/playback_clock.hpp"

#include <algorithm>
#include <cmath>

namespace retcon::core {
namespace {

// A snapshot this far from its time means that the link or a machine has changed.
constexpr double far_seconds = 0.3;
// One that is late may be a single straggler.
constexpr int far_samples_to_believe = 3;
constexpr double drift_seconds = 4;
constexpr double most_drift = 0.02;
// The rarest shortfalls are left to extrapolation.
constexpr std::ptrdiff_t ignored_shortfalls = 2;

// The share by which time runs faster or slower, to close a gap. Up to a tenth of a second, that
// stays below what an eye notices.
double haste(double gap_seconds, double unseen) {
  const double size = std::abs(gap_seconds);
  return std::min(std::min(size, unseen) + std::max(0.0, size - 0.1) * 2, 0.25) *
         (gap_seconds < 0 ? -1 : 1);
}

}  // namespace

PlaybackClock::PlaybackClock(int tick_rate, int every_ticks)
    : tick_rate_(tick_rate),
      every_ticks_(every_ticks),
      wanted_delay_ticks_(2 * every_ticks),
      delay_ticks_(wanted_delay_ticks_) {}

void PlaybackClock::hear(Tick tick, Micros now_us) {
  tick = std::min(tick, last_viewed_tick);
  if (tick <= newest_tick_) return;
  if (newest_tick_ < 0) first_tick_ = tick;
  newest_tick_ = tick;
  heard_us_ = now_us;
}

void PlaybackClock::advance(Micros now_us, bool is_lossy) {
  const double elapsed_ticks = ticks_in(now_us - now_us_);
  now_us_ = now_us;
  if (started()) {
    mean_lag_ticks_ += elapsed_ticks * drift_;
    lag_ticks_ += elapsed_ticks * drift_;
    const double wanted_lag_ticks = mean_lag_ticks_ + 2 * deviation_ticks_;
    lag_ticks_ += elapsed_ticks * haste((wanted_lag_ticks - lag_ticks_) / tick_rate_, 0.025);
    const double least_ticks = every_ticks_ * (is_lossy ? 2 : 1);
    const double gap_ticks = std::max(wanted_delay_ticks_, least_ticks) - delay_ticks_;
    delay_ticks_ += elapsed_ticks * haste(gap_ticks / tick_rate_, gap_ticks > 0 ? 0.02 : 0.01);
  }
  // Of those that come together, only the newest says how late the link is.
  if (newest_tick_ == learnt_tick_) return;
  learn(ticks_in(heard_us_) - static_cast<double>(newest_tick_), newest_tick_ - learnt_tick_);
  learnt_tick_ = newest_tick_;
}

void PlaybackClock::learn(double lag_ticks, Tick gap_ticks) {
  const double error_ticks = lag_ticks - mean_lag_ticks_;
  const double far_ticks = far_seconds * tick_rate_ + 4 * deviation_ticks_;
  far_samples_ = error_ticks > far_ticks ? far_samples_ + 1 : 0;
  if (!started() || error_ticks < -far_ticks || far_samples_ >= far_samples_to_believe)
    return set(lag_ticks);
  if (far_samples_ > 0) return;

  // The mean of all at first, and then of about the last second.
  const double least_weight = std::min(every_ticks_ / tick_rate_, 0.1);
  const double weight = std::max(1.0 / static_cast<double>(++samples_), least_weight);
  mean_lag_ticks_ += error_ticks * weight;
  // A large error is a change of route, and says nothing of the clocks.
  const double error_seconds = std::clamp(error_ticks / tick_rate_, -0.01, 0.01);
  drift_ =
      std::clamp(drift_ + error_seconds * least_weight / drift_seconds, -most_drift, most_drift);
  deviation_ticks_ += (std::abs(error_ticks) - deviation_ticks_) * weight;

  needed_ticks_[samples_ % needed_ticks_.size()] =
      static_cast<float>(lag_ticks - lag_ticks_ + static_cast<double>(gap_ticks));
  auto sorted = needed_ticks_;
  const auto shortfall = sorted.end() - 1 - ignored_shortfalls;
  std::ranges::nth_element(sorted, shortfall);
  const auto longest =
      static_cast<double>(longest_delay_ticks(static_cast<int>(tick_rate_), every_ticks_));
  wanted_delay_ticks_ = std::min(*shortfall + deviation_ticks_ + every_ticks_ / 8.0, longest);
}

void PlaybackClock::set(double lag_ticks) {
  lag_ticks_ = mean_lag_ticks_ = lag_ticks;
  deviation_ticks_ = 0;
  samples_ = 1;
  far_samples_ = 0;
  ++jumps_;
}

Fine PlaybackClock::clock() const {
  const double ticks = std::clamp(ticks_in(now_us_) - lag_ticks_, static_cast<double>(first_tick_),
                                  static_cast<double>(last_viewed_tick));
  return std::llround(ticks * fine_per_tick);
}

}  // namespace retcon::core
