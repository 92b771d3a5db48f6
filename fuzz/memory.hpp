// An allocator whose memory can be saved and put back. The core has no other state, so that
// returns a match to an earlier moment far sooner than playing it again would.
#pragma once

#include <sanitizer/asan_interface.h>

#include <memory>

#include "retcon/retcon.h"
#include "target.hpp"

namespace retcon::fuzz {

class Memory {
 public:
  using Saved = std::vector<std::shared_ptr<const Octets>>;

  Memory() = default;
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;
  ~Memory() { require(held_ == 0, "all memory is given back"); }

  // A match that migrates clears its blocks again, to their ends, so those can have no fences.
  retcon_allocator allocator(bool has_fences = true) {
    has_fences_ = has_fences;
    return {this, allocate, deallocate};
  }

  // Call it once a match is made.
  void close() {
    fence_newest();
    is_closed_ = true;
  }

  // Shares with `earlier` what has not changed.
  [[nodiscard]] Saved save(Saved earlier) const {
    earlier.resize(blocks_.size());
    for (std::size_t i = 0; i < blocks_.size(); ++i) {
      const std::span block = blocks_[i];
      if (earlier[i] && std::memcmp(earlier[i]->data(), block.data(), block.size()) == 0) continue;
      earlier[i] = std::make_shared<Octets>(block.begin(), block.end());
    }
    return earlier;
  }
  void restore(const Saved& saved) {
    for (std::size_t i = 0; i < blocks_.size(); ++i)
      std::memcpy(blocks_[i].data(), saved[i]->data(), blocks_[i].size());
  }

 private:
  // The core asks for a header and room to align, which would hide a small overrun from the
  // sanitizer. At this offset, all that room is at the end, and can be fenced off.
  static constexpr std::size_t alignment = 64;
  static constexpr std::size_t offset = alignment - 2 * sizeof(void*);
  // A forged recording may ask for any amount.
  static constexpr std::size_t most_bytes = 32 << 20;

  void fence_newest() {
    if (has_fences_ && !blocks_.empty())
      ASAN_POISON_MEMORY_REGION(std::to_address(blocks_.back().end()), alignment);
  }

  static void* allocate(void* context, std::size_t size) {
    Memory& self = *static_cast<Memory*>(context);
    require(!self.is_closed_, "nothing is allocated after creation");
    void* raw = nullptr;
    if (size > most_bytes - self.held_ || posix_memalign(&raw, alignment, offset + size) != 0)
      return nullptr;
    self.fence_newest();
    self.held_ += size;
    return self.blocks_.emplace_back(static_cast<std::uint8_t*>(raw) + offset, size - alignment)
        .data();
  }
  static void deallocate(void* context, void* data, std::size_t size) {
    Memory& self = *static_cast<Memory*>(context);
    self.held_ -= size;
    std::erase_if(self.blocks_, [=](const auto& block) { return block.data() == data; });
    std::free(static_cast<std::uint8_t*>(data) - offset);
  }

  std::vector<std::span<std::uint8_t>> blocks_;
  std::size_t held_ = 0;
  bool has_fences_ = true;
  bool is_closed_ = false;
};

}  // namespace retcon::fuzz
