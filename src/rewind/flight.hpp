// Projectiles. A real one, one that catches up and a forecast all take the same steps.
#pragma once

#include <span>

#include "rewind/referee.hpp"

namespace retcon::core {

struct Flight {
  // For `ticks` of the present or of one moment. Writes a point for each, if `points` has room.
  retcon_receipt fly(retcon_projectile& projectile, std::uint32_t& ticks,
                     std::span<Vec3> points = {}) const;
  retcon_receipt catch_up(retcon_projectile& projectile, std::uint64_t tag) const;

  Referee& referee;
  const World& world;
  const retcon_moment& moment;
  std::uint32_t skip;
};

}  // namespace retcon::core
