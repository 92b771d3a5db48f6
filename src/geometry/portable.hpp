// The transcendental functions that views and steps need, in basic arithmetic. Maths libraries
// disagree in their last bits, and a server must rebuild exactly what a client drew.
#pragma once

#include "retcon/vector.hpp"

namespace retcon::core {

struct SineCosine {
  double sine;
  double cosine;
};

SineCosine sine_cosine(double radians);
// As atan2, for anything but NaN.
double arctangent(double y, double x);
// e^-x, for x >= 0.
double decay(double x);
// The same angle, within +-pi. A NaN or an infinity gives 0.
double wrapped(double radians);

// The rotation about `turn` by its length in radians.
Quat rotation_by(Vec3 turn);
// The reverse, the shorter way round.
Vec3 turn_of(Quat rotation);
// At a steady rate along the shortest arc, and past its ends outside 0 to 1.
Quat slerp(Quat from, Quat to, double share);

// The cubic from `from` to `to`. Each slope is the change over the whole span at that end's rate.
constexpr double hermite(double from, double from_slope, double to, double to_slope, double share) {
  const double rise = to - from;
  return from + share * (rise + (1 - share) * ((1 - share) * (from_slope - rise) +
                                               share * (rise - to_slope)));
}

}  // namespace retcon::core
