// Compares a region with a copy of it, block by block.
#pragma once

#include "timeline/block_set.hpp"

namespace retcon::core {

bool block_differs(std::span<std::byte> region, const std::byte* copy, BlockId block);
// The first such block from `first` on, or the number of blocks.
BlockId next_differing(std::span<std::byte> region, const std::byte* copy, BlockId first);

// Starts to load a block into the cache.
void prefetch_block(const std::byte* region, BlockId block);

}  // namespace retcon::core
