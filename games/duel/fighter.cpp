#include "duel/fighter.hpp"

#include <algorithm>
#include <cstdlib>

#include "duel/attacks.hpp"
#include "duel/effects.hpp"

namespace duel {
namespace {

constexpr Fixed forward_speed = fixed(5);
constexpr Fixed backward_speed = fixed(4);
constexpr Fixed leap_speed = fixed(6);
constexpr Fixed jump_speed = fixed(19);
constexpr Fixed gravity = fixed(1);
constexpr Fixed slide_kept = fixed(85, 100);
constexpr Fixed personal_space = fixed(84);
constexpr Fixed vault_height = fixed(120);
constexpr int tap_memory_ticks = 8;
constexpr int lie_ticks = 22;
// A multiple of every looping animation's length, and far from overflow.
constexpr int action_ticks_wrap = 7200;

int sign(int value) { return std::clamp(value, -1, 1); }

void remember_tap(Fighter& fighter, const Input& input) {
  if (input.punch || input.kick || input.fireball) {
    fighter.tap = input.fireball ? Tap::fireball : input.kick ? Tap::kick : Tap::punch;
    fighter.tap_ticks = tap_memory_ticks;
  } else if (fighter.freeze_ticks == 0 && fighter.tap != Tap::none && --fighter.tap_ticks == 0) {
    fighter.tap = Tap::none;
  }
}

bool has_fireball(const retcon::World& world, int player) {
  for (const auto ball : world.each<Fireball>()) {
    if (ball.controller() == player) return true;
  }
  return false;
}

void throw_fireball(retcon::World& world, int player, Fighter& fighter) {
  const bool great = fighter.power == full_power;
  if (great) fighter.power = 0;
  world.spawn(Fireball{fighter.x + fighter.facing * fixed(90), fighter.facing, great}, player);
  world.emit(
      LongSound{great ? LongSound::Cue::great_fireball : LongSound::Cue::fireball, fighter.x},
      by_fighter(world, player));
}

// On the tick in which an attack's start-up ends.
void release(retcon::World& world, int player, Fighter& fighter) {
  const retcon::Cause cause = by_fighter(world, player);
  if (fighter.action == Action::cast) {
    throw_fireball(world, player, fighter);
  } else if (fighter.action == Action::burst) {
    world.emit(Shockwave{fighter.x}, cause);
    world.emit(LongSound{LongSound::Cue::shockwave, fighter.x}, cause);
  } else {
    world.emit(ShortSound{ShortSound::Cue::swish, fighter.x}, cause);
  }
}

Action ground_attack(Tap tap, bool crouching) {
  if (tap == Tap::fireball) return Action::cast;
  if (tap == Tap::kick) return crouching ? Action::sweep : Action::kick;
  return crouching ? Action::uppercut : Action::jab;
}

// A strike that connected may be cut short by a stronger one, which is what makes combos.
bool can_chain(const Fighter& fighter, Action next) {
  if (!fighter.struck) return false;
  if (fighter.action == Action::jab) return next != Action::jab;
  return fighter.action == Action::kick && next == Action::cast;
}

void hold(Fighter& fighter, Action action) {
  if (fighter.action != action) begin_action(fighter, action);
}

void move_freely(Fighter& fighter, const Input& input) {
  const int direction = sign(input.move);
  fighter.velocity_x = 0;
  if (input.block) {
    hold(fighter, input.crouch ? Action::low_block : Action::block);
  } else if (input.jump) {
    begin_action(fighter, Action::jump);
    fighter.velocity_x = direction * leap_speed;
    fighter.velocity_y = jump_speed;
  } else if (input.crouch) {
    hold(fighter, Action::crouch);
  } else {
    hold(fighter, direction == 0 ? Action::stand : Action::walk);
    fighter.velocity_x = direction * (direction == fighter.facing ? forward_speed : backward_speed);
  }
}

void obey(const retcon::World& world, int player, Fighter& fighter, const Input& input) {
  if (fighter.tap == Tap::fireball && has_fireball(world, player)) fighter.tap = Tap::none;
  const bool tapped = fighter.tap != Tap::none;
  const Action attack = ground_attack(fighter.tap, input.crouch);

  if (is_ready(fighter)) {
    const Fixed to_opponent = fighter_of(world, opponent_of(player)).x - fighter.x;
    if (to_opponent != 0) fighter.facing = static_cast<std::int8_t>(sign(to_opponent));
    fighter.combo_hits = 0;
    if (tapped) {
      begin_attack(fighter, attack);
    } else {
      move_freely(fighter, input);
    }
  } else if (fighter.action == Action::block || fighter.action == Action::low_block) {
    hold(fighter, input.crouch ? Action::low_block : Action::block);
  } else if (tapped && fighter.action == Action::jump && attack != Action::cast) {
    begin_attack(fighter, Action::air_kick);
  } else if (tapped && can_chain(fighter, attack)) {
    begin_attack(fighter, attack);
  }
}

void finish_action(Fighter& fighter) {
  if (const Attack* attack = attack_of(fighter.action)) {
    if (fighter.action_ticks < attack->total_ticks()) return;
    begin_action(fighter, fighter.y > 0 ? Action::jump : Action::stand);
  } else if (fighter.action == Action::lie) {
    if (fighter.action_ticks >= lie_ticks && fighter.health > 0) {
      begin_action(fighter, Action::rise);
    }
  } else if ((fighter.action == Action::reel && fighter.stun_ticks == 0) ||
             (fighter.action == Action::rise && fighter.action_ticks >= rise_ticks)) {
    begin_action(fighter, Action::stand);
  }
}

void travel(retcon::World& world, int player, Fighter& fighter) {
  fighter.x += fighter.velocity_x;
  if (fighter.y == 0 && fighter.velocity_y == 0) {
    if (fighter.action != Action::walk) {
      fighter.velocity_x = fix16_mul(fighter.velocity_x, slide_kept);
    }
    return;
  }
  const retcon::Cause cause = by_fighter(world, player);
  if (fighter.y == 0 && fighter.action == Action::jump) {
    world.emit(ShortSound{ShortSound::Cue::jump, fighter.x}, cause);
  }
  fighter.y += fighter.velocity_y;
  fighter.velocity_y -= gravity;
  if (fighter.y > 0) return;
  fighter.y = 0;
  fighter.velocity_y = 0;
  begin_action(fighter, fighter.action == Action::fall ? Action::lie : Action::stand);
  world.emit(Dust{fighter.x}, cause);
  world.emit(ShortSound{ShortSound::Cue::landing, fighter.x}, cause);
}

}  // namespace

void begin_action(Fighter& fighter, Action action) {
  fighter.action = action;
  fighter.action_ticks = 0;
  fighter.struck = false;
}

void begin_attack(Fighter& fighter, Action attack) {
  begin_action(fighter, attack);
  fighter.tap = Tap::none;
  if (fighter.y == 0) fighter.velocity_x = 0;
}

bool is_down(const Fighter& fighter) {
  const Action action = fighter.action;
  return action == Action::fall || action == Action::lie || action == Action::rise;
}

bool is_ready(const Fighter& fighter) {
  switch (fighter.action) {
    case Action::stand:
    case Action::walk:
    case Action::crouch:
    case Action::block:
    case Action::low_block:
      return fighter.stun_ticks == 0;
    default:
      return false;
  }
}

void step_fighter(retcon::World& world, int player, const Input& input) {
  Fighter& fighter = fighter_of(world, player);
  remember_tap(fighter, input);
  if (fighter.freeze_ticks > 0) {
    --fighter.freeze_ticks;
    return;
  }
  if (++fighter.action_ticks == action_ticks_wrap) fighter.action_ticks = 0;
  if (fighter.stun_ticks > 0) --fighter.stun_ticks;
  finish_action(fighter);
  obey(world, player, fighter, input);
  const Attack* attack = attack_of(fighter.action);
  if (attack != nullptr && fighter.action_ticks == attack->startup_ticks) {
    release(world, player, fighter);
  }
  travel(world, player, fighter);
}

void separate(Fighter& first, Fighter& second) {
  for (Fighter* fighter : {&first, &second}) fighter->x = std::clamp(fighter->x, -wall_x, wall_x);
  if (std::abs(first.x - second.x) >= personal_space) return;
  if (std::abs(first.y - second.y) >= vault_height) return;

  const int side = first.x == second.x ? first.facing : sign(second.x - first.x);
  const Fixed half = personal_space / 2;
  const Fixed middle = std::clamp((first.x + second.x) / 2, half - wall_x, wall_x - half);
  first.x = middle - side * half;
  second.x = middle + side * half;
}

}  // namespace duel
