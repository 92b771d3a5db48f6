#include "arena/weapons.hpp"

#include <algorithm>

#include "arena/effects.hpp"
#include "arena/hit_shapes.hpp"
#include "arena/map.hpp"

namespace arena {
namespace {

using retcon::Entity;
using retcon::Receipt;
using retcon::Verdict;
using retcon::World;

// Inside the tank, so that no shell starts beyond a wall that the barrel touches.
constexpr float breech_distance = 0.9F * tank_radius;

constexpr double throw_rise = 11;
// A throw covers as much floor as it would in this long without a bounce.
constexpr float throw_seconds = 1.2F;

retcon::Projectile projectile_of(const Grenade& grenade) {
  return {.position = grenade.position,
          .velocity = grenade.velocity,
          .gravity = {0, 0, -30},
          .radius = grenade_radius,
          .bounces = grenade.bounces,
          .restitution = 0.5,
          .friction = 0.3,
          .position_precision = position_precision,
          .velocity_precision = velocity_precision};
}

Grenade grenade_of(const retcon::Projectile& flight) {
  return {flight.position, flight.velocity, static_cast<std::uint8_t>(flight.bounces)};
}

// A sight is a claim, so it counts only near the true gun and on the same side of every wall.
Sight believed(const Sight& claim, const Tank& tank) {
  const Vec2 shift = claim.from - tank.position;
  // In this order, so that no NaN or huge angle gets any further.
  const bool plausible = length(shift) <= sight_slack_metres && std::abs(claim.angle) <= 2 * pi &&
                         std::abs(wrapped(claim.angle - tank.turret)) <= sight_slack_radians &&
                         !first_wall(tank.position, shift, grenade_radius);
  return plausible ? claim : sight_of(tank);
}

void strike_sparks(World& world, const Receipt& receipt, retcon::Cause cause) {
  const Surface surface =
      receipt.shielded ? Surface::shield : (receipt.hit() ? Surface::armour : Surface::wall);
  world.emit(Sparks{flat(receipt.contact.point), surface}, cause);
}

void fire_beam(World& world, Entity<Tank> tank, const Input& input) {
  const int player = tank.controller();
  const Sight sight = believed(input.sight, *tank);
  retcon::Query query = beam_along(sight);
  query.tag = input.beam;
  const retcon::Moment moment = input.uncompensated ? world.now(player) : world.seen_by(player);
  const Receipt receipt = moment.shoot(query);
  tank->beam_wait_ticks = ticks_between_beams;
  tank->shield_ticks = 0;
  if (receipt.verdict == Verdict::refused) return;
  damage(world, receipt, receipt.contact.part == engine_part ? engine_beam_damage : beam_damage,
         player);
  const double share = receipt.verdict == Verdict::miss ? 1 : receipt.contact.share;
  world.emit(Beam{sight.from, sight.from + flat(query.path * share)}, cause_of(tank));
  if (receipt.verdict != Verdict::miss) strike_sparks(world, receipt, cause_of(tank));
}

void throw_grenade(World& world, Entity<Tank> tank, const Input& input) {
  const Grenade grenade = grenade_of(grenade_along(believed(input.sight, *tank), input.grenade));
  if (!world.spawn(grenade, tank.controller())) return;
  tank->grenade_wait_ticks = ticks_between_grenades;
  tank->shield_ticks = 0;
  world.emit(Fired{Weapon::grenade}, cause_of(tank));
}

void explode(World& world, Entity<Grenade> grenade) {
  const retcon::Vec3 centre = grenade->position;
  const int thrower = grenade.controller();
  const auto scorch = [&](const Receipt& receipt) {
    const retcon::Vec3 way = receipt.tested.position - centre;
    if (scenery()(retcon::sphere(centre, 0), way)) return;
    const double nearness = std::clamp(1 - length(flat(way)) / (blast_radius + 2.0), 0.0, 1.0);
    damage(world, receipt, static_cast<int>(blast_damage * nearness), thrower);
  };
  world.now(thrower).overlap<max_players>(retcon::sphere(centre, blast_radius), scorch,
                                          {.obstacles = true});
  world.emit(Blast{flat(centre)}, {grenade.id(), thrower});
  world.despawn(grenade.id());
}

}  // namespace

void damage(World& world, const Receipt& receipt, int amount, int attacker) {
  const auto victim = world.find<Tank>(receipt.entity);
  if (!receipt.hit() || !victim || !fighting(world)) return;
  const auto lost = static_cast<std::uint8_t>(std::min<int>(amount, victim->health));
  if (lost == 0) return;
  victim->health -= lost;
  world.emit(Damage{lost}, {victim.id(), attacker});
  if (victim->health > 0) return;
  world.emit(Wrecked{}, cause_of(victim));
  // A client may not have received the scores yet.
  if (const auto score = world.controlled_by<Score>(attacker)) ++score->kills;
  if (const auto score = world.controlled_by<Score>(victim.controller())) ++score->deaths;
}

retcon::Query beam_along(const Sight& sight) {
  return retcon::ray(spatial(sight.from), spatial(heading(sight.angle) * beam_range));
}

retcon::Projectile grenade_along(const Sight& sight, int metres) {
  const auto range = static_cast<float>(std::clamp(metres, shortest_throw, longest_throw));
  return projectile_of(
      {spatial(sight.from), spatial(heading(sight.angle) * (range / throw_seconds), throw_rise)});
}

void work_gun(World& world, Entity<Tank> tank, bool trigger) {
  count_down(tank->reload_ticks);
  if (tank->ammo < full_ammo && ++tank->refill_ticks >= ticks_per_new_shell) {
    tank->refill_ticks = 0;
    ++tank->ammo;
  }
  if (!trigger || tank->health == 0 || tank->reload_ticks > 0 || tank->ammo == 0) return;
  const Vec2 along = heading(tank->turret);
  const Shell shell = {tank->position + along * breech_distance, along * shell_speed};
  if (!world.spawn(shell, tank.controller())) return;
  --tank->ammo;
  tank->reload_ticks = ticks_between_shots;
  tank->shield_ticks = 0;
  world.emit(Fired{Weapon::shell}, cause_of(tank));
}

void work_sighted_weapons(World& world, Entity<Tank> tank, const Input& input) {
  count_down(tank->beam_wait_ticks);
  count_down(tank->grenade_wait_ticks);
  if (tank->health == 0) return;
  if (input.beam != 0 && tank->beam_wait_ticks == 0) fire_beam(world, tank, input);
  if (input.grenade != 0 && tank->grenade_wait_ticks == 0) throw_grenade(world, tank, input);
}

// In the present, with no catching up: a shell is the weapon that can be seen coming and dodged.
void fly_shells(World& world) {
  for (const auto shell : world.each<Shell>()) {
    const Vec2 path = shell->velocity * tick_seconds;
    const Receipt receipt =
        world.now(shell.controller()).cast(retcon::ray(spatial(shell->position), spatial(path)));
    if (receipt.verdict == Verdict::miss) {
      shell->position = shell->position + path;
    } else {
      damage(world, receipt, shell_damage, shell.controller());
      strike_sparks(world, receipt, {shell.id(), shell.controller()});
      world.despawn(shell.id());
    }
  }
}

void fly_grenades(World& world) {
  for (const auto grenade : world.each<Grenade>()) {
    if (grenade->landed_ticks > 0) {
      if (++grenade->landed_ticks >= fuse_ticks) explode(world, grenade);
      continue;
    }
    retcon::Projectile flight = projectile_of(*grenade);
    const Receipt receipt = world.now(grenade.controller()).fly(flight, grenade_skips);
    *grenade = grenade_of(flight);
    if (receipt.verdict == Verdict::miss) continue;
    grenade->velocity = {};
    grenade->landed_ticks = 1;
  }
}

}  // namespace arena
