// The things that move, drawn in metres.
#pragma once

#include <cstdint>
#include <span>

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
  enum class Kind { muzzle, impact, explosion, arrival, blast };

  Kind kind;
  Point at;
  Color color;
  double began_seconds;
  std::uint64_t seed;
};

void draw_tank(Canvas& canvas, const Tank& tank, Color color, const TankMotion& motion);
void draw_fire(Canvas& canvas, Point at, double seconds);
void draw_shell(Canvas& canvas, const Shell& shell, Color color, double metres_flown);
void draw_shield(Canvas& canvas, const Tank& tank, double seconds);
void draw_rotor(Canvas& canvas, const Rotor& rotor, double seconds);
void draw_beam(Canvas& canvas, const Beam& beam, Color color, double age_seconds);
void draw_grenade(Canvas& canvas, const Grenade& grenade, Color color);
// A grenade's place after each tick, and the reach of its blast.
void draw_arc(Canvas& canvas, std::span<const retcon::Vec3> points, Color color);
// Returns false once it is over.
bool draw_burst(Canvas& canvas, const Burst& burst, double seconds);

}  // namespace arena
