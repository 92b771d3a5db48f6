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

// Health is never delayed, so it reaches 0 before the view shows the blow. This does not.
inline bool looks_wrecked(const Tank& tank) { return tank.wreck_ticks > 0; }

void draw_tank(Canvas& canvas, const Tank& tank, Color color, const TankMotion& motion);
void draw_fire(Canvas& canvas, Point at, double seconds);
void draw_shell(Canvas& canvas, const Shell& shell, Color color, double metres_flown);
void draw_shield(Canvas& canvas, const Tank& tank, double seconds);
void draw_rotor(Canvas& canvas, const Rotor& rotor, double seconds);
void draw_bolt(Canvas& canvas, Point from, Point to, std::uint64_t seed, Color color);
void draw_jam(Canvas& canvas, const Tank& tank, double seconds);
void draw_grenade(Canvas& canvas, const Grenade& grenade, Color color);
// A grenade's place after each tick, and the reach of its blast.
void draw_arc(Canvas& canvas, std::span<const retcon::Vec3> points, Color color);

}  // namespace arena
