// Codes up to 64 numbers that are mostly small: what is left of a column once it is predicted.
#pragma once

#include <optional>
#include <span>

#include "snapshot/columns.hpp"
#include "wire/masks.hpp"

namespace retcon::core {

using Residues = ColumnWords;

// Puts those of `slots` side by side, and returns the first.
inline std::uint32_t* gather_slots(const std::uint32_t* by_slot, SlotMask slots,
                                   Residues& gathered) {
  if (is_unbroken(slots)) {
    std::copy_n(by_slot, width_of(slots), gathered.data());
  } else {
    for (std::uint32_t* next = gathered.data(); const int slot : IdSet(slots))
      *next++ = by_slot[slot];
  }
  return gathered.data();
}

// How they are best written. The `column_slack` words after them are overwritten.
int choose_style(std::uint32_t* residues, int count);
// The same, with less work if `lean` tells how the choice for a like column differed from a first
// guess. Otherwise it is set. The residues are by slot, with zeros for all but `slots`.
int choose_style_like(std::optional<int>& lean, const std::uint32_t* residues, SlotMask slots);
// Returns false, and what it wrote is of no use, unless they take less than `limit_bits`.
bool write_residues(BitWriter& writer, std::span<const std::uint32_t> residues, int style,
                    int limit_bits);
void read_residues(BitReader& reader, std::span<std::uint32_t> residues);

}  // namespace retcon::core
