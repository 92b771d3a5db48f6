#pragma once

#include <cstdint>
#include <ctime>
#include <vector>

#include "errors.hpp"
#include "load_api.hpp"

namespace retcon::tool {

// The bots' totals and the server's metrics at one time.
struct LoadSample {
  std::int64_t at_us = 0;
  std::clock_t bot_time = 0;
  std::int64_t late_frames = 0;
  Metrics metrics;
};

struct LoadRun {
  int rooms = 0;
  int tick_rate = 0;
  int clients = 0;
  int playing = 0;                  // at the end
  LoadSample empty;                 // before the first room
  std::vector<LoadSample> samples;  // at even times, once all had joined

  [[nodiscard]] const LoadSample& first() const { return samples.front(); }
  [[nodiscard]] const LoadSample& last() const { return samples.back(); }
};

ExitStatus print_load_report(const LoadRun& run, bool json);

}  // namespace retcon::tool
