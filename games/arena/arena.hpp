// A top-down tank game. One declaration and one step serve a server, its clients, and peers.
#pragma once

#include <cstdint>

#include "arena/vec2.hpp"
#include "retcon/game.hpp"

namespace arena {

// Further players get no tank.
inline constexpr int max_players = 16;
inline constexpr int aim_steps = 1024;  // in a full turn

// A gun as its player's last frame drew it. That is between two ticks, so no state has it.
struct Sight {
  Vec2 from;
  float angle = 0;

  bool operator==(const Sight&) const = default;
};

// Every value is legal.
struct Input {
  std::int8_t throttle = 0;    // positive drives forward and negative back
  std::int8_t turn = 0;        // positive is clockwise
  std::uint16_t aim = 0;       // where the turret should point, clockwise from the right
  bool uncompensated = false;  // judge the beam in the present, to feel the difference
  // The rest are momentary.
  bool fire = false;         // a shell
  std::uint8_t beam = 0;     // any other number fires it, and is its receipt's tag
  std::uint8_t grenade = 0;  // any other number throws one that many metres
  bool shield = false;
  Sight sight = {};  // for a beam or a grenade; left at zero, they follow the turret

  bool operator==(const Input&) const = default;
};

// All its state is in entities, so one Game serves any number of matches.
retcon::Game<Input> game();

// A bot that never looks at the battle, so an offline run can repeat its inputs.
Input blind_bot(std::uint64_t seed, int player, retcon::Tick tick);

}  // namespace arena

template <>
struct retcon::FieldShape<arena::Sight> {
  using Scalar = float;
  static constexpr std::size_t count = 3;
};
