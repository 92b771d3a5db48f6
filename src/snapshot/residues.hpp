// Codes up to 64 numbers that are mostly small: what is left of a column once it is predicted.
#pragma once

#include <array>
#include <span>

#include "wire/bits.hpp"

namespace retcon::core {

// How one column is best written.
struct ResidueCode {
  int style;
  int bits;  // that it then takes
};

ResidueCode choose_code(std::span<const std::uint32_t> residues);
void write_residues(BitWriter& writer, std::span<const std::uint32_t> residues, ResidueCode code);
void read_residues(BitReader& reader, std::span<std::uint32_t> residues);

}  // namespace retcon::core
