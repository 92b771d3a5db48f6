#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <string>

#include "physics/comparison.hpp"

namespace physics {
namespace {

class Engine : public testing::TestWithParam<std::string> {
 protected:
  static MakeYard engine() { return GetParam() == "box2d" ? make_box2d_yard : make_bullet_yard; }
};

TEST_P(Engine, KeepsTheBodiesInTheYard) {
  const auto alone = Simulation::create({engine()}).value();
  for (retcon::Tick tick = 0; tick < 420; ++tick) {
    alone->step(std::array{bot_input(1, 0, tick), bot_input(1, 1, tick)});
  }
  // A body that nothing had stopped would be 200 m down by now.
  ASSERT_GE(alone->motion().size(), 6U * crates);
  for (const float value : alone->motion()) ASSERT_LT(std::abs(value), 60);
}

TEST_P(Engine, RollsBackAmongPeersToTheOfflineResult) {
  const auto compared = compare_with_offline({.engine = engine(), .ticks = 300, .seed = 2});
  ASSERT_TRUE(compared) << compared.error().message;
  for (int peer = 0; peer < players; ++peer) {
    EXPECT_EQ(compared->peer_hashes[peer], compared->offline_hash);
    EXPECT_GT(compared->peer_stats[peer].rollbacks, 10);
  }
}

TEST_P(Engine, DesyncsIfOnlyPosesAreSaved) {
  const auto compared =
      compare_with_offline({.engine = engine(), .saving = Saving::poses, .ticks = 180});
  ASSERT_FALSE(compared);
  EXPECT_NE(compared.error().message.find("desync"), std::string::npos) << compared.error().message;
}

TEST_P(Engine, SaysWhenTheWorldOutgrowsItsHeap) {
  // The second is enough until the contacts come.
  const std::size_t at_first = Simulation::create({engine()}).value()->heap_stats().peak_used_bytes;
  for (const std::size_t bytes : {std::size_t{4096}, at_first + 40000}) {
    const physics::Setup setup = {.engine = engine(), .heap_bytes = bytes, .ticks = 300};
    EXPECT_EQ(Simulation::create(setup).has_value(), bytes > at_first);
    const auto compared = compare_with_offline(setup);
    ASSERT_FALSE(compared);
    EXPECT_EQ(compared.error().message,
              "the world has outgrown its heap of " + std::to_string(bytes) + " bytes");
  }
}

INSTANTIATE_TEST_SUITE_P(Physics, Engine, testing::Values("box2d", "bullet"));

}  // namespace
}  // namespace physics
