// Settles one field of several structs at a time, with the same results as FieldCodec's own.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "retcon/retcon.h"

namespace retcon::core {

// A field of floats, in all the structs of one type.
struct FloatColumn {
  std::span<const retcon_slot> slots;
  std::byte* first;  // the field of the first
  std::size_t stride_bytes;
  bool is_single;  // its floats are, rather than double
  std::uint32_t count;
  double steps_per_unit;
  std::int64_t lowest;  // in steps
  std::int64_t highest;
  std::uint32_t* lanes;  // or null
  std::size_t stride_lanes;
};

// Each goes on from `slot` until it meets a free one, a value that needs mending, or too few to
// fill a vector. It returns the first that it has left as it was.
std::size_t settle_grid_column(const FloatColumn& column, std::size_t slot);
std::size_t settle_rotation_column(const FloatColumn& column, std::size_t slot);

}  // namespace retcon::core
