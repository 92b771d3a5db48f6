#include "geometry/curve.hpp"

#include <algorithm>
#include <cinttypes>
#include <cmath>

#include "geometry/portable.hpp"
#include "geometry/shapes.hpp"

namespace retcon::core {
namespace {

Message check_curve_settings(const retcon_curve& curve) {
  if (curve.keys == nullptr || curve.count == 0) return Message("a curve needs at least one key");
  const Message fault =
      check_range("boundary", curve.boundary, RETCON_BOUNDARY_CLAMP, RETCON_BOUNDARY_LINEAR);
  if (!fault.empty()) return fault;
  return check_range("blend", curve.blend, RETCON_BLEND_LINEAR, RETCON_BLEND_HERMITE);
}

// Two keys of a curve, or the same one twice.
Message check_keyframes(const retcon_curve& curve, std::uint32_t earlier, std::uint32_t later) {
  for (const std::uint32_t index : {earlier, later}) {
    const retcon_curve_key& key = curve.keys[index];
    if (!is_valid_number(key.time) || !is_valid(key.value) || !is_valid(key.velocity)) {
      return Message(
          "key %" PRIu32 ": its time, value and velocity must be finite and within +-1e12", index);
    }
  }
  if (earlier == later || curve.keys[earlier].time < curve.keys[later].time) return {};
  return Message("key %" PRIu32 " is at %g, which is not after key %" PRIu32 " at %g", later,
                 curve.keys[later].time, earlier, curve.keys[earlier].time);
}

// The time from `first` to `last` at which the curve is the same, or else the nearer of the two.
double folded_time(retcon_boundary boundary, double time, double first, double last) {
  const bool repeats = boundary == RETCON_BOUNDARY_LOOP || boundary == RETCON_BOUNDARY_PING_PONG;
  if (repeats && first < last && (time < first || time > last)) {
    const double span = last - first;
    const double period = boundary == RETCON_BOUNDARY_LOOP ? span : 2 * span;
    double phase = std::fmod(time - first, period);
    if (phase < 0) phase += period;
    time = first + (phase > span ? period - phase : phase);
  }
  return std::clamp(time, first, last);
}

}  // namespace

Vec3 point_on_line(Vec3 from, Vec3 to, double share) {
  return share < 0.5 ? from + (to - from) * share : to - (to - from) * (1 - share);
}

Vec3 point_on_cubic(Vec3 from, Vec3 from_slope, Vec3 to, Vec3 to_slope, double share) {
  if (share > 0.5) return point_on_cubic(to, -to_slope, from, -from_slope, 1 - share);
  return {hermite(from.x, from_slope.x, to.x, to_slope.x, share),
          hermite(from.y, from_slope.y, to.y, to_slope.y, share),
          hermite(from.z, from_slope.z, to.z, to_slope.z, share)};
}

Message check_curve(const retcon_curve& curve) {
  Message fault = check_curve_settings(curve);
  for (std::uint32_t i = 0; fault.empty() && i < curve.count; ++i) {
    fault = check_keyframes(curve, i > 0 ? i - 1 : 0, i);
  }
  return fault;
}

Message sample_curve(const retcon_curve& curve, double time, Vec3& value) {
  if (!is_valid_number(time)) return Message("the time must be finite and within +-1e12");
  Message fault = check_curve_settings(curve);
  const std::uint32_t last = curve.count - 1;
  if (fault.empty()) fault = check_keyframes(curve, 0, last);
  if (!fault.empty()) return fault;

  const double within =
      folded_time(curve.boundary, time, curve.keys[0].time, curve.keys[last].time);
  // By hand, as the standard searches may do anything with keys that are out of order.
  std::uint32_t earlier = 0;
  std::uint32_t later = last;
  while (later - earlier > 1) {
    const std::uint32_t middle = earlier + (later - earlier) / 2;
    (curve.keys[middle].time <= within ? earlier : later) = middle;
  }
  if (fault = check_keyframes(curve, earlier, later); !fault.empty()) return fault;

  const retcon_curve_key& from = curve.keys[earlier];
  const retcon_curve_key& to = curve.keys[later];
  const double span = to.time - from.time;
  const double share = span > 0 ? (within - from.time) / span : 0;
  const double beyond = curve.boundary == RETCON_BOUNDARY_LINEAR ? time - within : 0;
  if (curve.blend == RETCON_BLEND_HERMITE) {
    value = point_on_cubic(from.value, from.velocity * span, to.value, to.velocity * span, share) +
            (beyond < 0 ? from : to).velocity * beyond;
  } else {
    value = point_on_line(from.value, to.value, span > 0 ? share + beyond / span : 0);
  }
  return {};
}

}  // namespace retcon::core
