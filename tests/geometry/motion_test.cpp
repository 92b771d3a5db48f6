#include <gtest/gtest.h>

#include <cstring>
#include <limits>
#include <numbers>
#include <retcon/motion.hpp>
#include <string>
#include <vector>

#include "oracle.hpp"

namespace geometry_test {
namespace {

using retcon::Blend;
using retcon::Boundary;
using retcon::Curve;
using retcon::Extrapolator;
using retcon::Kinematics;
using retcon::length;
using retcon::Pose;
using std::numbers::pi;

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
constexpr Vec3 up{0, 1, 0};

// 0 for the same rotation, whatever its sign.
double apart(Quat a, Quat b) {
  const Quat between = a * retcon::inverse(b);
  return length({between.x, between.y, between.z}) + std::abs(std::abs(between.w) - 1);
}

template <class T>
std::string why_not(const retcon::Result<T>& result) {
  return result ? "" : result.error().message;
}

Kinematics on_a_circle(double seconds) {
  const Vec3 place{std::cos(seconds), std::sin(seconds), 0};
  return {place, {-place.y, place.x, 0}, -place};
}

TEST(Interpolation, IsExactAtItsEndsAndCarriesOnPastThem) {
  const Vec3 from{0.1, 1e9, -3};
  const Vec3 to{0.7, 1e-9, 5};
  EXPECT_EQ(retcon::lerp(from, to, 0), from);
  EXPECT_EQ(retcon::lerp(from, to, 1), to);
  EXPECT_EQ(retcon::lerp(from, to, 0.25).z, -1);
  EXPECT_EQ(retcon::lerp(from, to, 2).z, 13);
  EXPECT_EQ(retcon::hermite(from, up, to, up, 3, 0), from);
  EXPECT_EQ(retcon::hermite(from, up, to, up, 3, 1), to);
}

TEST(Interpolation, HermiteReproducesACubic) {
  const auto place = [](double t) { return Vec3{t * t * t - 2 * t, t * t, 4}; };
  const auto speed = [](double t) { return Vec3{3 * t * t - 2, 2 * t, 0}; };
  for (const double share : {-0.5, 0.2, 0.5, 0.9, 1.5}) {
    const Vec3 blended = retcon::hermite(place(1), speed(1), place(3), speed(3), 2, share);
    EXPECT_LT(length(blended - place(1 + 2 * share)), 1e-13) << share;
  }
}

TEST(Interpolation, AnglesGoTheShorterWay) {
  EXPECT_NEAR(retcon::lerp_angle(pi - 0.1, 0.3 - pi, 0.125), pi - 0.05, 1e-15);
  EXPECT_NEAR(retcon::lerp_angle(pi - 0.1, 0.3 - pi, 0.5), 0.1 - pi, 1e-15);
  EXPECT_NEAR(retcon::lerp_angle(0.2, 20 * pi - 0.2, 0.75), -0.1, 1e-14);
}

TEST(Interpolation, RotationsTakeTheShortestArcAtASteadyRate) {
  for (int seed = 0; seed < 2000; ++seed) {
    Dice dice(seed);
    const Quat from = dice.rotation();
    const Vec3 axis = dice.direction();
    const double angle = seed % 4 == 0 ? std::pow(10, dice.between(-12, 0)) : dice.between(0, 3.14);
    const double share = dice.between(-1, 2);
    // A further full turn is the same rotation with the other sign.
    const Quat to = about(axis, angle + 2 * pi * (seed % 2)) * from;
    ASSERT_LT(apart(retcon::slerp(from, to, share), about(axis, angle * share) * from), 1e-14)
        << seed;
  }
  EXPECT_LT(apart(retcon::slerp({}, about(up, 1), 0.5), about(up, 0.5)), 1e-15);
}

TEST(Interpolation, DoesNotHideANaN) {
  EXPECT_TRUE(std::isnan(retcon::lerp({}, up, not_a_number).y));
  EXPECT_TRUE(std::isnan(retcon::hermite({}, up, up, up, not_a_number, 0.5).y));
  EXPECT_TRUE(std::isnan(retcon::lerp_angle(0, not_a_number, 0.25)));
  EXPECT_TRUE(std::isnan(retcon::slerp({}, {not_a_number, 0, 0, 1}, 0.5).w));
}

TEST(Extrapolator, ItsErrorGrowsWithOneMorePowerOfTimeThanItsOrder) {
  for (const int order : {0, 1, 2}) {
    Extrapolator extrapolator = Extrapolator::create({.order = order}).value();
    ASSERT_TRUE(extrapolator.observe(on_a_circle(1), 1'000'000, 1'000'000));
    const auto error_after = [&](std::int64_t us) {
      const Vec3 truth = on_a_circle(1 + static_cast<double>(us) / 1e6).position;
      return length(extrapolator.at(1'000'000 + us).position - truth);
    };
    for (std::int64_t us = 1000; us <= 125'000; us *= 2) {
      EXPECT_NEAR(std::log2(error_after(2 * us) / error_after(us)), order + 1, 0.01) << us;
    }
  }
}

TEST(Extrapolator, FreezesAndIsStaleAfterItsWindow) {
  Extrapolator extrapolator = Extrapolator::create().value();
  EXPECT_TRUE(extrapolator.at(0).stale);
  EXPECT_EQ(extrapolator.observe({{}, {4, 0, 0}, up}, 0, 0), RETCON_BREAK_SPAWN);
  EXPECT_EQ(extrapolator.at(INT64_MIN).position, Vec3{});
  EXPECT_FALSE(extrapolator.at(250'000).stale);
  for (const std::int64_t us : {std::int64_t{250'001}, INT64_MAX}) {
    EXPECT_TRUE(extrapolator.at(us).stale);
    EXPECT_EQ(extrapolator.at(us).position, (Vec3{1, 0, 0}));
  }
  EXPECT_EQ(extrapolator.observe({{3, 0, 0}}, 900'000, 1'000'000), RETCON_BREAK_NONE);
  EXPECT_FALSE(extrapolator.at(1'000'000).stale);
  EXPECT_EQ(extrapolator.at(1'000'000).position, (Vec3{1, 0, 0}));
}

TEST(Extrapolator, AnErrorDecaysExponentially) {
  Extrapolator extrapolator = Extrapolator::create({.fade_ms = 100}).value();
  ASSERT_TRUE(extrapolator.observe({up}, 0, 0));
  ASSERT_TRUE(extrapolator.observe({}, 0, 0));
  for (std::int64_t us = 1; us < 60'000'000; us += us / 7 + 1) {
    const double expected = std::exp(-static_cast<double>(us) / 1e5);
    EXPECT_NEAR(extrapolator.at(us).position.y / expected, 1, 1e-12) << us;
  }
}

// What is drawn 30 times a second, of something that is reported on 10 times.
std::vector<Vec3> drawn_at(int frames_per_second) {
  Extrapolator extrapolator = Extrapolator::create().value();
  std::vector<Vec3> drawn;
  for (int frame = 0; frame < 2 * frames_per_second; ++frame) {
    const std::int64_t now_us = std::int64_t{frame} * 1'000'000 / frames_per_second;
    if (now_us % 100'000 == 0 && now_us <= 1'000'000) {
      const Kinematics truth = on_a_circle(static_cast<double>(now_us) / 1e5);
      EXPECT_TRUE(extrapolator.observe(truth, now_us - 50'000, now_us));
    }
    const Vec3 position = extrapolator.at(now_us).position;
    if (frame % (frames_per_second / 30) == 0) drawn.push_back(position);
  }
  return drawn;
}

TEST(Extrapolator, ConvergesAlikeAt30And240FramesASecond) {
  const std::vector<Vec3> slow = drawn_at(30);
  EXPECT_TRUE(slow == drawn_at(240));
  const Kinematics last = on_a_circle(10);
  EXPECT_GT(length(slow[30] - last.position), 0.5);
  EXPECT_LT(length(slow.back() - (last.position + last.velocity * 0.25)), 1e-5);
}

TEST(Extrapolator, NeitherAGuessNorAFadePassesAWall) {
  const auto wall = [](const Vec3&, Vec3& drawn) { drawn.x = std::min(drawn.x, 1.0); };
  std::vector<Extrapolator> copies{Extrapolator::create({.constrain = wall}).value()};
  ASSERT_TRUE(copies[0].observe({{}, {20, 0, 0}}, 0, 0));
  Extrapolator extrapolator = copies[0];
  copies.clear();
  EXPECT_EQ(extrapolator.at(25'000).position.x, 0.5);
  EXPECT_EQ(extrapolator.at(200'000).position.x, 1);
  // The offset of 1 is still mostly there when the new guess gets to the wall.
  ASSERT_TRUE(extrapolator.observe({{}, {100, 0, 0}}, 200'000, 200'000));
  EXPECT_EQ(extrapolator.at(205'000).position.x, 1);

  const auto broken = [](const Vec3&, Vec3& drawn) { drawn.x = not_a_number; };
  extrapolator = Extrapolator::create({.constrain = broken}).value();
  ASSERT_TRUE(extrapolator.observe({up, up}, 0, 0));
  EXPECT_EQ(extrapolator.at(1000).position, up);
}

TEST(Extrapolator, SaysWhenItJumps) {
  Extrapolator extrapolator = Extrapolator::create({.snap_threshold = 2}).value();
  ASSERT_TRUE(extrapolator.observe({}, 0, 0));
  EXPECT_EQ(extrapolator.observe({up * 2}, 0, 0), RETCON_BREAK_NONE);
  EXPECT_EQ(extrapolator.at(0).position, Vec3{});
  EXPECT_EQ(extrapolator.observe({up * 3}, 0, 0), RETCON_BREAK_SNAP);
  EXPECT_EQ(extrapolator.at(0).position, up * 3);
  extrapolator.reset();
  EXPECT_EQ(extrapolator.observe({up * 4}, 0, 0), RETCON_BREAK_SPAWN);
  EXPECT_EQ(extrapolator.at(0).position, up * 4);

  extrapolator = Extrapolator::create({.fade_ms = 0}).value();
  ASSERT_TRUE(extrapolator.observe({}, 0, 0));
  EXPECT_EQ(extrapolator.observe({up}, 0, 0), RETCON_BREAK_SNAP);
  EXPECT_EQ(extrapolator.at(0).position, up);
}

TEST(Extrapolator, RefusesBadInputAndIsUnchanged) {
  EXPECT_EQ(why_not(Extrapolator::create({.order = 3})), "order is 3, but must be from 0 to 2");
  EXPECT_NE(why_not(Extrapolator::create({.window_ms = -1})).find("window_ms"), std::string::npos);
  EXPECT_NE(why_not(Extrapolator::create({.fade_ms = -1})).find("fade_ms"), std::string::npos);
  EXPECT_FALSE(Extrapolator::create({.snap_threshold = not_a_number}));

  Extrapolator extrapolator = Extrapolator::create().value();
  ASSERT_TRUE(extrapolator.observe({up}, 10, 10));
  EXPECT_EQ(why_not(extrapolator.observe({{}, up * not_a_number}, 20, 20)),
            "the velocity must be finite and within +-1e12");
  EXPECT_EQ(why_not(extrapolator.observe({}, 9, 20)),
            "the truth of 9 us is older than the one held, of 10 us");
  EXPECT_EQ(extrapolator.at(100'000).position, up);
  EXPECT_EQ(retcon_extrapolator_init(nullptr, nullptr, nullptr), RETCON_INVALID_ARGUMENT);
}

TEST(PosePrediction, TurnsAboutTheWorldsAxes) {
  for (int seed = 0; seed < 2000; ++seed) {
    Dice dice(seed);
    const Pose pose{dice.vector(9), dice.rotation()};
    const Vec3 axis = dice.direction();
    const double rate = seed == 0 ? 0 : dice.between(-80, 80);
    const Pose predicted = retcon::predict_pose(pose, up * 4, axis * rate, 0.25).value();
    ASSERT_EQ(predicted.position, pose.position + up);
    ASSERT_LT(apart(predicted.rotation, about(axis, rate / 4) * pose.rotation), 5e-14) << seed;
  }
  EXPECT_EQ(why_not(retcon::predict_pose({}, {}, up * not_a_number, 1)),
            "the angular velocity must be finite and within +-1e12");
}

TEST(Curve, HasFourBoundaries) {
  const std::vector<retcon::CurveKey> keys{{1, {0}}, {2, {10}}, {5, {4}}};
  const auto values = [&](auto... boundary) {
    const Curve curve = Curve::create(keys, boundary...).value();
    std::vector<double> found;
    for (const double time : {-4.5, 0.0, 1.0, 1.5, 2.0, 4.0, 5.0, 5.5, 9.5}) {
      found.push_back(std::round(curve.at(time).value().x * 1e9) / 1e9);
    }
    return found;
  };
  using Values = std::vector<double>;
  EXPECT_EQ(values(), (Values{0, 0, 0, 5, 10, 6, 4, 4, 4}));
  EXPECT_EQ(values(Boundary::loop), (Values{7, 6, 0, 5, 10, 6, 4, 5, 5}));
  EXPECT_EQ(values(Boundary::ping_pong), (Values{7, 10, 0, 5, 10, 6, 4, 5, 5}));
  EXPECT_EQ(values(Boundary::linear), (Values{-55, -10, 0, 5, 10, 6, 4, 3, -5}));
}

TEST(Curve, WithHermiteFollowsAndLeavesAtItsVelocities) {
  std::vector<retcon::CurveKey> keys;
  for (const double t : {-1.0, 0.0, 0.5, 2.0, 3.0}) keys.push_back({t, {t * t * t}, {3 * t * t}});
  const Curve curve = Curve::create(keys, Boundary::linear, Blend::hermite).value();
  for (const double t : {-0.7, 0.1, 0.5, 1.9, 2.5}) {
    EXPECT_NEAR(curve.at(t).value().x, t * t * t, 1e-14);
  }
  EXPECT_EQ(curve.at(-3).value().x, -7);
  EXPECT_EQ(curve.at(4).value().x, 54);
}

TEST(Curve, MayHaveOneKey) {
  for (const Boundary boundary :
       {Boundary::clamp, Boundary::loop, Boundary::ping_pong, Boundary::linear}) {
    for (const Blend blend : {Blend::linear, Blend::hermite}) {
      EXPECT_EQ(Curve::create({{1, up}}, boundary, blend).value().at(7).value(), up);
    }
  }
}

TEST(Curve, RefusesBadKeysAndTimes) {
  EXPECT_EQ(why_not(Curve::create({})), "a curve needs at least one key");
  EXPECT_EQ(why_not(Curve::create({{0}, {2}, {2}, {3}})),
            "key 2 is at 2, which is not after key 1 at 2");
  EXPECT_EQ(why_not(Curve::create({{0}, {1, up * not_a_number}})),
            "key 1: its time, value and velocity must be finite and within +-1e12");
  EXPECT_EQ(why_not(Curve::create({{0}}, Boundary{4})), "boundary is 4, but must be from 0 to 3");
  EXPECT_EQ(why_not(Curve::create({{0}}).value().at(not_a_number)),
            "the time must be finite and within +-1e12");

  const std::array<retcon::CurveKey, 3> keys{{{0}, {not_a_number}, {2}}};
  const retcon_curve unchecked{keys.data(), 3};
  Vec3 value = up;
  EXPECT_EQ(retcon_curve_at(&unchecked, 1, &value, nullptr), RETCON_INVALID_ARGUMENT);
  EXPECT_EQ(value, up);
}

TEST(Tracker, GivesTheMotionSinceTheLastFrameUnlessThatIsBroken) {
  retcon::Tracker tracker;
  const Pose first{up, about({1, 0, 0}, 1)};
  const Pose second{up * 3, about(up, 0.5) * first.rotation};
  EXPECT_EQ(tracker.frame(first).value().cause, RETCON_BREAK_SPAWN);
  EXPECT_EQ(why_not(tracker.frame({up * not_a_number})),
            "the position must be finite and within +-1e12");

  retcon::Motion motion = tracker.frame(second).value();
  EXPECT_TRUE(motion.valid);
  EXPECT_EQ(motion.translation, up * 2);
  EXPECT_LT(apart(motion.rotation, about(up, 0.5)), 1e-15);

  tracker.interrupt(RETCON_BREAK_TELEPORT);
  tracker.interrupt(RETCON_BREAK_NONE);
  motion = tracker.frame(first).value();
  EXPECT_FALSE(motion.valid);
  EXPECT_EQ(motion.cause, RETCON_BREAK_TELEPORT);
  EXPECT_EQ(motion.translation, Vec3{});

  motion = tracker.frame(first).value();
  EXPECT_TRUE(motion.valid);
  EXPECT_EQ(motion.rotation, retcon::no_rotation);
}

// Pinned, so that any compiler or processor that rounds differently is found out.
TEST(Geometry, GivesTheSameBitsEverywhere) {
  std::uint64_t hash = 0;
  const auto note = [&](Vec3 vector) {
    for (const double value : {vector.x, vector.y, vector.z}) {
      std::uint64_t bits = 0;
      std::memcpy(&bits, &value, sizeof bits);
      hash = (hash ^ bits ^ hash >> 29) * 0x9E3779B97F4A7C15;
    }
  };
  Extrapolator extrapolator = Extrapolator::create({.order = 2}).value();
  for (int seed = 0; seed < 900; ++seed) {
    Dice dice(seed);
    const Shape target = dice.shape(seed % 3, {});
    const Shape moving = dice.shape(seed / 3 % 3, dice.vector(5));
    if (const auto contact = retcon::cast(moving, -moving.centre, target)) {
      note(contact->point);
      note(contact->normal * contact->share);
    }
    note(retcon::rotated(up, retcon::slerp(moving.rotation, target.rotation, dice.between(-1, 2))));
    const std::int64_t now_us = seed * 40'001;
    ASSERT_TRUE(extrapolator.observe({dice.vector(9), dice.vector(9), up}, now_us - seed, now_us));
    note(extrapolator.at(now_us + seed * 100).position);
  }
  EXPECT_EQ(hash, 17002119985722386894U);
}

}  // namespace
}  // namespace geometry_test
