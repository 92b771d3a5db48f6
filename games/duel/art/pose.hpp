// How a fighter holds its body in each action.
#pragma once

#include "duel/state.hpp"
#include "window/geometry.hpp"

namespace duel {

// From the feet of a fighter that faces right, with y up. Elbows and knees follow from these.
struct Pose {
  window::Point hip;
  double lean = 0;  // of the torso, in radians forward
  window::Point near_hand;
  window::Point far_hand;
  window::Point near_foot;
  window::Point far_foot;
};

Pose mix(const Pose& from, const Pose& to, double share);
Pose pose_of(const Fighter& fighter);

}  // namespace duel
