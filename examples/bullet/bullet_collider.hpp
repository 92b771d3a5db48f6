// Answers Retcon's collision queries with Bullet. It knows nothing of time: Retcon hands it shapes
// that are already where the shooter saw them.
#pragma once

#include <btBulletCollisionCommon.h>

#include <optional>
#include <retcon/collision.hpp>
#include <variant>

namespace bullet_example {

using retcon::Contact;
using retcon::Shape;
using retcon::Vec3;

inline btVector3 to_bullet(Vec3 v) { return {v.x, v.y, v.z}; }
inline Vec3 from_bullet(const btVector3& v) { return {v.x(), v.y(), v.z()}; }

// A shape as a Bullet object, whose user index is the shape's part.
class Body {
 public:
  explicit Body(const Shape& shape) {
    if (shape.kind == RETCON_SHAPE_BOX) {
      object.setCollisionShape(&shape_.emplace<btBoxShape>(to_bullet(shape.half_size)));
      object.getCollisionShape()->setMargin(1e-5);  // by default, 4 cm of each edge is rounded off
    } else if (shape.kind == RETCON_SHAPE_CAPSULE) {
      object.setCollisionShape(
          &shape_.emplace<btCapsuleShape>(shape.radius, 2 * shape.half_size.y));
    } else {
      object.setCollisionShape(&shape_.emplace<btSphereShape>(shape.radius));
    }
    const retcon::Quat turn = retcon::normalised(shape.rotation);
    object.setWorldTransform(
        btTransform(btQuaternion(turn.x, turn.y, turn.z, turn.w), to_bullet(shape.centre)));
    object.setUserIndex(static_cast<int>(shape.part));
  }
  Body(const Body&) = delete;  // the object points at the shape
  Body& operator=(const Body&) = delete;

  btCollisionObject object;

 private:
  std::variant<std::monostate, btSphereShape, btCapsuleShape, btBoxShape> shape_;
};

// Give it to both Game::map and Game::collider. The world holds what never moves; it must outlive
// the match, and only one thread may use it at a time.
class BulletCollider {
 public:
  explicit BulletCollider(btCollisionWorld& map) : map_(&map) {}

  std::optional<Contact> operator()(const Shape& moving, Vec3 path) const {
    return cast(moving, path, nullptr);
  }

  std::optional<Contact> operator()(const Shape& moving, Vec3 path, const Shape& target) const {
    Body body(target);
    return cast(moving, path, &body.object);
  }

 private:
  static Contact contact_with(const btCollisionObject* object, double share, const btVector3& point,
                              const btVector3& normal) {
    return {share, from_bullet(point), from_bullet(normal.normalized()),
            static_cast<std::uint32_t>(object->getUserIndex())};
  }

  struct Overlap : btCollisionWorld::ContactResultCallback {
    explicit Overlap(const btCollisionObject& mover) : moving(&mover) {}

    btScalar addSingleResult(btManifoldPoint& point, const btCollisionObjectWrapper* a, int, int,
                             const btCollisionObjectWrapper* b, int, int) override {
      if (point.getDistance() > 0) return 0;  // Bullet reports near misses too
      found = a->getCollisionObject() == moving
                  ? contact_with(b->getCollisionObject(), 0, point.getPositionWorldOnB(),
                                 point.m_normalWorldOnB)
                  : contact_with(a->getCollisionObject(), 0, point.getPositionWorldOnA(),
                                 -point.m_normalWorldOnB);
      return 0;
    }

    const btCollisionObject* moving;
    std::optional<Contact> found;
  };

  // Against `target`, or with none against the map.
  std::optional<Contact> cast(const Shape& moving, Vec3 path, btCollisionObject* target) const {
    Body body(moving);
    // Bullet's sweeps pass out of what they start in, so that is asked first.
    Overlap overlap(body.object);
    if (target != nullptr) {
      map_->contactPairTest(&body.object, target, overlap);
    } else {
      map_->contactTest(&body.object, overlap);
    }
    if (overlap.found || path == Vec3{}) return overlap.found;

    const auto* shape = static_cast<const btConvexShape*>(body.object.getCollisionShape());
    const btTransform from = body.object.getWorldTransform();
    const btTransform to(from.getBasis(), from.getOrigin() + to_bullet(path));
    btCollisionWorld::ClosestConvexResultCallback sweep(from.getOrigin(), to.getOrigin());
    if (target != nullptr) {
      btCollisionWorld::objectQuerySingle(shape, from, to, target, target->getCollisionShape(),
                                          target->getWorldTransform(), sweep, 0);
    } else {
      map_->convexSweepTest(shape, from, to, sweep);
    }
    if (!sweep.hasHit()) return {};
    return contact_with(sweep.m_hitCollisionObject, sweep.m_closestHitFraction,
                        sweep.m_hitPointWorld, sweep.m_hitNormalWorld);
  }

  btCollisionWorld* map_;
};

}  // namespace bullet_example
