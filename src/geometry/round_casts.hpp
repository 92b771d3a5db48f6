// Casts against spheres and capsules.
#pragma once

#include "geometry/touch.hpp"

namespace retcon::core {

std::optional<Touch> cast_ball_at_rod(Vec3 from, double radius, Vec3 path, const Rod& target);
// Only where the two sides meet across each other, away from the caps of both.
std::optional<Touch> cast_side_at_side(const Rod& moving, Vec3 path, const Rod& target);
std::optional<Touch> cast_rod_at_rod(const Rod& moving, Vec3 path, const Rod& target);

}  // namespace retcon::core
