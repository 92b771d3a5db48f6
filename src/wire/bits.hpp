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
// The same, with no branch for 0.
constexpr int width_of_32(std::uint32_t value) {
  return 63 ^ std::countl_zero(std::uint64_t{value} << 1 | 1);
}

// 0, -1, 1, -2, ... become 0, 1, 2, 3, ...
constexpr std::uint64_t zigzag(std::int64_t value) {
  return static_cast<std::uint64_t>(value) << 1 ^ static_cast<std::uint64_t>(value >> 63);
}
constexpr std::int64_t unzigzag(std::uint64_t code) {
  return static_cast<std::int64_t>(code >> 1) ^ -static_cast<std::int64_t>(code & 1);
}

// The number that ends in the `count` bits `low`, from `lowest` on.
constexpr std::int64_t widen(std::uint64_t low, int count, std::int64_t lowest) {
  return lowest + static_cast<std::int64_t>((low - lowest) & low_bits(count));
}
// The same, nearest to `middle`.
constexpr std::int64_t widen_around(std::uint64_t low, int count, std::int64_t middle) {
  return widen(low, count, middle - (std::int64_t{1} << (count - 1)));
}

inline constexpr int number_width_bits = 6;

constexpr int gamma_bits(std::uint64_t value) { return 2 * width_of(value + 1) - 1; }

// Past its limit it goes on counting but stores nothing, so the caller checks once. To take back
// what was written, assign an earlier copy of the writer.
class BitWriter {
 public:
  BitWriter(PacketBuffer& buffer, int limit_bytes)
      : next_(buffer.data()), room_bits_(limit_bytes * 8) {}

  // `value` must fit in `count` bits, at most 32.
  void write(std::uint64_t value, int count) {
    pending_ |= value << pending_bits_;
    pending_bits_ += count;
    if (pending_bits_ < 32) [[likely]]
      return;
    if (room_bits_ > 0) {
      std::memcpy(next_, &pending_, 4);
      next_ += 4;
    }
    room_bits_ -= 32;
    pending_ >>= 32;
    pending_bits_ -= 32;
  }

  // Its width, then its bits below the highest.
  void write_number(std::uint64_t value) {
    const int width = width_of(value);
    write(width, number_width_bits);
    if (width > 33) [[unlikely]] {
      field(value, 32);
      return field(value >> 32, width - 33);
    }
    if (width > 1) field(value, width - 1);
  }

  // For numbers that are mostly small, and below 2^32: 0 takes one bit, and each doubling two more.
  void write_gamma(std::uint64_t value) {
    const int rest = width_of(value + 1) - 1;
    if (rest < 16) [[likely]] {
      return write(((value + 1) << 1 ^ 1 ^ std::uint64_t{2} << rest) << rest, 2 * rest + 1);
    }
    write(0, rest);
    write(1, 1);
    field(value + 1, rest);
  }

  // `bytes` hold `count` bits, for which there is room, and can be read in whole 64-bit words.
  void append(const std::uint8_t* bytes, int count) {
    // In locals, as each store of a byte could otherwise change the members.
    std::uint8_t* next = next_;
    std::uint64_t pending = pending_;
    const int shift = pending_bits_;
    std::uint64_t word = 0;
    for (const std::uint8_t* end = bytes + count / 64 * std::size_t{8}; bytes != end;
         bytes += 8, next += 8) {
      std::memcpy(&word, bytes, sizeof word);
      pending |= word << shift;
      std::memcpy(next, &pending, sizeof pending);
      pending = word >> 1 >> (63 - shift);
    }
    next_ = next;
    pending_ = pending;
    room_bits_ -= count / 64 * 64;
    if (count % 64 == 0) return;
    std::memcpy(&word, bytes, sizeof word);
    field(word, std::min(count % 64, 32));
    if (count % 64 > 32) field(word >> 32, count % 64 - 32);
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

  [[nodiscard]] int room() const { return room_bits_ - pending_bits_; }

  // Stores the last bits, and returns the size in bytes.
  int finish(const PacketBuffer& buffer) {
    std::memcpy(next_, &pending_, 4);
    return static_cast<int>(next_ - buffer.data()) + ((pending_bits_ + 7) >> 3);
  }

 private:
  std::uint8_t* next_;
  int room_bits_;
  std::uint64_t pending_ = 0;
  int pending_bits_ = 0;
};

// Past its end it reads junk from within the buffer. After that, or a failed `require`, ok() is
// false.
class BitReader {
 public:
  BitReader(const PacketBuffer& buffer, int size_bytes)
      : data_(buffer.data()), limit_bits_(size_bytes * 8) {
    refill();
  }

  // At most 56 bits.
  std::uint64_t read(int count) {
    const std::uint64_t value = peek(count);
    skip(count);
    return value;
  }
  // These two let several fields share one read. No more is skipped than was peeked at.
  std::uint64_t peek(int count) {
    if (held_bits_ < count) [[unlikely]] {
      refill();
    }
    return held_ & low_bits(count);
  }
  void skip(int count) {
    held_ >>= count;
    held_bits_ -= count;
  }

  std::uint64_t read_number() {
    const int width = static_cast<int>(read(number_width_bits));
    require(width <= refill_bits);
    if (width == 0 || width > refill_bits) return 0;
    return std::uint64_t{1} << (width - 1) | read(width - 1);
  }

  // Counts zeros up to a one, which it also takes; or up to `limit`, at most 33.
  int read_zeros(int limit) {
    if (held_bits_ <= limit) refill();
    const int zeros = std::countr_zero(held_ | std::uint64_t{1} << limit);
    read(zeros < limit ? zeros + 1 : limit);
    return zeros;
  }

  std::int64_t read_gamma() {
    const int rest = read_zeros(33);
    require(rest < 33);
    return static_cast<std::int64_t>((std::uint64_t{1} << rest | read(rest)) - 1);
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
    if (!holds) [[unlikely]]
      limit_bits_ = -1;
  }

  // Passes the zeros that fill this byte.
  void align() { require(read(-position() & 7) == 0); }

  [[nodiscard]] bool ok() const { return position() <= limit_bits_; }
  // Whether all was read, but for the zeros that fill the last byte.
  bool at_end() {
    const int left = limit_bits_ - position();
    return left >= 0 && left < 8 && peek(left) == 0;
  }

 private:
  static constexpr int refill_bits = 56;

  [[nodiscard]] int position() const { return held_end_ - held_bits_; }

  void refill() {
    const int start = position();
    std::memcpy(&held_, data_ + std::min(start >> 3, int{RETCON_MAX_DATAGRAM_BYTES}), sizeof held_);
    held_ >>= start & 7;
    held_bits_ = refill_bits;
    held_end_ = start + refill_bits;
  }

  const std::uint8_t* data_;
  int limit_bits_;
  std::uint64_t held_ = 0;
  int held_bits_ = 0;
  int held_end_ = 0;
};

// Has a call that is not inlined work on a copy of a stream, so that the stream can otherwise stay
// in registers.
template <class Stream, class Call>
void aside(Stream& stream, Call call) {
  Stream copy = stream;
  call(copy);
  stream = copy;
}

}  // namespace retcon::core
