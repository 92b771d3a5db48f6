#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <span>

#include "base/memory.hpp"
#include "retcon/regions.h"

namespace retcon::core {

// The number of a block of a region. Only the last may be short.
using BlockId = std::uint32_t;
inline constexpr std::size_t region_block_bytes = RETCON_REGION_BLOCK_BYTES;
// Scattered blocks miss the caches, so each loop over them asks for one this far ahead.
inline constexpr std::size_t prefetch_blocks = 8;

constexpr std::size_t blocks_in(std::size_t bytes) {
  return bytes / region_block_bytes + (bytes % region_block_bytes != 0 ? 1 : 0);
}

inline std::span<std::byte> bytes_of(std::span<std::byte> region, BlockId block) {
  const std::size_t offset = block * region_block_bytes;
  return region.subspan(offset, std::min(region_block_bytes, region.size() - offset));
}

inline void copy_block(const std::byte* from, std::span<std::byte> to) {
  // A constant size is copied in line.
  if (to.size() == region_block_bytes) {
    std::memcpy(to.data(), from, region_block_bytes);
  } else {
    std::memcpy(to.data(), from, to.size());
  }
}

// Some of a region's blocks. Nothing here costs more for a larger region.
class BlockSet {
 public:
  BlockSet() = default;
  BlockSet(std::span<const std::byte> region, Memory& memory)
      : start_(reinterpret_cast<std::uintptr_t>(region.data())),
        size_(region.size()),
        bits_(memory.take<std::uint64_t>(blocks_in(size_) / 64 + 1).data()),
        list_(memory.take<BlockId>(blocks_in(size_)).data()) {}

  [[nodiscard]] bool has(BlockId block) const { return (bits_[block / 64] & bit_of(block)) != 0; }
  // In the order in which they were added.
  [[nodiscard]] std::span<const BlockId> list() const { return {list_, count_}; }

  void add(BlockId block) {
    if (has(block)) return;
    bits_[block / 64] |= bit_of(block);
    list_[count_++] = block;
  }

  // Adds the blocks that those bytes touch, if any.
  void add_bytes(const void* data, std::size_t size) {
    const auto address = reinterpret_cast<std::uintptr_t>(data);
    const std::size_t before = address < start_ ? start_ - address : 0;
    const std::size_t first = address + before - start_;
    if (size <= before || first >= size_) return;
    const std::size_t last = first + std::min(size - before, size_ - first) - 1;
    for (std::size_t at = first / region_block_bytes; at <= last / region_block_bytes; ++at) {
      add(static_cast<BlockId>(at));
    }
  }

  // Asks `keeps` about each place in the list, while that and the later ones are still as they
  // were.
  template <class Keeps>
  void filter(Keeps keeps) {
    std::size_t kept = 0;
    for (std::size_t place = 0; place < count_; ++place) {
      const BlockId block = list_[place];
      if (keeps(place)) {
        list_[kept++] = block;
      } else {
        bits_[block / 64] &= ~bit_of(block);
      }
    }
    count_ = kept;
  }

  void clear() {
    for (const BlockId block : list()) bits_[block / 64] = 0;
    count_ = 0;
  }

 private:
  static std::uint64_t bit_of(BlockId block) { return std::uint64_t{1} << block % 64; }

  std::uintptr_t start_ = 0;
  std::size_t size_ = 0;
  std::uint64_t* bits_ = nullptr;
  BlockId* list_ = nullptr;
  std::size_t count_ = 0;
};

}  // namespace retcon::core
