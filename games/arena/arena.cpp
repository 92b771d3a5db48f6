#include "arena/arena.hpp"

#include "arena/effects.hpp"
#include "arena/hit_shapes.hpp"
#include "arena/map.hpp"
#include "arena/pulse.hpp"
#include "arena/rules.hpp"
#include "arena/state.hpp"

namespace arena {
namespace {

using retcon::field;
using retcon::Policy;
using retcon::Preset;

constexpr std::uint32_t rules_version = 3;
constexpr std::uint32_t shells_per_player = 8;  // more than one gun can keep in the air
// One for all that moves, so that a picture is of one moment.
constexpr int view_delay = retcon::adaptive;
constexpr retcon::Rules shot_rules = {.interpolation_delay_ms = view_delay,
                                      .predicted_spawns = true};

template <class T, class Vector>
retcon::Field<T> place(const char* name, Vector T::*member) {
  return field(name, member).range(-32, 32).precision(position_precision);
}

template <class T, class Vector>
retcon::Field<T> position(Vector T::*member) {
  return place("position", member).position();
}

// With it, a view follows a curve through the snapshots.
template <class T, class Vector>
retcon::Field<T> velocity(Vector T::*member, int most) {
  return field("velocity", member)
      .rate_of("position")
      .range(-most, most)
      .precision(velocity_precision);
}

void declare_tank(retcon::Game<Input>& game) {
  const auto secret = [](const char* name, std::uint8_t Tank::*member, int most) {
    return field(name, member).controller_only().range(0, most);
  };
  game.entity<Tank>(
      "tank", max_players,
      {.preset = Preset::shooter,
       .snap_threshold = 2,
       .interpolation_delay_ms = view_delay,
       .hit_radius = tank_hit_radius},
      position(&Tank::position), velocity(&Tank::velocity, 10),
      field("hull", &Tank::hull).orientation().angle().precision(0.001),
      field("turret", &Tank::turret).smooth().rewindable().angle().precision(0.001),
      field("health", &Tank::health).consensus().range(0, full_health),
      field("wreck_ticks", &Tank::wreck_ticks).authoritative().range(0, respawn_ticks),
      field("jam_ticks", &Tank::jam_ticks).authoritative().range(0, pulse_jam_ticks),
      field("shield_ticks", &Tank::shield_ticks).shield().range(0, spawn_shield_ticks),
      secret("ammo", &Tank::ammo, full_ammo),
      secret("reload_ticks", &Tank::reload_ticks, ticks_between_shots),
      secret("refill_ticks", &Tank::refill_ticks, ticks_per_new_shell),
      secret("beam_wait", &Tank::beam_wait_ticks, ticks_between_beams),
      secret("grenade_wait", &Tank::grenade_wait_ticks, ticks_between_grenades),
      secret("shield_wait", &Tank::shield_wait_ticks, ticks_between_shields));
  game.shapes<Tank>(shape_tank);
  game.constrain<Tank>([](const Tank& known, Tank& drawn) {
    drawn.position = slide(known.position, drawn.position, tank_radius);
  });
}

void declare_shots(retcon::Game<Input>& game) {
  game.entity<Shell>("shell", shells_per_player, shot_rules, position(&Shell::position),
                     velocity(&Shell::velocity, 32));
  game.constrain<Shell>([](const Shell& known, Shell& drawn) {
    const Vec2 path = drawn.position - known.position;
    if (const auto share = first_wall(known.position, path)) {
      drawn.position = known.position + path * *share;
    }
  });
  game.entity<Grenade>("grenade", 2, shot_rules, position(&Grenade::position),
                       velocity(&Grenade::velocity, 32),
                       field("bounces", &Grenade::bounces).range(0, grenade_bounces),
                       field("landed_ticks", &Grenade::landed_ticks).range(0, fuse_ticks));
}

// With the tanks' health, these reach a client together: no kill shows without its death.
void declare_standings(retcon::Game<Input>& game) {
  constexpr retcon::Rules unmoving = {.preset = Preset::none, .interpolation_delay_ms = view_delay};
  game.entity<Score>("score", max_players, unmoving, field("kills", &Score::kills).consensus(),
                     field("deaths", &Score::deaths).consensus());
  game.entity<Round>(
      "round", 1, unmoving,
      field("phase", &Round::phase).consensus().range(Round::Phase::fight, Round::Phase::truce),
      field("winner", &Round::winner).consensus().range(0, max_players - 1),
      field("ends_at", &Round::ends_at).consensus());
}

// A client's guess at a place may be a little off, and the effect is still the same one.
template <class T>
retcon::Field<T> spot(Vec2 T::*member) {
  return field("at", member).range(-32, 32).precision(0.05).incidental();
}

void declare_effects(retcon::Game<Input>& game) {
  // Over before a false one could be taken back.
  constexpr retcon::EffectRules brief = {.policy = Policy::run_out, .slack_ticks = late_tap_ticks};
  game.effect<Fired>("fired", brief,
                     field("weapon", &Fired::weapon).range(Weapon::shell, Weapon::pulse));
  game.effect<Beam>("beam", brief, place("from", &Beam::from).incidental(),
                    place("to", &Beam::to).incidental());
  game.effect<Sparks>(
      "sparks", {.policy = Policy::run_out, .slack_ticks = late_tap_ticks, .decoration = true},
      spot(&Sparks::at), field("surface", &Sparks::surface).range(Surface::wall, Surface::shield));

  constexpr retcon::EffectRules lasting = {.policy = Policy::cancellable,
                                           .slack_ticks = late_tap_ticks};
  game.effect<Blast>("blast", lasting, spot(&Blast::at));
  game.effect<Shockwave>("shockwave", lasting, spot(&Shockwave::at));
  game.effect<ShieldRaised>("shield_raised", lasting);

  // These follow from health and score, which no client may guess at.
  constexpr retcon::EffectRules certain = {.policy = Policy::confirmed};
  game.effect<Damage>("damage", certain, field("amount", &Damage::amount).range(1, full_health));
  game.effect<Wrecked>("wrecked", certain);
  game.effect<Deployed>("deployed", certain);
  game.effect<RoundWon>("round_won", certain);
}

}  // namespace

retcon::Game<Input> game() {
  retcon::Game<Input> game("arena", rules_version);
  game.input(
      field("throttle", &Input::throttle), field("turn", &Input::turn), field("aim", &Input::aim),
      field("uncompensated", &Input::uncompensated), field("fire", &Input::fire).momentary(),
      field("beam", &Input::beam).momentary().trigger(),
      field("grenade", &Input::grenade).momentary(), field("shield", &Input::shield).momentary(),
      field("sight", &Input::sight).momentary());
  declare_tank(game);
  declare_shots(game);
  game.entity<Rotor>("rotor", 1,
                     {.preset = Preset::shooter,
                      .prediction = retcon::Predict::none,
                      .interpolation_delay_ms = view_delay,
                      .hit_radius = half_rotor.x + 0.1,
                      .obstacle = true},
                     position(&Rotor::position),
                     field("angle", &Rotor::angle).orientation().angle().precision(0.0002));
  game.shapes<Rotor>(shape_rotor);
  declare_standings(game);
  declare_effects(game);
  // One that is later than a tap may be is not what its player meant.
  game.request<Pulse>("pulse", {.cooldown_ms = pulse_cooldown_ms,
                                .timeout_ms = late_tap_ticks * 1000 / ticks_per_second});
  game.map(scenery());
  game.setup([](retcon::World& world, int /*players*/) {
    world.spawn(Rotor{});
    world.spawn(Round{});
  });
  game.step(step_battle);
  return game;
}

}  // namespace arena
