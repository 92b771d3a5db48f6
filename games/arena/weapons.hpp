#pragma once

#include "arena/state.hpp"
#include "retcon/world.hpp"

namespace arena {

// Reloads, and fires if the trigger is pulled and the gun is ready.
void work_gun(retcon::World& world, retcon::Entity<Tank> tank, bool trigger);
void fly_shells(retcon::World& world);

}  // namespace arena
