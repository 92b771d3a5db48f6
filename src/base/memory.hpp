#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <type_traits>

#include "retcon/retcon.h"

namespace retcon::core {

// All of one match's memory. It is taken during creation and given back at once.
//
// A failed request returns an empty span and sets failed(), so a constructor only stores what it
// is given, and its creator checks once.
class Memory {
 public:
  static constexpr std::size_t alignment = 64;

  explicit Memory(const retcon_allocator& allocator) : allocator_(allocator) {}

  // Zeroed and aligned; null on failure.
  void* take_bytes(std::uint64_t size);

  template <class T>
  std::span<T> take(std::uint64_t count) {
    static_assert(std::is_trivially_destructible_v<T> && alignof(T) <= alignment);
    // NOLINTNEXTLINE(bugprone-sizeof-expression): T may well be a pointer
    auto* items = static_cast<T*>(take_bytes(count * sizeof(T)));
    if (items == nullptr) return {};
    std::uninitialized_default_construct_n(items, count);
    return {items, static_cast<std::size_t>(count)};
  }

  // A copy of text that ends in a zero, or null for null.
  const char* keep_text(const char* text);
  // Counts what was asked of another as asked of this one.
  void count_too(const Memory& other) { requested_bytes_ += other.requested_bytes_; }

  // Hands the same blocks out again, to the same requests in the same order.
  void rewind();
  // Not a destructor, since this object is copied into a block that it owns.
  void release_all();

  [[nodiscard]] bool failed() const { return failed_; }
  [[nodiscard]] std::uint64_t requested_bytes() const { return requested_bytes_; }

 private:
  struct Block {
    Block* previous;
    std::size_t size;
  };

  void* obtain(std::size_t size);

  retcon_allocator allocator_;
  Block* newest_ = nullptr;
  Block* spare_ = nullptr;  // after a rewind, the oldest first
  std::uint64_t requested_bytes_ = 0;
  bool failed_ = false;
};

constexpr std::uint64_t round_up(std::uint64_t value, std::uint64_t step) {
  return (value + step - 1) / step * step;
}

}  // namespace retcon::core
