// The three weapons. The step fires them, and the picture and the bots ask where they would go.
#pragma once

#include "arena/arena.hpp"
#include "arena/state.hpp"
#include "retcon/world.hpp"

namespace arena {

// More than the longest flight.
inline constexpr int longest_throw_ticks = 150;
// A grenade passes all that moves, so nothing can spoil its forecast.
inline constexpr retcon::Skip grenade_skips = {.obstacles = true, .targets = true};

inline Sight sight_of(const Tank& tank) { return {tank.position, tank.turret}; }

inline retcon::Cause cause_of(retcon::Entity<Tank> tank) { return {tank.id(), tank.controller()}; }

inline bool fighting(const retcon::View& view) {
  const auto round = view.first<Round>();
  return !round || round->phase == Round::Phase::fight;
}

// Harms the tank that a receipt hit, if any, and scores its death.
void damage(retcon::World& world, const retcon::Receipt& receipt, int amount, int attacker);

retcon::Query beam_along(const Sight& sight);
// On open floor it lands about `metres` away.
retcon::Projectile grenade_along(const Sight& sight, int metres);

// Each reloads, and fires if its trigger is pulled and it is ready.
void work_gun(retcon::World& world, retcon::Entity<Tank> tank, bool trigger);
void work_sighted_weapons(retcon::World& world, retcon::Entity<Tank> tank, const Input& input);

void fly_shells(retcon::World& world);
void fly_grenades(retcon::World& world);

}  // namespace arena
