// Blends of vectors, and the curves of motion.h.
#pragma once

#include "base/message.hpp"
#include "retcon/motion.h"
#include "retcon/vector.hpp"

namespace retcon::core {

// Each is exact at both ends.
Vec3 point_on_line(Vec3 from, Vec3 to, double share);
Vec3 point_on_cubic(Vec3 from, Vec3 from_slope, Vec3 to, Vec3 to_slope, double share);

// Each returns what is wrong, or nothing.
Message check_curve(const retcon_curve& curve);
Message sample_curve(const retcon_curve& curve, double time, Vec3& value);

}  // namespace retcon::core
