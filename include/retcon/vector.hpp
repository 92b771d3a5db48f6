// Arithmetic on the C API's vectors. None of it calls the maths library but for square roots, so
// every platform gets the same bits.
#pragma once

#include <cmath>

#include "retcon/common.h"

constexpr retcon_vec3 operator+(retcon_vec3 a, retcon_vec3 b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}
constexpr retcon_vec3 operator-(retcon_vec3 a, retcon_vec3 b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}
constexpr retcon_vec3 operator-(retcon_vec3 a) { return {-a.x, -a.y, -a.z}; }
constexpr retcon_vec3 operator*(retcon_vec3 a, double k) { return {a.x * k, a.y * k, a.z * k}; }
constexpr bool operator==(retcon_vec3 a, retcon_vec3 b) {
  return a.x == b.x && a.y == b.y && a.z == b.z;
}

// Turns by `b`, then by `a`.
constexpr retcon_quat operator*(retcon_quat a, retcon_quat b) {
  return {
      a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y, a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
      a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w, a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z};
}
constexpr bool operator==(retcon_quat a, retcon_quat b) {
  return a.x == b.x && a.y == b.y && a.z == b.z && a.w == b.w;
}

namespace retcon {

using Vec3 = retcon_vec3;
using Quat = retcon_quat;
using Pose = retcon_pose;

inline constexpr Quat no_rotation{0, 0, 0, 1};

constexpr double dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
constexpr Vec3 cross(Vec3 a, Vec3 b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
inline double length(Vec3 a) { return std::sqrt(dot(a, a)); }

constexpr Quat inverse(Quat q) { return {-q.x, -q.y, -q.z, q.w}; }
// No rotation, if `q` has no length.
inline Quat normalised(Quat q) {
  const double size = std::sqrt(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w);
  return size > 0 ? Quat{q.x / size, q.y / size, q.z / size, q.w / size} : no_rotation;
}
constexpr Vec3 rotated(Vec3 v, Quat q) {
  const Vec3 axis{q.x, q.y, q.z};
  const Vec3 twice = cross(axis, v) * 2;
  return v + twice * q.w + cross(axis, twice);
}

}  // namespace retcon
