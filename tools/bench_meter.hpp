// Measures stretches of code: by the clock, and under callgrind by their instructions.
#pragma once

#include <valgrind/callgrind.h>

#include <chrono>
#include <utility>

namespace retcon::tool {

class Meter {
 public:
  void start() {
    started_ = Clock::now();
    CALLGRIND_TOGGLE_COLLECT;
  }
  void stop() {
    CALLGRIND_TOGGLE_COLLECT;
    elapsed_ += Clock::now() - started_;
  }
  // The time measured since this was last called.
  double take_us() {
    return std::chrono::duration<double, std::micro>(std::exchange(elapsed_, {})).count();
  }

  // Callgrind slows only what lies between these two, and writes one file under that label.
  static void begin_count() {
    CALLGRIND_START_INSTRUMENTATION;
    CALLGRIND_ZERO_STATS;
  }
  static void end_count(const char* label) {
    CALLGRIND_DUMP_STATS_AT(label);
    CALLGRIND_STOP_INSTRUMENTATION;
  }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point started_;
  Clock::duration elapsed_{};
};

}  // namespace retcon::tool
