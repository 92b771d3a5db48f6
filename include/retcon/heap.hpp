// An allocator whose memory can be a region. heap.h describes each call.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <new>
#include <utility>

#include "retcon/detail/sized_struct.hpp"
#include "retcon/heap.h"
#include "retcon/result.hpp"

namespace retcon {

using HeapStats = retcon_heap_stats;

// Owns its memory, which stays in place when the Heap is moved. It runs no destructors.
class Heap {
 public:
  static Result<Heap> create(std::size_t size) {
    // A size past the limit is refused below, before the memory is touched.
    const std::size_t taken = std::min<std::size_t>(size, RETCON_HEAP_MAX_BYTES);
    Bytes bytes(::operator new(taken, memory_alignment, std::nothrow));
    if (!bytes) return tl::make_unexpected(Error{RETCON_OUT_OF_MEMORY, "no memory for the heap"});
    retcon_heap* handle = nullptr;
    return detail::checked(retcon_heap_create, bytes.get(), size, &handle).map([&] {
      return Heap(std::move(bytes), size);
    });
  }

  // For Game::region.
  [[nodiscard]] void* data() const { return bytes_.get(); }
  [[nodiscard]] std::size_t size() const { return size_; }

  // Null if there is no room.
  [[nodiscard]] void* allocate(std::size_t size, std::size_t alignment = 0) {
    return retcon_heap_allocate(handle(), size, alignment);
  }
  bool free(void* block) { return retcon_heap_free(handle(), block); }

  // Null if there is no room.
  template <class T, class... Arguments>
  [[nodiscard]] T* make(Arguments&&... arguments) {
    static_assert(alignof(T) <= RETCON_HEAP_ALIGNMENT);
    void* block = allocate(sizeof(T), alignof(T));
    return block != nullptr ? ::new (block) T(std::forward<Arguments>(arguments)...) : nullptr;
  }

  [[nodiscard]] HeapStats stats() const {
    auto stats = detail::sized<HeapStats>();
    retcon_heap_describe(handle(), &stats);
    return stats;
  }

  // For the C API.
  [[nodiscard]] retcon_heap* handle() const { return static_cast<retcon_heap*>(data()); }

 private:
  static constexpr std::align_val_t memory_alignment{RETCON_HEAP_ALIGNMENT};

  struct Release {
    void operator()(void* bytes) const { ::operator delete(bytes, memory_alignment); }
  };
  using Bytes = std::unique_ptr<void, Release>;

  Heap(Bytes bytes, std::size_t size) : bytes_(std::move(bytes)), size_(size) {}

  Bytes bytes_;
  std::size_t size_;
};

}  // namespace retcon
