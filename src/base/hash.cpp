#include "base/hash.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace retcon::core {

namespace {

[[gnu::noinline]] std::uint64_t hash_many(const void* data, std::size_t size, std::uint64_t seed) {
  return XXH3_64bits_withSeed(data, size, seed);
}

// XXH3 has a path for up to 32 bytes too, which needs few registers.
[[gnu::noinline, gnu::flatten]] std::uint64_t hash_some(const void* data, std::size_t size,
                                                        std::uint64_t seed) {
  return size > 16 && size <= 32 ? XXH3_64bits_withSeed(data, size, seed)
                                 : hash_many(data, size, seed);
}

}  // namespace

// Packets and small entities take XXH3's short path, which alone is worth inlining.
std::uint64_t hash_bytes(const void* data, std::size_t size, std::uint64_t seed) {
  return size <= 16 ? XXH3_64bits_withSeed(data, size, seed) : hash_some(data, size, seed);
}

std::uint64_t hash_value(std::uint64_t value, std::uint64_t seed) {
  return XXH3_64bits_withSeed(&value, sizeof value, seed);
}

}  // namespace retcon::core
