// The entities of a duel. Lengths are in pixels from the middle of the floor, with y up.
#pragma once

#include <libfixmath/fix16.h>

#include <array>
#include <cstdint>

#include "duel/duel.hpp"

namespace duel {

using Fixed = fix16_t;

constexpr Fixed fixed(int numerator, int denominator = 1) {
  return numerator * fix16_one / denominator;
}

inline constexpr int ticks_per_second = 60;
inline constexpr int full_health = 100;
inline constexpr int full_power = 100;
inline constexpr int intro_ticks = 70;
inline constexpr int fight_ticks = 45 * ticks_per_second;
inline constexpr int outro_ticks = 160;
inline constexpr int rise_ticks = 16;
inline constexpr Fixed wall_x = fixed(520);
inline constexpr std::int8_t nobody = -1;

enum class Action : std::uint8_t {
  stand,
  walk,
  crouch,
  jump,
  block,
  low_block,
  jab,
  kick,
  uppercut,
  sweep,
  air_kick,
  cast,
  burst,
  reel,  // hit stun
  fall,
  lie,
  rise,
  cheer
};

enum class Tap : std::uint8_t { none, punch, kick, fireball };

// Its controller is its player.
struct Fighter {
  Fixed x = 0;
  Fixed y = 0;
  Fixed velocity_x = 0;
  Fixed velocity_y = 0;
  std::int8_t facing = 1;
  Action action = Action::stand;
  std::int16_t action_ticks = 0;  // since the action began
  std::int16_t stun_ticks = 0;    // left before it may act
  std::int16_t freeze_ticks = 0;  // left of the pause that gives a hit its weight
  bool struck = false;            // this attack has connected, and cannot again
  Tap tap = Tap::none;            // pressed a little early, and waiting for its turn
  std::int8_t tap_ticks = 0;
  std::int16_t health = full_health;
  std::int16_t combo_hits = 0;  // taken without a chance to act
  std::int16_t power = 0;       // pays for a burst; when full, the next fireball is a great one
  bool absent = false;
  std::uint8_t resets = 0;  // to its corner, so that no frame shows it on the way
};

// Its controller is the player who threw it.
struct Fireball {
  Fixed x = 0;
  std::int8_t direction = 1;
  bool great = false;
  std::int16_t age_ticks = 0;
};

struct Round {
  enum class Stage : std::uint8_t { intro, fight, knockout, time_up, forfeit };

  std::int32_t number = 1;
  Stage stage = Stage::intro;
  std::int16_t stage_ticks = 0;
  std::int16_t ticks_left = fight_ticks;
  std::int8_t winner = nobody;
  bool decisive = false;  // the match ends with this round
  std::array<std::int32_t, players> wins = {};
};

template <bool Writable>
auto fighter_entity(const retcon::BasicWorld<Writable>& world, int player) {
  // Both are spawned first, in player order, and never despawned.
  auto fighter = world.template each<Fighter>().begin();
  if (player == 1) ++fighter;
  return *fighter;
}

template <bool Writable>
auto& fighter_of(const retcon::BasicWorld<Writable>& world, int player) {
  return *fighter_entity(world, player);
}

constexpr int opponent_of(int player) { return 1 - player; }

}  // namespace duel
