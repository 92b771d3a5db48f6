#pragma once

#include <array>
#include <string>

#include "duel/art/stage.hpp"

namespace duel {

// Who plays each fighter, such as "YOU" or "BOT".
using Captions = std::array<std::string, players>;

// Health, power, the clock, the score and the announcer's calls.
class Hud {
 public:
  void draw(Canvas& canvas, const retcon::View& view, const Captions& captions, double seconds);

 private:
  // The red part of a health bar, which drains once a combo is over.
  std::array<double, players> health_before_combo_ = {};
  double seconds_ = 0;
};

}  // namespace duel
