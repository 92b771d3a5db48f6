// Codes a run of one player's inputs against the two before it, which the receiver has.
#pragma once

#include "timeline/input_table.hpp"
#include "wire/bits.hpp"

namespace retcon::core {

inline constexpr int max_run_ticks = InputTrack::max_quiet_ticks;

// For a run that varies. `count` is from 1 to max_run_ticks.
void write_lanes(BitWriter& writer, const InputLayout& layout, const InputTrack& track, Tick first,
                 int count);

// `decoded` has room for `count` inputs, of which those past the player's frontier are filled in.
// If they simply repeat the one before, perhaps none is, and the result is false.
bool read_lanes(BitReader& reader, const InputLayout& layout, const InputTrack& track, Tick first,
                int count, InputWord* decoded);

}  // namespace retcon::core
