// Who hits whom, and what comes of it.
#pragma once

#include "retcon/world.hpp"

namespace duel {

// Moves the fireballs, and lets opposing ones cancel out.
void fly_fireballs(retcon::World& world);

void resolve_hits(retcon::World& world);

}  // namespace duel
