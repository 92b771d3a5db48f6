// Shapes and the built-in collider. collision.h describes each type and call.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "retcon/collision.h"
#include "retcon/result.hpp"
#include "retcon/vector.hpp"

namespace retcon {

using Shape = retcon_shape;
using Contact = retcon_contact;
// The calls that take one fill in its `struct_size`.
using Projectile = retcon_projectile;

constexpr Shape sphere(Vec3 centre, double radius, std::uint32_t part = 0) {
  return {RETCON_SHAPE_SPHERE, part, centre, no_rotation, {}, radius};
}

// The centres of its two caps are `half_length` from its own, along its y axis.
constexpr Shape capsule(Vec3 centre, double half_length, double radius, Quat rotation = no_rotation,
                        std::uint32_t part = 0) {
  return {RETCON_SHAPE_CAPSULE, part, centre, rotation, {0, half_length, 0}, radius};
}

constexpr Shape box(Vec3 centre, Vec3 half_size, Quat rotation = no_rotation,
                    std::uint32_t part = 0) {
  return {RETCON_SHAPE_BOX, part, centre, rotation, half_size, 0};
}

inline std::optional<Contact> cast(const Shape& moving, Vec3 path, const Shape& target) {
  Contact contact{};
  if (!retcon_shape_cast(&moving, &path, &target, &contact)) return {};
  return contact;
}

// A map, for Game::map. Copies share their shapes.
class Scenery {
 public:
  static Result<Scenery> create(std::span<const Shape> shapes) {
    const auto count = static_cast<std::uint32_t>(shapes.size());
    return detail::produced<retcon_scenery*>(retcon_scenery_create, shapes.data(), count, nullptr)
        .map([](retcon_scenery* raw) { return Scenery(raw); });
  }

  std::optional<Contact> operator()(const Shape& moving, Vec3 path) const {
    Contact contact{};
    if (!retcon_scenery_cast(raw_.get(), &moving, &path, &contact)) return {};
    return contact;
  }

 private:
  explicit Scenery(retcon_scenery* raw) : raw_(raw, retcon_scenery_destroy) {}

  std::shared_ptr<retcon_scenery> raw_;
};

}  // namespace retcon
