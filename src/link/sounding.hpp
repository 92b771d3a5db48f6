#pragma once

#include <cstdint>

#include "base/types.hpp"

namespace retcon::core {

// What a sender makes of its own direction. The other end echoes oftener unless it is calm.
enum class Strain : std::uint8_t { calm, doubtful, congested };

// What one echo tells of the packet that it names, and of those since the last to be echoed.
// Bytes count the IP and UDP headers.
struct Sounding {
  static constexpr int clock_bits = 12;
  static constexpr Micros clock_unit_us = 1024;

  Micros sent_us = 0;
  Micros rtt_us = 0;
  std::uint32_t arrival = 0;  // the low bits of the other end's clock
  std::int64_t packet_bytes = 0;

  Micros span_us = 0;
  std::int64_t packets = 0;
  std::int64_t bytes = 0;
  std::int64_t lost_bytes = 0;  // negative when overtaken packets have turned up
};

}  // namespace retcon::core
