#include "motions.hpp"

#include <btBulletDynamicsCommon.h>

#include <cmath>
#include <complex>
#include <deque>
#include <numbers>

namespace bench {
namespace {

using retcon::Random;
using retcon::tool::point_within;
using retcon::tool::uniform;

constexpr int step_rate = 60;

btVector3 vector_of(const std::array<double, 3>& parts) {
  return {static_cast<float>(parts[0]), static_cast<float>(parts[1]), static_cast<float>(parts[2])};
}

// As in examples/physics.
class Yard {
 public:
  Yard(int bodies, std::uint64_t seed) : random_(seed) {
    world_.setGravity({0, -10, 0});
    for (const btVector3& at : {btVector3(0, -40, 0), btVector3(60, 20, 0), btVector3(-60, 20, 0),
                                btVector3(0, 20, 60), btVector3(0, 20, -60)}) {
      add(walls_, wall_, 0, at);
    }
    for (int i = 0; i < bodies; ++i) {
      const int layer = i / 100;
      const int row = i / 10 % 10;
      const btVector3 home = vector_of({i % 10 * 3.5 - 16, layer * 3.0 + 5, row * 3.5 - 16});
      btCollisionShape& shape = i % 5 == 0 ? static_cast<btCollisionShape&>(ball_) : crate_;
      add(bodies_, shape, 1, home + vector_of(point_within(random_, 0.6)))
          .setAngularVelocity(vector_of(point_within(random_, 2)));
    }
  }

  void step() {
    constexpr double seconds_between_throws = 5;
    for (btRigidBody& body : bodies_) {
      if (!random_.chance(1 / (seconds_between_throws * step_rate))) continue;
      body.activate();
      body.setLinearVelocity(vector_of(point_within(random_, 4)) + btVector3(0, 8, 0));
      body.setAngularVelocity(vector_of(point_within(random_, 4)));
    }
    world_.stepSimulation(1.0F / step_rate, 0);
  }

  [[nodiscard]] std::vector<Pose> poses() const {
    std::vector<Pose> poses;
    for (const btRigidBody& body : bodies_) {
      const btVector3& at = body.getCenterOfMassPosition();
      const btQuaternion turn = body.getOrientation();
      Pose& pose = poses.emplace_back(
          Pose{{at.x(), at.y(), at.z()}, {turn.x(), turn.y(), turn.z(), turn.w()}});
      // Of unit length as a double too, or the error of a rotation could not be told.
      const auto [x, y, z, w] = pose.rotation;
      for (double& part : pose.rotation) part /= std::sqrt(x * x + y * y + z * z + w * w);
    }
    return poses;
  }

 private:
  btRigidBody& add(std::deque<btRigidBody>& list, btCollisionShape& shape, float mass,
                   const btVector3& at) {
    btRigidBody::btRigidBodyConstructionInfo definition(mass, nullptr, &shape);
    if (mass > 0) shape.calculateLocalInertia(mass, definition.m_localInertia);
    definition.m_startWorldTransform.setOrigin(at);
    definition.m_restitution = 0.5F;
    world_.addRigidBody(&list.emplace_back(definition));
    return list.back();
  }

  Random random_;
  btBoxShape wall_{{40, 40, 40}};
  btSphereShape ball_{0.5F};
  btBoxShape crate_{{0.5F, 0.5F, 0.5F}};
  // The world still reads these as it is destroyed.
  std::deque<btRigidBody> walls_;
  std::deque<btRigidBody> bodies_;
  btDefaultCollisionConfiguration configuration_;
  btCollisionDispatcher dispatcher_{&configuration_};
  btDbvtBroadphase broadphase_;
  btSequentialImpulseConstraintSolver solver_;
  btDiscreteDynamicsWorld world_{&dispatcher_, &broadphase_, &solver_, &configuration_};
};

class Player {
 public:
  Player(Random& random, double standing_seconds)
      : random_(random),
        standing_seconds_(standing_seconds),
        runs_(random.chance(running_seconds / (running_seconds + standing_seconds))),
        place_{uniform(random, -50, 50), uniform(random, -50, 50)},
        heading_(uniform(random, -std::numbers::pi, std::numbers::pi)),
        facing_(heading_) {}

  void step() {
    constexpr double speed = 5;
    constexpr double acceleration = 40;
    constexpr double radians_a_second = 12;
    if (happens_once_in(runs_ ? running_seconds : standing_seconds_)) runs_ = !runs_;
    if (runs_ && happens_once_in(1)) heading_ += uniform(random_, -2, 2);
    if (runs_ && height_ == 0 && happens_once_in(4)) climb_ = 5;

    const std::complex<double> wanted = std::polar(runs_ ? speed : 0, heading_);
    const double lacking = std::abs(wanted - velocity_);
    const double most = acceleration / step_rate;
    velocity_ = lacking <= most ? wanted : velocity_ + (wanted - velocity_) * (most / lacking);
    place_ += velocity_ / double{step_rate};
    facing_ +=
        std::clamp(heading_ - facing_, -radians_a_second / step_rate, radians_a_second / step_rate);
    height_ = std::max(0.0, height_ + climb_ / step_rate);
    climb_ = height_ > 0 ? climb_ - 15.0 / step_rate : 0;
  }

  [[nodiscard]] Pose pose() const {
    return {{place_.imag(), height_, place_.real()},
            {0, std::sin(facing_ / 2), 0, std::cos(facing_ / 2)}};
  }

 private:
  static constexpr double running_seconds = 1.5;

  bool happens_once_in(double seconds) { return random_.chance(1 / (seconds * step_rate)); }

  Random& random_;
  double standing_seconds_;
  bool runs_;
  std::complex<double> place_;
  double heading_;
  double facing_;
  std::complex<double> velocity_;
  double height_ = 0;
  double climb_ = 0;
};

Motion start_and_stop(const Crowd& crowd, double standing_seconds) {
  return retcon::tool::move_each(crowd, [&](Random& random) {
    return [&crowd, player = Player(random, standing_seconds)](double /*seconds*/) mutable {
      for (int step = 0; step < step_rate / crowd.tick_rate; ++step) player.step();
      return player.pose();
    };
  });
}

}  // namespace

Motion crates(const Crowd& crowd) {
  Yard yard(crowd.entities, crowd.seed);
  Motion motion;
  while (std::ssize(motion) < crowd.ticks) {
    motion.push_back(yard.poses());
    for (int step = 0; step < step_rate / crowd.tick_rate; ++step) yard.step();
  }
  return motion;
}

Motion runners(const Crowd& crowd) { return start_and_stop(crowd, 1.5); }
Motion lull(const Crowd& crowd) { return start_and_stop(crowd, 60); }

std::shared_ptr<const tracks::Recording> recording_of(const Motion& motion) {
  auto recording = std::make_shared<tracks::Recording>();
  const bool turns = motion.back().back().rotation != Pose().rotation;
  for (const std::vector<Pose>& poses : motion) {
    tracks::Line& line = recording->lines.emplace_back();
    for (const Pose& pose : poses) {
      line.push_back({line.size(), pose.position, pose.rotation, turns});
    }
  }
  return recording;
}

}  // namespace bench
