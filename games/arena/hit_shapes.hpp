// What a shot can touch, around each entity's position and turned with it.
#pragma once

#include "arena/map.hpp"
#include "arena/state.hpp"
#include "retcon/hits.hpp"

namespace arena {

enum Part : std::uint32_t { hull_part, engine_part, turret_part };

inline constexpr Vec2 half_hull = {1.1F, 0.9F};
inline constexpr float engine_length = 0.4F;  // of the hull, at its back
inline constexpr float barrel_length = 1.7F;
inline constexpr float barrel_radius = 0.2F;
inline constexpr double tank_hit_radius = 2;
inline constexpr Vec2 half_rotor = {4.4F, 0.15F};

// Of these fields only the turret is rewound. So a tank that is a wreck by now takes no hit.
inline void shape_tank(const Tank& tank, retcon::Shapes& shapes) {
  if (tank.health == 0) return;
  const auto section = [](double back, double front, Part part) {
    return retcon::box({(back + front) / 2, 0, -0.4}, {(front - back) / 2, half_hull.y, 0.6},
                       retcon::no_rotation, part);
  };
  const double firewall = engine_length - half_hull.x;
  shapes.add(section(firewall, half_hull.x, hull_part));
  shapes.add(section(-half_hull.x, firewall, engine_part));

  const float bearing = tank.turret - tank.hull;
  const float half_length = (barrel_length - barrel_radius) / 2;
  // A capsule lies along y until it is turned.
  shapes.add(retcon::capsule(spatial(heading(bearing) * half_length), half_length, barrel_radius,
                             rotation(bearing - pi / 2), turret_part));
}

inline void shape_rotor(const Rotor& /*rotor*/, retcon::Shapes& shapes) {
  shapes.add(retcon::box({}, {half_rotor.x, half_rotor.y, wall_top}));
}

}  // namespace arena
