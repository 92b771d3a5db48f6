// A duel with both players on one machine, run a tick at a time.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <functional>

#include "duel/state.hpp"
#include "effect_log.hpp"
#include "retcon/match.hpp"

namespace duel {

class OfflineDuel {
 public:
  explicit OfflineDuel(const Settings& settings = {})
      : match_(retcon::Match::create(make_game(settings), {.players = 2, .player_machines = {0, 0}})
                   .value()) {}

  // Runs ticks with these inputs, whose taps count on the first only. Stops if the match ends.
  void run(int ticks, Input first = {}, Input second = {}) {
    for (int i = 0; i < ticks && !over(); ++i) {
      ASSERT_TRUE(match_.set_input(0, first));
      ASSERT_TRUE(match_.set_input(1, second));
      // Updates come faster than ticks, so that none runs two.
      for (const retcon::Tick tick = match_.stats().tick; match_.stats().tick == tick && !over();) {
        ASSERT_TRUE(match_.update(now_us_ += 5000));
        effects_.take_from(match_);
      }
      for (Input* input : {&first, &second}) input->punch = input->kick = input->fireball = false;
    }
  }

  void run_until(const std::function<bool()>& done, Input first = {}, Input second = {}) {
    for (int ticks = 0; !done(); ++ticks) {
      ASSERT_LT(ticks, 2 * fight_ticks) << "it never happened";
      run(1, first, second);
    }
  }

  // Skips the intro, and walks both in until they touch.
  void close_in() {
    run_until([&] { return round().stage == Round::Stage::fight; });
    run(50, {.move = 1}, {.move = -1});
    run(1);
  }

  // For the next tick.
  retcon::RequestId ask(int player) { return match_.request(player, Burst{}).value(); }

  // Asks for one, and runs the tick that answers.
  retcon::Answer burst(int player, Input first = {}, Input second = {}) {
    ask(player);
    run(1, first, second);
    return match_.next_answer().value();
  }

  [[nodiscard]] const EffectLog& effects() const { return effects_; }
  [[nodiscard]] const retcon::Match& match() const { return match_; }
  [[nodiscard]] bool over() const { return match_.phase() == retcon::Phase::finished; }
  [[nodiscard]] Fighter fighter(int player) const { return fighter_of(match_.state(), player); }
  [[nodiscard]] Round round() const { return *match_.state().first<Round>(); }
  [[nodiscard]] int fireballs() const {
    int count = 0;
    for ([[maybe_unused]] const auto ball : match_.state().each<Fireball>()) ++count;
    return count;
  }

 private:
  retcon::Match match_;
  EffectLog effects_;
  std::int64_t now_us_ = 0;
};

}  // namespace duel
