// Casts against a box that is centred on the origin and not turned.
#pragma once

#include <array>

#include "geometry/touch.hpp"

namespace retcon::core {

struct TurnedBox {
  Vec3 centre;
  std::array<Vec3, 3> axes;  // unit vectors
  Vec3 half_size;
};

std::optional<Touch> cast_rod_at_box(const Rod& moving, Vec3 path, Vec3 half_size);
std::optional<Touch> cast_box_at_box(const TurnedBox& moving, Vec3 path, Vec3 half_size);

}  // namespace retcon::core
