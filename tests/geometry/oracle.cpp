#include "oracle.hpp"

#include <limits>

namespace geometry_test {

double gap_between(const Solid& a, const Solid& b) {
  Solid both = a;
  both.centre = a.centre - b.centre;
  both.radius += b.radius;
  for (int i = 0; i < b.count; ++i) both.widen(b.arms[i]);

  double widest = -std::numeric_limits<double>::infinity();
  const auto measure = [&](Vec3 direction) {
    const double size = retcon::length(direction);
    if (size < 1e-100) return;
    const double towards = retcon::dot(direction, both.centre) > 0 ? -1 : 1;
    widest = std::max(widest, -both.furthest(direction * (towards / size)));
  };
  // For solids so thin that nothing below gives a direction.
  for (const Vec3 axis : {Vec3{1, 0, 0}, Vec3{0, 1, 0}, Vec3{0, 0, 1}}) {
    measure(axis);
    for (int i = 0; i < both.count; ++i) measure(retcon::cross(both.arms[i], axis));
  }
  for (int i = 0; i < both.count; ++i) {
    for (int j = 0; j < i; ++j) measure(retcon::cross(both.arms[i], both.arms[j]));
  }
  for (int signs = 0; signs < 1 << both.count; ++signs) {
    Vec3 corner = both.centre;
    for (int i = 0; i < both.count; ++i) {
      corner = corner + both.arms[i] * ((signs >> i & 1) != 0 ? 1 : -1);
    }
    measure(corner);
    for (int i = 0; i < both.count; ++i) {
      if ((signs >> i & 1) != 0) continue;
      measure(retcon::cross(both.arms[i], retcon::cross(corner, both.arms[i])));
    }
  }
  return widest;
}

}  // namespace geometry_test
