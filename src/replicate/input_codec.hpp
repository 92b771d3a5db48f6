// Codes a run of one player's inputs against the two before it, which the receiver has.
#pragma once

#include "timeline/input_table.hpp"
#include "wire/bits.hpp"

namespace retcon::core {

inline constexpr int max_run_ticks = 255;

// `count` is from 1 to max_run_ticks.
void write_inputs(BitWriter& writer, const InputTable& table, int player, Tick first, int count);

// Decodes into `rows`, which has room for `count` inputs, and returns true. If the input before
// `first` is simply repeated, it returns false and leaves `rows` alone.
bool read_inputs(BitReader& reader, const InputTable& table, int player, Tick first, int count,
                 InputWord* rows);

}  // namespace retcon::core
