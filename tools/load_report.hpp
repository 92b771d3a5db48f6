#pragma once

#include <cstdint>

#include "errors.hpp"
#include "load_api.hpp"

namespace retcon::tool {

// The server's metrics at one time.
struct LoadSample {
  std::int64_t at_us = 0;
  Metrics metrics;
};

struct LoadRun {
  int rooms = 0;
  int tick_rate = 0;
  int clients = 0;
  int playing = 0;   // at the end
  LoadSample empty;  // before the first room
  LoadSample first;  // once all had joined
  LoadSample last;
};

ExitStatus print_load_report(const LoadRun& run, bool json);

}  // namespace retcon::tool
