// Compares a region with a copy of it, block by block.
#pragma once

#include "timeline/block_set.hpp"

namespace retcon::core {

void add_differing(std::span<std::byte> region, const std::byte* copy, BlockSet& blocks);
// Removes those that do not differ, from place `first` in the list on.
void remove_equal(std::span<std::byte> region, const std::byte* copy, BlockSet& blocks,
                  std::size_t first);

// Starts to load a block into the cache.
void prefetch_block(const std::byte* region, BlockId block);

}  // namespace retcon::core
