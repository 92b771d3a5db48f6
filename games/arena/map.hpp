// The walls and starting points. They never change, so they are no part of the state.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "arena/vec2.hpp"

namespace arena {

// The floor runs this far from its centre at (0, 0).
inline constexpr Vec2 half_floor = {31, 12};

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

// The nearest place to `centre` where a circle is clear of the walls and on the floor.
inline Vec2 clear_of_walls(Vec2 centre, float radius) {
  const auto within = [](Vec2 point, Vec2 low, Vec2 high) {
    return Vec2{std::clamp(point.x, low.x, high.x), std::clamp(point.y, low.y, high.y)};
  };
  for (const Wall& wall : walls) {
    const Vec2 nearest = within(centre, wall.low, wall.high);
    const float distance = length(centre - nearest);
    if (distance > 0 && distance < radius) {
      centre = nearest + (centre - nearest) * (radius / distance);
    }
  }
  const Vec2 reach = half_floor - Vec2{radius, radius};
  return within(centre, reach * -1, reach);
}

// The share of `path` that can be covered from `from` before coming within `margin` of a wall or
// of the floor's edge. Empty if all of it can.
inline std::optional<float> first_wall(Vec2 from, Vec2 path, float margin = 0) {
  // The shares of the path between which it is inside a box.
  const auto inside = [&](Vec2 low, Vec2 high) {
    std::pair<float, float> span = {0, 2};
    for (const auto axis : {&Vec2::x, &Vec2::y}) {
      if (path.*axis != 0) {
        const float to_low = (low.*axis - from.*axis) / path.*axis;
        const float to_high = (high.*axis - from.*axis) / path.*axis;
        span = {std::max(span.first, std::min(to_low, to_high)),
                std::min(span.second, std::max(to_low, to_high))};
      } else if (from.*axis < low.*axis || from.*axis > high.*axis) {
        span.second = -1;
      }
    }
    return span;
  };
  const Vec2 pad = {margin, margin};
  float first = std::max(inside(pad - half_floor, half_floor - pad).second, 0.0F);
  for (const Wall& wall : walls) {
    const auto [enters, exits] = inside(wall.low - pad, wall.high + pad);
    if (enters <= exits) first = std::min(first, enters);
  }
  return first <= 1 ? std::optional(first) : std::nullopt;
}

}  // namespace arena
