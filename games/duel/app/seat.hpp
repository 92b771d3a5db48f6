// Whoever plays the local fighter: a person, or a bot until a person presses something.
#pragma once

#include <optional>

#include "duel/app/launch.hpp"
#include "duel/bot.hpp"
#include "retcon/match.hpp"

namespace duel {

class Seat {
 public:
  explicit Seat(const Launch& launch) {
    if (launch.bot) bot_.emplace(launch.seed, launch.player(), launch.skill);
  }

  [[nodiscard]] bool has_bot() const { return bot_.has_value(); }

  // Call it in each frame with what the person presses.
  retcon::Result<> press(retcon::Match& match, const Input& input) {
    if (input != Input{}) bot_.reset();
    if (bot_) return {};
    return match.set_input(input);
  }

  // Call it before each update.
  retcon::Result<> let_bot_play(retcon::Match& match) {
    if (!bot_) return {};
    return match.set_input(bot_->play(match.view(), match.stats().tick));
  }

 private:
  std::optional<Bot> bot_;
};

}  // namespace duel
