// Random shapes, and slow answers about them that share no method with the collider.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <random>

#include "retcon/collision.hpp"

namespace geometry_test {

using retcon::Quat;
using retcon::Shape;
using retcon::Vec3;

// How many times the usual number of random cases to try.
inline int effort() {
  const char* text = std::getenv("RETCON_GEOMETRY_EFFORT");
  return text != nullptr ? std::atoi(text) : 1;
}

inline Quat about(Vec3 unit_axis, double radians) {
  const Vec3 part = unit_axis * std::sin(radians / 2);
  return {part.x, part.y, part.z, std::cos(radians / 2)};
}

// On a grid, sizes and places are halves and turns are eighths, so that faces and edges are often
// parallel or just touch, and sizes are often 0.
class Dice {
 public:
  explicit Dice(std::uint64_t seed, bool on_grid = false) : engine_(seed), on_grid_(on_grid) {}

  double between(double low, double high) {
    const double value = low + (high - low) * static_cast<double>(engine_() >> 11) * 0x1p-53;
    return on_grid_ ? std::round(value * 2) / 2 : value;
  }
  Vec3 vector(double most) {
    return {between(-most, most), between(-most, most), between(-most, most)};
  }
  Vec3 direction() { return retcon::rotated({1, 0, 0}, rotation()); }
  Quat rotation() {
    if (!on_grid_) {
      return retcon::normalised({between(-1, 1), between(-1, 1), between(-1, 1), between(-1, 1)});
    }
    constexpr std::array<Vec3, 3> axes{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    const Vec3 axis = axes[engine_() % 3];
    return about(axis, static_cast<double>(engine_() % 4) * std::atan(1.0));
  }
  // Every size is filled in, as a kind must ignore those that are not its own.
  Shape shape(retcon_shape_kind kind, Vec3 centre) {
    return {kind,
            0,
            centre,
            rotation(),
            {between(0, 2), between(0, 2), between(0, 2)},
            engine_() % 5 == 0 ? 0 : between(0, 1.5)};
  }

 private:
  std::mt19937_64 engine_;
  bool on_grid_;
};

// A shape as all that is within a radius of centre + a * arms[0] + ..., for a, ... in -1 to 1.
struct Solid {
  explicit Solid(const Shape& shape)
      : centre(shape.centre), radius(shape.kind == RETCON_SHAPE_BOX ? 0 : shape.radius) {
    const auto add = [&](Vec3 arm) { arms[count++] = retcon::rotated(arm, shape.rotation); };
    if (shape.kind == RETCON_SHAPE_BOX || shape.kind == RETCON_SHAPE_CAPSULE)
      add({0, shape.half_size.y, 0});
    if (shape.kind == RETCON_SHAPE_BOX) {
      add({shape.half_size.x, 0, 0});
      add({0, 0, shape.half_size.z});
    }
  }

  void widen(Vec3 arm) { arms[count++] = arm; }
  // All that it passes through.
  [[nodiscard]] Solid swept(Vec3 path) const {
    Solid trail = *this;
    trail.centre = centre + path * 0.5;
    trail.widen(path * 0.5);
    return trail;
  }
  // How far it gets in a direction.
  [[nodiscard]] double furthest(Vec3 unit) const {
    double sum = retcon::dot(centre, unit) + radius;
    for (int i = 0; i < count; ++i) sum += std::abs(retcon::dot(arms[i], unit));
    return sum;
  }

  Vec3 centre;
  double radius;
  std::array<Vec3, 7> arms{};
  int count = 0;
};

// The distance between two solids, or less than 0 by the depth of their overlap. That is the widest
// gap along any direction, and this tries all that could be the one: square to two arms, from a
// corner square to one arm, and from a corner.
double gap_between(const Solid& a, const Solid& b);

}  // namespace geometry_test
