#include "arena/pulse.hpp"

#include <array>

#include "arena/effects.hpp"
#include "arena/map.hpp"
#include "arena/state.hpp"
#include "arena/weapons.hpp"

namespace arena {
namespace {

using retcon::Entity;
using retcon::Receipt;
using retcon::World;

template <class Call>
void each_in_reach(const retcon::View& view, int player, Vec2 centre, Call call) {
  const auto unless_hidden = [&](const Receipt& receipt) {
    if (!first_wall(centre, flat(receipt.tested.position) - centre)) call(receipt);
  };
  view.now(player).overlap<max_players>(retcon::sphere(spatial(centre), pulse_radius),
                                        unless_hidden, {.obstacles = true});
}

void discharge(World& world, Entity<Tank> tank) {
  const int player = tank.controller();
  tank->shield_ticks = 0;
  world.emit(Fired{Weapon::pulse}, cause_of(tank));
  world.emit(Shockwave{tank->position}, cause_of(tank));
  each_in_reach(world, player, tank->position, [&](const Receipt& receipt) {
    const auto victim = world.find<Tank>(receipt.entity);
    if (victim && receipt.hit()) victim->jam_ticks = pulse_jam_ticks;
    damage(world, receipt, pulse_damage, player);
  });
}

}  // namespace

const char* fizzle_text(int reason) {
  switch (reason) {
    case static_cast<int>(Fizzle::destroyed):
      return "destroyed first";
    case static_cast<int>(Fizzle::jammed):
      return "jammed";
    case static_cast<int>(Fizzle::nobody_near):
      return "nobody in reach";
    case static_cast<int>(Fizzle::round_over):
      return "the round is over";
    default:
      return retcon_reason_text(reason);
  }
}

bool anyone_in_reach(const retcon::View& view, int player) {
  const auto tank = view.controlled_by<Tank>(player);
  bool found = false;
  if (tank) each_in_reach(view, player, tank->position, [&](const Receipt&) { found = true; });
  return found;
}

void answer_pulses(World& world) {
  for (const auto tank : world.each<Tank>()) count_down(tank->jam_ticks);
  // All are answered before any goes off, so that of two in one tick neither jams the other.
  std::array<Entity<Tank>, max_players> accepted;
  for (const auto request : world.requests<Pulse>()) {
    const auto tank = world.controlled_by<Tank>(request.player());
    if (!fighting(world)) {
      request.reject(Fizzle::round_over);
    } else if (!tank || tank->health == 0) {
      request.reject(Fizzle::destroyed);
    } else if (tank->jam_ticks > 0) {
      request.reject(Fizzle::jammed);
    } else if (!anyone_in_reach(world, request.player())) {
      request.reject(Fizzle::nobody_near);
    } else {
      request.accept();
      accepted[request.player() % max_players] = tank;
    }
  }
  for (const auto tank : accepted) {
    if (tank) discharge(world, tank);
  }
}

}  // namespace arena
