// The skill: a pulse that harms and jams every tank nearby. It is a request and not an input, as
// whether it works depends on what only the server knows, and the player is owed the reason.
#pragma once

#include <cstdint>

#include "retcon/world.hpp"

namespace arena {

struct Pulse {};

// Why the step rejects one.
enum class Fizzle : std::uint8_t { destroyed, jammed, nobody_near, round_over };

// For any Answer::reason, Retcon's own too.
const char* fizzle_text(int reason);

// Whether another tank is within a pulse's reach of that player's, and not behind a wall.
bool anyone_in_reach(const retcon::View& view, int player);

void answer_pulses(retcon::World& world);

}  // namespace arena
