// Random numbers and trigonometry that give the same bits on every platform. portable.h describes
// each call, and fixed.hpp has fixed point.
#pragma once

#include <cstdint>

#include "retcon/field.hpp"
#include "retcon/portable.h"
#include "retcon/random.hpp"

namespace retcon {

template <>
struct FieldShape<Random> : FieldShape<std::uint64_t> {};

namespace portable {

inline double sin(double angle) { return retcon_sin(angle); }
inline double cos(double angle) { return retcon_cos(angle); }
inline double atan2(double y, double x) { return retcon_atan2(y, x); }

}  // namespace portable
}  // namespace retcon
