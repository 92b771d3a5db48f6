// Makes packets with a valid tag and any contents, from docs/wire.md alone.
#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <bit>
#include <cstdint>
#include <cstring>
#include <map>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "retcon/options.hpp"

namespace retcon::test {

using Octets = std::vector<std::uint8_t>;

class Bits {
 public:
  Bits& put(std::uint64_t value, int count) {
    for (int i = 0; i < count; ++i, ++size_) {
      if (size_ % 8 == 0) bytes.push_back(0);
      bytes.back() |= static_cast<std::uint8_t>((value >> i & 1) << size_ % 8);
    }
    return *this;
  }
  Bits& number(std::uint64_t value) {
    const auto width = static_cast<int>(std::bit_width(value));
    return put(width, 6).put(value, width - 1);
  }
  Bits& signed_number(std::int64_t value) { return number(value < 0 ? -2 * value - 1 : 2 * value); }
  Bits& gamma(std::uint64_t value) {
    const auto rest = static_cast<int>(std::bit_width(value + 1)) - 1;
    return put(0, rest).put(1, 1).put(value + 1, rest);
  }
  Bits& real(double value) {
    return value == 0 ? put(0b01, 2) : put(0, 1).put(std::bit_cast<std::uint64_t>(value), 64);
  }
  Bits& ages(const std::set<int>& listed) {
    int next = 0;
    for (const int age : listed) put(1, 1).gamma(age - std::exchange(next, age + 1));
    return put(0, 1);
  }

  Octets bytes;

 private:
  int size_ = 0;
};

// Only its low 24 bits are sent.
inline std::uint64_t tag_of(const Octets& bytes, std::uint64_t seed) {
  const std::size_t head = bytes.size() < 32 ? bytes.size() : 16 + bytes.size() % 16;
  if (head < bytes.size()) seed += XXH3_64bits(&bytes[head], bytes.size() - head);
  return XXH3_64bits_withSeed(bytes.data(), head, seed);
}

// Learns each link's key from its greetings.
class Tagger {
 public:
  // Returns whether that was a greeting.
  bool overhear(MachineId from, MachineId to, std::span<const std::uint8_t> datagram) {
    if (datagram[0] == 'R') std::memcpy(&nonces_[{from, to}], &datagram[9], 8);
    return datagram[0] == 'R';
  }

  Octets packet(MachineId from, MachineId to, std::uint64_t number, const Octets& body) {
    Octets bytes = Bits().put(number << 2, 16).bytes;
    bytes.insert(bytes.end(), body.begin(), body.end());
    const std::uint64_t key = XXH3_64bits_withSeed(&nonces_[{from, to}], 8, nonces_[{to, from}]);
    const std::uint64_t tag = tag_of(bytes, key + number);
    for (const int shift : {0, 8, 16}) bytes.push_back(static_cast<std::uint8_t>(tag >> shift));
    return bytes;
  }

 private:
  std::map<std::pair<MachineId, MachineId>, std::uint64_t> nonces_;
};

inline std::uint64_t number_of(std::span<const std::uint8_t> packet) {
  return (packet[0] | packet[1] << 8) >> 2;
}
inline Octets body_of(std::span<const std::uint8_t> packet) {
  return {packet.begin() + 2, packet.end() - 3};
}

}  // namespace retcon::test
