// The walls and starting points. They never change, so they are no part of the state.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "arena/vec2.hpp"
#include "retcon/collision.hpp"

namespace arena {

// The floor runs this far from its centre at (0, 0).
inline constexpr Vec2 half_floor = {31, 12};
// Heights. A tank's sphere, which has the guns at its centre, just clears the floor.
inline constexpr double floor_level = -1.05;
inline constexpr double wall_top = 0.5;

struct Wall {
  Vec2 low;
  Vec2 high;
};

// The same after half a turn, so neither side is the better one.
inline constexpr std::array<Wall, 13> walls = {{
    {{-1.5, -1.5}, {1.5, 1.5}},
    {{-24, -2.5}, {-22.5, 2.5}},
    {{22.5, -2.5}, {24, 2.5}},
    {{-20, -8}, {-13, -6.5}},
    {{13, 6.5}, {20, 8}},
    {{-18, 4}, {-15, 7}},
    {{15, -7}, {18, -4}},
    {{-11, -2.5}, {-9.5, 3}},
    {{9.5, -3}, {11, 2.5}},
    {{-7.5, 7}, {-1, 8.5}},
    {{1, -8.5}, {7.5, -7}},
    {{-6.5, -8}, {-4, -5.5}},
    {{4, 5.5}, {6.5, 8}},
}};

inline constexpr std::array<Vec2, 16> starts = {{{-28, -9.5},
                                                 {28, 9.5},
                                                 {-28, 9.5},
                                                 {28, -9.5},
                                                 {-10, -10},
                                                 {10, 10},
                                                 {-11.5, 10},
                                                 {11.5, -10},
                                                 {-17, -1.5},
                                                 {17, 1.5},
                                                 {-5.5, 3.5},
                                                 {5.5, -3.5},
                                                 {-28.5, 0},
                                                 {28.5, 0},
                                                 {-21, 9.5},
                                                 {21, -9.5}}};

// The walls, the floor, and a fence round it that no grenade clears.
inline const retcon::Scenery& scenery() {
  static const retcon::Scenery all = [] {
    std::vector<retcon::Shape> boxes;
    const auto add = [&](retcon::Vec3 low, retcon::Vec3 high) {
      boxes.push_back(retcon::box((low + high) * 0.5, (high - low) * 0.5));
    };
    for (const Wall& wall : walls)
      add(spatial(wall.low, floor_level), spatial(wall.high, wall_top));
    const retcon::Vec3 outer = spatial(half_floor + Vec2{4, 4}, 10);
    add(-outer, {outer.x, outer.y, floor_level});
    add(-outer, {-half_floor.x, outer.y, outer.z});
    add(-outer, {outer.x, -half_floor.y, outer.z});
    add({half_floor.x, -outer.y, -outer.z}, outer);
    add({-outer.x, half_floor.y, -outer.z}, outer);
    return retcon::Scenery::create(boxes).value();
  }();
  return all;
}

// The share of `path` that a circle covers before it touches a wall. Empty if it covers all.
inline std::optional<float> first_wall(Vec2 from, Vec2 path, float radius = 0) {
  const auto contact = scenery()(retcon::sphere(spatial(from), radius), spatial(path));
  return contact ? std::optional(static_cast<float>(contact->share)) : std::nullopt;
}

// The nearest place where a circle is clear of the walls, if its centre is in none.
inline Vec2 clear_of_walls(Vec2 centre, float radius) {
  constexpr int walls_in_a_corner = 2;
  constexpr double gap = 0.001;  // or the same wall would be found again
  for (int i = 0; i < walls_in_a_corner; ++i) {
    const auto contact = scenery()(retcon::sphere(spatial(centre), radius), {});
    if (!contact) break;
    centre = flat(contact->point + contact->normal * (radius + gap));
  }
  return centre;
}

// Where a circle gets to on a way of a few metres, sliding along the walls that it meets.
inline Vec2 slide(Vec2 from, Vec2 to, float radius) {
  if (!first_wall(from, to - from, radius)) return to;
  constexpr int strides = 8;
  const Vec2 stride = (to - from) * (1.0F / strides);
  for (int i = 0; i < strides; ++i) from = clear_of_walls(from + stride, radius);
  return from;
}

}  // namespace arena
