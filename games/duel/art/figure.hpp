#pragma once

#include "duel/art/pose.hpp"
#include "duel/art/stage.hpp"

namespace duel {

// Draws a fighter's body in the pose's own coordinates. `seconds` moves its cloth and hair.
void draw_figure(Canvas& canvas, const Pose& pose, const Costume& costume, double seconds);

}  // namespace duel
