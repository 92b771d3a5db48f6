#pragma once

#include "arena/art/look.hpp"
#include "arena/pulse_button.hpp"
#include "window/program.hpp"

namespace arena {

// What the view does not say about the local player.
struct Dashboard {
  int player = retcon::no_player;
  retcon::Tick tick = 0;
  bool bot_plays = false;
  bool congested = false;
  ButtonFace pulse = {};
};

// The scoreboard, with the leader first, and the local player's gauges and line at the bottom.
void draw_hud(Canvas& canvas, const window::Frame& frame, const Dashboard& dashboard);

}  // namespace arena
