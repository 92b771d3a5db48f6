#include "base/memory.hpp"

#include <cstdlib>
#include <cstring>
#include <limits>

namespace retcon::core {

void* Memory::take_bytes(std::uint64_t size) {
  const std::uint64_t padded = sizeof(Block) + alignment + size;
  requested_bytes_ += padded;
  failed_ = failed_ || padded > std::numeric_limits<std::size_t>::max() / 2;
  if (failed_) return nullptr;

  const auto total = static_cast<std::size_t>(padded);
  void* raw = allocator_.allocate != nullptr ? allocator_.allocate(allocator_.context, total)
                                             : std::malloc(total);
  if (raw == nullptr) {
    failed_ = true;
    return nullptr;
  }
  // This also touches each page now, so that no tick pays for a page fault.
  std::memset(raw, 0, total);
  newest_ = new (raw) Block{newest_, total};
  void* start = newest_ + 1;
  std::size_t room = total - sizeof(Block);
  return std::align(alignment, static_cast<std::size_t>(size), start, room);
}

void Memory::release_all() {
  while (newest_ != nullptr) {
    Block* block = newest_;
    newest_ = block->previous;
    if (allocator_.deallocate != nullptr) {
      allocator_.deallocate(allocator_.context, block, block->size);
    } else {
      std::free(block);
    }
  }
}

}  // namespace retcon::core
