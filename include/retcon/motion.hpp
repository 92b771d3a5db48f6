// Interpolation, extrapolation and curves that need no match. motion.h describes each type and
// call.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "retcon/appearance.hpp"
#include "retcon/motion.h"
#include "retcon/result.hpp"
#include "retcon/vector.hpp"

namespace retcon {

using Estimate = retcon_estimate;
using CurveKey = retcon_curve_key;
using Kinematics = retcon_kinematics;

inline Vec3 lerp(Vec3 from, Vec3 to, double share) { return retcon_lerp(from, to, share); }
inline Vec3 hermite(Vec3 from, Vec3 from_velocity, Vec3 to, Vec3 to_velocity, double seconds,
                    double share) {
  return retcon_hermite(from, from_velocity, to, to_velocity, seconds, share);
}
inline double lerp_angle(double from, double to, double share) {
  return retcon_lerp_angle(from, to, share);
}
inline Quat slerp(Quat from, Quat to, double share) { return retcon_slerp(from, to, share); }

inline Result<Pose> predict_pose(const Pose& pose, Vec3 velocity, Vec3 angular_velocity,
                                 double seconds) {
  return detail::produced<Pose>(retcon_predict_pose, &pose, &velocity, &angular_velocity, seconds);
}

// Follows one thing from frame to frame.
class Tracker {
 public:
  void interrupt(retcon_break cause) { retcon_tracker_interrupt(&raw_, cause); }

  Result<Motion> frame(const Pose& pose) {
    return detail::produced<Motion>(retcon_tracker_frame, &raw_, &pose);
  }

 private:
  retcon_tracker raw_{};
};

struct Extrapolation {
  int order = 1;
  int window_ms = 250;
  int fade_ms = 75;
  double snap_threshold = 0;
  std::function<void(const Vec3& known, Vec3& drawn)> constrain = {};  // must not throw
};

// Its copies share their constraint.
class Extrapolator {
 public:
  static Result<Extrapolator> create(Extrapolation rules = {}) {
    Extrapolator made;
    retcon_extrapolation raw{sizeof raw,           rules.order, rules.window_ms, rules.fade_ms,
                             rules.snap_threshold, nullptr,     nullptr};
    if (rules.constrain) {
      made.constrain_ = std::make_shared<Constraint>(std::move(rules.constrain));
      raw.context = made.constrain_.get();
      raw.constrain = [](void* context, const Vec3* known, Vec3* drawn) noexcept {
        (*static_cast<Constraint*>(context))(*known, *drawn);
      };
    }
    return detail::checked(retcon_extrapolator_init, &made.raw_, &raw).map([&] { return made; });
  }

  // Returns why the estimate jumped, or RETCON_BREAK_NONE.
  Result<retcon_break> observe(const Kinematics& truth, std::int64_t truth_us,
                               std::int64_t now_us) {
    return detail::produced<retcon_break>(retcon_extrapolator_observe, &raw_, &truth, truth_us,
                                          now_us);
  }

  void reset() { retcon_extrapolator_reset(&raw_); }

  [[nodiscard]] Estimate at(std::int64_t now_us) const {
    return retcon_extrapolator_at(&raw_, now_us);
  }

 private:
  using Constraint = decltype(Extrapolation::constrain);

  Extrapolator() = default;

  retcon_extrapolator raw_{};
  std::shared_ptr<Constraint> constrain_;
};

enum class Boundary : retcon_boundary {
  clamp = RETCON_BOUNDARY_CLAMP,
  loop = RETCON_BOUNDARY_LOOP,
  ping_pong = RETCON_BOUNDARY_PING_PONG,
  linear = RETCON_BOUNDARY_LINEAR
};

enum class Blend : retcon_blend { linear = RETCON_BLEND_LINEAR, hermite = RETCON_BLEND_HERMITE };

// A path through keys, which it owns.
class Curve {
 public:
  static Result<Curve> create(std::vector<CurveKey> keys, Boundary boundary = Boundary::clamp,
                              Blend blend = Blend::linear) {
    Curve curve(std::move(keys), boundary, blend);
    const retcon_curve raw = curve.described();
    const Result<> valid = detail::checked(retcon_curve_check, &raw);
    if (!valid) return tl::make_unexpected(valid.error());
    return curve;
  }

  [[nodiscard]] Result<Vec3> at(double time) const {
    const retcon_curve raw = described();
    return detail::produced<Vec3>(retcon_curve_at, &raw, time);
  }

 private:
  Curve(std::vector<CurveKey> keys, Boundary boundary, Blend blend)
      : keys_(std::move(keys)), boundary_(boundary), blend_(blend) {}

  [[nodiscard]] retcon_curve described() const {
    return {keys_.data(), static_cast<std::uint32_t>(keys_.size()),
            static_cast<retcon_boundary>(boundary_), static_cast<retcon_blend>(blend_)};
  }

  std::vector<CurveKey> keys_;
  Boundary boundary_;
  Blend blend_;
};

}  // namespace retcon
