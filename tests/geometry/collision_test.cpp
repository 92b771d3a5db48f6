#include <gtest/gtest.h>

#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "oracle.hpp"

namespace geometry_test {
namespace {

using retcon::box;
using retcon::capsule;
using retcon::cast;
using retcon::Contact;
using retcon::dot;
using retcon::length;
using retcon::Scenery;
using retcon::sphere;

constexpr std::array<retcon_shape_kind, 3> kinds{RETCON_SHAPE_SPHERE, RETCON_SHAPE_CAPSULE,
                                                 RETCON_SHAPE_BOX};

Shape moved(Shape shape, Vec3 by) {
  shape.centre = shape.centre + by;
  return shape;
}

// What the oracle finds wrong with a cast's answer, or "".
std::string fault_in(const std::optional<Contact>& contact, const Shape& moving, Vec3 path,
                     const Shape& target, double margin) {
  const Solid mover(moving);
  const Solid fixed(target);
  if (!contact) return gap_between(mover.swept(path), fixed) > -margin ? "" : "it passed through";

  if (!(contact->share >= 0 && contact->share <= 1)) return "the share is off the path";
  if (!(std::abs(length(contact->normal) - 1) < 1e-12)) return "the normal is not a unit";
  const Vec3 travelled = path * contact->share;
  const Solid then(moved(moving, travelled));
  const double gap = gap_between(then, fixed);
  if (gap > margin) return "it stopped short";
  const Solid point(sphere(contact->point, 0));
  if (!(std::abs(gap_between(point, fixed)) < margin)) return "the point is off the surface";
  // At a contact this is 0; in an overlap the normal is the shortest way out.
  const double gap_along_normal =
      -then.furthest(-contact->normal) - fixed.furthest(contact->normal);
  if (gap_along_normal < gap - margin) return "the normal does not part the two";
  if (contact->share == 0) return "";

  if (gap_between(mover.swept(travelled), fixed) < -margin) return "it went too far";
  if (gap_between(point, then) > margin) return "the point is not on both";
  return dot(contact->normal, path) <= margin * length(path) ? "" : "the normal faces away";
}

// Checks random casts of every pair of kinds, and that some hit and some miss.
template <class Arrange>
void check_every_pair(bool on_grid, double margin, Arrange arrange) {
  const int cases = 150 * effort();
  for (int pair = 0; pair < 9; ++pair) {
    int hits = 0;
    for (int seed = 0; seed < cases; ++seed) {
      Dice dice(seed * 9 + pair, on_grid);
      Shape target = dice.shape(kinds[pair % 3], dice.vector(1));
      Shape moving = dice.shape(kinds[pair / 3], dice.vector(4));
      Vec3 path = (dice.vector(2) - moving.centre) * dice.between(0.5, 2);
      arrange(dice, moving, path, target);
      const std::optional<Contact> contact = cast(moving, path, target);
      ASSERT_EQ(fault_in(contact, moving, path, target, margin), "")
          << "pair " << pair << ", seed " << seed;
      hits += contact ? 1 : 0;
    }
    EXPECT_GT(hits, cases / 50) << "pair " << pair;
    EXPECT_LT(hits, cases) << "pair " << pair;
  }
}

TEST(ShapeCast, AgreesWithTheOracle) {
  check_every_pair(false, 1e-9, [](Dice&, Shape&, Vec3&, Shape&) {});
}

TEST(ShapeCast, AgreesWhenParallelFlatOrJustTouching) {
  check_every_pair(true, 1e-9, [](Dice&, Shape&, Vec3&, Shape&) {});
}

TEST(ShapeCast, AgreesWhenAlmostParallel) {
  check_every_pair(false, 1e-9, [](Dice& dice, Shape& moving, Vec3&, Shape& target) {
    const Vec3 axis = dice.direction();
    moving.rotation = about(axis, std::pow(10, dice.between(-16, -3))) * target.rotation;
  });
}

TEST(ShapeCast, APathOfZeroTestsForOverlap) {
  for (const bool on_grid : {false, true}) {
    check_every_pair(on_grid, 1e-9, [](Dice&, Shape& moving, Vec3& path, Shape&) {
      moving.centre = moving.centre * 0.5;
      path = {};
    });
  }
}

TEST(ShapeCast, AgreesAtTheEndOfAVeryLongPath) {
  check_every_pair(false, 1e-7, [](Dice& dice, Shape& moving, Vec3& path, Shape&) {
    path = dice.direction() * 1e6;
    moving.centre = moving.centre - path * 0.9;
  });
}

TEST(ShapeCast, JudgesAGrazeOfANanometreFarFromTheOrigin) {
  for (int seed = 0; seed < 200 * effort(); ++seed) {
    Dice dice(seed);
    const Vec3 centre = dice.direction() * 4000;
    const Quat turn = dice.rotation();
    const Vec3 side = retcon::rotated({1, 0, 0}, turn);
    const double slant = dice.between(-1, 1);
    const Vec3 heading = retcon::rotated({0, slant, 1}, turn);
    const Vec3 past_edge = retcon::rotated({-1, slant, 1}, turn);
    const Vec3 edge = retcon::rotated({0.5, 0, 0.5}, turn);
    for (const double range : {3.0, 4000.0}) {
      for (const double clearance : {-1e-9, 1e-9}) {
        const auto touches = [&](const Shape& target, Vec3 nearest, Vec3 along, double radius) {
          return cast(sphere(centre + nearest - along * range, radius), along * 2 * range, target)
              .has_value();
        };
        const Shape crate = box(centre, {0.5, 2, 0.5}, turn);
        for (const double radius : {0.0, 0.25}) {
          const Vec3 beside = side * (0.5 + radius + clearance);
          const Vec3 off_edge = edge + edge * ((radius + clearance) / length(edge));
          ASSERT_EQ(touches(sphere(centre, 0.5), beside, heading, radius), clearance < 0) << seed;
          ASSERT_EQ(touches(capsule(centre, 1, 0.5, turn), beside, heading, radius), clearance < 0)
              << seed;
          ASSERT_EQ(touches(crate, off_edge, past_edge, radius), clearance < 0) << seed;
        }
      }
    }
  }
}

TEST(ShapeCast, GivesTheNormalsOfFacesEdgesAndCorners) {
  const Shape crate = box({}, {1, 1, 1}, retcon::no_rotation, 7);
  for (const Vec3 place : {Vec3{1, 0, 0}, Vec3{1, -1, 0}, Vec3{1, -1, 1}}) {
    const Vec3 out = place * (1 / length(place));
    const auto contact = cast(sphere(place + out * 1.5, 0.5), out * -4, crate);
    ASSERT_TRUE(contact);
    EXPECT_NEAR(contact->share, 0.25, 1e-15);
    EXPECT_LT(length(contact->point - place), 1e-15);
    EXPECT_LT(length(contact->normal - out), 1e-15);
    EXPECT_EQ(contact->part, 7U);
  }
}

TEST(ShapeCast, ABounceFromJustOffTheSurfaceGetsAway) {
  int bounces = 0;
  for (int seed = 0; seed < 900 * effort(); ++seed) {
    Dice dice(seed);
    const Shape target = dice.shape(kinds[seed % 3], dice.direction() * 4000);
    const Shape moving = dice.shape(kinds[seed / 3 % 3], target.centre + dice.direction() * 9);
    const Vec3 path = (target.centre + dice.vector(1) - moving.centre) * 2;
    const auto contact = cast(moving, path, target);
    if (!contact) continue;
    ++bounces;
    const Shape lifted = moved(moving, path * contact->share + contact->normal * 1e-4);
    const Vec3 into = contact->normal * dot(path, contact->normal);
    ASSERT_FALSE(cast(lifted, path - into * 2, target)) << seed;
    ASSERT_FALSE(cast(lifted, path - into, target)) << "sliding, seed " << seed;
  }
  EXPECT_GT(bounces, 600);
}

TEST(ShapeCast, AShapeAtTheVeryCentreOfAnotherIsSentBack) {
  for (const Shape& target : {sphere({}, 1), capsule({}, 1, 1), box({}, {1, 1, 1})}) {
    const auto contact = cast(sphere({}, 0), {3, 0, 0}, target);
    ASSERT_TRUE(contact);
    EXPECT_EQ(contact->share, 0);
    EXPECT_EQ(contact->normal, (Vec3{-1, 0, 0}));
    EXPECT_EQ(contact->point, (Vec3{-1, 0, 0}));
  }
}

TEST(ShapeCast, TakesAZeroRotationAsNoneAndACustomShapeAsASphere) {
  Shape target = box({}, {1, 2, 3}, Quat{});
  target.radius = 2;
  EXPECT_EQ(cast(sphere({-4, 0, 0}, 0), {4, 0, 0}, target).value().share, 0.75);
  target.kind = RETCON_SHAPE_CUSTOM;
  EXPECT_EQ(cast(sphere({-4, 0, 0}, 0), {4, 0, 0}, target).value().share, 0.5);
}

TEST(ShapeCast, WhatIsNotValidTouchesNothingAndMakesNoScenery) {
  const Shape good = sphere({}, 1);
  const double nan = std::numeric_limits<double>::quiet_NaN();
  const std::vector<std::pair<Shape, std::string>> bad{
      {sphere({nan, 0, 0}, 1), "its centre must be finite and within +-1e12"},
      {sphere({}, -1), "its radius must be from 0 to 1e12"},
      {sphere({}, 2e12), "its radius must be from 0 to 1e12"},
      {box({}, {1, -1, 1}), "its half_size must be from 0 to 1e12"},
      {capsule({}, 1, 1, {0, 0, 0, nan}), "its rotation must be finite and within +-1e12"},
      {Shape{.kind = 4}, "its kind is not a retcon_shape_kind"}};
  for (const auto& [shape, why] : bad) {
    EXPECT_FALSE(cast(shape, {}, good)) << why;
    EXPECT_FALSE(cast(good, {}, shape)) << why;
    const auto scenery = Scenery::create(std::array{good, shape});
    ASSERT_FALSE(scenery);
    EXPECT_EQ(scenery.error().message, "shape 1: " + why);
  }
  const Scenery scenery = Scenery::create({&good, 1}).value();
  EXPECT_TRUE(scenery(good, {}));
  EXPECT_FALSE(scenery(good, {0, nan, 0}));
  EXPECT_FALSE(cast(good, {0, nan, 0}, good));
  EXPECT_FALSE(retcon_shape_cast(&good, nullptr, &good, nullptr));
}

std::optional<Contact> scan(const std::vector<Shape>& shapes, const Shape& moving, Vec3 path) {
  std::optional<Contact> first;
  for (const Shape& shape : shapes) {
    const auto contact = cast(moving, path, shape);
    if (contact && (!first || contact->share < first->share)) first = contact;
  }
  return first;
}

// `place` gives the centre of each shape, and of each query.
template <class Place>
void check_against_a_scan(bool on_grid, Place place, std::vector<Shape> shapes = {}) {
  Dice dice(1, on_grid);
  while (shapes.size() < 200) {
    shapes.push_back(dice.shape(kinds[shapes.size() % 3], place(dice)));
    shapes.back().part = static_cast<std::uint32_t>(shapes.size());
  }
  const Scenery scenery = Scenery::create(shapes).value();
  int hits = 0;
  for (int query = 0; query < 300 * effort(); ++query) {
    const Vec3 from = place(dice) + dice.vector(6);
    const Shape moving = query % 4 == 3 ? sphere(from, 0) : dice.shape(kinds[query % 4], from);
    const Vec3 path = query % 5 == 0 ? Vec3{} : place(dice) - from;
    const auto expected = scan(shapes, moving, path);
    const auto found = scenery(moving, path);
    ASSERT_EQ(found.has_value(), expected.has_value()) << query;
    if (!found) continue;
    ++hits;
    ASSERT_EQ(found->part, expected->part) << query;
    ASSERT_TRUE(found->share == expected->share && found->point == expected->point &&
                found->normal == expected->normal)
        << query;
  }
  EXPECT_GT(hits, 50);
}

TEST(Scenery, EqualsAScan) {
  check_against_a_scan(false, [](Dice& dice) { return dice.vector(25); });
}

TEST(Scenery, EqualsAScanAmongTies) {
  check_against_a_scan(true, [](Dice& dice) { return dice.vector(20); });
}

TEST(Scenery, EqualsAScanWhereFloatsAreCoarse) {
  check_against_a_scan(false, [](Dice& dice) { return Vec3{1e8, -1e9, 0} + dice.vector(25); });
}

TEST(Scenery, EqualsAScanWithAllInOnePlace) {
  check_against_a_scan(false, [](Dice&) { return Vec3{}; });
}

TEST(Scenery, EqualsAScanOverEveryScale) {
  check_against_a_scan(false,
                       [](Dice& dice) {
                         return Vec3{std::exp(dice.between(-9, 25)), 0, 0};
                       },
                       {box({0, -1e11 - 4, 0}, {1e12, 1e11, 1e12})});
}

TEST(Scenery, MayBeEmpty) { EXPECT_FALSE(Scenery::create({}).value()(sphere({}, 1e6), {1, 0, 0})); }

TEST(Scenery, GivesBackAllItsMemoryEvenIfThatRunsOut) {
  struct Heap {
    int allowed;
    int held = 0;
  };
  const std::array shapes{sphere({}, 1), box({}, {1, 1, 1})};
  retcon_status status = RETCON_OUT_OF_MEMORY;
  int failures = 0;
  for (; status == RETCON_OUT_OF_MEMORY; failures += status != RETCON_OK ? 1 : 0) {
    Heap heap{failures};
    const retcon_allocator allocator{&heap,
                                     [](void* context, std::size_t size) -> void* {
                                       auto& own = *static_cast<Heap*>(context);
                                       if (own.held == own.allowed) return nullptr;
                                       ++own.held;
                                       return std::malloc(size);
                                     },
                                     [](void* context, void* block, std::size_t) {
                                       --static_cast<Heap*>(context)->held;
                                       std::free(block);
                                     }};
    retcon_scenery* scenery = nullptr;
    status = retcon_scenery_create(shapes.data(), 2, &allocator, &scenery, nullptr);
    EXPECT_EQ(scenery != nullptr, status == RETCON_OK);
    retcon_scenery_destroy(scenery);
    EXPECT_EQ(heap.held, 0);
  }
  EXPECT_EQ(status, RETCON_OK);
  EXPECT_GT(failures, 0);
}

}  // namespace
}  // namespace geometry_test
