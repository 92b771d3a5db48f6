#pragma once

#include <cstdint>

namespace retcon::testkit {

// SplitMix64. The standard distributions differ between platforms, and a seed must not.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}
  // One of many independent sequences from one seed.
  Random(std::uint64_t seed, std::uint64_t stream)
      : state_(Random(Random(seed).next() ^ stream).next()) {}

  std::uint64_t next() {
    std::uint64_t x = state_ += 0x9E3779B97F4A7C15;
    x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9;
    x = (x ^ (x >> 27)) * 0x94D049BB133111EB;
    return x ^ (x >> 31);
  }

  // In [0, 1).
  double unit() { return static_cast<double>(static_cast<std::int64_t>(next() >> 11)) * 0x1p-53; }
  bool chance(double probability) { return probability > 0 && unit() < probability; }
  // From `low` to `high`, both included.
  std::int64_t between(std::int64_t low, std::int64_t high) {
    return low + static_cast<std::int64_t>(next() % static_cast<std::uint64_t>(high - low + 1));
  }

 private:
  std::uint64_t state_;
};

}  // namespace retcon::testkit
