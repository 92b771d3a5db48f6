// Random matches with random faults, on every platform. `retcon soak` plays many more.
#include "retcon/testkit/soak.hpp"
#include "trial.hpp"

namespace retcon::test {
namespace {

testkit::Tally expect_no_fault(const Scenario& scenario) {
  const auto verdict = testkit::soak(stirring_game().sample(bot_input), scenario).value();
  EXPECT_EQ(verdict.fault, testkit::Fault::none)
      << "seed " << scenario.seed << ": " << verdict.problem;
  return verdict.tally;
}

testkit::Tally expect_no_fault(std::uint64_t seeds, const testkit::Variety& variety) {
  testkit::Tally tally;
  for (std::uint64_t seed = 1; seed <= seeds; ++seed) {
    tally += expect_no_fault(testkit::random_scenario(seed, variety).value());
  }
  return tally;
}

TEST(Chaos, NobodyHangsAndThoseWhoKeepEachOtherAgree) {
  const testkit::Tally tally = expect_no_fault(150, {.rejoin_share = 0});
  EXPECT_GT(tally.kills, 20);
  EXPECT_GT(tally.finished_matches, 130);
}

TEST(Chaos, TheSameHoldsWhenMachinesComeBack) {
  const testkit::Tally tally = expect_no_fault(40, {.rejoin_share = 1});
  EXPECT_GT(tally.rejoins_admitted, 40);
  EXPECT_GT(tally.finished_matches, 30);
}

// An end that a return overtakes, a parting inside a promise, a restart in the countdown, a relay
// that empties under a latecomer, and guesses past a promise.
TEST(Chaos, AndInTheRareCasesThatALongRunFound) {
  const testkit::Variety as_found{.modes = {Mode::peers, Mode::peers, Mode::lockstep, Mode::relay},
                                  .rejoin_share = 1,
                                  .migration_share = 0};
  const std::map<std::uint64_t, int> sums_of_times_ms{
      {1135, 52423}, {2296, 43778}, {3112, 86530}, {3288, 23362}, {3892, 46129}};
  for (const auto& [seed, sum_ms] : sums_of_times_ms) {
    const Scenario scenario = testkit::random_scenario(seed, as_found).value();
    int drawn_ms = 0;
    for (const Incident& each : scenario.incidents) drawn_ms += static_cast<int>(each.at_ms);
    EXPECT_EQ(drawn_ms, sum_ms) << "seed " << seed << " no longer gives the case that it found";
    expect_no_fault(scenario);
  }
}

// A new relay ends a latecomer whose first inputs one machine already has.
TEST(Chaos, AndWhenAReturnStraddlesAChangeOfRelay) {
  const Scenario scenario =
      testkit::random_scenario(328, {.modes = {Mode::relay, Mode::server}, .migration_share = 1})
          .value();
  ASSERT_TRUE(scenario.options.mode == Mode::relay && scenario.options.state_transfer);
  expect_no_fault(scenario);
}

}  // namespace
}  // namespace retcon::test
