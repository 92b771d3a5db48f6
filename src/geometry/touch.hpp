// What the casts of each pair of shapes share. Each is solved outright, with no iteration, and
// about the target's centre, so that its error follows the distance between the two.
#pragma once

#include <optional>

#include "retcon/vector.hpp"

namespace retcon::core {

// The share of a shape's size below which a gap has no direction to speak of.
inline constexpr double hairline = 1e-11;

struct Touch {
  double share;
  double depth;  // how far the two overlap along the normal, if they do at the start
  Vec3 point;
  Vec3 normal;
};

// A capsule, or with no length a sphere.
struct Rod {
  [[nodiscard]] Vec3 end(double side) const { return centre + axis * (side * half_length); }

  Vec3 centre;
  Vec3 axis;  // a unit vector
  double half_length;
  double radius;
};

// Keeps the earlier. Of two parts that overlap at the start, the deeper has the true normal.
inline void keep_first(std::optional<Touch>& first, const std::optional<Touch>& other) {
  if (!other) return;
  if (!first || other->share < first->share ||
      (other->share == first->share && other->depth > first->depth)) {
    first = other;
  }
}

// The touch of A moving along `path` to B, from that of B moving along `-path` to A.
inline std::optional<Touch> reversed(const std::optional<Touch>& touch, Vec3 path) {
  if (!touch) return {};
  return Touch{touch->share, touch->depth,
               touch->point - touch->normal * touch->depth + path * touch->share, -touch->normal};
}

}  // namespace retcon::core
