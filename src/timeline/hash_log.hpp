#pragma once

#include <algorithm>
#include <bit>
#include <span>

#include "base/hash.hpp"
#include "base/memory.hpp"
#include "base/types.hpp"

namespace retcon::core {

// A chain over the hashes of all final states. Two machines' chains are equal up to the first
// tick whose step differed and unequal ever after, so one comparison covers every tick before it.
class HashLog {
 public:
  // `capacity_ticks` is a power of two.
  HashLog(Tick capacity_ticks, Memory& memory)
      : chain_(memory.take<std::uint64_t>(capacity_ticks)), mask_(capacity_ticks - 1) {}

  // A step that ends the match on one machine only has differed, whatever its state.
  void append(std::uint64_t state_hash, bool is_last) {
    // A state's hash is mixed already, so a link need only lose nothing of the chain before it.
    const std::uint64_t next =
        (std::rotl(chain(size_), 32) + state_hash + (is_last ? 1 : 0)) * golden_ratio;
    complete_ = is_last;
    chain_[++size_ & mask_] = next;
    last_hash_ = state_hash;
  }

  // Goes on from another machine's chain over that many ticks.
  void restart(Tick ticks, std::uint64_t chain, std::uint64_t last_hash) {
    size_ = floor_ = ticks;
    chain_[ticks & mask_] = chain;
    last_hash_ = last_hash;
    complete_ = false;
  }

  // How many ticks are final.
  [[nodiscard]] Tick size() const { return size_; }
  [[nodiscard]] bool complete() const { return complete_; }
  [[nodiscard]] Tick oldest() const { return std::max(size_ - mask_, floor_); }
  // Covers the first `ticks` ticks, from oldest() to size().
  [[nodiscard]] std::uint64_t chain(Tick ticks) const { return chain_[ticks & mask_]; }
  [[nodiscard]] std::uint64_t last_hash() const { return last_hash_; }

 private:
  std::span<std::uint64_t> chain_;
  Tick mask_;
  Tick size_ = 0;
  Tick floor_ = -never;
  std::uint64_t last_hash_ = 0;
  bool complete_ = false;
};

}  // namespace retcon::core
