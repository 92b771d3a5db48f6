// A tank crew that watches the battle. It is no part of the state: only its inputs are sent.
#pragma once

#include <cstdint>

#include "arena/arena.hpp"
#include "arena/state.hpp"
#include "retcon/match.hpp"
#include "retcon/random.hpp"

namespace arena {

// Input::aim for a direction. It uses libm, so it is for making inputs and not for the step.
std::uint16_t aim_along(Vec2 direction);

// A bot's use of the pulse, for a local player: now and then it looks for a tank in
// reach. Call it before each update.
retcon::Result<> let_bot_pulse(retcon::Match& match, int player);

class Bot {
 public:
  static constexpr int top_skill = 3;

  // At skill 0 it stands still.
  Bot(std::uint64_t seed, int player, int skill);

  // Call it before each update, with Match::view and Stats::tick.
  Input play(const retcon::View& view, retcon::Tick tick);

 private:
  void attack(const retcon::View& view, const Tank& self, const Tank& target, Input& input) const;
  void think(const retcon::View& view, const Tank& self);
  [[nodiscard]] retcon::Entity<const Tank> choose_target(const retcon::View& view,
                                                         const Tank& self) const;

  retcon::Random random_;
  int player_;
  int skill_;
  retcon::Tick next_thought_ = 0;
  retcon::EntityId target_ = 0;
  float course_ = 0;
  float circling_ = 1;  // which way it goes round its target
  Vec2 patrol_point_;
  Vec2 aim_error_;
  bool eager_ = false;    // it will take a shot that offers itself before its next thought
  bool lobbing_ = false;  // likewise a throw
  bool wary_ = false;     // it has noticed a gun on it, and wants its shield
};

}  // namespace arena
