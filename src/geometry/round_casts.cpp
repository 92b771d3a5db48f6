#include "geometry/round_casts.hpp"

#include <algorithm>
#include <cmath>

namespace retcon::core {
namespace {

// The square of a length too short to divide by.
constexpr double negligible_square = 1e-200;

Vec3 across(Vec3 vector, Vec3 axis) { return vector - axis * dot(vector, axis); }

std::optional<Vec3> direction_of(Vec3 vector) {
  const double square = dot(vector, vector);
  if (square < negligible_square) return {};
  const double size = std::sqrt(square);
  return Vec3{vector.x / size, vector.y / size, vector.z / size};
}

// The part of `vector` across `axis`, as a unit vector. Taken twice, as the first may be all
// rounding error and so point anywhere.
std::optional<Vec3> direction_across(Vec3 vector, Vec3 axis) {
  const std::optional<Vec3> rough = direction_of(across(vector, axis));
  if (!rough || std::abs(dot(*rough, axis)) > 0.5) return {};
  return direction_of(across(*rough, axis));
}

// The way out of a rod's side. From its very axis any will do, so it is back along the path.
Vec3 side_normal(Vec3 outward, Vec3 path, Vec3 axis) {
  if (const auto normal = direction_across(outward, axis)) return *normal;
  if (const auto normal = direction_across(-path, axis)) return *normal;
  const Vec3 side = across(std::abs(axis.x) < 0.7 ? Vec3{1, 0, 0} : Vec3{0, 0, 1}, axis);
  return side * (1 / length(side));
}

struct BallEntry {
  double share;
  Vec3 place;
};

// Where a point first comes within `radius` of the origin.
std::optional<BallEntry> enter_ball(Vec3 from, Vec3 path, double radius) {
  const double outside = dot(from, from) - radius * radius;
  if (outside <= 0) return BallEntry{0, from};
  const double square = dot(path, path);
  const double closing = -dot(from, path);
  if (closing <= 0 || square < negligible_square) return {};
  // From the nearest point: the textbook discriminant subtracts two squares of the distance, and
  // so loses a graze.
  const Vec3 nearest = from + path * (closing / square);
  const double inside = radius * radius - dot(nearest, nearest);
  if (inside < 0) return {};
  const double half_chord = std::sqrt(inside / square);
  const double share = outside / (closing + half_chord * square);
  if (share > 1) return {};
  return BallEntry{share, nearest - path * half_chord};
}

std::optional<Touch> first_of_parts(const Rod& moving, Vec3 path, const Rod& target) {
  if (moving.half_length == 0) return cast_ball_at_rod(moving.centre, moving.radius, path, target);
  if (target.half_length == 0) {
    return reversed(cast_ball_at_rod(target.centre, target.radius, -path, moving), path);
  }
  std::optional<Touch> first = cast_side_at_side(moving, path, target);
  for (const double side : {-1.0, 1.0}) {
    keep_first(first, cast_ball_at_rod(moving.end(side), moving.radius, path, target));
    keep_first(first,
               reversed(cast_ball_at_rod(target.end(side), target.radius, -path, moving), path));
  }
  return first;
}

}  // namespace

std::optional<Touch> cast_ball_at_rod(Vec3 from, double radius, Vec3 path, const Rod& target) {
  const double reach = radius + target.radius;
  const auto touch = [&](const BallEntry& entry, Vec3 core, Vec3 normal) {
    const double depth = entry.share == 0 ? reach - length(entry.place) : 0;
    return Touch{entry.share, depth, core + normal * target.radius, normal};
  };

  Vec3 cap = target.centre;
  if (target.half_length > 0) {
    const Vec3 offset = from - target.centre;
    const Vec3 axis = target.axis;
    const auto tube = enter_ball(across(offset, axis), across(path, axis), reach);
    if (!tube) return {};
    const double along = dot(offset + path * tube->share, axis);
    if (std::abs(along) <= target.half_length) {
      return touch(*tube, target.centre + axis * along, side_normal(tube->place, path, axis));
    }
    // Once in the endless tube, the only way to the rod is through the nearer cap.
    cap = target.end(along > 0 ? 1 : -1);
  }
  const auto entry = enter_ball(from - cap, path, reach);
  if (!entry) return {};
  std::optional<Vec3> normal = direction_of(entry->place);
  if (!normal) normal = direction_of(-path);
  return touch(*entry, cap, normal.value_or(Vec3{0, 1, 0}));
}

std::optional<Touch> cast_side_at_side(const Rod& moving, Vec3 path, const Rod& target) {
  // Parallel sides that meet do so at a cap too.
  const Vec3 slant = across(moving.axis, target.axis);
  if (dot(slant, slant) < 1e-24) return {};
  const Vec3 sideways = side_normal(slant, path, target.axis);
  const Vec3 offset = moving.centre - target.centre;
  Vec3 normal = cross(target.axis, sideways);
  const double above = dot(offset, normal);
  if (above < 0 || (above == 0 && dot(path, normal) > 0)) normal = -normal;

  const double gap = std::abs(above) - (moving.radius + target.radius);
  const double closing = -dot(path, normal);
  if (gap > 0 && gap > closing) return {};
  const double share = gap > 0 ? gap / closing : 0;

  const Vec3 then = offset + path * share;
  const double on_moving = -dot(then, sideways) / dot(moving.axis, sideways);
  const double on_target = dot(then + moving.axis * on_moving, target.axis);
  if (std::abs(on_moving) > moving.half_length || std::abs(on_target) > target.half_length) {
    return {};
  }
  return Touch{share, std::max(-gap, 0.0),
               target.centre + target.axis * on_target + normal * target.radius, normal};
}

std::optional<Touch> cast_rod_at_rod(const Rod& moving, Vec3 path, const Rod& target) {
  std::optional<Touch> first = first_of_parts(moving, path, target);
  const double spines = moving.half_length + target.half_length;
  if (first && spines > 0 && first->depth >= moving.radius + target.radius - spines * hairline) {
    // The spines meet, so the way from one to the other is noise. The way out is across both.
    const Vec3 axis = target.half_length > 0 ? target.axis : moving.axis;
    const Vec3 either = side_normal(cross(target.axis, moving.axis), path, axis);
    const Vec3 normal = dot(either, path) > 0 ? -either : either;
    first->point = first->point + (normal - first->normal) * target.radius;
    first->normal = normal;
  }
  return first;
}

}  // namespace retcon::core
