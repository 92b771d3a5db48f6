#pragma once

#include <algorithm>
#include <cstdint>

#include "base/sized_struct.hpp"
#include "retcon/retcon.h"

namespace retcon::core {

// 0 for an unknown scalar.
constexpr std::uint32_t size_of(retcon_scalar scalar) {
  if (scalar == RETCON_BOOL) return 1;
  if (scalar == RETCON_F32) return 4;
  if (scalar == RETCON_F64) return 8;
  return scalar >= RETCON_I8 && scalar <= RETCON_U64 ? 1U << (scalar - RETCON_I8) / 2 : 0;
}

constexpr std::uint64_t size_of(const retcon_field& field) {
  return std::uint64_t{size_of(field.scalar)} * field.count;
}

inline retcon_field read_field(const retcon_field* fields, std::uint32_t index) {
  retcon_field field = read_sized(fields, index);
  field.count = std::max(field.count, 1U);
  return field;
}

}  // namespace retcon::core
