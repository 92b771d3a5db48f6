// A top-down tank game. One declaration and one step serve a server, its clients, and peers.
#pragma once

#include <cstdint>

#include "retcon/game.hpp"

namespace arena {

// Further players get no tank.
inline constexpr int max_players = 16;
inline constexpr int aim_steps = 1024;  // in a full turn

// The fields are declared in this order, under these names. Every value is legal.
struct Input {
  std::int8_t throttle = 0;  // positive drives forward and negative back
  std::int8_t turn = 0;      // positive is clockwise
  std::uint16_t aim = 0;     // where the turret should point, clockwise from the right
  bool fire = false;         // declared momentary

  bool operator==(const Input&) const = default;
};

// All its state is in entities, so one Game serves any number of matches.
retcon::Game<Input> game();

// A bot that never looks at the battle, so an offline run can repeat its inputs.
Input blind_bot(std::uint64_t seed, int player, retcon::Tick tick);

}  // namespace arena
