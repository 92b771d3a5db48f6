#include "link/queue_gauge.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "wire/bits.hpp"

namespace retcon::core {
namespace {

constexpr int noise_window = 24;

// The weight of a reading that covers `span_us`, in a mean over about `memory_us`.
double weight_of(double span_us, double memory_us) { return span_us / (span_us + memory_us); }

}  // namespace

double QueueGauge::read(const Sounding& sounding, double capacity) {
  const double passage_us = capacity > 0 ? allow_for_passage(sounding, capacity) : 0;
  const double trip_us = static_cast<double>(sounding.rtt_us) - passage_us - usual_trip_us_;
  const Micros expected_us = sounding.sent_us + static_cast<Micros>(usual_way_us_ + trip_us / 2);
  const Micros arrived_us =
      Sounding::clock_unit_us *
      widen_around(sounding.arrival, Sounding::clock_bits, expected_us / Sounding::clock_unit_us);
  double way_us = static_cast<double>(arrived_us - sounding.sent_us) - passage_us - usual_way_us_;
  span_us_ = static_cast<double>(sounding.span_us);

  // One way cannot change by much more than both ways do, unless a clock has paused.
  const double slack_us = 50 * millisecond + 4 * noise_us_;
  const double least_us = std::min(trip_us, 0.0);
  const double most_us = std::max(trip_us, 0.0);
  if (readings_ > 0 && (way_us < least_us - slack_us || way_us > most_us + slack_us)) [[unlikely]] {
    const double likely_us = std::clamp(way_us_, least_us, most_us);
    usual_way_us_ += way_us - likely_us;
    way_us = likely_us;
  }
  change_us_ = readings_ > 0 ? std::abs(way_us - last_way_us_) : noise_us_;
  last_way_us_ = way_us;

  if (!settled()) [[unlikely]] {
    ++readings_;
    usual_way_us_ += way_us / readings_;
    usual_trip_us_ += trip_us / readings_;
    last_way_us_ -= way_us / readings_;
    settled_way_us_ = usual_way_us_;
    settled_trip_us_ = usual_trip_us_;
    way_us_ = trip_us_ = 0;
    return 0;
  }
  const double weight = weight_of(span_us_, std::min(6 * noise_us_, 150.0 * millisecond) + 1);
  way_us_ += (way_us - way_us_) * weight;
  trip_us_ += (trip_us - trip_us_) * weight;
  follow(span_us_);
  return std::min(way_us, trip_us + noise_us_);
}

// On a narrow link a large packet is slower than a small one, which must not pass for a queue.
// Once the link has widened it is not, and allowing for it would pass for one too.
double QueueGauge::allow_for_passage(const Sounding& sounding, double capacity) {
  constexpr double kept = 0.9;
  const double byte_us = second / capacity;
  const auto bytes = static_cast<double>(sounding.packet_bytes);
  const auto rtt_us = static_cast<double>(sounding.rtt_us);
  const double longer_us = (bytes - std::exchange(last_bytes_, bytes)) * byte_us;
  const double later_us = rtt_us - std::exchange(last_rtt_us_, rtt_us);
  if (!settled()) {
    settled_bytes_ += (bytes - settled_bytes_) / (readings_ + 1);
    settled_passage_us_ = settled_bytes_ * byte_us;
  }
  // Until it has been rebased, the usual delay is that of a wide link.
  if (!settled() || settled_passage_us_ == 0) return bytes * byte_us;

  passage_variance_ = kept * passage_variance_ + longer_us * longer_us;
  passage_covariance_ = kept * passage_covariance_ + longer_us * later_us;
  const double doubt = 4 * noise_us_ * noise_us_ + 1;
  const double share = (passage_covariance_ + 0.7 * doubt) / (passage_variance_ + doubt);
  return (settled_bytes_ + std::clamp(share, 0.0, 1.0) * (bytes - settled_bytes_)) * byte_us;
}

// A queue in this direction raises both delays alike. Any other change becomes the usual.
void QueueGauge::follow(double span_us) {
  const double quick = weight_of(span_us, 500 * millisecond);
  const double way_step_us = (way_us_ - std::clamp(way_us_, 0.0, std::max(trip_us_, 0.0))) * quick;
  const double trip_step_us = trip_us_ < 0
                                  ? trip_us_ * quick
                                  : std::max(0.0, trip_us_ - std::max(way_us_, 0.0)) * quick / 4;
  usual_way_us_ += way_step_us;
  way_us_ -= way_step_us;
  usual_trip_us_ += trip_step_us;
  trip_us_ -= trip_step_us;
}

void QueueGauge::learn_noise() {
  noise_readings_ = std::min(noise_readings_ + 1, noise_window);
  noise_us_ +=
      (std::min(change_us_, 3 * noise_us_ + 20 * millisecond) - noise_us_) / noise_readings_;
}

void QueueGauge::creep() {
  const double step_us = queue_us() * weight_of(span_us_, 8 * second);
  usual_way_us_ += step_us;
  usual_trip_us_ += step_us;
}

double QueueGauge::queue_us() const {
  return std::max(0.0, std::min(way_us_, trip_us_ + noise_us_ / 2));
}

bool QueueGauge::has_quickened(double least_us) const {
  const double fall_us = std::min(settled_way_us_ - usual_way_us_ - way_us_,
                                  settled_trip_us_ - usual_trip_us_ - trip_us_);
  return fall_us > std::max(least_us, settled_passage_us_ / 2);
}

}  // namespace retcon::core
