#include "duel/bot.hpp"

#include <cstdlib>
#include <utility>

#include "duel/attacks.hpp"
#include "duel/burst.hpp"
#include "duel/fighter.hpp"

namespace duel {
namespace {

constexpr Fixed jab_range = fixed(135);
constexpr Fixed kick_range = fixed(175);
constexpr Fixed leap_range = fixed(340);

std::int8_t towards(const Fighter& self, const Fighter& rival) { return rival.x > self.x ? 1 : -1; }

bool fireball_is_near(const retcon::View& view, int player) {
  for (const auto ball : view.each<Fireball>()) {
    const Fixed ahead = (fighter_of(view, player).x - ball->x) * ball->direction;
    if (ball.controller() != player && ahead > 0 && ahead < fixed(260)) return true;
  }
  return false;
}

}  // namespace

Bot::Bot(std::uint64_t seed, int player, int skill)
    : random_(seed, player), player_(player), skill_(skill) {}

Input Bot::play(const retcon::View& view, retcon::Tick tick) {
  if (skill_ == 0 || tick < next_thought_) return held_;
  // The time between thoughts is its reaction time.
  next_thought_ = tick + random_.between(4, 10) + 5 * (top_skill - skill_);
  wants_burst_ = sees_use_for_burst(view);
  const Input input = react(view);
  held_ = {.move = input.move, .jump = input.jump, .crouch = input.crouch, .block = input.block};
  return input;
}

retcon::Result<> Bot::ask(retcon::Match& match) {
  return std::exchange(wants_burst_, false) ? ask_for_burst(match, player_) : retcon::Result<>{};
}

bool Bot::sees_use_for_burst(const retcon::View& view) {
  const Fighter& self = fighter_of(view, player_);
  const Fighter& rival = fighter_of(view, opponent_of(player_));
  if (view.first<Round>()->stage != Round::Stage::fight) return false;
  if (self.power < burst_cost || !is_ready(self)) return false;
  const bool in_reach = std::abs(rival.x - self.x) < attacks::burst.reach && !is_down(rival);
  return (in_reach || fireball_is_near(view, player_)) && random_.chance(0.15 * skill_);
}

Input Bot::react(const retcon::View& view) {
  const Fighter& self = fighter_of(view, player_);
  const Fighter& rival = fighter_of(view, opponent_of(player_));
  const Fixed gap = std::abs(rival.x - self.x);
  if (self.y > 0) return {.kick = gap < kick_range + fixed(40) && self.velocity_y < fixed(6)};
  if (!random_.chance(0.25 * skill_)) return plan(self, rival);

  if (self.struck && self.action == Action::jab) return {.kick = true};
  if (self.struck && self.action == Action::kick) return {.fireball = true};
  if (fireball_is_near(view, player_)) {
    if (random_.chance(0.5)) return {.block = true};
    return {.move = towards(self, rival), .jump = true};
  }
  if (rival.y > 0 && rival.action != Action::fall && gap < kick_range) {
    return {.crouch = true, .punch = true};
  }
  const Attack* attack = attack_of(rival.action);
  if (attack != nullptr && rival.action_ticks < attack->startup_ticks && gap < kick_range) {
    return {.crouch = attack->blow.guard == Guard::crouching, .block = true};
  }
  return plan(self, rival);
}

Input Bot::plan(const Fighter& self, const Fighter& rival) {
  const Fixed gap = std::abs(rival.x - self.x);
  const std::int8_t forward = towards(self, rival);
  const auto back = static_cast<std::int8_t>(-forward);
  if (rival.action == Action::fall || rival.action == Action::lie) {
    return {.move = gap < leap_range ? back : forward};
  }
  if (gap < jab_range && random_.chance(0.45)) return {.punch = true};
  if (gap < kick_range) {
    if (random_.chance(0.45)) return {.crouch = random_.chance(0.3), .kick = true};
    if (random_.chance(0.35)) return {.block = true};
    return {.move = back, .jump = random_.chance(0.3)};
  }
  if (gap < leap_range) {
    if (random_.chance(self.power == full_power ? 0.4 : 0.08)) return {.fireball = true};
    return {.move = random_.chance(0.75) ? forward : back, .jump = random_.chance(0.15)};
  }
  if (random_.chance(0.25)) return {.fireball = true};
  return {.move = forward};
}

}  // namespace duel
