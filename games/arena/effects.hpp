// What the step tells the eyes and ears. None of it is state. One without a place is at the tank
// that is its cause, wherever that is drawn.
#pragma once

#include <cstdint>

#include "arena/vec2.hpp"

namespace arena {

// A server acts on a tap that is up to this late, so its effect may come that long after the
// client's.
inline constexpr int late_tap_ticks = 15;

enum class Weapon : std::uint8_t { shell, grenade, pulse };
enum class Surface : std::uint8_t { wall, armour, shield };

struct Fired {
  Weapon weapon = Weapon::shell;
};

// The afterglow of a shot that has been judged already.
struct Beam {
  Vec2 from;
  Vec2 to;
};

struct Sparks {
  Vec2 at;
  Surface surface = Surface::wall;
};

// Of a grenade.
struct Blast {
  Vec2 at;
};

// Of a pulse.
struct Shockwave {
  Vec2 at;
};

struct ShieldRaised {};

// Its cause is the victim's tank and the attacking player.
struct Damage {
  std::uint8_t amount = 0;
};

struct Wrecked {};
struct Deployed {};
struct RoundWon {};

}  // namespace arena
