// A game that uses all that can travel, and checks what it is given.
#pragma once

#include <array>

#include "retcon/retcon.hpp"

namespace retcon::fuzz {

struct Pad {
  std::int8_t x;
  bool fire;
  std::uint16_t buttons;
  float aim;
};

// Its state outside the entities, which it has in every mode but a server's.
struct Outside {
  std::array<std::uint8_t, 700> soil{};
  std::uint64_t weather = 0;
  bool has_strayed = false;
};

// The step of `stray_tick` goes wrong, if there is one, until the machine is told of a desync.
Game<Pad> make_game(Mode mode, Outside& outside, Tick stray_tick = -1);

// Takes all that a match has for its game, and draws a frame.
void observe(Match& match, Outside& outside);
// What a player does between ticks: requests, shots, messages and edits.
void act(Match& match, int player, int frame);

}  // namespace retcon::fuzz
