#pragma once

#include "base/types.hpp"

namespace retcon::core {

// Estimates what one direction of a link carries, and says how much may be sent over it.
// Bytes count the IP and UDP headers.
class Congestion {
 public:
  // 0 unless this end must hold back.
  [[nodiscard]] int allowed_bytes_per_second() const { return allowed_bytes_per_second_; }
  [[nodiscard]] bool limits() const { return allowed_bytes_per_second_ > 0; }
  // In either direction.
  [[nodiscard]] bool congested() const { return limits(); }
  [[nodiscard]] Micros queue_delay_us() const { return queue_delay_us_; }
  // The sender had more than it was allowed to send.
  void note_held_back(Micros now_us) { held_back_us_ = now_us; }

 private:
  int allowed_bytes_per_second_ = 0;
  Micros queue_delay_us_ = 0;
  Micros held_back_us_ = -never;
};

}  // namespace retcon::core
