#include "base/memory.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <utility>

namespace retcon::core {

void* Memory::obtain(std::size_t size) {
  if (spare_ != nullptr && spare_->size == size) return std::exchange(spare_, spare_->previous);
  return allocator_.allocate != nullptr ? allocator_.allocate(allocator_.context, size)
                                        : std::malloc(size);
}

void* Memory::take_bytes(std::uint64_t size) {
  const std::uint64_t padded = sizeof(Block) + alignment + size;
  requested_bytes_ += padded;
  failed_ = failed_ || padded > std::numeric_limits<std::size_t>::max() / 2;
  if (failed_) return nullptr;

  const auto total = static_cast<std::size_t>(padded);
  void* raw = obtain(total);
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

const char* Memory::keep_text(const char* text) {
  if (text == nullptr) return nullptr;
  const std::span copy = take<char>(std::strlen(text) + 1);
  std::copy_n(text, copy.size(), copy.begin());
  return copy.data();
}

void Memory::rewind() {
  while (newest_ != nullptr) {
    Block* block = std::exchange(newest_, newest_->previous);
    block->previous = std::exchange(spare_, block);
  }
  requested_bytes_ = 0;
}

void Memory::release_all() {
  while (newest_ != nullptr || spare_ != nullptr) {
    Block*& list = newest_ != nullptr ? newest_ : spare_;
    Block* block = std::exchange(list, list->previous);
    if (allocator_.deallocate != nullptr) {
      allocator_.deallocate(allocator_.context, block, block->size);
    } else {
      std::free(block);
    }
  }
}

}  // namespace retcon::core
