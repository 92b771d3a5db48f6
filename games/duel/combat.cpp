#include "duel/combat.hpp"

#include <algorithm>
#include <cstdlib>
#include <optional>

#include "duel/attacks.hpp"
#include "duel/effects.hpp"
#include "duel/fighter.hpp"

namespace duel {
namespace {

constexpr Fixed half_width = fixed(36);
constexpr Fixed standing_height = fixed(225);
constexpr Fixed crouching_height = fixed(150);
constexpr Fixed tucked_legs = fixed(45);
constexpr Fixed toppling_launch = fixed(12);
constexpr Fixed stage_edge_x = fixed(720);
constexpr int heavy_damage = 10;
constexpr int block_relief_ticks = 6;

struct Box {
  Fixed left, right, bottom, top;
};

struct Contact {
  Fixed x, y;
};

std::optional<Contact> touch(const Box& box, const Fighter& target) {
  if (is_down(target)) return {};
  const Action action = target.action;
  const bool low =
      action == Action::crouch || action == Action::low_block || action == Action::sweep;
  const Box overlap = {std::max(box.left, target.x - half_width),
                       std::min(box.right, target.x + half_width),
                       std::max(box.bottom, target.y > 0 ? target.y + tucked_legs : 0),
                       std::min(box.top, target.y + (low ? crouching_height : standing_height))};
  if (overlap.left >= overlap.right || overlap.bottom >= overlap.top) return {};
  return Contact{(overlap.left + overlap.right) / 2, (overlap.bottom + overlap.top) / 2};
}

std::optional<Contact> strike_contact(const Fighter& attacker, const Fighter& target) {
  const Attack* attack = attack_of(attacker.action);
  if (attack == nullptr || attacker.struck || !attack->active_at(attacker.action_ticks)) return {};
  const Fixed tip = attacker.x + attacker.facing * attack->reach;
  const Fixed root = attack->all_round ? 2 * attacker.x - tip : attacker.x;
  return touch({std::min(root, tip), std::max(root, tip), attacker.y + attack->bottom,
                attacker.y + attack->top},
               target);
}

// The way that a strike pushes its target.
std::int8_t thrust_of(const Fighter& attacker, const Fighter& target) {
  if (!attack_of(attacker.action)->all_round || attacker.x == target.x) return attacker.facing;
  return target.x > attacker.x ? 1 : -1;
}

bool is_swept_away(const Fireball& ball, const Fighter& target) {
  return target.action == Action::burst && attacks::burst.active_at(target.action_ticks) &&
         std::abs(ball.x - target.x) < attacks::burst.reach + radius_of(ball);
}

void mark_impact(retcon::World& world, const Spark& spark, retcon::Cause cause) {
  using Cue = ShortSound::Cue;
  const Cue of_hit = spark.kind == Spark::Kind::heavy_hit ? Cue::heavy_hit : Cue::hit;
  world.emit(spark, cause);
  world.emit(ShortSound{spark.kind == Spark::Kind::block ? Cue::block : of_hit, spark.x}, cause);
}

bool blocks(const Fighter& target, Guard guard) {
  return (target.action == Action::block && guard != Guard::crouching) ||
         (target.action == Action::low_block && guard != Guard::standing);
}

void gain_power(Fighter& fighter, int amount) {
  fighter.power = static_cast<std::int16_t>(std::min(fighter.power + amount, full_power));
}

void wound(Fighter& target, const Blow& blow) {
  target.health = static_cast<std::int16_t>(std::max(target.health - blow.damage, 0));
  ++target.combo_hits;
  if (blow.launch > 0 || target.y > 0 || target.health == 0) {
    begin_action(target, Action::fall);
    target.velocity_y = blow.launch > 0 ? blow.launch : toppling_launch;
    target.stun_ticks = 0;
  } else {
    begin_action(target, Action::reel);
    target.stun_ticks = static_cast<std::int16_t>(blow.stun_ticks);
  }
}

void land(retcon::World& world, int attacker, const Blow& blow, Contact at, std::int8_t direction) {
  Fighter& target = fighter_of(world, opponent_of(attacker));
  const bool heavy = blow.damage >= heavy_damage;
  const retcon::Cause cause = by_fighter(world, attacker);
  Spark spark = {heavy ? Spark::Kind::heavy_hit : Spark::Kind::hit, direction, at.x, at.y};
  target.velocity_x = direction * blow.push;
  target.facing = static_cast<std::int8_t>(-direction);
  target.freeze_ticks = heavy ? 8 : 5;
  gain_power(target, blow.damage);
  if (blocks(target, blow.guard)) {
    spark.kind = Spark::Kind::block;
    target.stun_ticks = static_cast<std::int16_t>(blow.stun_ticks - block_relief_ticks);
  } else {
    const auto taken = static_cast<std::int16_t>(std::min<int>(blow.damage, target.health));
    world.emit(Damage{taken, direction, at.x, at.y}, cause);
    wound(target, blow);
    gain_power(fighter_of(world, attacker), 2 * blow.damage);
  }
  mark_impact(world, spark, cause);
}

void resolve_strikes(retcon::World& world) {
  // Both are judged on the fighters as they were, so that a trade favours neither player.
  const std::array before = {fighter_of(world, 0), fighter_of(world, 1)};
  for (int player = 0; player < players; ++player) {
    const auto contact = strike_contact(before[player], before[opponent_of(player)]);
    if (!contact) continue;
    const Blow& blow = attack_of(before[player].action)->blow;
    const std::int8_t thrust = thrust_of(before[player], before[opponent_of(player)]);
    land(world, player, blow, *contact, thrust);

    Fighter& attacker = fighter_of(world, player);
    if (attacker.action != before[player].action) continue;
    const Fighter& target = fighter_of(world, opponent_of(player));
    attacker.struck = true;
    attacker.freeze_ticks = target.freeze_ticks;
    // A cornered target cannot slide away, and would be jabbed for ever.
    if (std::abs(target.x) == wall_x) attacker.velocity_x = -thrust * blow.push;
  }
}

void cancel_if_touching(retcon::World& world, retcon::Entity<Fireball> first,
                        retcon::Entity<Fireball> second) {
  if (std::abs(first->x - second->x) >= radius_of(*first) + radius_of(*second)) return;
  mark_impact(world, {Spark::Kind::heavy_hit, 1, (first->x + second->x) / 2, fireball_y},
              by_fighter(world, first.controller()));
  const bool even = first->great == second->great;
  if (even || !first->great) world.despawn(first.id());
  if (even || !second->great) world.despawn(second.id());
}

}  // namespace

void fly_fireballs(retcon::World& world) {
  std::array<retcon::Entity<Fireball>, players> flying;
  for (const auto ball : world.each<Fireball>()) {
    ball->x += ball->direction * speed_of(*ball);
    ++ball->age_ticks;
    if (std::abs(ball->x) > stage_edge_x) {
      world.despawn(ball.id());
    } else {
      flying[ball.controller()] = ball;
    }
  }
  if (flying[0] && flying[1]) cancel_if_touching(world, flying[0], flying[1]);
}

void resolve_hits(retcon::World& world) {
  resolve_strikes(world);
  for (const auto ball : world.each<Fireball>()) {
    const Fixed radius = radius_of(*ball);
    const Box box = {ball->x - radius, ball->x + radius, fireball_y - radius, fireball_y + radius};
    const int target = opponent_of(ball.controller());
    if (is_swept_away(*ball, fighter_of(world, target))) {
      mark_impact(world, {Spark::Kind::block, ball->direction, ball->x, fireball_y},
                  by_fighter(world, target));
      world.despawn(ball.id());
    } else if (const auto contact = touch(box, fighter_of(world, target))) {
      const Blow& blow = ball->great ? attacks::great_fireball : attacks::fireball;
      land(world, ball.controller(), blow, *contact, ball->direction);
      world.despawn(ball.id());
    }
  }
}

}  // namespace duel
