// A little game on a line: tanks drive, push a ball, fire shells and carry props. Its numbers are
// multiples of powers of two, so tests can compare them exactly.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "retcon/retcon.hpp"

namespace retcon::test {

inline constexpr double stride = 0.125;  // a tick's move at a throttle of 1
inline constexpr int shell_life_ticks = 20;

struct Pad {
  std::int8_t throttle;
  bool fire;  // momentary

  bool operator==(const Pad&) const = default;
};

// In each of these, `age` counts the steps that have moved it.
struct Tank {
  double x;
  int age;
  int shots;
  int hp;  // authoritative; each shot costs one

  bool operator==(const Tank&) const = default;
};

struct Ball {
  double x;
  int age;

  bool operator==(const Ball&) const = default;
};

struct Shell {
  double x;
  int age;

  bool operator==(const Shell&) const = default;
};

struct Prop {
  double x;
  int age;
  int label;  // authoritative

  bool operator==(const Prop&) const = default;
};

struct Switches {
  Rules tank = {.tolerance = 1.0 / 2048, .snap_threshold = 1};
  Rules ball = {.prediction = Predict::all};
  Rules shell = {.predicted_spawns = true};
  Rules prop = {.delegable = true};
  bool has_ball = false;
  bool has_shells = false;
  int props = 0;  // nobody's at first
};

inline void drive_tanks(const Switches& switches, World& world, const Step<Pad>& step) {
  for (int player = 0; player < step.players(); ++player) {
    if (step.joined(player)) world.spawn(Tank{.hp = 100}, player);
    if (step.left(player)) world.despawn(world.controlled_by<Tank>(player).id());
  }
  for (auto tank : world.each<Tank>()) {
    const Pad pad = step.input(tank.controller());
    tank->x += pad.throttle * stride;
    ++tank->age;
    if (!pad.fire) continue;
    ++tank->shots;
    tank->hp = std::max(0, tank->hp - 1);
    if (switches.has_shells) world.spawn(Shell{.x = tank->x}, tank.controller());
  }
}

inline void play_tick(const Switches& switches, World& world, const Step<Pad>& step) {
  for (auto shell : world.each<Shell>()) {
    shell->x += 1;
    if (++shell->age >= shell_life_ticks) world.despawn(shell.id());
  }
  drive_tanks(switches, world, step);
  for (auto ball : world.each<Ball>()) {
    ++ball->age;
    for (auto tank : world.each<Tank>()) ball->x = std::max(ball->x, tank->x + 1);
  }
  for (auto prop : world.each<Prop>()) {
    prop->x += step.input(prop.controller()).throttle * stride;
    ++prop->age;
  }
}

// All but the step, which is play_tick.
inline Game<Pad> declare_tanks(const Switches& switches) {
  const auto place = [](auto member) {
    return field("x", member).range(-4096, 4096).precision(1.0 / 1024).position();
  };
  Game<Pad> game("tanks");
  game.input(field("throttle", &Pad::throttle), field("fire", &Pad::fire).momentary());
  game.entity<Tank>("tank", 32, switches.tank, place(&Tank::x), field("age", &Tank::age),
                    field("shots", &Tank::shots),
                    field("hp", &Tank::hp).range(0, 100).authoritative());
  game.entity<Ball>("ball", 1, switches.ball, place(&Ball::x), field("age", &Ball::age));
  game.entity<Shell>("shell", 8, switches.shell, place(&Shell::x), field("age", &Shell::age));
  game.entity<Prop>("prop", 8, switches.prop, place(&Prop::x), field("age", &Prop::age),
                    field("label", &Prop::label).authoritative());
  game.setup([switches](World& world, int /*players*/) {
    if (switches.has_ball) world.spawn(Ball{.x = 1});
    for (int prop = 0; prop < switches.props; ++prop) world.spawn(Prop{});
  });
  return game;
}

// A copy of an entity that outlives its frame.
template <class T>
struct Copy : T {
  EntityId id;
  int controller;
  bool delegated;

  bool operator==(const Copy&) const = default;
};

template <class T>
std::vector<Copy<T>> copy_all(const View& view) {
  std::vector<Copy<T>> copies;
  for (auto entity : view.each<T>()) {
    copies.push_back({*entity, entity.id(), entity.controller(), entity.delegated()});
  }
  return copies;
}

struct Scene {
  explicit Scene(const View& view);

  // Null if that player has none.
  [[nodiscard]] const Copy<Tank>* tank(int player) const;
  [[nodiscard]] std::vector<Copy<Shell>> shells_of(int player) const;
  bool operator==(const Scene&) const = default;

  std::vector<Copy<Tank>> tanks;
  std::vector<Copy<Ball>> balls;
  std::vector<Copy<Shell>> shells;
  std::vector<Copy<Prop>> props;
};

}  // namespace retcon::test
