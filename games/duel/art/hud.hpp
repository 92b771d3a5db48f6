#pragma once

#include <array>
#include <string>

#include "duel/art/stage.hpp"

namespace duel {

// Who plays each fighter, such as "YOU" or "BOT".
using Captions = std::array<std::string, players>;

// Health, power, the clock, the score and the announcer's calls.
void draw_hud(Canvas& canvas, const retcon::View& view, const Captions& captions);

}  // namespace duel
