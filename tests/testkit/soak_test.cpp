#include "retcon/testkit/soak.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <memory>

#include "lives.hpp"
#include "mixer/mixer.hpp"

namespace retcon::testkit {
namespace {

using testing::HasSubstr;

// Instances are made in the order of the machines.
SoakReport soak_mixer(const Scenario& scenario, int faulty_instance = -1, Tick bug_at_tick = 0) {
  const auto make = [&, made = std::make_shared<int>(0)] {
    const bool is_faulty = (*made)++ == faulty_instance;
    return mixer::game({.bug_at_tick = is_faulty ? bug_at_tick : mixer::never},
                       scenario.options.mode)
        .sample([](int player, Tick tick) {
          return mixer::Buttons{static_cast<std::uint16_t>(player + tick / 7)};
        });
  };
  return soak(make, scenario).value();
}

Scenario three_players(Mode mode, std::vector<Incident> incidents = {}) {
  return {.options = {.mode = mode, .players = 3, .ticks = 400, .timeout_ms = 1000},
          .link = {.rtt_ms = 100},
          .incidents = std::move(incidents)};
}

TEST(Soak, APlantedBugIsADisagreement) {
  for (const Mode mode : {Mode::peers, Mode::relay}) {
    EXPECT_EQ(soak_mixer(three_players(mode)).fault, Fault::none);
    const SoakReport verdict = soak_mixer(three_players(mode), 1, 100);
    EXPECT_EQ(verdict.fault, Fault::disagreement);
    EXPECT_THAT(verdict.problem, HasSubstr("100"));
  }
}

TEST(Soak, EvenOnAMachineThatIsKilledBeforeItsStatesAreCompared) {
  const Scenario scenario = three_players(Mode::peers, {{3000, Incident::Kind::kill, 2}});
  const Tick last = soak_mixer(scenario).report.machines[2].stats.confirmed_tick;
  const SoakReport verdict = soak_mixer(scenario, 2, last);
  EXPECT_TRUE(verdict.report.ok);
  EXPECT_EQ(verdict.fault, Fault::disagreement);
  EXPECT_EQ(verdict.problem,
            "machine 0 and machine 2 made different states final at tick " + std::to_string(last));
}

TEST(Soak, AMachineThatWaitsForEverIsAHang) {
  Scenario scenario = three_players(Mode::peers, {{0, Incident::Kind::kill, 0}});
  scenario.options.connect_timeout_ms = 0;
  const SoakReport verdict = soak_mixer(scenario);
  EXPECT_EQ(verdict.fault, Fault::hang);
  EXPECT_THAT(verdict.problem, HasSubstr("is stuck connecting"));

  scenario.options.connect_timeout_ms = 1000;
  EXPECT_EQ(soak_mixer(scenario).fault, Fault::failure);
}

TEST(Soak, DroppingThoseWhoHadNoTroubleIsNoSuccess) {
  Scenario scenario = three_players(Mode::server);
  scenario.machines = {{.id = 1, .frame_rate = 1}};
  scenario.options.timeout_ms = 600;
  scenario.options.awaited_machines = {0};
  const SoakReport verdict = soak_mixer(scenario);
  EXPECT_EQ(verdict.fault, Fault::loss);
  EXPECT_THAT(verdict.problem, HasSubstr("machine 1 had no real trouble"));
}

TEST(Soak, CountsOnlyWhatHappened) {
  using enum Incident::Kind;
  for (const Mode mode : {Mode::peers, Mode::server}) {
    Scenario scenario = three_players(mode, {{1000, join, 1},
                                             {3000, kill, 2},
                                             {3100, kill, 2},
                                             {3200, cut, 2, 0},
                                             {3300, rejoin, 2},
                                             {9000, kill, 2},
                                             {10200, rejoin, 2},
                                             {60000, kill, 0}});
    scenario.incidents.push_back({3250, heal, 2, 0});
    scenario.incidents.push_back({10000, cut, 2, mode == Mode::server ? server : 0});
    scenario.options.ticks = 720;
    scenario.options.state_transfer = mode != Mode::server;
    const SoakReport verdict = soak_mixer(scenario);
    const Tally& tally = verdict.tally;
    EXPECT_EQ(verdict.fault, Fault::none) << verdict.problem;
    EXPECT_THAT((std::array{tally.kills, tally.cuts, tally.joins_admitted, tally.rejoins,
                            tally.rejoins_admitted, tally.finished_matches}),
                testing::ElementsAre(2, 0, 1, 2, 1, 1));
  }
}

TEST(Soak, ASecondMatchIsNoDisagreementAndNoAdmission) {
  using enum Incident::Kind;
  Scenario scenario = three_players(Mode::peers, {{1000, set_input_delay, 0, 0, 0, 5}});
  scenario.options.state_transfer = true;
  for (const MachineId id : {0, 1, 2}) scenario.incidents.push_back({3000, rejoin, id});
  const SoakReport verdict = soak_mixer(scenario);
  EXPECT_EQ(verdict.fault, Fault::none) << verdict.problem;
  EXPECT_EQ(verdict.tally.rejoins_anew, 3);
  EXPECT_EQ(verdict.tally.rejoins_admitted, 0);
}

// No sound core makes these.
TEST(Soak, FindsLivesThatDoNotAddUp) {
  const auto problem = [](const Lives& lives, Mode mode = Mode::peers) {
    const Report report{.machines = {{.id = 0}, {.id = 1}, {.id = 2, .role = Role::spectator}}};
    return compare_lives(lives, report, {.mode = mode, .spectators = 1}).value_or("");
  };
  const Life both{.machine = 0, .finished = true, .stretches = {{{0, 3, 10}, {1, 3, 11}}}};
  const Life apart{.machine = 1, .finished = true, .stretches = {{{0, 3, 10}, {1, 2, 12}}}};
  EXPECT_EQ(problem({both, apart}), "");
  EXPECT_THAT(problem({both, apart}, Mode::relay), HasSubstr("different states final at tick 1"));
  EXPECT_THAT(problem({both, {.machine = 1, .finished = true, .stretches = {{{1, 3, 12}}}}}),
              HasSubstr("different states final at tick 1"));
  EXPECT_THAT(problem({both, {.machine = 2, .stretches = {{{0, 3, 10}, {1, 1, 13}}}}}),
              HasSubstr("watched a state at tick 1 that no player had"));
  EXPECT_THAT(problem({{.stretches = {{{0, 3, 10}}, {{2, 3, 12}}}}}),
              HasSubstr("confirmed tick 2 after 0"));

  const Report served{.machines = {{.id = 0, .ending = Ending::finished},
                                   {.id = server,
                                    .role = Role::server,
                                    .ending = Ending::finished,
                                    .stats = {.confirmed_hash = 1}}}};
  EXPECT_EQ(compare_lives({}, served, {.mode = Mode::server}),
            "machine 0 and the server finished with different states");
}

TEST(Soak, ScenariosAreValidAndKeepToTheVariety) {
  const Variety variety{.min_players = 3, .max_players = 4, .tick_rate = 30};
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    const Scenario scenario = random_scenario(seed, variety).value();
    ASSERT_TRUE(validate(scenario)) << seed;
    ASSERT_THAT(scenario.options.players, testing::AnyOf(3, 4));
    ASSERT_EQ(scenario.options.tick_rate, 30);
    ASSERT_FALSE(scenario.secure);
  }
  EXPECT_THAT(random_scenario(1, {.modes = {}}).error().message, HasSubstr("modes"));
  EXPECT_THAT(random_scenario(1, {.max_players = 1}).error().message, HasSubstr("min_players"));
  EXPECT_THAT(random_scenario(1, {.tick_rate = 0}).error().message, HasSubstr("tick_rate"));
  EXPECT_THAT(soak(mixer::game(), {}).error().message, HasSubstr("ticks"));
}

}  // namespace
}  // namespace retcon::testkit
