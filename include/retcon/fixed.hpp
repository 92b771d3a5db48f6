// Fixed point, on libfixmath. Link retcon::fixed.
#pragma once

#include <libfixmath/fix16.h>

#include <algorithm>
#include <compare>

#include "retcon/field.hpp"
#include "retcon/portable.h"

namespace retcon {

// From -32,768 to just under 32,768, in steps of 1/65,536. A result outside that is the nearest
// end, as is a division by zero. libfixmath's own Fix16 is not a plain struct, so cannot be state.
struct Fixed {
  retcon_fixed steps = 0;

  // The nearest to `value`. NaN gives 0.
  static constexpr Fixed of(double value) {
    const double scaled = std::clamp(value * 0x1p16, -0x1p31, 0x1p31 - 1);
    // std::isnan and std::lround are not constexpr.
    const retcon_fixed whole = scaled >= -0x1p31 ? static_cast<retcon_fixed>(scaled) : 0;
    const double rest = scaled - whole;
    return {whole + (rest >= 0.5 ? 1 : 0) - (rest <= -0.5 ? 1 : 0)};
  }
  [[nodiscard]] constexpr double to_double() const { return steps * 0x1p-16; }
  [[nodiscard]] constexpr int floor() const { return steps >> 16; }

  auto operator<=>(const Fixed&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm

  friend Fixed operator+(Fixed a, Fixed b) { return {fix16_sadd(a.steps, b.steps)}; }
  friend Fixed operator-(Fixed a, Fixed b) { return {fix16_ssub(a.steps, b.steps)}; }
  friend Fixed operator*(Fixed a, Fixed b) { return {fix16_smul(a.steps, b.steps)}; }
  friend Fixed operator/(Fixed a, Fixed b) { return {fix16_sdiv(a.steps, b.steps)}; }
  Fixed operator-() const { return Fixed{} - *this; }
  Fixed& operator+=(Fixed other) { return *this = *this + other; }
  Fixed& operator-=(Fixed other) { return *this = *this - other; }
  Fixed& operator*=(Fixed other) { return *this = *this * other; }
  Fixed& operator/=(Fixed other) { return *this = *this / other; }

  // 0 for a negative number.
  friend Fixed sqrt(Fixed a) { return {fix16_sqrt(std::max(a.steps, 0))}; }
  friend Fixed sin(Fixed angle) { return {retcon_fixed_sin(angle.steps)}; }
  friend Fixed cos(Fixed angle) { return {retcon_fixed_cos(angle.steps)}; }
  friend Fixed atan2(Fixed y, Fixed x) { return {retcon_fixed_atan2(y.steps, x.steps)}; }
};

template <>
struct FieldShape<Fixed> : FieldShape<retcon_fixed> {};

}  // namespace retcon
