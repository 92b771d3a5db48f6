// Random numbers that are the same on every platform.
#pragma once

#include <cstdint>

namespace retcon {

// SplitMix64. The standard distributions differ between platforms, and a seed must not. portable.h
// has the same sequences for C, and portable.hpp lets one be a field.
class Random {
 public:
  constexpr Random() = default;
  constexpr explicit Random(std::uint64_t seed) : state_(seed) {}
  // One of many independent sequences from one seed.
  constexpr Random(std::uint64_t seed, std::uint64_t stream)
      : state_(Random(Random(seed).next() ^ stream).next()) {}

  constexpr std::uint64_t next() {
    std::uint64_t x = state_ += 0x9E3779B97F4A7C15;
    x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9;
    x = (x ^ (x >> 27)) * 0x94D049BB133111EB;
    return x ^ (x >> 31);
  }

  // In [0, 1).
  constexpr double unit() {
    return static_cast<double>(static_cast<std::int64_t>(next() >> 11)) * 0x1p-53;
  }
  constexpr bool chance(double probability) { return probability > 0 && unit() < probability; }

  // From `low` to `high`, both included and all equally likely. `low` if `high` is less.
  constexpr std::int64_t between(std::int64_t low, std::int64_t high) {
    if (high < low) return low;
    const auto first = static_cast<std::uint64_t>(low);
    const std::uint64_t choices = static_cast<std::uint64_t>(high) - first + 1;
    std::uint64_t draw = next();
    if (choices == 0) return static_cast<std::int64_t>(draw);  // all 2^64 of them
    // The lowest 2^64 % choices draws would make some results likelier than the rest.
    while (draw < choices && draw < (0 - choices) % choices) draw = next();
    return static_cast<std::int64_t>(first + draw % choices);
  }

  // As a seed, it continues this sequence.
  [[nodiscard]] constexpr std::uint64_t state() const { return state_; }
  bool operator==(const Random&) const = default;

 private:
  std::uint64_t state_ = 0;
};

}  // namespace retcon
