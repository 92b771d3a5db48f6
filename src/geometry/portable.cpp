#include "geometry/portable.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace retcon::core {
namespace {

// The angle of the point (x, y), where neither is negative and y is not 0.
double angle_of_point(double x, double y) {
  // Adding its length to x halves the angle, until the series is short.
  double scale = 1;
  while (y > x * 0.125) {
    x += std::sqrt(x * x + y * y);
    scale *= 2;
  }
  const double tangent = y / x;
  const double square = tangent * tangent;
  double sum = 0;
  for (int n = 17; n > 0; n -= 2) sum = 1.0 / n - square * sum;
  return scale * tangent * sum;
}

}  // namespace

// Taylor's series, nested, about the nearest quarter turn.
SineCosine sine_cosine(double radians) {
  constexpr double quarter_turn = std::numbers::pi / 2;
  const double angle = wrapped(radians);
  const double quarters = std::floor(angle / quarter_turn + 0.5);
  const double rest = angle - quarters * quarter_turn;
  const double square = rest * rest;
  double sine = 1;
  double cosine = 1;
  for (int n = 16; n > 0; n -= 2) {
    sine = 1 - square * (1.0 / (n * (n + 1))) * sine;
    cosine = 1 - square * (1.0 / (n * (n - 1))) * cosine;
  }
  sine *= rest;
  switch (static_cast<int>(quarters)) {
    case 0:
      return {sine, cosine};
    case 1:
      return {cosine, -sine};
    case -1:
      return {-cosine, sine};
    default:
      return {-sine, -cosine};
  }
}

double arctangent(double y, double x) {
  // Scaled so that no square overflows or vanishes. The larger is then 1, even if it is infinite.
  const double larger = std::max(std::abs(x), std::abs(y));
  const auto scaled = [&](double side) { return side == larger ? 1 : side / larger; };
  const double rise = y == 0 ? 0 : scaled(std::abs(y));
  const double acute = rise == 0 ? 0 : angle_of_point(scaled(std::abs(x)), rise);
  return std::copysign(std::signbit(x) ? std::numbers::pi - acute : acute, y);
}

double decay(double x) {
  if (x <= 0) return 1;
  // Short of the denormals, which some processors are set to flush.
  if (!(x < 700)) return 0;
  // ln 2 in two parts, the first short enough that its multiples are exact.
  constexpr double ln2_head = 0x1.62e42fep-1;
  constexpr double ln2_tail = 0x1.f473de6af278fp-30;
  const double halvings = std::floor(x * std::numbers::log2e + 0.5);
  const double rest = (halvings * ln2_head - x) + halvings * ln2_tail;
  double sum = 1;
  for (int n = 13; n > 0; --n) sum = 1 + rest * (1.0 / n) * sum;
  return std::ldexp(sum, -static_cast<int>(halvings));
}

double wrapped(double radians) {
  constexpr double pi = std::numbers::pi;
  if (std::abs(radians) <= pi) return radians;
  if (!std::isfinite(radians)) return 0;
  const double rest = std::fmod(radians, 2 * pi);  // which never rounds
  if (std::abs(rest) <= pi) return rest;
  return rest > 0 ? rest - 2 * pi : rest + 2 * pi;
}

Quat rotation_by(Vec3 turn) {
  const double angle = length(turn);
  if (!(angle > 0) || !std::isfinite(angle)) return no_rotation;
  const SineCosine half = sine_cosine(angle / 2);
  const Vec3 axis = turn * (half.sine / angle);
  return {axis.x, axis.y, axis.z, half.cosine};
}

Vec3 turn_of(Quat rotation) {
  const Vec3 axis{rotation.x, rotation.y, rotation.z};
  const double sine = length(axis);
  if (!(sine > 0) || !std::isfinite(sine + rotation.w)) return {};
  const double angle = 2 * angle_of_point(std::abs(rotation.w), sine);
  return axis * ((rotation.w < 0 ? -angle : angle) / sine);
}

Quat slerp(Quat from, Quat to, double share) {
  if (share == 0 || from == to) return from;
  if (share == 1) return to;
  return rotation_by(turn_of(to * inverse(from)) * share) * from;
}

}  // namespace retcon::core
