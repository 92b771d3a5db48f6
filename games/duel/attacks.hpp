// The timing, reach and effect of every attack.
#pragma once

#include <cstdint>

#include "duel/state.hpp"

namespace duel {

// Which block stops an attack.
enum class Guard : std::uint8_t { any, standing, crouching };

struct Blow {
  int damage = 0;
  int stun_ticks = 0;
  Fixed push = 0;
  Fixed launch = 0;  // upward speed; above zero, it knocks down
  Guard guard = Guard::any;
};

struct Attack {
  int startup_ticks = 0;
  int active_ticks = 0;
  int recovery_ticks = 0;
  // The box that hits, from the attacker's feet.
  Fixed reach = 0;
  Fixed bottom = 0;
  Fixed top = 0;
  Blow blow = {};
  bool all_round = false;  // it reaches as far behind

  [[nodiscard]] constexpr int total_ticks() const {
    return startup_ticks + active_ticks + recovery_ticks;
  }
  [[nodiscard]] constexpr bool active_at(int ticks) const {
    return ticks >= startup_ticks && ticks < startup_ticks + active_ticks;
  }
};

namespace attacks {

inline constexpr Attack jab = {4, 3, 9, fixed(112), fixed(160), fixed(195), {5, 17, fixed(4)}};
inline constexpr Attack kick = {9, 4, 17, fixed(142), fixed(115), fixed(190), {10, 22, fixed(8)}};
inline constexpr Attack uppercut = {
    6, 6, 24, fixed(84), fixed(100), fixed(290), {13, 16, fixed(4), fixed(19)}};
inline constexpr Attack sweep = {
    10, 4, 22, fixed(146), 0, fixed(40), {9, 14, fixed(4), fixed(9), Guard::crouching}};
inline constexpr Attack air_kick = {
    5, 14, 6, fixed(108), fixed(20), fixed(110), {9, 20, fixed(5), 0, Guard::standing}};
// It has no box: the fireball leaves when start-up ends.
inline constexpr Attack cast = {13, 0, 22};
inline constexpr Attack burst = {
    7, 6, 18, fixed(190), 0, fixed(300), {12, 20, fixed(11), fixed(13)}, true};

inline constexpr Blow fireball = {8, 20, fixed(7)};
inline constexpr Blow great_fireball = {22, 26, fixed(10), fixed(14)};

}  // namespace attacks

// Null for an action that is no attack.
constexpr const Attack* attack_of(Action action) {
  switch (action) {
    case Action::jab:
      return &attacks::jab;
    case Action::kick:
      return &attacks::kick;
    case Action::uppercut:
      return &attacks::uppercut;
    case Action::sweep:
      return &attacks::sweep;
    case Action::air_kick:
      return &attacks::air_kick;
    case Action::cast:
      return &attacks::cast;
    case Action::burst:
      return &attacks::burst;
    default:
      return nullptr;
  }
}

inline constexpr Fixed fireball_y = fixed(148);

constexpr Fixed radius_of(const Fireball& ball) { return fixed(ball.great ? 40 : 22); }
constexpr Fixed speed_of(const Fireball& ball) { return fixed(ball.great ? 13 : 9); }

}  // namespace duel
