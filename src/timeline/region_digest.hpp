#pragma once

#include "base/hash.hpp"
#include "timeline/block_set.hpp"

namespace retcon::core {

// A region's hash, and that of each stripe of it. Each is the sum of its blocks' hashes, which take
// in their places. So it depends on the bytes alone, and a change costs only its own block.
class RegionDigest {
 public:
  static constexpr std::size_t max_stripes = 1024;

  RegionDigest() = default;
  // Keeps the sums of the live state, and of `saves` others.
  RegionDigest(std::size_t blocks, std::size_t saves, Memory& memory)
      : stripe_blocks_(static_cast<BlockId>((blocks + max_stripes - 1) / max_stripes)),
        stripes_((blocks + stripe_blocks_ - 1) / stripe_blocks_),
        hashes_(memory.take<std::uint64_t>(blocks).data()),
        sums_(memory.take<std::uint64_t>((saves + 1) * (stripes_ + 1)).data()) {}

  [[nodiscard]] std::size_t stripes() const { return stripes_; }
  [[nodiscard]] std::size_t stripe_bytes() const { return stripe_blocks_ * region_block_bytes; }

  void update(BlockId block, std::span<const std::byte> bytes) {
    const std::uint64_t hash = hash_value(hash_bytes(bytes.data(), bytes.size(), 0), block);
    const std::uint64_t change = hash - hashes_[block];
    hashes_[block] = hash;
    sums_[0] += change;
    sums_[1 + block / stripe_blocks_] += change;
  }

  void save(std::size_t slot) { std::copy_n(sums_, stripes_ + 1, row(slot)); }

  // The whole region's sum, and then each stripe's.
  [[nodiscard]] const std::uint64_t* live() const { return sums_; }
  [[nodiscard]] const std::uint64_t* saved(std::size_t slot) const { return row(slot); }

 private:
  [[nodiscard]] std::uint64_t* row(std::size_t slot) const {
    return sums_ + (slot + 1) * (stripes_ + 1);
  }

  BlockId stripe_blocks_ = 0;
  std::size_t stripes_ = 0;
  std::uint64_t* hashes_ = nullptr;
  std::uint64_t* sums_ = nullptr;
};

}  // namespace retcon::core
