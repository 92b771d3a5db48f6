#include "duel/burst.hpp"

#include <optional>

#include "duel/effects.hpp"
#include "duel/fighter.hpp"

namespace duel {
namespace {

std::optional<Refusal> refusal_of(const retcon::World& world, int player) {
  if (player >= players || world.first<Round>()->stage != Round::Stage::fight) {
    return Refusal::not_fighting;
  }
  const Fighter& fighter = fighter_of(world, player);
  if (fighter.power < burst_cost) return Refusal::no_power;
  if (fighter.stun_ticks > 0 || is_down(fighter)) return Refusal::stunned;
  if (fighter.y > 0) return Refusal::airborne;
  return {};
}

}  // namespace

retcon::Result<> ask_for_burst(retcon::Match& match, int player) {
  if (match.phase() != retcon::Phase::running || !match.readiness<Burst>(player).ready()) return {};
  return match.request(player, Burst{}).map([](retcon::RequestId /*id*/) {});
}

void answer_bursts(retcon::World& world) {
  for (const auto request : world.requests<Burst>()) {
    if (const auto refusal = refusal_of(world, request.player())) {
      request.reject(*refusal);
      continue;
    }
    request.accept();
    Fighter& fighter = fighter_of(world, request.player());
    fighter.power -= burst_cost;
    begin_attack(fighter, Action::burst);
    world.emit(ShortSound{ShortSound::Cue::gather, fighter.x}, by_fighter(world, request.player()));
  }
}

}  // namespace duel
