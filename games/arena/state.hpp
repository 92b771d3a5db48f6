// The entities of a battle. Lengths are in metres, speeds in metres a second and angles in radians.
#pragma once

#include <cstdint>

#include "arena/vec2.hpp"

namespace arena {

inline constexpr int ticks_per_second = 60;
inline constexpr float tick_seconds = 1.0F / ticks_per_second;

inline constexpr float tank_radius = 1;
inline constexpr float forward_speed = 7;
inline constexpr float reverse_speed = 5;
inline constexpr int full_health = 100;
inline constexpr int respawn_ticks = 2 * ticks_per_second;

inline constexpr int full_ammo = 5;
inline constexpr int ticks_between_shots = 20;
inline constexpr int ticks_per_new_shell = 50;
inline constexpr float shell_speed = 30;
inline constexpr int shell_damage = 20;

// One life of a player. The next is a new entity, so nothing glides from a wreck to a respawn.
struct Tank {
  Vec2 position;
  Vec2 velocity;
  float hull = 0;
  float turret = 0;
  std::uint8_t health = full_health;  // at 0 it is a wreck, which blocks nothing
  std::uint8_t wreck_ticks = 0;
  std::uint8_t ammo = full_ammo;
  std::uint8_t reload_ticks = 0;  // until it can fire again
  std::uint8_t refill_ticks = 0;  // spent on making the next shell
};

// Its controller fired it.
struct Shell {
  Vec2 position;
  Vec2 velocity;
};

// Each player has one, from joining to leaving.
struct Score {
  std::uint16_t kills = 0;
  std::uint16_t deaths = 0;
};

}  // namespace arena
