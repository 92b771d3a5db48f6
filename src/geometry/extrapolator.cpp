#include "geometry/extrapolator.hpp"

#include <algorithm>

#include "geometry/portable.hpp"
#include "geometry/shapes.hpp"

namespace retcon::core {
namespace {

// 0 if `now_us` is the earlier. Unsigned, as two times may be further apart than an int64 holds.
double seconds_since(std::int64_t then_us, std::int64_t now_us) {
  if (now_us <= then_us) return 0;
  return static_cast<double>(std::uint64_t(now_us) - std::uint64_t(then_us)) / 1e6;
}

Vec3 within_constraint(const Extrapolator& extrapolator, Vec3 drawn) {
  const retcon_extrapolation& rules = extrapolator.rules;
  if (rules.constrain == nullptr) return drawn;
  rules.constrain(rules.context, &extrapolator.truth.position, &drawn);
  // A NaN would get into the offset, and never fade.
  return is_valid(drawn) ? drawn : extrapolator.truth.position;
}

}  // namespace

retcon_estimate estimate_at(const Extrapolator& extrapolator, std::int64_t now_us) {
  if (!extrapolator.has_truth) return {{}, true};
  const retcon_extrapolation& rules = extrapolator.rules;
  const retcon_kinematics& truth = extrapolator.truth;
  const double age = seconds_since(extrapolator.truth_us, now_us);
  const double window = rules.window_ms / 1000.0;
  const double ahead = std::min(age, window);
  Vec3 position = truth.position;
  if (rules.order >= 1) position = position + truth.velocity * ahead;
  if (rules.order >= 2) position = position + truth.acceleration * (ahead * ahead / 2);
  position = within_constraint(extrapolator, position);

  if (rules.fade_ms > 0 && extrapolator.offset != Vec3{}) {
    // From the time of the correction, not from the last frame, so frames play no part.
    const double left = decay(seconds_since(extrapolator.offset_us, now_us) * 1000 / rules.fade_ms);
    position = within_constraint(extrapolator, position + extrapolator.offset * left);
  }
  return {position, age > window};
}

retcon_break take_truth(Extrapolator& extrapolator, const retcon_kinematics& truth,
                        std::int64_t truth_us, std::int64_t now_us) {
  const Extrapolator before = extrapolator;
  extrapolator = {before.rules, truth, truth_us, {}, now_us, true};
  if (!before.has_truth) return RETCON_BREAK_SPAWN;

  const Vec3 offset =
      estimate_at(before, now_us).position - estimate_at(extrapolator, now_us).position;
  const double most = before.rules.snap_threshold;
  if (most > 0 && length(offset) > most) return RETCON_BREAK_SNAP;
  if (before.rules.fade_ms == 0 && offset != Vec3{}) return RETCON_BREAK_SNAP;
  extrapolator.offset = offset;
  return RETCON_BREAK_NONE;
}

}  // namespace retcon::core
