#include "arena/arena.hpp"

#include "arena/map.hpp"
#include "arena/rules.hpp"
#include "arena/state.hpp"

namespace arena {
namespace {

using retcon::field;
using retcon::Preset;

constexpr std::uint32_t rules_version = 1;
constexpr std::uint32_t shells_per_player = 8;  // more than one gun can keep in the air

template <class T>
retcon::Field<T> position(Vec2 T::*member) {
  return field("position", member).position().range(-half_floor.x, half_floor.x).precision(0.001);
}

}  // namespace

retcon::Game<Input> game() {
  retcon::Game<Input> game("arena", rules_version);
  game.input(field("throttle", &Input::throttle), field("turn", &Input::turn),
             field("aim", &Input::aim), field("fire", &Input::fire).momentary());
  game.entity<Tank>(
      "tank", max_players, {.preset = Preset::shooter, .snap_threshold = 2},
      position(&Tank::position).predicted(),
      field("velocity", &Tank::velocity).predicted().range(-10, 10).precision(0.01),
      field("hull", &Tank::hull).predicted().angle().precision(0.001),
      field("turret", &Tank::turret).predicted().angle().precision(0.001),
      field("health", &Tank::health).authoritative().range(0, full_health),
      field("wreck_ticks", &Tank::wreck_ticks).authoritative().range(0, respawn_ticks),
      field("ammo", &Tank::ammo).controller_only().range(0, full_ammo),
      field("reload_ticks", &Tank::reload_ticks).controller_only().range(0, ticks_between_shots),
      field("refill_ticks", &Tank::refill_ticks).controller_only().range(0, ticks_per_new_shell));
  game.entity<Shell>("shell", shells_per_player, {.predicted_spawns = true},
                     position(&Shell::position),
                     field("velocity", &Shell::velocity).range(-32, 32).precision(0.01));
  game.entity<Score>("score", max_players, {.preset = Preset::none}, field("kills", &Score::kills),
                     field("deaths", &Score::deaths));
  game.step(step_battle);
  return game;
}

}  // namespace arena
