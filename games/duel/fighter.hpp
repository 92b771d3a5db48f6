// What one fighter does with its input.
#pragma once

#include "duel/state.hpp"

namespace duel {

void begin_action(Fighter& fighter, Action action);
void begin_attack(Fighter& fighter, Action attack);

// On the ground and free to start anything.
[[nodiscard]] bool is_ready(const Fighter& fighter);

// Knocked down, and not yet back on its feet.
[[nodiscard]] bool is_down(const Fighter& fighter);

// Runs one tick of a player's fighter, up to but without hits.
void step_fighter(retcon::World& world, int player, const Input& input);

// Pushes overlapping fighters apart, and keeps both between the walls.
void separate(Fighter& first, Fighter& second);

}  // namespace duel
