// Arithmetic on one lane of all a block's slots, several at a time.
#pragma once

#include <array>

#include "snapshot/row_batch.hpp"

namespace retcon::core {

// A column is read and written in whole vectors, so it must be followed by this many spare words.
inline constexpr std::size_t column_slack = 4;
using ColumnWords = std::array<std::uint32_t, 64 + column_slack>;

// One lane now, and then in each baseline from the newest.
using ColumnPast = std::array<const std::uint32_t*, 1 + used_baselines>;

// The first `count` rows become columns that are `stride` apart.
inline void transpose(const std::uint32_t* rows, std::size_t lanes, int count,
                      std::uint32_t* columns, std::size_t stride) {
  for (std::size_t lane = 0; lane < lanes; ++lane, columns += stride) {
    const std::uint32_t* from = rows + lane;
    int slot = 0;
    for (; slot + 4 <= count; slot += 4, from += 4 * lanes) {
      for (int i = 0; i < 4; ++i) columns[slot + i] = from[i * lanes];
    }
    for (; slot < count; ++slot, from += lanes) columns[slot] = *from;
  }
}

// Only the low `count` bits of the result mean anything.
SlotMask differing_slots(const std::uint32_t* ours, const std::uint32_t* theirs, int count);

// One lane of a block, to be predicted as RowBatch would.
struct ColumnTask {
  ColumnPast past;
  Weights weights;
  int bits;
  SlotMask wanted;
};
// The order that misses least.
int best_order(const ColumnTask& task);
// Writes the residues by slot, up to the last that is wanted. Those of the others are zero.
void predict_column(const ColumnTask& task, int order, std::uint32_t* residues);

// These two take `count` residues, which zeros follow.
struct ResidueCensus {
  int zeros;
  int widths;  // in bits, summed
};
ResidueCensus take_census(const std::uint32_t* residues, int count);
// The bits that their high parts take in a Rice code, less one each, with `low` low bits and with
// one and two more. A high part from `max_unary` on grows by its logarithm.
inline constexpr std::uint32_t max_unary = 4;
std::array<int, 3> high_part_bits(const std::uint32_t* residues, int count, int low);

}  // namespace retcon::core
