// The entities of a battle. Lengths are in metres, speeds in metres a second and angles in radians.
#pragma once

#include <cstdint>

#include "arena/vec2.hpp"

namespace arena {

inline constexpr int ticks_per_second = 60;
inline constexpr float tick_seconds = 1.0F / ticks_per_second;
inline constexpr int ticks_between_snapshots = 2;

inline constexpr double position_precision = 0.001;
inline constexpr double velocity_precision = 0.01;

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

inline constexpr int ticks_between_beams = 60;
inline constexpr float beam_range = 40;
inline constexpr int beam_damage = 20;
inline constexpr int engine_beam_damage = 35;
// How far a Sight may be from the true gun: about eight ticks of driving, and four of swinging.
inline constexpr float sight_slack_metres = 1;
inline constexpr float sight_slack_radians = 0.5F;

inline constexpr int ticks_between_grenades = 4 * ticks_per_second;
inline constexpr int shortest_throw = 4;
inline constexpr int longest_throw = 22;
inline constexpr float grenade_radius = 0.25F;
inline constexpr int grenade_bounces = 2;
inline constexpr int fuse_ticks = 15;  // from landing
inline constexpr float blast_radius = 3;
inline constexpr int blast_damage = 70;  // at its centre

inline constexpr int spawn_shield_ticks = 90;
inline constexpr int raised_shield_ticks = 45;
inline constexpr int ticks_between_shields = 4 * ticks_per_second;

inline constexpr int pulse_cooldown_ms = 6000;
inline constexpr float pulse_radius = 6;
inline constexpr int pulse_damage = 25;
inline constexpr int pulse_jam_ticks = 3 * ticks_per_second;

inline constexpr int kills_to_win = 10;
inline constexpr int truce_ticks = 4 * ticks_per_second;

inline constexpr int rotor_turn_ticks = 12 * ticks_per_second;

constexpr void count_down(std::uint8_t& ticks) {
  if (ticks > 0) --ticks;
}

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
  std::uint8_t shield_ticks = 0;  // for which nothing harms it, unless it fires
  std::uint8_t beam_wait_ticks = 0;
  std::uint8_t grenade_wait_ticks = 0;
  std::uint8_t shield_wait_ticks = 0;
  std::uint8_t jam_ticks = 0;  // for which its own pulse is rejected
};

// Its controller fired it.
struct Shell {
  Vec2 position;
  Vec2 velocity;
};

// Its controller threw it.
struct Grenade {
  retcon::Vec3 position = {};
  retcon::Vec3 velocity = {};
  std::uint8_t bounces = grenade_bounces;  // left
  std::uint8_t landed_ticks = 0;
};

// A curtain of light that turns round the middle. It stops beams and shells, and nothing else.
struct Rotor {
  Vec2 position;
  float angle = 0;
};

// Each player has one, from joining to leaving.
struct Score {
  std::uint16_t kills = 0;
  std::uint16_t deaths = 0;
};

// There is one. In the truce after a win, nothing does harm.
struct Round {
  enum class Phase : std::uint8_t { fight, truce };

  Phase phase = Phase::fight;
  // These two are for a truce.
  std::uint8_t winner = 0;
  std::uint16_t ends_at = 0;  // the low bits of a tick, as a countdown would be news in every one
};

}  // namespace arena
