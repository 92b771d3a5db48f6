#pragma once

#include <algorithm>
#include <cmath>

#include "link/sounding.hpp"

namespace retcon::core {

// What became of the packets that were sent over some time.
class Stretch {
 public:
  // It begins after the first sounding that it is given.
  void add(const Sounding& sounding, double queue_us) {
    if (++soundings_ == 1) {
      first_queue_us_ = queue_us;
    } else {
      const auto packets = static_cast<double>(sounding.packets);
      const auto bytes = static_cast<double>(sounding.bytes);
      const Load load{packets, bytes, static_cast<double>(sounding.lost_bytes),
                      bytes * bytes / std::max(packets, 1.0)};
      span_us_ += static_cast<double>(sounding.span_us);
      all_ = {all_.packets + load.packets, all_.bytes + load.bytes, all_.lost + load.lost,
              all_.squares + load.squares};
      if (load.lost > worst_.lost) worst_ = load;
      peak_per_second_ = std::max(
          peak_per_second_,
          per_second(bytes, static_cast<double>(std::max(sounding.span_us, 50 * millisecond))));
    }
    last_queue_us_ = queue_us;
    const auto trip_us = static_cast<double>(sounding.rtt_us);
    time_ += span_us_;
    time_time_ += span_us_ * span_us_;
    trip_ += trip_us;
    time_trip_ += span_us_ * trip_us;
    trip_trip_ += trip_us * trip_us;
  }

  [[nodiscard]] int soundings() const { return soundings_; }
  [[nodiscard]] double span_us() const { return span_us_; }
  [[nodiscard]] bool covers(int soundings, Micros span_us) const {
    return soundings_ >= soundings && span_us_ >= static_cast<double>(span_us);
  }
  [[nodiscard]] double packets() const { return all_.packets; }
  [[nodiscard]] double sent_per_second() const { return per_second(all_.bytes, span_us_); }
  // As they came out of the queue, if none was lost.
  [[nodiscard]] double passed_per_second() const {
    return per_second(all_.bytes,
                      std::max(span_us_ + last_queue_us_ - first_queue_us_, span_us_ / 2));
  }

  [[nodiscard]] double loss() const { return share(all_.lost, all_.bytes); }
  // Without the worst gap between two soundings, as one outage is no sign of a narrow link.
  [[nodiscard]] double steady_loss() const {
    return share(all_.lost - worst_.lost, all_.bytes - worst_.bytes);
  }
  // That this loss rests on. It is of bytes, so small packets among large ones hardly count.
  [[nodiscard]] double steady_packets() const {
    const double bytes = all_.bytes - worst_.bytes;
    return bytes * bytes / std::max(all_.squares - worst_.squares, 1.0);
  }

  // Of the bytes behind that loss, the share that may have been sent within `us`.
  [[nodiscard]] double share_within(double us) const {
    return share(std::max(peak_per_second_, sent_per_second()) * us / second,
                 all_.bytes - worst_.bytes);
  }

  [[nodiscard]] double last_queue_us() const { return last_queue_us_; }
  [[nodiscard]] double mean_trip_us() const { return trip_ / std::max(soundings_, 1); }
  // Of a line fitted to the round trips: by how much it rises from end to end, if that is
  // `errors` standard errors or more from none; else 0.
  [[nodiscard]] double rise_us(double errors) const {
    if (soundings_ < 3) return 0;
    const double spread = time_time_ - time_ * time_ / soundings_;
    if (spread <= 0) return 0;
    const double joint = time_trip_ - time_ * trip_ / soundings_;
    const double explained = joint * joint / spread;
    const double unexplained = trip_trip_ - trip_ * trip_ / soundings_ - explained;
    const bool is_clear = explained * (soundings_ - 2) > errors * errors * unexplained;
    return is_clear ? joint / spread * span_us_ : 0;
  }

 private:
  struct Load {
    double packets = 0;
    double bytes = 0;
    double lost = 0;
    double squares = 0;  // of the packets' sizes
  };

  static double per_second(double bytes, double us) { return bytes * second / std::max(us, 1.0); }
  static double share(double part, double whole) {
    return std::clamp(part / std::max(whole, 1.0), 0.0, 1.0);
  }

  int soundings_ = 0;
  double span_us_ = 0;
  Load all_;
  Load worst_;
  double peak_per_second_ = 0;
  double first_queue_us_ = 0;
  double last_queue_us_ = 0;
  // Sums, and sums of products, for the line.
  double time_ = 0;
  double time_time_ = 0;
  double trip_ = 0;
  double time_trip_ = 0;
  double trip_trip_ = 0;
};

}  // namespace retcon::core
