#include <cinttypes>
#include <cmath>
#include <cstring>

#include "base/message.hpp"
#include "base/sized_struct.hpp"
#include "geometry/curve.hpp"
#include "geometry/extrapolator.hpp"
#include "geometry/portable.hpp"
#include "geometry/shapes.hpp"
#include "retcon/motion.h"

namespace retcon::core {
namespace {

struct Tracker {
  retcon_pose last;
  bool has_last;
  retcon_break pending;
};

constexpr retcon_extrapolation usual_extrapolation{sizeof(retcon_extrapolation), 1, 250, 75};

// What the caller keeps for us is copied in and out, as it has another type there.
template <class State, class Opaque>
State unpacked(const Opaque* kept) {
  static_assert(sizeof(State) <= sizeof(Opaque));
  State state;
  std::memcpy(&state, kept, sizeof state);
  return state;
}

template <class State, class Opaque>
void pack_into(Opaque* kept, const State& state) {
  std::memcpy(kept, &state, sizeof state);
}

retcon_status argument_status(retcon_error* error, const Message& fault) {
  return fault.empty() ? RETCON_OK : fail(error, RETCON_INVALID_ARGUMENT, fault);
}

retcon_status fail_on_null(retcon_error* error, const char* what) {
  return argument_status(error, Message("%s cannot be NULL", what));
}

retcon_status fail_on_number(retcon_error* error, const char* what) {
  return argument_status(error, Message("the %s must be finite and within +-1e12", what));
}

// The name of the part that is not valid, or null.
const char* invalid_part_of(const retcon_pose& pose) {
  if (!is_valid(pose.position)) return "position";
  return is_valid(pose.rotation) ? nullptr : "rotation";
}

Message check_extrapolation(const retcon_extrapolation& rules) {
  Message fault = check_range("order", rules.order, 0, 2);
  if (fault.empty()) fault = check_range("window_ms", rules.window_ms, 0, INT32_MAX);
  if (fault.empty()) fault = check_range("fade_ms", rules.fade_ms, 0, INT32_MAX);
  if (fault.empty() && !(rules.snap_threshold >= 0 && is_valid_number(rules.snap_threshold))) {
    fault = Message("snap_threshold is %g, but must be from 0 to 1e12", rules.snap_threshold);
  }
  return fault;
}

}  // namespace
}  // namespace retcon::core

retcon_motion retcon_motion_between(const retcon_pose* last, const retcon_pose* now,
                                    retcon_break cause) {
  using retcon::normalised;
  if (cause == RETCON_BREAK_NONE && (last == nullptr || now == nullptr)) cause = RETCON_BREAK_SPAWN;
  if (cause != RETCON_BREAK_NONE) return {{}, retcon::no_rotation, false, cause};
  const retcon::Quat rotation =
      now->rotation == last->rotation
          ? retcon::no_rotation
          : normalised(now->rotation) * retcon::inverse(normalised(last->rotation));
  return {now->position - last->position, rotation, true, cause};
}

void retcon_tracker_interrupt(retcon_tracker* tracker, retcon_break cause) {
  using namespace retcon::core;
  if (tracker == nullptr || cause == RETCON_BREAK_NONE) return;
  auto state = unpacked<Tracker>(tracker);
  state.pending = cause;
  pack_into(tracker, state);
}

retcon_status retcon_tracker_frame(retcon_tracker* tracker, const retcon_pose* pose,
                                   retcon_motion* motion, retcon_error* error) {
  using namespace retcon::core;
  if (tracker == nullptr || pose == nullptr || motion == nullptr) {
    return fail_on_null(error, "the tracker, the pose and the place for the motion");
  }
  if (const char* part = invalid_part_of(*pose)) return fail_on_number(error, part);
  const auto state = unpacked<Tracker>(tracker);
  *motion =
      retcon_motion_between(&state.last, pose, state.has_last ? state.pending : RETCON_BREAK_SPAWN);
  pack_into(tracker, Tracker{*pose, true, RETCON_BREAK_NONE});
  return RETCON_OK;
}

retcon_vec3 retcon_lerp(retcon_vec3 from, retcon_vec3 to, double share) {
  return retcon::core::point_on_line(from, to, share);
}

retcon_vec3 retcon_hermite(retcon_vec3 from, retcon_vec3 from_velocity, retcon_vec3 to,
                           retcon_vec3 to_velocity, double seconds, double share) {
  return retcon::core::point_on_cubic(from, from_velocity * seconds, to, to_velocity * seconds,
                                      share);
}

double retcon_lerp_angle(double from, double to, double share) {
  using retcon::core::wrapped;
  if (!std::isfinite(from + to + share)) return NAN;
  const double turn = wrapped(to - from);
  return wrapped(share < 0.5 ? from + turn * share : to - turn * (1 - share));
}

retcon_quat retcon_slerp(retcon_quat from, retcon_quat to, double share) {
  using retcon::core::is_valid;
  if (!is_valid(from) || !is_valid(to) || !std::isfinite(share)) return {NAN, NAN, NAN, NAN};
  return retcon::core::slerp(retcon::normalised(from), retcon::normalised(to), share);
}

void retcon_extrapolation_init(retcon_extrapolation* rules, size_t struct_size) {
  if (rules == nullptr) return;
  rules->struct_size = static_cast<uint32_t>(struct_size);
  retcon::core::write_sized(retcon::core::usual_extrapolation, rules);
}

retcon_status retcon_extrapolator_init(retcon_extrapolator* extrapolator,
                                       const retcon_extrapolation* rules, retcon_error* error) {
  using namespace retcon::core;
  if (extrapolator == nullptr) return fail_on_null(error, "the extrapolator");
  if (rules != nullptr && !reaches(rules, &retcon_extrapolation::context))
    return argument_status(error, Message("start the rules with retcon_extrapolation_init"));
  const retcon_extrapolation chosen =
      rules != nullptr ? read_sized(rules, 0, usual_extrapolation) : usual_extrapolation;
  const Message fault = check_extrapolation(chosen);
  if (fault.empty()) pack_into(extrapolator, Extrapolator{.rules = chosen});
  return argument_status(error, fault);
}

retcon_status retcon_extrapolator_observe(retcon_extrapolator* extrapolator,
                                          const retcon_kinematics* truth, int64_t truth_us,
                                          int64_t now_us, retcon_break* cause,
                                          retcon_error* error) {
  using namespace retcon::core;
  if (extrapolator == nullptr || truth == nullptr) {
    return fail_on_null(error, "the extrapolator and the truth");
  }
  if (!is_valid(truth->position)) return fail_on_number(error, "position");
  if (!is_valid(truth->velocity)) return fail_on_number(error, "velocity");
  if (!is_valid(truth->acceleration)) return fail_on_number(error, "acceleration");
  auto state = unpacked<Extrapolator>(extrapolator);
  if (state.has_truth && truth_us < state.truth_us) {
    return fail(error, RETCON_OUT_OF_ORDER,
                Message("the truth of %" PRId64 " us is older than the one held, of %" PRId64 " us",
                        truth_us, state.truth_us));
  }
  const retcon_break jump = take_truth(state, *truth, truth_us, now_us);
  pack_into(extrapolator, state);
  if (cause != nullptr) *cause = jump;
  return RETCON_OK;
}

void retcon_extrapolator_reset(retcon_extrapolator* extrapolator) {
  using namespace retcon::core;
  if (extrapolator == nullptr) return;
  pack_into(extrapolator, Extrapolator{.rules = unpacked<Extrapolator>(extrapolator).rules});
}

retcon_estimate retcon_extrapolator_at(const retcon_extrapolator* extrapolator, int64_t now_us) {
  using namespace retcon::core;
  if (extrapolator == nullptr) return {{}, true};
  return estimate_at(unpacked<Extrapolator>(extrapolator), now_us);
}

retcon_status retcon_predict_pose(const retcon_pose* pose, const retcon_vec3* velocity,
                                  const retcon_vec3* angular_velocity, double seconds,
                                  retcon_pose* predicted, retcon_error* error) {
  using namespace retcon::core;
  if (pose == nullptr || velocity == nullptr || angular_velocity == nullptr ||
      predicted == nullptr) {
    return fail_on_null(error, "the pose, the velocities and the place for the prediction");
  }
  if (const char* part = invalid_part_of(*pose)) return fail_on_number(error, part);
  if (!is_valid(*velocity)) return fail_on_number(error, "velocity");
  if (!is_valid(*angular_velocity)) return fail_on_number(error, "angular velocity");
  if (!is_valid_number(seconds)) return fail_on_number(error, "time");
  *predicted = {pose->position + *velocity * seconds,
                rotation_by(*angular_velocity * seconds) * retcon::normalised(pose->rotation)};
  return RETCON_OK;
}

retcon_status retcon_curve_check(const retcon_curve* curve, retcon_error* error) {
  using namespace retcon::core;
  if (curve == nullptr) return fail_on_null(error, "the curve");
  return argument_status(error, check_curve(*curve));
}

retcon_status retcon_curve_at(const retcon_curve* curve, double time, retcon_vec3* value,
                              retcon_error* error) {
  using namespace retcon::core;
  if (curve == nullptr || value == nullptr) {
    return fail_on_null(error, "the curve and the place for the value");
  }
  return argument_status(error, sample_curve(*curve, time, *value));
}
