#pragma once

#include <array>
#include <cstring>
#include <span>

#include "base/hash.hpp"

namespace retcon::core {

// A long packet's tail is hashed apart from its head, and with no key. The head has from one to
// two steps of bytes.
inline constexpr std::size_t tail_step_bytes = 16;
constexpr std::size_t tail_bytes_of(std::size_t size) {
  return size < 2 * tail_step_bytes ? 0
                                    : size / tail_step_bytes * tail_step_bytes - tail_step_bytes;
}
inline std::uint64_t hash_tail(std::span<const std::uint8_t> bytes, std::size_t tail_bytes) {
  return tail_bytes == 0 ? 0 : hash_bytes(bytes.last(tail_bytes).data(), tail_bytes, 0);
}

// Bytes that end the packets of many links, and so need hashing only once. If there is room around
// them, a packet is made there and they need no copying either.
class Ending {
 public:
  static constexpr std::size_t room_before = 32;
  static constexpr std::size_t room_after = 4;

  Ending() = default;
  Ending(std::span<std::uint8_t> bytes, bool has_room) : bytes_(bytes), has_room_(has_room) {}

  [[nodiscard]] std::span<const std::uint8_t> bytes() const { return bytes_; }

  // Returns the `size` bytes at `start` followed by these, either there or here.
  [[nodiscard]] std::span<std::uint8_t> follow(std::uint8_t* start, std::size_t size) const {
    if (has_room_ && size <= room_before) {
      start = static_cast<std::uint8_t*>(std::memcpy(bytes_.data() - size, start, size));
    } else {
      std::memcpy(start + size, bytes_.data(), bytes_.size());
    }
    return {start, size + bytes_.size()};
  }

  // Of a packet that ends in these bytes.
  std::uint64_t hash_tail_of(std::span<const std::uint8_t> packet) {
    const std::size_t tail_bytes = tail_bytes_of(packet.size());
    if (tail_bytes > bytes_.size()) return hash_tail(packet, tail_bytes);
    Known& known = known_[tail_bytes / tail_step_bytes % known_.size()];
    if (known.tail_bytes != tail_bytes) known = {tail_bytes, hash_tail(bytes_, tail_bytes)};
    return known.hash;
  }

 private:
  struct Known {
    std::size_t tail_bytes = 0;
    std::uint64_t hash = 0;
  };

  std::span<std::uint8_t> bytes_;
  bool has_room_ = false;
  std::array<Known, 2> known_;  // a tail that lies within them has one of two sizes
};

}  // namespace retcon::core
