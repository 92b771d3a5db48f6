#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <string>

#include "physics/comparison.hpp"
#include "retcon/testkit/check.hpp"

namespace physics {
namespace {

class Engine : public testing::TestWithParam<std::string> {
 protected:
  static MakeYard engine() { return GetParam() == "box2d" ? make_box2d_yard : make_bullet_yard; }
  // With little to spare, as each tick compares all of it.
  static std::size_t snug_bytes() { return GetParam() == "box2d" ? 640'000 : 1'280'000; }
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
  const auto compared = compare_with_offline(
      {.engine = engine(), .heap_bytes = snug_bytes(), .ticks = 300, .seed = 2});
  ASSERT_TRUE(compared) << compared.error().message;
  for (int peer = 0; peer < players; ++peer) {
    EXPECT_EQ(compared->peer_hashes[peer], compared->offline_hash);
    EXPECT_GT(compared->peer_stats[peer].rollbacks, 10);
  }
}

TEST_P(Engine, DesyncsIfOnlyPosesAreSaved) {
  const auto compared =
      compare_with_offline({.engine = engine(), .saving = Saving::poses, .ticks = 200});
  ASSERT_FALSE(compared);
  EXPECT_NE(compared.error().message.find("desync"), std::string::npos) << compared.error().message;
}

retcon::testkit::CheckReport check_saving(const Setup& setup) {
  const auto make = [=] { return Simulation::create(setup).value()->game(); };
  return retcon::testkit::check(make, {.players = players, .ticks = 160},
                                {.deepest_rollback_ticks = 2})
      .value();
}

TEST_P(Engine, ForcedRollbacksFindTheContactsThatPosesLeaveOut) {
  const retcon::testkit::CheckReport report = check_saving({engine(), Saving::poses});
  EXPECT_FALSE(report.ok);
  EXPECT_NE(report.stage, retcon::testkit::CheckStage::rerun);
  // Each restore looks right for as long as the bodies are falling.
  EXPECT_GE(report.tick, 100) << report.problem;
  EXPECT_LT(report.tick, 120) << report.problem;
}

TEST_P(Engine, ForcedRollbacksFindNothingWrongWithTheHeap) {
  const retcon::testkit::CheckReport report = check_saving({engine(), Saving::heap, snug_bytes()});
  EXPECT_TRUE(report.ok) << report.problem;
  EXPECT_GT(report.rollbacks, 300);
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
