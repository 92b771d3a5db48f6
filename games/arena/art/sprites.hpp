// The things that move, drawn in metres.
#pragma once

#include <cstdint>

#include "arena/art/look.hpp"
#include "arena/state.hpp"

namespace arena {

// What the eye remembers of a tank from earlier frames.
struct TankMotion {
  double travelled = 0;  // which turns the tracks
  double recoil = 0;     // 1 just after a shot, and fading
  double flash = 0;      // likewise after a hit
};

struct Burst {
  enum class Kind { muzzle, impact, explosion, arrival };

  Kind kind;
  Point at;
  Color color;
  double began_seconds;
  std::uint64_t seed;
};

void draw_tank(Canvas& canvas, const Tank& tank, Color color, const TankMotion& motion);
void draw_fire(Canvas& canvas, Point at, double seconds);
void draw_shell(Canvas& canvas, const Shell& shell, Color color, double metres_flown);
// Returns false once it is over.
bool draw_burst(Canvas& canvas, const Burst& burst, double seconds);

}  // namespace arena
