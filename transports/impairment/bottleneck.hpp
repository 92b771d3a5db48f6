// The narrowest hop of one direction: packets wait their turn, and then take their time.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>

namespace retcon::impairment {

class Bottleneck {
 public:
  // Returns when a packet that comes at `now_us` is through, or nothing if the queue is full.
  std::optional<std::int64_t> pass(double kbps, std::int64_t now_us, std::size_t bytes) {
    const std::int64_t wait_us = queue_us(now_us);
    if (wait_us > longest_wait_us) return std::nullopt;
    if (kbps == 0) return now_us + wait_us;
    if (wait_us == 0) {
      free_us_ = now_us;
      fraction_us_ = 0;
    }
    const double bits = 8.0 * static_cast<double>(bytes + header_bytes);
    fraction_us_ += std::min(bits * 1000 / kbps, longest_passage_us);
    const auto whole_us = static_cast<std::int64_t>(fraction_us_);
    fraction_us_ -= static_cast<double>(whole_us);
    free_us_ += whole_us;
    return free_us_;
  }

  // How long a packet that came at `now_us` would wait for those ahead of it.
  [[nodiscard]] std::int64_t queue_us(std::int64_t now_us) const {
    return free_us_ > now_us ? free_us_ - now_us : 0;
  }

 private:
  static constexpr std::size_t header_bytes = 28;  // IPv4 and UDP
  static constexpr std::int64_t longest_wait_us = 200'000;
  static constexpr double longest_passage_us = 3600e6;  // keeps a rate near 0 from overflowing

  std::int64_t free_us_ = 0;
  double fraction_us_ = 0;
};

}  // namespace retcon::impairment
