// The step's geometry. It uses only operations that IEEE 754 defines to the last bit, so peers
// agree on any processor. libm's sine and cosine would not.
#pragma once

#include <cmath>
#include <cstddef>
#include <numbers>

#include "retcon/field.hpp"
#include "retcon/vector.hpp"

namespace arena {

inline constexpr float pi = std::numbers::pi_v<float>;

// x runs right and y down, so angles run clockwise.
struct Vec2 {
  float x = 0;
  float y = 0;

  bool operator==(const Vec2&) const = default;
};

constexpr Vec2 operator+(Vec2 a, Vec2 b) { return {a.x + b.x, a.y + b.y}; }
constexpr Vec2 operator-(Vec2 a, Vec2 b) { return {a.x - b.x, a.y - b.y}; }
constexpr Vec2 operator*(Vec2 a, float scale) { return {a.x * scale, a.y * scale}; }
constexpr float dot(Vec2 a, Vec2 b) { return a.x * b.x + a.y * b.y; }
inline float length(Vec2 a) { return std::sqrt(dot(a, a)); }

// The same direction, within +-pi.
constexpr float wrapped(float radians) {
  while (radians > pi) radians -= 2 * pi;
  while (radians < -pi) radians += 2 * pi;
  return radians;
}

// Within 0.00001 of the true value.
constexpr float sine(float radians) {
  float x = wrapped(radians);
  if (x > pi / 2) x = pi - x;
  if (x < -pi / 2) x = -pi - x;
  const float square = x * x;
  return x * (1 - square / 6 * (1 - square / 20 * (1 - square / 42 * (1 - square / 72))));
}

constexpr Vec2 heading(float radians) { return {sine(radians + pi / 2), sine(radians)}; }

// Hit tests have three dimensions, with the guns at a height of 0.
constexpr retcon::Vec3 spatial(Vec2 a, double height = 0) { return {a.x, a.y, height}; }
constexpr Vec2 flat(retcon::Vec3 a) { return {static_cast<float>(a.x), static_cast<float>(a.y)}; }

inline retcon::Quat rotation(float radians) {
  const Vec2 half = heading(radians / 2);
  return retcon::normalised({0, 0, half.y, half.x});
}

}  // namespace arena

template <>
struct retcon::FieldShape<arena::Vec2> {
  using Scalar = float;
  static constexpr std::size_t count = 2;
};
