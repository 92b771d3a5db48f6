// Tanks drive about, snipe at each other and lob shells. The folders beside this one have the same
// game in other languages, and any of them can play any other.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <retcon/retcon.hpp>

namespace tanks {

using retcon::Vec3;

inline constexpr int tick_rate = 30;
inline constexpr double grid = 0.001;

struct Input {
  std::int8_t right, forward;
  bool lob;
};

struct Tank {
  Vec3 position, velocity;
  int hp;
};

struct Shell {
  Vec3 position, velocity;
};

struct Blast {
  Vec3 at;
};

inline retcon::Projectile projectile_of(const Shell& shell) {
  return {.position = shell.position,
          .velocity = shell.velocity,
          .gravity = {0, -10, 0},
          .radius = 0.25,
          .position_precision = grid,
          .velocity_precision = grid};
}

inline Shell lobbed_from(const Tank& tank) { return {tank.position + Vec3{0, 2, 0}, {0, 5, 8}}; }

// The forecast: where a shell lobbed now would come down, for an aiming arc.
inline Vec3 landing_point(const retcon::View& view, int player, const Tank& tank) {
  std::array<Vec3, 90> arc{};
  return view.now(player).forecast(projectile_of(lobbed_from(tank)), arc).points.back();
}

inline void damage(retcon::World& world, retcon::EntityId id, int points) {
  if (auto tank = world.find<Tank>(id)) tank->hp = std::max(0, tank->hp - points);
}

// The hit hook: judged on what the shooter saw, and applied now.
inline void judge(retcon::World& world, const retcon::Shot& shot) {
  const retcon::Receipt receipt = world.seen_by(shot.player).shoot(shot.query);
  if (receipt.hit()) damage(world, receipt.entity, 5);
}

inline void step(retcon::World& world, retcon::Step<Input>& step) {
  for (int player = 0; player < step.players(); ++player) {
    if (step.joined(player)) world.spawn(Tank{{0, 1, 10.0 * player}, {}, 100}, player);
    if (step.left(player)) world.despawn(world.controlled_by<Tank>(player).id());
  }
  for (auto shell : world.each<Shell>()) {
    retcon::Projectile flown = projectile_of(*shell);
    const retcon::Receipt receipt = world.now(shell.controller()).fly(flown);
    *shell = {flown.position, flown.velocity};
    if (receipt.verdict == retcon::Verdict::miss) continue;
    damage(world, receipt.entity, 20);
    world.emit(Blast{flown.position}, {.player = shell.controller()});
    world.despawn(shell.id());
  }
  for (auto tank : world.each<Tank>()) {
    const Input input = step.input(tank.controller());
    if (input.lob) world.spawn(lobbed_from(*tank), tank.controller());
    tank->velocity = tank->velocity * 0.9 + Vec3{input.right * 0.5, 0, input.forward * 0.5};
    tank->position = tank->position + tank->velocity * (1.0 / tick_rate);
  }
}

inline retcon::Game<Input> game() {
  using retcon::field;
  retcon::Game<Input> game("tanks");
  game.input(field("right", &Input::right).range(-1, 1),
             field("forward", &Input::forward).range(-1, 1), field("lob", &Input::lob).momentary());
  game.entity<Tank>("tank", 8,
                    {.preset = retcon::Preset::shooter,
                     .prediction_ticks = 8,
                     .history_ticks = 64,
                     .hit_radius = 1},
                    field("position", &Tank::position).predicted().precision(grid).position(),
                    field("velocity", &Tank::velocity).predicted().precision(grid),
                    field("hp", &Tank::hp).authoritative().range(0, 100));
  game.entity<Shell>("shell", 4, {.predicted_spawns = true},
                     field("position", &Shell::position).precision(grid).position(),
                     field("velocity", &Shell::velocity).precision(grid));
  game.effect<Blast>("blast", {}, field("at", &Blast::at).precision(grid).incidental());
  const std::array ground{retcon::box({0, -1, 0}, {1000, 1, 1000})};
  game.map(retcon::Scenery::create(ground).value());
  game.shot(judge);
  game.step(step);
  return game;
}

// What a player holds at a tick.
inline Input bot(int player, retcon::Tick tick) {
  return {static_cast<std::int8_t>((tick / 15 + player) % 3 - 1),
          static_cast<std::int8_t>((tick / 20 + player) % 3 - 1), tick % 20 == player};
}

}  // namespace tanks
