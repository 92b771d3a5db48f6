#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <utility>

#include "retcon/result.hpp"

namespace retcon::rooms {

inline constexpr std::int64_t us_per_ms = 1000;
inline constexpr std::int64_t us_per_second = 1'000'000;

inline std::int64_t steady_us() {
  using namespace std::chrono;
  return floor<microseconds>(steady_clock::now().time_since_epoch()).count();
}

// Turns fall due on whole milliseconds, so that one wake-up serves several rooms.
inline std::int64_t next_beat_us(std::int64_t time_us) {
  return (time_us + us_per_ms - 1) / us_per_ms * us_per_ms;
}

inline tl::unexpected<Error> refusal(std::string message,
                                     retcon_status status = RETCON_INVALID_ARGUMENT) {
  return tl::make_unexpected(Error{status, std::move(message)});
}

}  // namespace retcon::rooms
