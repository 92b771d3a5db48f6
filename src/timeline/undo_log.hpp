#pragma once

#include "timeline/block_set.hpp"

namespace retcon::core {

// What blocks held before they changed, in a ring. A position counts entries from the first ever.
class UndoLog {
 public:
  using Position = std::uint64_t;
  static constexpr std::size_t entry_bytes = sizeof(BlockId) + region_block_bytes;

  UndoLog() = default;
  UndoLog(std::uint64_t capacity, Memory& memory)
      : blocks_(memory.take<BlockId>(capacity)),
        bytes_(memory.take<std::byte>(capacity * region_block_bytes).data()) {}

  [[nodiscard]] Position end() const { return end_; }

  // Overwrites the oldest entry, which its owner must no longer need.
  void push(BlockId block, const std::byte* bytes) {
    blocks_[next_] = block;
    std::memcpy(bytes_ + next_ * region_block_bytes, bytes, region_block_bytes);
    if (++next_ == blocks_.size()) next_ = 0;
    ++end_;
  }

  // Visits the entries from `position` on, newest first: void call(block, bytes, soon), where
  // `soon` is a block that is likely to follow.
  template <class Call>
  void walk_back(Position position, Call call) const {
    std::size_t place = next_;
    for (Position left = end_ - position; left > 0; --left) {
      place = (place == 0 ? blocks_.size() : place) - 1;
      call(blocks_[place], bytes_ + place * region_block_bytes,
           blocks_[place - std::min(place, prefetch_blocks)]);
    }
  }

  void cut_back(Position position) {
    if (position == end_) return;
    end_ = position;
    next_ = static_cast<std::size_t>(end_ % blocks_.size());
  }

 private:
  std::span<BlockId> blocks_;
  std::byte* bytes_ = nullptr;
  Position end_ = 0;
  std::size_t next_ = 0;
};

}  // namespace retcon::core
