// Interpolation, extrapolation and curves that need no match. motion.h describes each type and
// call.
#pragma once

#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include "retcon/appearance.hpp"
#include "retcon/motion.h"
#include "retcon/result.hpp"
#include "retcon/vector.hpp"

namespace retcon {

using Estimate = retcon_estimate;
using Keyframe = retcon_keyframe;
using Kinematics = retcon_kinematics;

namespace detail {

// Runs a C call that takes a T* and a retcon_error* as a Result<T>.
template <class T, class Call>
Result<T> produced(Call call) {
  T value{};
  const Result<> done = checked([&](retcon_error* error) { return call(&value, error); });
  if (!done) return tl::make_unexpected(done.error());
  return value;
}

}  // namespace detail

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
  return detail::produced<Pose>([&](Pose* predicted, retcon_error* error) {
    return retcon_predict_pose(&pose, &velocity, &angular_velocity, seconds, predicted, error);
  });
}

class Tracker {
 public:
  void interrupt(retcon_break cause) { retcon_tracker_interrupt(&raw_, cause); }

  Result<Motion> frame(const Pose& pose) {
    return detail::produced<Motion>([&](Motion* motion, retcon_error* error) {
      return retcon_tracker_frame(&raw_, &pose, motion, error);
    });
  }

 private:
  retcon_tracker raw_{};
};

struct Extrapolation {
  int order = retcon_extrapolation_defaults().order;
  int window_ms = retcon_extrapolation_defaults().window_ms;
  int fade_ms = retcon_extrapolation_defaults().fade_ms;
  double snap_threshold = retcon_extrapolation_defaults().snap_threshold;
  std::function<void(const Vec3& known, Vec3& drawn)> constrain = {};  // must not throw
};

class Extrapolator {
 public:
  static Result<Extrapolator> create(Extrapolation rules = {}) {
    const retcon_extrapolation described{rules.order,          rules.window_ms, rules.fade_ms,
                                         rules.snap_threshold, nullptr,         nullptr};
    const auto raw = detail::produced<retcon_extrapolator>([&](auto* out, retcon_error* error) {
      return retcon_extrapolator_init(out, &described, error);
    });
    if (!raw) return tl::make_unexpected(raw.error());
    return Extrapolator(*raw, std::move(rules.constrain));
  }

  // Returns why the estimate jumped, or RETCON_BREAK_NONE.
  Result<retcon_break> observe(const Kinematics& truth, std::int64_t truth_us,
                               std::int64_t now_us) {
    raw_ = bound();
    return detail::produced<retcon_break>([&](retcon_break* cause, retcon_error* error) {
      return retcon_extrapolator_observe(&raw_, &truth, truth_us, now_us, cause, error);
    });
  }

  void reset() { retcon_extrapolator_reset(&raw_); }

  [[nodiscard]] Estimate at(std::int64_t now_us) const {
    const retcon_extrapolator raw = bound();
    return retcon_extrapolator_at(&raw, now_us);
  }

 private:
  using Constraint = decltype(Extrapolation::constrain);

  Extrapolator(const retcon_extrapolator& raw, Constraint constrain)
      : raw_(raw), constrain_(std::move(constrain)) {}

  // Pointed at the constraint for each call, as this object may have been copied or moved.
  [[nodiscard]] retcon_extrapolator bound() const {
    retcon_extrapolator raw = raw_;
    raw.rules.context = &constrain_;
    raw.rules.constrain = [](void* context, const Vec3* known, Vec3* drawn) {
      if (const auto& call = *static_cast<Constraint*>(context)) call(*known, *drawn);
    };
    return raw;
  }

  retcon_extrapolator raw_;
  mutable Constraint constrain_;
};

enum class Boundary : retcon_boundary {
  clamp = RETCON_BOUNDARY_CLAMP,
  loop = RETCON_BOUNDARY_LOOP,
  ping_pong = RETCON_BOUNDARY_PING_PONG,
  linear = RETCON_BOUNDARY_LINEAR
};

enum class Blend : retcon_blend { linear = RETCON_BLEND_LINEAR, hermite = RETCON_BLEND_HERMITE };

class Curve {
 public:
  static Result<Curve> create(std::vector<Keyframe> keys, Boundary boundary = Boundary::clamp,
                              Blend blend = Blend::linear) {
    Curve curve(std::move(keys), boundary, blend);
    const retcon_curve raw = curve.described();
    const Result<> valid =
        detail::checked([&](retcon_error* error) { return retcon_curve_check(&raw, error); });
    if (!valid) return tl::make_unexpected(valid.error());
    return curve;
  }

  [[nodiscard]] Result<Vec3> at(double time) const {
    const retcon_curve raw = described();
    return detail::produced<Vec3>([&](Vec3* value, retcon_error* error) {
      return retcon_curve_at(&raw, time, value, error);
    });
  }

 private:
  Curve(std::vector<Keyframe> keys, Boundary boundary, Blend blend)
      : keys_(std::move(keys)), boundary_(boundary), blend_(blend) {}

  [[nodiscard]] retcon_curve described() const {
    return {keys_.data(), static_cast<std::uint32_t>(keys_.size()),
            static_cast<retcon_boundary>(boundary_), static_cast<retcon_blend>(blend_)};
  }

  std::vector<Keyframe> keys_;
  Boundary boundary_;
  Blend blend_;
};

}  // namespace retcon
