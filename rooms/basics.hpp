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

inline tl::unexpected<Error> refusal(std::string message,
                                     retcon_status status = RETCON_INVALID_ARGUMENT) {
  return tl::make_unexpected(Error{status, std::move(message)});
}

}  // namespace retcon::rooms
