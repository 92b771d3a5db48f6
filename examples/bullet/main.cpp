// Plays a simulated match whose shots Bullet judges, and puts each query to the built-in collider
// too. Fails if the two differ by more than a graze.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <deque>
#include <functional>
#include <retcon/random.hpp>
#include <retcon/retcon.hpp>
#include <retcon/testkit/simulator.hpp>
#include <vector>

#include "bullet_collider.hpp"

namespace bullet_example {
namespace {

using retcon::Query;
using retcon::Random;
using retcon::Receipt;

// Bullet ends a sweep once it is within a millimetre.
constexpr double graze = 0.002;

struct Input {
  bool unused;
};

// Goes round and round: a runner, or a crate that tumbles.
struct Mover {
  Vec3 position;
  retcon::Quat rotation;
  bool is_crate;
};

Vec3 random_vector(Random& random, Vec3 most) {
  const auto within = [&](double size) { return (2 * random.unit() - 1) * size; };
  return {within(most.x), within(most.y), within(most.z)};
}

retcon::Quat random_rotation(Random& random) {
  const Vec3 axis = random_vector(random, {1, 1, 1});
  return retcon::normalised({axis.x, axis.y, axis.z, random.unit()});
}

std::vector<Shape> map_shapes() {
  std::vector<Shape> shapes{retcon::box({0, -1, 0}, {30, 1, 30})};
  Random random(1);
  for (std::uint32_t part = 1; part <= 30; ++part) {
    const Vec3 place = random_vector(random, {20, 1, 20});
    const retcon::Quat turn = random_rotation(random);
    shapes.push_back(part % 2 == 0 ? retcon::box(place, {1.5, 1, 0.25}, turn, part)
                                   : retcon::capsule(place, 2, 0.4, turn, part));
  }
  return shapes;
}

struct Collider {
  std::function<std::optional<Contact>(const Shape&, Vec3)> map;
  std::function<std::optional<Contact>(const Shape&, Vec3, const Shape&)> shape;
};

// The built-in collider, with all that it can touch made thicker by `growth`.
Collider built_in(double growth) {
  const auto grown = [growth](Shape shape) {
    if (shape.kind == RETCON_SHAPE_BOX) {
      shape.half_size = shape.half_size + Vec3{growth, growth, growth};
    } else {
      shape.radius += growth;
    }
    return shape;
  };
  std::vector<Shape> shapes = map_shapes();
  std::transform(shapes.begin(), shapes.end(), shapes.begin(), grown);
  return {*retcon::Scenery::create(shapes),
          [grown](const Shape& moving, Vec3 path, const Shape& target) {
            return retcon::cast(moving, path, grown(target));
          }};
}

struct Tally {
  const char* name;
  int queries = 0;
  int touched_entity = 0;
  int touched_map = 0;
  int grazes = 0;
  int differences = 0;
};

// Switches the match between colliders. A game would give Game::map and Game::collider just one.
class Comparison {
 public:
  explicit Comparison(BulletCollider bullet) : bullet_{bullet, bullet} {}

  [[nodiscard]] const Collider& current() const { return *current_; }

  void compare(const retcon::Moment& seen, const Query& query) {
    const auto [bullet, exact, thick, thin] = with_each([&] { return seen.cast(query); });
    if (exact.verdict == retcon::Verdict::refused) return;
    const auto reach = [](const Receipt& receipt) {
      return receipt.verdict == retcon::Verdict::miss ? 2 : receipt.contact.share;
    };
    Tally& tally =
        tallies_[query.shape.kind == RETCON_SHAPE_SPHERE && query.shape.radius == 0 ? 0 : 1];
    ++tally.queries;
    if (exact.verdict != retcon::Verdict::miss) {
      ++(exact.entity != 0 ? tally.touched_entity : tally.touched_map);
    }
    if (reach(bullet) < reach(thick) || reach(bullet) > reach(thin)) {
      ++tally.differences;
    } else if (bullet.verdict != exact.verdict || bullet.entity != exact.entity) {
      ++tally.grazes;
    }
  }

  void compare_overlap(const retcon::Moment& seen, const Shape& shape) {
    const auto [bullet, exact, thick, thin] = with_each([&] {
      std::vector<retcon::EntityId> found;
      seen.overlap(shape, [&](const Receipt& receipt) { found.push_back(receipt.entity); });
      std::sort(found.begin(), found.end());
      return found;
    });
    const auto has_all = [](const auto& more, const auto& fewer) {
      return std::includes(more.begin(), more.end(), fewer.begin(), fewer.end());
    };
    Tally& tally = tallies_[2];
    ++tally.queries;
    if (!exact.empty() && exact.front() != 0) ++tally.touched_entity;
    if (!has_all(thick, bullet) || !has_all(bullet, thin)) {
      ++tally.differences;
    } else if (bullet != exact) {
      ++tally.grazes;
    }
  }

  // Returns whether the two agree, on queries that touched enough to tell.
  [[nodiscard]] bool print() const {
    std::printf("          queries  on entities  on the map  grazes within %g mm  differences\n",
                graze * 1000);
    for (const Tally& tally : tallies_) {
      std::printf("%-8s %8d %12d %11d %19d %12d\n", tally.name, tally.queries, tally.touched_entity,
                  tally.touched_map, tally.grazes, tally.differences);
    }
    return std::all_of(tallies_.begin(), tallies_.end(), [](const Tally& tally) {
      return tally.differences == 0 && tally.grazes < tally.queries / 100 &&
             tally.touched_entity > tally.queries / 10;
    });
  }

 private:
  template <class Ask>
  std::array<std::invoke_result_t<Ask>, 4> with_each(Ask ask) {
    const auto with = [&](const Collider& collider) {
      current_ = &collider;
      auto answer = ask();
      current_ = &bullet_;
      return answer;
    };
    return {with(bullet_), with(exact_), with(thick_), with(thin_)};
  }

  Collider bullet_;
  Collider exact_ = built_in(0);
  Collider thick_ = built_in(graze);
  Collider thin_ = built_in(-graze);
  const Collider* current_ = &bullet_;
  std::array<Tally, 3> tallies_{{{"rays"}, {"sweeps"}, {"overlaps"}}};
};

constexpr int mover_count = 12;

void move_all(retcon::World& world, retcon::Step<Input>& step) {
  int ring = 0;
  for (auto mover : world.each<Mover>()) {
    const double radius = 4 + ring++;
    const double angle = radius + static_cast<double>(step.tick()) / 10 / radius;
    const Vec3 axis = (mover->is_crate ? Vec3{0.6, 0, 0.8} : Vec3{0, 1, 0}) * std::sin(angle);
    mover->position = {radius * std::cos(angle), 1.2, radius * std::sin(angle)};
    mover->rotation = {axis.x, axis.y, axis.z, std::cos(angle)};
  }
}

retcon::Game<Input> shooting_range(Comparison& comparison) {
  using retcon::field;
  retcon::Game<Input> game("bullet");
  game.input(field("unused", &Input::unused));
  game.entity<Mover>("mover", mover_count, {.preset = retcon::Preset::shooter, .hit_radius = 1.5},
                     field("position", &Mover::position).position().precision(0.001),
                     field("rotation", &Mover::rotation).quaternion().orientation(),
                     field("is_crate", &Mover::is_crate));
  game.shapes<Mover>([](const Mover& mover, retcon::Shapes& shapes) {
    if (mover.is_crate) {
      shapes.add(retcon::box({}, {0.8, 0.5, 0.3}));
    } else {
      shapes.add(retcon::capsule({}, 0.5, 0.3));
      shapes.add(retcon::sphere({0, 1, 0.1}, 0.2, 1));
    }
  });
  game.setup([](retcon::World& world, int) {
    for (int i = 0; i < mover_count; ++i) world.spawn(Mover{{}, retcon::no_rotation, i % 2 == 0});
  });
  game.step(move_all);

  game.map([&](const Shape& moving, Vec3 path) { return comparison.current().map(moving, path); });
  game.collider([&](const Shape& moving, Vec3 path, const Shape& target) {
    return comparison.current().shape(moving, path, target);
  });
  game.shot([&](retcon::World& world, const retcon::Shot& shot) {
    const retcon::Moment seen = world.seen_by(shot.player);
    comparison.compare(seen, shot.query);
    Shape blast = shot.query.shape;
    blast.centre = blast.centre + shot.query.path * 0.5;  // where it was aimed
    comparison.compare_overlap(seen, blast);
    seen.shoot(shot.query);
  });
  return game;
}

// A ray or a sweep, aimed roughly at `aim`, and going as far again.
Query random_query(Random& random, Vec3 aim) {
  const Vec3 from = Vec3{0, 5, 0} + random_vector(random, {20, 1, 20});
  const Vec3 path = (aim + random_vector(random, {0.7, 0.7, 0.7}) - from) * 2;
  const retcon::Quat turn = random_rotation(random);
  switch (random.between(0, 5)) {
    case 0:
      return retcon::sweep(retcon::sphere(from, 0.2), path);
    case 1:
      return retcon::sweep(retcon::capsule(from, 0.3, 0.1, turn), path);
    case 2:
      return retcon::sweep(retcon::box(from, {0.3, 0.1, 0.2}, turn), path);
    default:
      return retcon::ray(from, path);
  }
}

bool play(Comparison& comparison) {
  retcon::testkit::Scenario scenario;
  scenario.options = {.mode = retcon::Mode::server, .players = 4, .ticks = 1200};
  scenario.link = {.rtt_ms = 100, .jitter_ms = 10, .loss = 0.02};
  auto simulator = retcon::testkit::Simulator::create(scenario, shooting_range(comparison));
  if (!simulator) {
    std::puts(simulator.error().message.c_str());
    return false;
  }
  Random random(2);
  simulator->after_update([&](retcon::MachineId machine, retcon::Match& match) {
    while (match.next_receipt()) continue;
    if (machine == retcon::server) return;
    std::int64_t skipped = random.between(0, mover_count - 1);
    for (auto mover : match.view().each<Mover>()) {
      if (skipped-- == 0) match.shoot(random_query(random, mover->position));
    }
  });
  const retcon::testkit::Report report = simulator->run();
  if (!report.ok) std::puts(report.problem.c_str());
  return report.ok;
}

}  // namespace
}  // namespace bullet_example

int main() {
  using namespace bullet_example;
  std::deque<Body> map;  // first, as it must outlive the world
  btDefaultCollisionConfiguration configuration;
  btCollisionDispatcher dispatcher(&configuration);
  btDbvtBroadphase broadphase;
  btCollisionWorld world(&dispatcher, &broadphase, &configuration);
  for (const Shape& shape : map_shapes()) world.addCollisionObject(&map.emplace_back(shape).object);

  Comparison comparison{BulletCollider(world)};
  return play(comparison) && comparison.print() ? 0 : 1;
}
