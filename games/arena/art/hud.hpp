#pragma once

#include "arena/art/look.hpp"

namespace arena {

// The scoreboard, with the leader first, and the local player's gauges and line above `bottom`.
void draw_hud(Canvas& canvas, const retcon::View& view, int player, bool bot_plays, double bottom);

}  // namespace arena
