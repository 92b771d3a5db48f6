#pragma once

#include <span>

#include "base/memory.hpp"
#include "base/types.hpp"
#include "retcon/hits.h"

namespace retcon::core {

// Receipts that wait for the game. When it is full, the oldest is lost and counted.
class ReceiptQueue {
 public:
  ReceiptQueue(std::size_t capacity, Memory& memory)
      : ring_(memory.take<retcon_receipt>(capacity)) {}

  void add(const retcon_receipt& receipt) {
    if (ring_.empty()) return;
    if (end_ - first_ == ring_.size()) {
      ++first_;
      ++lost_;
    }
    ring_[end_++ % ring_.size()] = receipt;
  }
  // A rollback takes back those of the ticks from `tick` on.
  void withdraw(retcon_tick tick) {
    while (end_ > first_ && ring_[(end_ - 1) % ring_.size()].tick >= tick) --end_;
  }
  // Null unless the oldest is from before `tick`.
  const retcon_receipt* take_before(retcon_tick tick) {
    if (first_ == end_ || ring_[first_ % ring_.size()].tick >= tick) return nullptr;
    return &ring_[first_++ % ring_.size()];
  }
  [[nodiscard]] std::int64_t lost() const { return lost_; }

 private:
  std::span<retcon_receipt> ring_;
  std::uint64_t first_ = 0;
  std::uint64_t end_ = 0;
  std::int64_t lost_ = 0;
};

}  // namespace retcon::core
