// Codes one block of a snapshot against earlier ones that the client is known to hold.
#pragma once

#include <span>

#include "snapshot/sheets.hpp"
#include "wire/bits.hpp"

namespace retcon::core {

// A row is predicted from the newest three baselines that know its entity.
inline constexpr int used_baselines = 3;
inline constexpr int max_baseline_age = 63;

struct Baseline {
  int age;  // in snapshots, from 1
  Cover cover;
  const std::uint32_t* rows;
};
using Baselines = std::span<const Baseline>;  // the newest first

struct Draft;

// Returns false, and writes nothing, if the block is just as in the newest baseline. `draft` is
// null, or is of this block against those baselines.
bool write_block(BitWriter& writer, const Block& block, Baselines baselines, Cover cover,
                 const std::uint32_t* rows, const Draft* draft);
Cover read_block(BitReader& reader, const Block& block, Baselines baselines, std::uint32_t* rows);

}  // namespace retcon::core
