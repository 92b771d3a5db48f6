#include <box2d/box2d.h>

#include <array>

#include "physics/engine_heap.hpp"
#include "physics/yard.hpp"

// Box2D 2.4 chooses its allocator when it is compiled. Debian's shared library reaches these two
// through the dynamic linker, so a program's own definitions take their place.
// NOLINTBEGIN(readability-identifier-naming)
void* b2Alloc_Default(int32 size) { return physics::EngineHeap::allocate(size); }
void b2Free_Default(void* mem) { physics::EngineHeap::free(mem); }
// NOLINTEND(readability-identifier-naming)

namespace physics {
namespace {

class Box2dYard final : public Yard {
 public:
  Box2dYard() {
    const std::array<b2Vec2, 4> corners = {{{-40, 0}, {-40, 60}, {40, 60}, {40, 0}}};
    b2ChainShape walls;
    walls.CreateLoop(corners.data(), corners.size());
    const b2BodyDef fixed;
    world_.CreateBody(&fixed)->CreateFixture(&walls, 0);

    b2CircleShape ball;
    ball.m_radius = 1;
    for (int i = 0; i < players; ++i) {
      bodies_[i] = add(ball, 4, {static_cast<float>(i * 20 - 10), 16}, {0, 0});
    }
    for (int i = 0; i < crates; ++i) {
      const int row = i / 40;
      const b2Vec2 at(static_cast<float>(i % 40 * 18 + row - 350) / 10,
                      static_cast<float>(row * 2 + 19));
      bodies_[players + i] = add_crate(at, {0, 0});
    }
  }

  void step(std::span<const Input, players> inputs) override {
    for (int player = 0; player < players; ++player) {
      b2Body& ball = *bodies_[player];
      const b2Vec2 push(inputs[player].x, inputs[player].y);
      ball.ApplyForceToCenter(20 * ball.GetMass() * push, true);
      if (!inputs[player].toss) continue;
      b2Body*& crate = bodies_[players + tosses_++ % crates];
      world_.DestroyBody(crate);
      crate = add_crate({ball.GetPosition().x * 0.9F, 12}, 8 * push);
    }
    world_.Step(tick_seconds, 6, 2);
  }

  void read(std::vector<float>& motion) const override {
    for (const b2Body* body : bodies_) {
      const b2Vec2 at = body->GetPosition();
      const b2Vec2 velocity = body->GetLinearVelocity();
      motion.insert(motion.end(), {at.x, at.y, body->GetAngle(), velocity.x, velocity.y,
                                   body->GetAngularVelocity()});
    }
  }

  void write(std::span<const float> motion) override {
    for (b2Body* body : bodies_) {
      body->SetTransform({motion[0], motion[1]}, motion[2]);
      body->SetLinearVelocity({motion[3], motion[4]});
      body->SetAngularVelocity(motion[5]);
      motion = motion.subspan(6);
    }
  }

 private:
  b2Body* add(const b2Shape& shape, float density, b2Vec2 at, b2Vec2 velocity) {
    b2BodyDef definition;
    definition.type = b2_dynamicBody;
    definition.position = at;
    definition.linearVelocity = velocity;
    b2Body* body = world_.CreateBody(&definition);
    body->CreateFixture(&shape, density);
    return body;
  }

  b2Body* add_crate(b2Vec2 at, b2Vec2 velocity) {
    b2PolygonShape box;
    box.SetAsBox(0.5F, 0.5F);
    return add(box, 1, at, velocity);
  }

  b2World world_{{0, -10}};
  std::array<b2Body*, players + crates> bodies_{};
  int tosses_ = 0;
};

}  // namespace

Yard* make_box2d_yard() { return EngineHeap::make<Box2dYard>(); }

}  // namespace physics
