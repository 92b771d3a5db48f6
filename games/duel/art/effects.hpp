// Light, sparks and numbers. Each is a function of the state, or of an effect and its age.
#pragma once

#include <vector>

#include "duel/art/pose.hpp"
#include "duel/art/stage.hpp"
#include "duel/effects.hpp"
#include "window/visuals.hpp"

namespace duel {

template <class T>
using Shown = typename window::Visuals<T>::Shown;

// A shockwave, in its player's colour.
struct Ring {
  Fixed x;
  Color energy;
};

void draw_fireball(Canvas& canvas, const Fireball& ball, Color energy);
void draw_spark(Canvas& canvas, const Shown<Spark>& shown);
void draw_dust(Canvas& canvas, const Shown<Dust>& shown);
void draw_ring(Canvas& canvas, const Shown<Ring>& shown);
void draw_numbers(Canvas& canvas, const std::vector<Shown<Damage>>& numbers);
// The trail of a strike, a shield or a gathering fireball, in the pose's own coordinates.
void draw_flourish(Canvas& canvas, const Fighter& fighter, const Pose& pose, Color energy);

}  // namespace duel
