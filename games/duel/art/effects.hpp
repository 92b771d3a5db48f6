// Light and sparks. Each is a function of the state, so a rollback leaves nothing to clean up.
#pragma once

#include "duel/art/pose.hpp"
#include "duel/art/stage.hpp"

namespace duel {

void draw_fireball(Canvas& canvas, const Fireball& ball, Color energy);
void draw_spark(Canvas& canvas, const Spark& spark);
// The trail of a strike, a shield or a gathering fireball, in the pose's own coordinates.
void draw_flourish(Canvas& canvas, const Fighter& fighter, const Pose& pose, Color energy);

}  // namespace duel
