// scripts/matrix runs these on each platform, where the pinned values must hold too.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>

#include "retcon/fixed.hpp"
#include "retcon/retcon.hpp"
#include "retcon/testkit/simulator.hpp"

namespace retcon {
namespace {

constexpr int draws = 50'000;
constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr std::int64_t lowest_integer = std::numeric_limits<std::int64_t>::min();
constexpr std::int64_t highest_integer = std::numeric_limits<std::int64_t>::max();
constexpr Fixed lowest_fixed{std::numeric_limits<retcon_fixed>::min()};
constexpr Fixed highest_fixed{std::numeric_limits<retcon_fixed>::max()};
constexpr double half_step = 0x1p-17 + 1e-11;  // with room for the reference's own error

// Every bit of every value changes it.
struct Digest {
  void add(double number) { value = Random(value ^ std::bit_cast<std::uint64_t>(number)).next(); }
  void add(Fixed number) { add(number.to_double()); }

  std::uint64_t value = 0;
};

// Of either sign, and of each order of magnitude as often.
double any_double(Random& random, int least_exponent, int most_exponent) {
  const auto exponent = static_cast<int>(random.between(least_exponent, most_exponent));
  return std::ldexp(random.unit() * 2 - 1, exponent);
}

Fixed any_fixed(Random& random) { return Fixed::of(any_double(random, -16, 15)); }

double within_range(double value) {
  return std::clamp(value, lowest_fixed.to_double(), highest_fixed.to_double());
}

TEST(PortableRandom, IsSplitMix64) {
  Random random(1234567);
  for (const std::uint64_t published :
       {6457827717110365317U, 3203168211198807973U, 9817491932198370423U}) {
    EXPECT_EQ(random.next(), published);
  }
}

TEST(PortableRandom, GivesTheSameInCAndCpp) {
  Random random(7, 3);
  retcon_random state = retcon_random_stream(7, 3);
  EXPECT_NE(state, retcon_random_stream(7, 4));
  for (int i = 0; i < 100; ++i) {
    EXPECT_EQ(retcon_random_next(&state), random.next());
    EXPECT_EQ(retcon_random_unit(&state), random.unit());
    EXPECT_EQ(retcon_random_between(&state, -i, i), random.between(-i, i));
  }
  EXPECT_EQ(Random(state), random);
}

TEST(PortableRandom, RollsEachFaceAsOften) {
  Random random(1);
  std::array<int, 6> rolled{};
  for (int i = 0; i < 60'000; ++i) ++rolled.at(random.between(-2, 3) + 2);
  for (const int count : rolled) EXPECT_NEAR(count, 10'000, 400);
}

// A plain remainder would give the first third of this range half of the draws.
TEST(PortableRandom, IsFairOverAHugeRange) {
  constexpr std::int64_t third = std::int64_t{1} << 62;
  Random random(2);
  int low = 0;
  for (int i = 0; i < 30'000; ++i) {
    low += random.between(lowest_integer, third - 1) < lowest_integer + third ? 1 : 0;
  }
  EXPECT_NEAR(low, 10'000, 400);
}

TEST(PortableRandom, TakesEmptyAndWholeRanges) {
  Random random(3);
  EXPECT_EQ(random.between(5, 5), 5);
  EXPECT_EQ(random.between(5, 4), 5);
  EXPECT_EQ(random.between(highest_integer, lowest_integer), highest_integer);
  Random copy = random;
  EXPECT_EQ(random.between(lowest_integer, highest_integer),
            static_cast<std::int64_t>(copy.next()));
}

TEST(PortableTrigonometry, AgreesWithTheMathsLibrary) {
  Random random(4);
  for (int i = 0; i < draws; ++i) {
    const double angle = any_double(random, -8, 20);
    const double tolerance = 4e-16 + std::abs(angle) * 4e-17;
    ASSERT_NEAR(portable::sin(angle), std::sin(angle), tolerance) << angle;
    ASSERT_NEAR(portable::cos(angle), std::cos(angle), tolerance) << angle;
    const int widest = i % 2 == 0 ? 3 : 1000;
    const double y = any_double(random, -widest, widest);
    const double x = any_double(random, -widest, widest);
    ASSERT_NEAR(portable::atan2(y, x), std::atan2(y, x), 2e-15) << y << ", " << x;
  }
}

TEST(PortableTrigonometry, TreatsSpecialValuesAsCDoes) {
  constexpr std::array special{0.0, -0.0, 1.0, -1.0, 1e-320, 1.7e308, infinity, -infinity};
  for (const double y : special) {
    for (const double x : special) {
      EXPECT_NEAR(portable::atan2(y, x), std::atan2(y, x), 2e-15) << y << ", " << x;
      EXPECT_EQ(std::signbit(portable::atan2(y, x)), std::signbit(y)) << y << ", " << x;
    }
    EXPECT_TRUE(std::isnan(portable::atan2(y, std::nan(""))));
    EXPECT_TRUE(std::isnan(portable::atan2(std::nan(""), y)));
  }
  for (const double angle : {infinity, -infinity, std::nan("")}) {
    EXPECT_TRUE(std::isnan(portable::sin(angle)));
    EXPECT_TRUE(std::isnan(portable::cos(angle)));
  }
  EXPECT_EQ(portable::sin(0), 0);
  EXPECT_EQ(portable::cos(0), 1);
  EXPECT_EQ(portable::sin(std::numbers::pi / 2), 1);
  EXPECT_LE(std::abs(portable::sin(1e300)), 1);
}

TEST(PortableFixed, RoundsToTheNearestStep) {
  EXPECT_EQ(Fixed::of(1.5).steps, 0x18000);
  EXPECT_EQ(Fixed::of(0.1).steps, 6554);
  EXPECT_EQ(Fixed::of(-0.1).steps, -6554);
  EXPECT_EQ(Fixed::of(-1.25).floor(), -2);
  EXPECT_LT(Fixed::of(-1), Fixed::of(0.5));
  Fixed value = Fixed::of(3);
  (((value += Fixed::of(5)) *= Fixed::of(3)) -= Fixed::of(4)) /= Fixed::of(8);
  EXPECT_EQ(value, Fixed::of(2.5));
}

TEST(PortableFixed, AgreesWithFloatingPoint) {
  Random random(5);
  for (int i = 0; i < draws; ++i) {
    const Fixed a = any_fixed(random);
    const Fixed b = any_fixed(random);
    const double x = a.to_double();
    const double y = b.to_double();
    ASSERT_EQ((a + b).to_double(), within_range(x + y)) << x << ", " << y;
    ASSERT_EQ((a - b).to_double(), within_range(x - y)) << x << ", " << y;
    ASSERT_NEAR((a * b).to_double(), within_range(x * y), half_step) << x << ", " << y;
    if (y != 0) {
      ASSERT_NEAR((a / b).to_double(), within_range(x / y), 0x1p-16) << x << ", " << y;
    }
    ASSERT_NEAR(sqrt(a).to_double(), std::sqrt(std::max(x, 0.0)), 0x1p-16) << x;
    ASSERT_NEAR(sin(a).to_double(), std::sin(x), half_step) << x;
    ASSERT_NEAR(cos(a).to_double(), std::cos(x), half_step) << x;
    ASSERT_NEAR(atan2(a, b).to_double(), std::atan2(x, y), half_step) << x << ", " << y;
  }
}

TEST(PortableFixed, StopsAtTheEndsOfItsRange) {
  EXPECT_EQ(Fixed::of(1e9), highest_fixed);
  EXPECT_EQ(Fixed::of(-infinity), lowest_fixed);
  EXPECT_EQ(Fixed::of(std::nan("")), Fixed{});
  EXPECT_EQ(highest_fixed + Fixed{1}, highest_fixed);
  EXPECT_EQ(lowest_fixed - Fixed{1}, lowest_fixed);
  EXPECT_EQ(-lowest_fixed, highest_fixed);
  EXPECT_EQ(lowest_fixed / Fixed::of(-1), highest_fixed);
  EXPECT_EQ(Fixed::of(1) / Fixed{}, highest_fixed);
  EXPECT_EQ(Fixed::of(-1) / Fixed{}, lowest_fixed);
}

// Users' recordings depend on these bits, so they may never change.
TEST(PortableHelpers, GiveThePinnedBits) {
  Random random(6, 1);
  Digest drawn;
  Digest floating;
  Digest fixed;
  for (int i = 0; i < draws; ++i) {
    const double x = any_double(random, -30, 30);
    const double y = any_double(random, -30, 30);
    const Fixed a = any_fixed(random);
    const Fixed b = any_fixed(random);
    drawn.add(x);
    for (const double result : {portable::sin(x), portable::cos(x), portable::atan2(y, x)}) {
      floating.add(result);
    }
    for (const Fixed result : {a + b, a - b, a * b, a / b, sqrt(a), sin(a), cos(a), atan2(a, b)}) {
      fixed.add(result);
    }
  }
  EXPECT_EQ(drawn.value, 11882289619703763927U);
  EXPECT_EQ(floating.value, 5379429499404779573U);
  EXPECT_EQ(fixed.value, 13359240603759788979U);
}

struct Stride {
  std::uint8_t length;
};

struct Wanderer {
  Random random;
  Fixed x;

  void wander(Stride stride) {
    // How often it draws depends on the input, so a wrong guess must be taken back.
    for (int i = 0; i < stride.length; ++i) x += cos(Fixed::of(random.unit() * 6));
  }
};

Stride stride_at(int player, Tick tick) {
  return {static_cast<std::uint8_t>(Random(player, tick / 5).between(0, 3))};
}

TEST(PortableHelpers, RollBackAsFields) {
  Game<Stride> game;
  game.input(field("length", &Stride::length));
  game.entity<Wanderer>("wanderer", 1, field("random", &Wanderer::random),
                        field("x", &Wanderer::x));
  game.setup([](World& world, int /*players*/) { world.spawn(Wanderer{Random(8)}); });
  game.sample(stride_at);
  game.step([](World& world, Step<Stride>& step) {
    for (const int player : {0, 1}) world.first<Wanderer>()->wander(step.input(player));
  });
  auto simulator = testkit::Simulator::create(
      {.options = {.ticks = 200}, .link = {.rtt_ms = 100, .loss = 0.1}}, game);
  ASSERT_TRUE(simulator) << simulator.error().message;
  ASSERT_TRUE(simulator->run().ok);

  Wanderer offline{Random(8)};
  for (Tick tick = 0; tick < 200; ++tick) {
    for (const int player : {0, 1}) offline.wander(stride_at(player, tick));
  }
  const Match& match = *simulator->match(0);
  EXPECT_GT(match.stats().rollbacks, 0);
  EXPECT_EQ(match.state().first<Wanderer>()->random, offline.random);
  EXPECT_EQ(match.state().first<Wanderer>()->x, offline.x);
}

}  // namespace
}  // namespace retcon
