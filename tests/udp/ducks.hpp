// A game of views and shots: ducks fly along lanes, and a player shoots at them in either way.
#pragma once

#include <cstdint>

#include "retcon/retcon.hpp"

namespace retcon::udp_test {

struct Gun {
  bool fire;
  Vec3 at;
};

struct Duck {
  Vec3 position;
};

inline Query shot_at(Vec3 point) { return ray(point + Vec3{0, 10, 0}, {0, -20, 0}); }

// They are so fast that a duck is never where it is drawn.
inline Game<Gun> duck_hunt(int ducks) {
  Game<Gun> game("ducks");
  game.input(field("fire", &Gun::fire).momentary().trigger(), field("at", &Gun::at));
  game.entity<Duck>("duck", ducks, {.preset = Preset::shooter, .hit_radius = 0.25},
                    field("position", &Duck::position).precision(0.001).position());
  game.setup([ducks](World& world, int) {
    for (int lane = 0; lane < ducks; ++lane) world.spawn(Duck{{0, 0, 2.0 * lane}});
  });
  game.step([](World& world, Step<Gun>& step) {
    for (int player = 0; player < step.players(); ++player) {
      const Gun gun = step.input(player);
      if (gun.fire) world.seen_by(player).shoot(shot_at(gun.at));
    }
    for (auto duck : world.each<Duck>()) duck->position.x += 0.5;
  });
  return game;
}

}  // namespace retcon::udp_test
