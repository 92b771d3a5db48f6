// Byte streams, for what is stored rather than sent. The writer and the reader share their names,
// so one function template describes a record for both.
#pragma once

#include <cstring>
#include <span>
#include <type_traits>

#include "wire/bits.hpp"

namespace retcon::core {

using Bytes = std::span<const std::uint8_t>;

inline constexpr std::size_t max_number_bytes = 10;

// Past its end it goes on counting but stores nothing, so the caller checks once.
class ByteWriter {
 public:
  ByteWriter() = default;
  explicit ByteWriter(std::span<std::uint8_t> buffer) : buffer_(buffer) {}

  void bytes(const void* data, std::size_t size) {
    if (std::uint8_t* place = claim(size); place != nullptr && size > 0)
      std::memcpy(place, data, size);
  }
  // Null if there is no room.
  std::uint8_t* claim(std::size_t size) {
    size_ += size;
    return ok() ? buffer_.data() + (size_ - size) : nullptr;
  }
  template <class... T>
  void raw(const T&... values) {
    static_assert((std::is_arithmetic_v<T> && ...));
    (bytes(&values, sizeof values), ...);
  }
  // Seven bits to a byte.
  template <class... T>
  void number(const T&... values) {
    (write_number(std::is_signed_v<T> ? zigzag(static_cast<std::int64_t>(values))
                                      : static_cast<std::uint64_t>(values)),
     ...);
  }
  void text(const char* value, std::size_t /*most_bytes*/) { bytes(value, std::strlen(value) + 1); }
  static void require(bool /*holds*/) {}

  // What is written between these two is preceded by its size.
  std::size_t begin_record() {
    raw(std::uint32_t{});
    return size_;
  }
  void end_record(std::size_t start) {
    const auto size = static_cast<std::uint32_t>(size_ - start);
    if (ok()) std::memcpy(buffer_.data() + start - sizeof size, &size, sizeof size);
  }

  void clear() { size_ = 0; }
  [[nodiscard]] bool ok() const { return size_ <= buffer_.size(); }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t capacity() const { return buffer_.size(); }
  [[nodiscard]] Bytes written() const { return buffer_.first(size_); }

 private:
  void write_number(std::uint64_t value) {
    for (; value >= 0x80; value >>= 7) raw(static_cast<std::uint8_t>(value | 0x80));
    raw(static_cast<std::uint8_t>(value));
  }

  std::span<std::uint8_t> buffer_;
  std::size_t size_ = 0;
};

// Past its end, or after a failed `require`, it reads zeros and ok() is false.
class ByteReader {
 public:
  ByteReader() = default;
  explicit ByteReader(Bytes bytes) : rest_(bytes) {}

  Bytes take(std::size_t size) {
    require(size <= rest_.size());
    const Bytes taken = rest_.first(ok_ ? size : 0);
    rest_ = rest_.subspan(taken.size());
    return taken;
  }
  void bytes(void* data, std::size_t size) {
    const Bytes taken = take(size);
    if (size > 0) ok_ ? std::memcpy(data, taken.data(), size) : std::memset(data, 0, size);
  }
  template <class... T>
  void raw(T&... values) {
    static_assert(((std::is_arithmetic_v<T> && !std::is_same_v<T, bool>)&&...));
    (bytes(&values, sizeof values), ...);
  }
  template <class... T>
  void number(T&... values) {
    (read_number(values), ...);
  }
  // It points into the stream's bytes.
  void text(const char*& value, std::size_t most_bytes) {
    const Bytes room = rest_.first(std::min(rest_.size(), most_bytes + 1));
    const auto end = std::ranges::find(room, 0);
    require(end != room.end());
    const Bytes taken = take(end - room.begin() + 1);
    value = ok_ ? reinterpret_cast<const char*>(taken.data()) : "";
  }
  Bytes record() {
    std::uint32_t size = 0;
    raw(size);
    return take(size);
  }
  void require(bool holds) {
    ok_ = ok_ && holds;
    if (!ok_) rest_ = {};
  }

  [[nodiscard]] bool ok() const { return ok_; }
  [[nodiscard]] Bytes rest() const { return rest_; }

 private:
  template <class T>
  void read_number(T& value) {
    std::uint64_t code = 0;
    std::uint8_t byte = 0x80;
    for (int shift = 0; byte >= 0x80 && shift < 64; shift += 7) {
      raw(byte);
      code |= std::uint64_t{byte & 0x7FU} << shift;
    }
    const std::uint64_t whole = std::is_signed_v<T> ? unzigzag(code) : code;
    value = static_cast<T>(whole);
    require(byte < 0x80 && static_cast<std::uint64_t>(value) == whole);
  }

  Bytes rest_;
  bool ok_ = true;
};

}  // namespace retcon::core
