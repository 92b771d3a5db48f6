#include "geometry/box_casts.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "geometry/round_casts.hpp"

namespace retcon::core {
namespace {

constexpr std::array<Vec3, 3> unit_axes{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
constexpr std::array<double Vec3::*, 3> coordinates{&Vec3::x, &Vec3::y, &Vec3::z};

// The part of a path on which a point is within every one of some slabs about the origin.
class Slabs {
 public:
  // A point leaves each slab `slack` late, or rounding could part two with no thickness.
  explicit Slabs(double slack = 0) : slack_(slack) {}

  void add(Vec3 axis, double at, double speed, double reach) {
    const double side = at > 0 || (at == 0 && speed <= 0) ? 1 : -1;
    const double depth = reach - std::abs(at);
    if (depth < 0) {
      const double closing = -speed * side;
      const double enters = closing > 0 ? -depth / closing : 2;
      if (enters >= enters_) {
        enters_ = enters;
        depth_ = 0;
        normal_ = axis * side;
      }
    } else if (depth < depth_) {
      depth_ = depth;
      normal_ = axis * side;
    }
    const double far_side = speed > 0 ? reach + slack_ : -(reach + slack_);
    if (speed != 0) leaves_ = std::min(leaves_, (far_side - at) / speed);
  }

  [[nodiscard]] bool met() const { return enters_ <= leaves_; }
  [[nodiscard]] double enters() const { return enters_; }
  [[nodiscard]] double leaves() const { return leaves_; }
  // Of the slab entered last, or from inside them all, the nearest way out.
  [[nodiscard]] Vec3 normal() const { return normal_; }
  [[nodiscard]] double depth() const { return depth_; }

 private:
  double slack_;
  double enters_ = 0;
  double leaves_ = 1;
  double depth_ = std::numeric_limits<double>::infinity();
  Vec3 normal_{};
};

Slabs face_slabs(Vec3 from, Vec3 path, Vec3 half_size, double margin) {
  Slabs slabs;
  slabs.add(unit_axes[0], from.x, path.x, half_size.x + margin);
  slabs.add(unit_axes[1], from.y, path.y, half_size.y + margin);
  slabs.add(unit_axes[2], from.z, path.z, half_size.z + margin);
  return slabs;
}

Vec3 within_box(Vec3 point, Vec3 half_size) {
  for (const auto axis : coordinates) {
    point.*axis = std::clamp(point.*axis, -(half_size.*axis), half_size.*axis);
  }
  return point;
}

// The touch where a ray along the slabs' normal, from the box's nearest point to `near`, leaves it.
Touch touch_of(const Slabs& slabs, Vec3 near, Vec3 half_size) {
  const Vec3 point = within_box(near, half_size);
  const Vec3 normal = slabs.normal();
  double way_out = std::numeric_limits<double>::infinity();
  for (const auto axis : coordinates) {
    if (normal.*axis == 0) continue;
    const double face = normal.*axis > 0 ? half_size.*axis : -(half_size.*axis);
    way_out = std::min(way_out, (face - point.*axis) / normal.*axis);
  }
  return {slabs.enters(), slabs.depth(), point + normal * way_out, normal};
}

template <class Visit>
void for_each_edge(Vec3 half_size, Visit visit) {
  for (int axis = 0; axis < 3; ++axis) {
    const auto second = coordinates[(axis + 1) % 3];
    const auto third = coordinates[(axis + 2) % 3];
    for (int corner = 0; corner < 4; ++corner) {
      Vec3 centre{};
      centre.*second = (corner & 1) != 0 ? half_size.*second : -(half_size.*second);
      centre.*third = (corner & 2) != 0 ? half_size.*third : -(half_size.*third);
      visit(Rod{centre, unit_axes[axis], half_size.*coordinates[axis], 0});
    }
  }
}

std::optional<Touch> cast_ball_at_box(Vec3 from, double radius, Vec3 path, Vec3 half_size) {
  const Slabs slabs = face_slabs(from, path, half_size, radius);
  if (!slabs.met()) return {};
  const Vec3 then = from + path * slabs.enters();
  const bool over_face = std::all_of(coordinates.begin(), coordinates.end(), [&](auto axis) {
    return slabs.normal().*axis != 0 || std::abs(then.*axis) <= half_size.*axis;
  });
  if (over_face || radius == 0) return touch_of(slabs, then, half_size);

  const Vec3 nearest = within_box(from, half_size);
  const double distance = length(from - nearest);
  if (distance > 1e-100 && distance <= radius) {
    return Touch{0, radius - distance, nearest, (from - nearest) * (1 / distance)};
  }
  // The box itself too, as a ball smaller than the rounding could slip past an edge.
  std::optional<Touch> first = cast_ball_at_box(from, 0, path, half_size);
  for_each_edge(half_size, [&](const Rod& edge) {
    keep_first(first, cast_ball_at_rod(from, radius, path, edge));
  });
  return first;
}

Vec3 to_axes_of(const TurnedBox& box, Vec3 vector) {
  return {dot(vector, box.axes[0]), dot(vector, box.axes[1]), dot(vector, box.axes[2])};
}

Vec3 from_axes_of(const TurnedBox& box, Vec3 vector) {
  return box.axes[0] * vector.x + box.axes[1] * vector.y + box.axes[2] * vector.z;
}

double reach_along(Vec3 axis, Vec3 half_size) {
  return dot({std::abs(axis.x), std::abs(axis.y), std::abs(axis.z)}, half_size);
}

// Two boxes are apart only if they are so along a face's normal, or across an edge of each.
Slabs separating_slabs(const TurnedBox& moving, Vec3 path, Vec3 half_size, double margin) {
  Slabs slabs(1e-14 * (length(moving.centre) + length(moving.half_size) + length(half_size)));
  const auto add = [&](Vec3 axis) {
    const double reach =
        reach_along(axis, half_size) + reach_along(to_axes_of(moving, axis), moving.half_size);
    slabs.add(axis, dot(moving.centre, axis), dot(path, axis), reach + margin);
  };
  for (const Vec3 axis : unit_axes) add(axis);
  for (const Vec3 turned : moving.axes) {
    if (!slabs.met()) break;
    add(turned);
    for (const Vec3 axis : unit_axes) {
      const Vec3 between = cross(axis, turned);
      const double size = length(between);
      if (size > 1e-12) add(between * (1 / size));
    }
  }
  return slabs;
}

// More than rounding can leave between two boxes that touch.
double rounding_between(const TurnedBox& box, Vec3 half_size) {
  return hairline * (length(box.half_size) + length(half_size)) + 1e-14 * length(box.centre);
}

// The midst of the patch where two boxes meet, once any overlap is undone. Each corner of that
// patch is on an edge of one box.
Vec3 shared_point(TurnedBox box, Vec3 half_size, const Slabs& meeting, Vec3 travel) {
  const double margin = 2 * rounding_between(box, half_size);
  box.centre = box.centre + travel * meeting.enters() + meeting.normal() * meeting.depth();
  Vec3 sum{};
  int count = 0;
  const auto add = [&](Vec3 from, Vec3 path, const Slabs& slabs) {
    if (!slabs.met()) return;
    sum = sum + from + path * ((slabs.enters() + slabs.leaves()) / 2);
    ++count;
  };
  for_each_edge(box.half_size, [&](const Rod& edge) {
    const Vec3 from = box.centre + from_axes_of(box, edge.end(-1));
    const Vec3 path = from_axes_of(box, edge.axis * (2 * edge.half_length));
    add(from, path, face_slabs(from, path, half_size, margin));
  });
  for_each_edge(half_size, [&](const Rod& edge) {
    const Vec3 from = edge.end(-1);
    const Vec3 path = edge.axis * (2 * edge.half_length);
    add(from, path,
        face_slabs(to_axes_of(box, from - box.centre), to_axes_of(box, path), box.half_size,
                   margin));
  });
  return count > 0 ? sum * (1.0 / count) : box.centre;
}

// The line down a rod's middle, as a box with no width.
TurnedBox spine_of(const Rod& rod) {
  const Vec3 side = cross(rod.axis, unit_axes[std::abs(rod.axis.x) < 0.7 ? 0 : 2]);
  const Vec3 unit_side = side * (1 / length(side));
  return {rod.centre, {unit_side, rod.axis, cross(unit_side, rod.axis)}, {0, rod.half_length, 0}};
}

}  // namespace

std::optional<Touch> cast_rod_at_box(const Rod& moving, Vec3 path, Vec3 half_size) {
  if (moving.half_length == 0) {
    return cast_ball_at_box(moving.centre, moving.radius, path, half_size);
  }
  const TurnedBox spine = spine_of(moving);
  if (!separating_slabs(spine, path, half_size, moving.radius).met()) return {};
  if (moving.radius == 0) return cast_box_at_box(spine, path, half_size);
  // With its spine in the box, no two parts are nearest, and it has further to go than its radius.
  const double margin = std::min(moving.radius, rounding_between(spine, half_size));
  if (const Slabs inside = separating_slabs(spine, {}, half_size, margin); inside.met()) {
    Touch touch = touch_of(inside, shared_point(spine, half_size, inside, {}), half_size);
    touch.depth += moving.radius - margin;
    return touch;
  }

  std::optional<Touch> first;
  for (const double side : {-1.0, 1.0}) {
    keep_first(first, cast_ball_at_box(moving.end(side), moving.radius, path, half_size));
  }
  for_each_edge(half_size, [&](const Rod& edge) {
    keep_first(first, cast_side_at_side(moving, path, edge));
    if (edge.axis.x == 0) return;  // the ends of four edges are all the corners
    for (const double side : {-1.0, 1.0}) {
      keep_first(first, reversed(cast_ball_at_rod(edge.end(side), 0, -path, moving), path));
    }
  });
  return first;
}

std::optional<Touch> cast_box_at_box(const TurnedBox& moving, Vec3 path, Vec3 half_size) {
  const Slabs slabs = separating_slabs(moving, path, half_size, 0);
  if (!slabs.met()) return {};
  return touch_of(slabs, shared_point(moving, half_size, slabs, path), half_size);
}

}  // namespace retcon::core
