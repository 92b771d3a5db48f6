// An opponent that watches the fight. It is no part of the state: only its inputs and requests are
// sent.
#pragma once

#include <cstdint>

#include "duel/state.hpp"
#include "retcon/match.hpp"
#include "retcon/random.hpp"

namespace duel {

class Bot {
 public:
  static constexpr int top_skill = 3;

  // At skill 0 it stands still.
  Bot(std::uint64_t seed, int player, int skill);

  // Call it before each update, with Stats::tick. It taps at most once a tick.
  Input play(const retcon::View& view, retcon::Tick tick);
  // Call it after that. Asks for a burst if the bot has just thought of one.
  retcon::Result<> ask(retcon::Match& match);

 private:
  Input react(const retcon::View& view);
  bool sees_use_for_burst(const retcon::View& view);
  Input plan(const Fighter& self, const Fighter& rival);

  retcon::Random random_;
  int player_;
  int skill_;
  Input held_;
  bool wants_burst_ = false;
  retcon::Tick next_thought_ = 0;
};

}  // namespace duel
