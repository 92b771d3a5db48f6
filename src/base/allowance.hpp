#pragma once

#include <algorithm>

#include "base/types.hpp"

namespace retcon::core {

// Lets something happen once per `cost_us` in the long run, and up to `burst` times at once.
class Allowance {
 public:
  Allowance(Micros cost_us, Micros burst) : cost_us_(cost_us), credit_us_(cost_us * (burst - 1)) {}

  [[nodiscard]] bool open(Micros now_us) const { return paid_until_us_ <= now_us + credit_us_; }
  void take(Micros now_us) { paid_until_us_ = std::max(paid_until_us_, now_us) + cost_us_; }

 private:
  Micros cost_us_;
  Micros credit_us_;
  Micros paid_until_us_ = 0;
};

}  // namespace retcon::core
