#include "duel/rounds.hpp"

#include "duel/combat.hpp"
#include "duel/effects.hpp"
#include "duel/fighter.hpp"

namespace duel {
namespace {

using Stage = Round::Stage;

constexpr Fixed start_x = fixed(220);
constexpr int slow_motion_ticks = 50;
constexpr int cheer_after_ticks = 70;

Fighter fresh_fighter(int player) {
  const std::int8_t facing = player == 0 ? 1 : -1;
  return {.x = -facing * start_x, .facing = facing};
}

void enter(retcon::World& world, Round& round, Stage stage) {
  world.emit(Gong{stage});
  round.stage = stage;
  round.stage_ticks = 0;
}

void start_next_round(retcon::World& world, Round& round) {
  round = {.number = round.number + 1, .wins = round.wins};
  for (const auto fighter : world.each<Fighter>()) {
    const Fighter last = *fighter;
    *fighter = fresh_fighter(fighter.controller());
    fighter->power = last.power;
    fighter->absent = last.absent;
    fighter->resets = static_cast<std::uint8_t>(last.resets + 1);
  }
  for (const auto ball : world.each<Fireball>()) world.despawn(ball.id());
}

void judge(retcon::World& world, Round& round, const Settings& settings) {
  const int first = fighter_of(world, 0).health;
  const int second = fighter_of(world, 1).health;
  const bool knockout = first == 0 || second == 0;
  if (!knockout && round.ticks_left > 0) return;
  enter(world, round, knockout ? Stage::knockout : Stage::time_up);
  if (first == second) return;
  round.winner = first > second ? 0 : 1;
  round.decisive = ++round.wins[round.winner] == settings.rounds_to_win;
}

void forfeit_if_absent(retcon::World& world, Round& round) {
  for (const auto fighter : world.each<Fighter>()) {
    if (!fighter->absent || round.decisive) continue;
    enter(world, round, Stage::forfeit);
    round.winner = static_cast<std::int8_t>(opponent_of(fighter.controller()));
    round.decisive = true;
  }
}

void move_everything(retcon::World& world, const std::array<Input, players>& inputs) {
  fly_fireballs(world);
  for (int player = 0; player < players; ++player) step_fighter(world, player, inputs[player]);
  separate(fighter_of(world, 0), fighter_of(world, 1));
}

void step_outro(retcon::World& world, const Round& round) {
  const bool slow = round.stage == Stage::knockout && round.stage_ticks < slow_motion_ticks;
  if (!slow || round.stage_ticks % 2 == 0) move_everything(world, {});
  if (round.winner == nobody || round.stage_ticks < cheer_after_ticks) return;
  Fighter& winner = fighter_of(world, round.winner);
  if (is_ready(winner)) begin_action(winner, Action::cheer);
}

}  // namespace

void set_up_match(retcon::World& world) {
  world.spawn(Round{});
  for (int player = 0; player < players; ++player) world.spawn(fresh_fighter(player), player);
}

void step_match(retcon::World& world, retcon::Step<Input>& step, const Settings& settings) {
  Round& round = *world.first<Round>();
  for (const auto fighter : world.each<Fighter>()) {
    fighter->absent = !step.present(fighter.controller());
  }
  if (settings.absence_forfeits) forfeit_if_absent(world, round);
  // The machine may run a few ticks past the end before that end is final.
  if (round.decisive && round.stage_ticks == outro_ticks) return step.end_match();

  ++round.stage_ticks;
  if (round.stage == Stage::intro) {
    move_everything(world, {});
    if (round.stage_ticks == intro_ticks) enter(world, round, Stage::fight);
  } else if (round.stage == Stage::fight) {
    move_everything(world, {step.input(0), step.input(1)});
    resolve_hits(world);
    --round.ticks_left;
    judge(world, round, settings);
  } else {
    step_outro(world, round);
    if (round.stage_ticks == outro_ticks && !round.decisive) start_next_round(world, round);
  }
}

}  // namespace duel
