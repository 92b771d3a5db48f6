// Draws a duel. What it keeps between frames is for the eye alone, and never reaches the step.
#pragma once

#include <array>

#include "duel/art/backdrop.hpp"
#include "duel/art/effects.hpp"
#include "duel/art/pose.hpp"

namespace duel {

class Scene {
 public:
  void follow(retcon::Effect effect, double seconds);
  void draw(Canvas& canvas, const retcon::View& view, double seconds);

 private:
  void draw_fighter(Canvas& canvas, const Fighter& fighter, int player) const;

  Backdrop backdrop_;
  window::Visuals<Spark> sparks_{0.37};
  window::Visuals<Dust> dust_{0.37};
  window::Visuals<Ring> rings_{0.5};
  window::Visuals<Damage> numbers_{0.9};
  // These trail the state a little, which joins one action to the next and softens a rollback.
  std::array<Pose, players> poses_ = {};
  double focus_x_ = 0;
  double seconds_ = -1;
};

}  // namespace duel
