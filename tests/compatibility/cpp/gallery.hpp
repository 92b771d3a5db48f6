// The game of the version 1 programs and recordings. Written against Retcon 1.0: never edit it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>

#include "retcon/retcon.hpp"

namespace gallery {

struct Input {
  std::int8_t walk;
  float stick;
  bool fire;
  retcon::Vec3 aim;
};
struct Hunter {
  retcon::Vec3 position;
  float lean;
  std::int32_t coins;
  std::uint8_t shots;
};
struct Duck {
  retcon::Vec3 position, velocity;
  retcon::Quat rotation;
  double heading;
  std::int32_t wounds;
  retcon::EntityId shot_by;
  std::array<char, 8> name;
  retcon::Random luck;
};
struct Bang {
  std::int32_t shot;
  float x;
};
struct Buy {
  std::int32_t price;
};
enum Why { too_dear = 7 };

// What lies outside the entities, of which each match has its own.
struct Ledger {
  std::array<std::uint32_t, 256> steps_by_tick{};  // a region
  retcon::Changes changes;
  std::uint64_t shots = 0;  // an opaque save
};

inline void wound(retcon::World& world, int player, const retcon::Query& query) {
  const retcon::Receipt receipt = world.seen_by(player).shoot(query);
  const auto duck = world.victim<Duck>(receipt);
  if (!duck) return;
  ++duck->wounds;
  duck->shot_by = world.controlled_by<Hunter>(player).id();
}

inline void play_tick(Ledger& ledger, retcon::World& world, const retcon::Step<Input>& step) {
  ++ledger.changes.edit(ledger.steps_by_tick[step.tick() % 256]);
  step.seat(world, [](int /*player*/) { return Hunter{.coins = 100}; });
  for (auto hunter : world.each<Hunter>()) {
    const Input input = step.input(hunter);
    hunter->position.x += input.walk * 0.125;
    hunter->lean = input.stick;
    if (!input.fire) continue;
    ++ledger.shots;
    world.emit(Bang{++hunter->shots, static_cast<float>(hunter->position.x)}, {hunter.id()});
    wound(world, hunter.controller(), retcon::ray(input.aim, {0, -20, 0}));
  }
  for (const auto buy : world.requests<Buy>()) {
    const auto hunter = world.controlled_by<Hunter>(buy.player());
    if (!hunter || hunter->coins < buy->price) {
      buy.reject(too_dear);
      continue;
    }
    hunter->coins -= buy->price;
    buy.accept();
  }
  for (auto duck : world.each<Duck>()) {
    duck->position.x += duck->velocity.x / 60;
    duck->heading = retcon::portable::atan2(duck->luck.unit(), 1);
    duck->rotation = {0, retcon::portable::sin(duck->position.x), 0,
                      retcon::portable::cos(duck->position.x)};
  }
}

inline retcon::Game<Input> make_game(const std::shared_ptr<Ledger>& ledger) {
  using retcon::field;
  retcon::Game<Input> game("gallery", 3);
  game.settings(77);
  game.input(field("walk", &Input::walk).range(-1, 1),
             field("stick", &Input::stick).range(-1, 1).precision(0.25),
             field("fire", &Input::fire).momentary().trigger(), field("aim", &Input::aim));
  game.entity<Hunter>("hunter", 4,
                      field("position", &Hunter::position).predicted().position().precision(0.001),
                      field("lean", &Hunter::lean).smooth(),
                      field("coins", &Hunter::coins).consensus().range(0, 100),
                      field("shots", &Hunter::shots).controller_only());
  game.entity<Duck>("duck", 2, {.preset = retcon::Preset::shooter, .hit_radius = 0.5},
                    field("position", &Duck::position).position().precision(0.001),
                    field("velocity", &Duck::velocity).rate_of("position").precision(0.001),
                    field("rotation", &Duck::rotation).quaternion().orientation(),
                    field("heading", &Duck::heading).angle(),
                    field("wounds", &Duck::wounds).authoritative(),
                    field("shot_by", &Duck::shot_by).reference().authoritative(),
                    field("name", &Duck::name).text().authoritative(), field("luck", &Duck::luck));
  game.effect<Bang>("bang", {.slack_ticks = 6}, field("shot", &Bang::shot),
                    field("x", &Bang::x).incidental());
  game.request<Buy>("buy", {.cooldown_ms = 200}, field("price", &Buy::price).range(1, 100));
  game.region("steps", ledger->steps_by_tick.data(), sizeof ledger->steps_by_tick,
              retcon::Region::portable, {.changes = &ledger->changes});
  game.opaque(
      sizeof ledger->shots,
      [ledger](retcon::Save& save) {
        std::memcpy(save.data, &ledger->shots, sizeof ledger->shots);
        save.size = sizeof ledger->shots;
      },
      [ledger](std::span<const std::byte> saved) {
        std::memcpy(&ledger->shots, saved.data(), saved.size());
      });
  game.setup([](retcon::World& world, int /*players*/) {
    world.spawn(Duck{.position = {0, 0, 5},
                     .velocity = {3, 0, 0},
                     .name = {'D', 'a', 'f'},
                     .luck = retcon::Random(42)});
  });
  game.step([ledger](retcon::World& world, retcon::Step<Input>& step) {
    play_tick(*ledger, world, step);
  });
  game.shot([](retcon::World& world, const retcon::Shot& shot) {
    wound(world, shot.player, shot.query);
  });
  return game;
}

inline retcon::Game<Input> make_game() { return make_game(std::make_shared<Ledger>()); }

}  // namespace gallery
