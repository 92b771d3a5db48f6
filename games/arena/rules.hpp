#pragma once

#include "arena/arena.hpp"

namespace arena {

// One tick. It never asks which machine it is on: a client runs all of it too, and Retcon keeps
// only what that client predicts.
void step_battle(retcon::World& world, const retcon::Step<Input>& step);

}  // namespace arena
