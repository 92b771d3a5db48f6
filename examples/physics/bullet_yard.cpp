#include <btBulletDynamicsCommon.h>

#include <array>

#include "physics/engine_heap.hpp"
#include "physics/yard.hpp"

namespace physics {
namespace {

// The default pools take over 4 MB. What does not fit these comes from the heap.
btDefaultCollisionConstructionInfo small_pools() {
  btDefaultCollisionConstructionInfo pools;
  pools.m_defaultMaxPersistentManifoldPoolSize = 256;
  pools.m_defaultMaxCollisionAlgorithmPoolSize = 256;
  return pools;
}

class BulletYard final : public Yard {
 public:
  BulletYard() {
    world_.setGravity({0, -10, 0});
    world_.setForceUpdateAllAabbs(false);
    for (const btVector3& at : {btVector3(0, -40, 0), btVector3(60, 20, 0), btVector3(-60, 20, 0),
                                btVector3(0, 20, 60), btVector3(0, 20, -60)}) {
      add(wall_, 0, at);
    }
    for (int i = 0; i < players; ++i) {
      bodies_[i] = add(ball_, 10, {static_cast<float>(i * 12 - 6), 16, 0});
    }
    for (int i = 0; i < crates; ++i) {
      const int layer = i / 100;
      const int row = i / 10 % 10;
      bodies_[players + i] =
          add(crate_, 1,
              {static_cast<float>(i % 10 * 35 + layer * 3 - 160) / 10,
               static_cast<float>(layer * 2 + 19), static_cast<float>(row * 35 - 160) / 10});
    }
  }

  void step(std::span<const Input, players> inputs) override {
    for (int player = 0; player < players; ++player) {
      btRigidBody& ball = *bodies_[player];
      const btVector3 push(inputs[player].x, 0, inputs[player].y);
      ball.activate();
      ball.applyCentralForce(push * 20 * ball.getMass());
      if (!inputs[player].toss) continue;
      btRigidBody*& crate = bodies_[players + tosses_++ % crates];
      world_.removeRigidBody(crate);
      delete crate;
      crate = add(crate_, 1, ball.getCenterOfMassPosition() + btVector3(0, 2, 0));
      crate->setLinearVelocity(push * 8 + btVector3(0, 4, 0));
    }
    world_.stepSimulation(tick_seconds, 0);  // one step, with no remainder kept
  }

  // Bullet's vectors have a fourth float, which may hold anything.
  void read(std::vector<float>& motion) const override {
    for (const btRigidBody* body : bodies_) {
      const btMatrix3x3& basis = body->getWorldTransform().getBasis();
      for (const btVector3& v : {basis[0], basis[1], basis[2], body->getCenterOfMassPosition(),
                                 body->getLinearVelocity(), body->getAngularVelocity()}) {
        motion.insert(motion.end(), {v.x(), v.y(), v.z()});
      }
    }
  }

  void write(std::span<const float> motion) override {
    for (btRigidBody* body : bodies_) {
      std::array<btVector3, 6> v;
      for (btVector3& next : v) {
        next = {motion[0], motion[1], motion[2]};
        motion = motion.subspan(3);
      }
      body->setLinearVelocity(v[4]);
      body->setAngularVelocity(v[5]);
      body->setCenterOfMassTransform(btTransform(btMatrix3x3(v[0], v[1], v[2]), v[3]));
    }
  }

 private:
  btRigidBody* add(btCollisionShape& shape, float mass, const btVector3& at) {
    btRigidBody::btRigidBodyConstructionInfo definition(mass, nullptr, &shape);
    if (mass > 0) shape.calculateLocalInertia(mass, definition.m_localInertia);
    definition.m_startWorldTransform.setOrigin(at);
    auto* body = new btRigidBody(definition);  // this class has its own `new`, which uses the hook
    world_.addRigidBody(body);
    return body;
  }

  btDefaultCollisionConfiguration configuration_{small_pools()};
  btCollisionDispatcher dispatcher_{&configuration_};
  btDbvtBroadphase broadphase_;
  btSequentialImpulseConstraintSolver solver_;
  btDiscreteDynamicsWorld world_{&dispatcher_, &broadphase_, &solver_, &configuration_};
  btBoxShape wall_{{40, 40, 40}};
  btSphereShape ball_{1};
  btBoxShape crate_{{0.5F, 0.5F, 0.5F}};
  std::array<btRigidBody*, players + crates> bodies_{};
  int tosses_ = 0;
};

}  // namespace

Yard* make_bullet_yard() {
  // Bullet aligns within these blocks by itself.
  btAlignedAllocSetCustom(EngineHeap::allocate, EngineHeap::free);
  return EngineHeap::make<BulletYard>();
}

}  // namespace physics
