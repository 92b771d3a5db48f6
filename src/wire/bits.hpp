// Bit streams, lowest bit first. The writer and the reader share the names `field`, `number` and
// `flag`, so one function template describes a message for both.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "base/types.hpp"

namespace retcon::core {

// The slack lets both streams move eight bytes at a time.
using PacketBuffer = std::array<std::uint8_t, RETCON_MAX_DATAGRAM_BYTES + 8>;

constexpr std::uint64_t low_bits(int count) { return (std::uint64_t{1} << count) - 1; }
constexpr int width_of(std::uint64_t value) { return static_cast<int>(std::bit_width(value)); }

// 0, -1, 1, -2, ... become 0, 1, 2, 3, ...
constexpr std::uint64_t zigzag(std::int64_t value) {
  return static_cast<std::uint64_t>(value) << 1 ^ static_cast<std::uint64_t>(value >> 63);
}
constexpr std::int64_t unzigzag(std::uint64_t code) {
  return static_cast<std::int64_t>(code >> 1) ^ -static_cast<std::int64_t>(code & 1);
}

inline constexpr int max_bits_at_once = 56;
inline constexpr int number_width_bits = 6;

// Past its limit it goes on counting but stores nothing, so the caller checks once.
class BitWriter {
 public:
  BitWriter(PacketBuffer& buffer, int limit_bytes)
      : data_(buffer.data()), limit_bits_(limit_bytes * 8) {
    data_[0] = 0;
  }

  // `value` must fit in `count` bits, at most max_bits_at_once.
  void write(std::uint64_t value, int count) {
    if (position_ <= limit_bits_) [[likely]] {
      std::uint8_t* at = data_ + (position_ >> 3);
      const std::uint64_t word = *at | value << (position_ & 7);
      std::memcpy(at, &word, sizeof word);
    }
    position_ += count;
  }

  // Its width, then its bits below the highest.
  void write_number(std::uint64_t value) {
    const int width = width_of(value);
    write(width, number_width_bits);
    if (width > 1) write(value & low_bits(width - 1), width - 1);
  }

  // Elias gamma, for a count from 1 that is usually small.
  void write_count(std::uint32_t count) {
    const int rest = width_of(count) - 1;
    write((count & low_bits(rest)) << (rest + 1) | std::uint64_t{1} << rest, 2 * rest + 1);
  }

  template <class T>
  void field(const T& value, int count) {
    write(static_cast<std::uint64_t>(value) & low_bits(count), count);
  }
  void field(IdSet set, int count) { write(set.bits(), count); }
  void flag(bool value) { write(value ? 1 : 0, 1); }
  void word(std::uint64_t value) {
    field(value, 32);
    field(value >> 32, 32);
  }
  void number(std::int64_t value) { write_number(static_cast<std::uint64_t>(value)); }
  void signed_number(std::int64_t value) { write_number(zigzag(value)); }
  static void require(bool /*holds*/) {}

  // Takes back all that was written since `position`.
  void rewind(int position) {
    position_ = position;
    data_[position >> 3] &= static_cast<std::uint8_t>(low_bits(position & 7));
  }

  [[nodiscard]] int position() const { return position_; }
  [[nodiscard]] int room() const { return limit_bits_ - position_; }
  [[nodiscard]] int size_bytes() const { return (position_ + 7) >> 3; }

 private:
  std::uint8_t* data_;
  int limit_bits_;
  int position_ = 0;
};

// Past its end, or after a failed `require`, it reads zeros and ok() is false.
class BitReader {
 public:
  BitReader(const PacketBuffer& buffer, int size_bytes)
      : data_(buffer.data()), limit_bits_(size_bytes * 8) {}

  std::uint64_t read(int count) {
    const std::uint64_t value = peek() & low_bits(count);
    position_ += count;
    return value;
  }

  std::uint64_t read_number() {
    const int width = static_cast<int>(read(number_width_bits));
    require(width <= max_bits_at_once);
    if (width == 0 || !ok()) return 0;
    return std::uint64_t{1} << (width - 1) | read(width - 1);
  }

  std::uint32_t read_count() {
    const int rest = std::countr_zero(peek() | std::uint64_t{1} << 16);
    require(rest < 16);
    return static_cast<std::uint32_t>(read(2 * rest + 1) >> (rest + 1) | std::uint64_t{1} << rest);
  }

  template <class T>
  void field(T& value, int count) {
    value = static_cast<T>(read(count));
  }
  void flag(bool& value) { value = read(1) != 0; }
  void word(std::uint64_t& value) {
    value = read(32);
    value |= read(32) << 32;
  }
  void number(std::int64_t& value) { value = static_cast<std::int64_t>(read_number()); }
  void signed_number(std::int64_t& value) { value = unzigzag(read_number()); }
  void require(bool holds) {
    if (!holds) limit_bits_ = -1;
  }

  [[nodiscard]] bool ok() const { return position_ <= limit_bits_; }
  // All was read, but for the zeros that fill the last byte.
  [[nodiscard]] bool at_end() const {
    const int left = limit_bits_ - position_;
    return left >= 0 && left < 8 && (peek() & low_bits(left)) == 0;
  }

 private:
  [[nodiscard]] std::uint64_t peek() const {
    if (!ok()) [[unlikely]] {
      return 0;
    }
    std::uint64_t word;
    std::memcpy(&word, data_ + (position_ >> 3), sizeof word);
    return word >> (position_ & 7);
  }

  const std::uint8_t* data_;
  int limit_bits_;
  int position_ = 0;
};

}  // namespace retcon::core
