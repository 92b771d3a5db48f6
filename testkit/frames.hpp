#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "retcon/testkit/scenario.hpp"

namespace retcon::testkit {

inline std::int64_t to_us(double ms) { return std::llround(ms * 1000); }
inline double to_ms(std::int64_t us) { return static_cast<double>(us) / 1000; }

// When a machine is updated. Each time comes from the frame's number, so rounding never adds up.
class Frames {
 public:
  // `model` is from model_of.
  explicit Frames(const MachineModel& model)
      : frame_rate_(model.frame_rate),
        true_rate_(model.frame_rate * model.clock_rate),
        start_us_(to_us(model.start_ms)),
        next_us_(start_us_) {}

  // In true time since the run began.
  [[nodiscard]] std::int64_t start_us() const { return start_us_; }
  [[nodiscard]] std::int64_t next_us() const { return next_us_; }
  // What the machine's own clock, which is 0 at its start, reads at the next frame.
  [[nodiscard]] std::int64_t next_clock_us() const { return elapsed_us(frame_rate_); }

  void advance() {
    ++frame_;
    next_us_ = start_us_ + elapsed_us(true_rate_);
  }

  // Leaves out every frame before `time_us`.
  void skip_to(std::int64_t time_us) {
    if (time_us <= next_us_) return;
    const double frames = static_cast<double>(time_us - start_us_) * true_rate_ / 1e6;
    frame_ = std::max(frame_, static_cast<std::int64_t>(frames) - 2);
    while (next_us_ < time_us) advance();
  }

  // For a loop in real time that woke late: leaves out all overdue frames but the last.
  void catch_up(std::int64_t now_us) { skip_to(now_us - std::llround(1e6 / true_rate_)); }

 private:
  [[nodiscard]] std::int64_t elapsed_us(double rate) const {
    return static_cast<std::int64_t>(static_cast<double>(frame_) * 1e6 / rate);
  }

  double frame_rate_;
  double true_rate_;
  std::int64_t start_us_;
  std::int64_t next_us_;
  std::int64_t frame_ = 0;
};

}  // namespace retcon::testkit
