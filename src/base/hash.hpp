#pragma once

#include <cstddef>
#include <cstdint>

namespace retcon::core {

// XXH3, 64 bits.
std::uint64_t hash_bytes(const void* data, std::size_t size, std::uint64_t seed);
// The same as hash_bytes of the value's eight bytes.
std::uint64_t hash_value(std::uint64_t value, std::uint64_t seed);

}  // namespace retcon::core
