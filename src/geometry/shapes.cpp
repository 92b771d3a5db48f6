#include "geometry/shapes.hpp"

#include <cmath>

#include "geometry/box_casts.hpp"
#include "geometry/round_casts.hpp"

namespace retcon::core {
namespace {

std::array<Vec3, 3> axes_of(Quat rotation) {
  return {rotated({1, 0, 0}, rotation), rotated({0, 1, 0}, rotation), rotated({0, 0, 1}, rotation)};
}

// Any shape but a box, centred on `centre` and turned further by `turn`.
Rod rod_of(const retcon_shape& shape, Vec3 centre, Quat turn = no_rotation) {
  if (shape.kind != RETCON_SHAPE_CAPSULE) return {centre, {0, 1, 0}, 0, shape.radius};
  return {centre, rotated({0, 1, 0}, turn * normalised(shape.rotation)), shape.half_size.y,
          shape.radius};
}

// `moving` starts at `offset` from the box's centre, and the touch's point is from there too.
std::optional<Touch> cast_at_box(const retcon_shape& moving, Vec3 offset, Vec3 path,
                                 const retcon_shape& box) {
  const Quat rotation = normalised(box.rotation);
  const Quat back = inverse(rotation);
  const Vec3 from = rotated(offset, back);
  std::optional<Touch> touch =
      moving.kind == RETCON_SHAPE_BOX
          ? cast_box_at_box({from, axes_of(back * normalised(moving.rotation)), moving.half_size},
                            rotated(path, back), box.half_size)
          : cast_rod_at_box(rod_of(moving, from, back), rotated(path, back), box.half_size);
  if (touch) {
    touch->point = rotated(touch->point, rotation);
    touch->normal = rotated(touch->normal, rotation);
  }
  return touch;
}

}  // namespace

bool is_valid_number(double value) { return std::abs(value) <= 1e12; }

bool is_valid(Vec3 vector) {
  return is_valid_number(vector.x) && is_valid_number(vector.y) && is_valid_number(vector.z);
}

bool is_valid(Quat rotation) {
  return is_valid(Vec3{rotation.x, rotation.y, rotation.z}) && is_valid_number(rotation.w);
}

bool is_valid(const retcon_shape& shape) { return fault_of(shape) == nullptr; }

const char* fault_of(const retcon_shape& shape) {
  if (shape.kind < RETCON_SHAPE_SPHERE || shape.kind > RETCON_SHAPE_CUSTOM) {
    return "its kind is not a retcon_shape_kind";
  }
  if (!is_valid(shape.centre)) return "its centre must be finite and within +-1e12";
  if (!is_valid(shape.rotation)) return "its rotation must be finite and within +-1e12";
  const Vec3 size = shape.half_size;
  if (!is_valid(size) || size.x < 0 || size.y < 0 || size.z < 0) {
    return "its half_size must be from 0 to 1e12";
  }
  if (!is_valid_number(shape.radius) || shape.radius < 0) {
    return "its radius must be from 0 to 1e12";
  }
  return nullptr;
}

double reach_of(const retcon_shape& shape) {
  if (shape.kind == RETCON_SHAPE_BOX) return length(shape.half_size);
  return shape.kind == RETCON_SHAPE_CAPSULE ? shape.half_size.y + shape.radius : shape.radius;
}

Vec3 half_extent_of(const retcon_shape& shape) {
  const auto sizes = [](Vec3 v) { return Vec3{std::abs(v.x), std::abs(v.y), std::abs(v.z)}; };
  if (shape.kind == RETCON_SHAPE_BOX) {
    const auto [x, y, z] = axes_of(normalised(shape.rotation));
    return sizes(x) * shape.half_size.x + sizes(y) * shape.half_size.y +
           sizes(z) * shape.half_size.z;
  }
  return sizes(rod_of(shape, {}).end(1)) + Vec3{shape.radius, shape.radius, shape.radius};
}

bool cast_shape(const retcon_shape& moving, Vec3 path, const retcon_shape& target,
                retcon_contact& contact) {
  const Vec3 offset = moving.centre - target.centre;
  std::optional<Touch> touch;
  Vec3 origin = target.centre;
  if (target.kind == RETCON_SHAPE_BOX) {
    touch = cast_at_box(moving, offset, path, target);
  } else if (moving.kind == RETCON_SHAPE_BOX) {
    touch = reversed(cast_at_box(target, -offset, -path, moving), path);
    origin = moving.centre;
  } else {
    touch = cast_rod_at_rod(rod_of(moving, offset), path, rod_of(target, {}));
  }
  if (!touch) return false;
  contact = {touch->share, origin + touch->point, touch->normal, target.part};
  return true;
}

}  // namespace retcon::core
