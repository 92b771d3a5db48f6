#pragma once

#include <cstddef>
#include <cstdint>

namespace retcon::core {

// It is odd, so multiplying by it spreads a number over all 64 bits and loses nothing.
inline constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;

// XXH3, 64 bits.
std::uint64_t hash_bytes(const void* data, std::size_t size, std::uint64_t seed);
// The same as hash_bytes of the value's eight bytes.
std::uint64_t hash_value(std::uint64_t value, std::uint64_t seed);

}  // namespace retcon::core
