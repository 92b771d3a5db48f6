#include "arena/weapons.hpp"

#include <algorithm>
#include <optional>

#include "arena/map.hpp"

namespace arena {
namespace {

using retcon::Entity;
using retcon::World;

// Inside the tank, so that no shell starts beyond a wall that the barrel touches.
constexpr float breech_distance = 0.9F * tank_radius;

struct Hit {
  float share = 0;    // of the path
  Entity<Tank> tank;  // none for a wall
};

std::optional<float> first_touch(Vec2 from, Vec2 path, const Tank& tank) {
  const Vec2 ahead = tank.position - from;
  const float outside = dot(ahead, ahead) - tank_radius * tank_radius;
  if (outside <= 0) return 0.0F;
  const float along = dot(ahead, path);
  const float discriminant = along * along - dot(path, path) * outside;
  if (along <= 0 || discriminant < 0) return {};
  const float share = (along - std::sqrt(discriminant)) / dot(path, path);
  return share <= 1 ? std::optional(share) : std::nullopt;
}

// The first wall or working tank on a path of any length, apart from the shooter's own.
std::optional<Hit> trace(const World& world, Vec2 from, Vec2 path, int shooter) {
  std::optional<Hit> first;
  if (const auto share = first_wall(from, path)) first = Hit{*share, {}};
  for (const auto tank : world.each<Tank>()) {
    if (tank->health == 0 || tank.controller() == shooter) continue;
    const auto share = first_touch(from, path, *tank);
    if (share && (!first || *share < first->share)) first = Hit{*share, tank};
  }
  return first;
}

void damage(World& world, Entity<Tank> victim, int amount, int attacker) {
  victim->health = static_cast<std::uint8_t>(std::max(victim->health - amount, 0));
  if (victim->health > 0) return;
  // A client may not have received the scores yet.
  if (const auto score = world.controlled_by<Score>(attacker)) ++score->kills;
  if (const auto score = world.controlled_by<Score>(victim.controller())) ++score->deaths;
}

}  // namespace

void work_gun(World& world, Entity<Tank> tank, bool trigger) {
  if (tank->reload_ticks > 0) --tank->reload_ticks;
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
}

void fly_shells(World& world) {
  for (const auto shell : world.each<Shell>()) {
    const Vec2 path = shell->velocity * tick_seconds;
    if (const auto hit = trace(world, shell->position, path, shell.controller())) {
      if (hit->tank) damage(world, hit->tank, shell_damage, shell.controller());
      world.despawn(shell.id());
    } else {
      shell->position = shell->position + path;
    }
  }
}

}  // namespace arena
