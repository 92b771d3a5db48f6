#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <limits>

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

// Calls `call` with a zero of that scalar's type. A bool is a byte, which may hold anything.
template <class Call>
void with_scalar(retcon_scalar scalar, Call call) {
  switch (scalar) {
    case RETCON_F32:
      return call(float{});
    case RETCON_F64:
      return call(double{});
    case RETCON_I8:
      return call(std::int8_t{});
    case RETCON_I16:
      return call(std::int16_t{});
    case RETCON_U16:
      return call(std::uint16_t{});
    case RETCON_I32:
      return call(std::int32_t{});
    case RETCON_U32:
      return call(std::uint32_t{});
    case RETCON_I64:
      return call(std::int64_t{});
    case RETCON_U64:
      return call(std::uint64_t{});
    default:
      return call(std::uint8_t{});
  }
}

// Processors disagree on the bits of a NaN. Done on integers, which no compiler flag reorders.
inline void unify_nans(retcon_scalar scalar, std::byte* data, std::size_t size) {
  const auto unify = [=]<class Bits>(Bits infinity) {
    for (std::byte* at = data; at < data + size; at += sizeof(Bits)) {
      Bits bits;
      std::memcpy(&bits, at, sizeof bits);
      if (static_cast<Bits>(bits << 1) > static_cast<Bits>(infinity << 1))
        std::memset(at, 0xFF, sizeof bits);
    }
  };
  if (scalar == RETCON_F32) unify(std::uint32_t{0xFF} << 23);
  if (scalar == RETCON_F64) unify(std::uint64_t{0x7FF} << 52);
}

constexpr bool has_range(const retcon_field& field) { return field.low != 0 || field.high != 0; }

// The multiples of its precision that a float may be.
struct Grid {
  std::int64_t lowest = std::numeric_limits<std::int32_t>::min();
  std::int64_t highest = std::numeric_limits<std::int32_t>::max();
};

inline Grid grid_of(const retcon_field& field) {
  if (!has_range(field)) return {};
  const auto last_step_within = [&](double limit) {
    // An end that is on the grid must not be lost to rounding.
    const double steps = limit / field.precision + 1e-4;
    const auto whole = static_cast<std::int64_t>(steps);
    return static_cast<double>(whole) > steps ? whole - 1 : whole;
  };
  return {-last_step_within(-field.low), last_step_within(field.high)};
}

inline retcon_field read_field(const retcon_field* fields, std::uint32_t index) {
  retcon_field field = read_sized(fields, index);
  field.count = std::max(field.count, 1U);
  return field;
}

// The count of its fields, if none has that name.
inline std::uint32_t find_field(const retcon_entity_type& type, const char* name) {
  std::uint32_t index = 0;
  while (index < type.field_count && std::strcmp(read_field(type.fields, index).name, name) != 0)
    ++index;
  return index;
}

}  // namespace retcon::core
