#include "timeline/block_compare.hpp"

#include "base/prefetch.hpp"
#include "base/simd.hpp"

namespace retcon::core {

void prefetch_block(const std::byte* region, BlockId block) {
  prefetch(region + block * region_block_bytes, region_block_bytes);
}

}  // namespace retcon::core

HWY_BEFORE_NAMESPACE();
namespace retcon::core {
namespace {

// Without vectors a lane is all there is, so lanes are wide.
using WideLane = std::uint64_t;

HWY_INLINE bool whole_block_differs(const std::byte* ours, const std::byte* theirs) {
  constexpr std::size_t lanes = region_block_bytes / sizeof(WideLane);
  const simd::CappedTag<WideLane, lanes> tag;
  const auto* a = reinterpret_cast<const WideLane*>(ours);
  const auto* b = reinterpret_cast<const WideLane*>(theirs);
  auto changed = simd::Zero(tag);
  for (std::size_t at = 0; at < lanes; at += simd::Lanes(tag)) {
    changed = simd::Or(changed, simd::Xor(simd::LoadU(tag, a + at), simd::LoadU(tag, b + at)));
  }
  return !simd::AllTrue(tag, simd::Eq(changed, simd::Zero(tag)));
}

HWY_INLINE bool any_block_differs(std::span<std::byte> region, const std::byte* copy,
                                  BlockId block) {
  const std::span bytes = bytes_of(region, block);
  const std::byte* theirs = copy + block * region_block_bytes;
  return bytes.size() == region_block_bytes ? whole_block_differs(bytes.data(), theirs)
                                            : std::memcmp(bytes.data(), theirs, bytes.size()) != 0;
}

bool compare_block(std::span<std::byte> region, const std::byte* copy, BlockId block) {
  return any_block_differs(region, copy, block);
}

BlockId scan_blocks(std::span<std::byte> region, const std::byte* copy, BlockId block) {
  const std::size_t count = blocks_in(region.size());
  while (block < count && !any_block_differs(region, copy, block)) ++block;
  return block;
}

}  // namespace
}  // namespace retcon::core
HWY_AFTER_NAMESPACE();

// The functions above may be compiled for another target than their declarations would be.
namespace retcon::core {

bool block_differs(std::span<std::byte> region, const std::byte* copy, BlockId block) {
  return compare_block(region, copy, block);
}

BlockId next_differing(std::span<std::byte> region, const std::byte* copy, BlockId first) {
  return scan_blocks(region, copy, first);
}

}  // namespace retcon::core
