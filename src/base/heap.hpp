// A two-level segregated-fit allocator. This object is the start of the memory that it hands out.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "retcon/heap.h"

namespace retcon::core {

class alignas(16) RegionHeap {
 public:
  // The `size` bytes from `this` on are the heap's.
  explicit RegionHeap(std::size_t size);

  void* allocate(std::size_t size, std::size_t alignment);
  bool free(const void* block);
  [[nodiscard]] retcon_heap_stats stats() const;

 private:
  using Offset = std::uint32_t;  // from `this`, so 0 is no block

  // Blocks tile the heap, and no two free ones touch.
  struct Header {
    std::uint32_t size;         // with this header
    std::uint32_t size_before;  // 0 for the first block
    // In a free block, its neighbours in its list. In a used one, `next` is its seal.
    Offset next;
    Offset previous;
  };

  // Each power of two has a row of lists, which split it evenly by size.
  struct List {
    std::uint32_t row;
    std::uint32_t column;
  };

  static constexpr std::uint32_t grain = sizeof(Header);
  static constexpr std::uint32_t columns = 16;
  static constexpr std::uint32_t rows = 22;

  static List list_of(std::uint32_t size);
  // Odd, so it is no offset. It tells a block in use from a stray pointer.
  static Offset seal_of(Offset block) { return block * 0x9E3779B1U | 1U; }

  [[nodiscard]] const Header& at(Offset block) const;
  Header& at(Offset block);
  [[nodiscard]] bool is_free(Offset block) const;
  [[nodiscard]] bool is_used(std::uintptr_t block) const;
  [[nodiscard]] Offset find_free(std::uint32_t size) const;
  void set_size(Offset block, std::uint32_t size);
  void add_free(Offset block, std::uint32_t size);
  void unlist(Offset block);

  // Nothing here has padding or a size that depends on the platform.
  std::uint64_t failures_ = 0;
  Offset end_;
  std::uint32_t used_bytes_ = sizeof(RegionHeap);
  std::uint32_t peak_used_bytes_ = sizeof(RegionHeap);
  std::uint32_t blocks_ = 0;
  std::uint32_t filled_rows_ = 0;
  std::array<std::uint32_t, rows + 3> filled_columns_{};  // the spare ones fill up a grain
  std::array<std::array<Offset, columns>, rows> heads_{};
};

}  // namespace retcon::core
