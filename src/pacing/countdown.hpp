#pragma once

#include "base/types.hpp"

namespace retcon::core {

// When the first tick runs. One machine decides, and says in each packet how long remains. The
// others average what they hear, so that jitter does not set them apart.
class Countdown {
 public:
  void decide(Micros start_us) {
    sum_us_ = start_us;
    samples_ = 1;
    trip_us_ = 0;
  }

  void hear(Micros now_us, Micros remaining_us, Micros rtt_us) {
    sum_us_ += now_us + remaining_us;
    ++samples_;
    trip_us_ = rtt_us / 2;
  }

  [[nodiscard]] bool known() const { return samples_ > 0; }
  [[nodiscard]] Micros start_us() const { return known() ? sum_us_ / samples_ - trip_us_ : never; }

 private:
  Micros sum_us_ = 0;
  Micros trip_us_ = 0;
  std::int64_t samples_ = 0;
};

}  // namespace retcon::core
