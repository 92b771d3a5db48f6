#include "trial.hpp"

namespace retcon::test {
namespace {

class Spectating : public testing::TestWithParam<Mode> {
 protected:
  // Players 0 to 2, and spectators 3 and 4.
  static Scenario watched_match() {
    Scenario scenario = short_match(3, {.rtt_ms = 50, .jitter_ms = 5, .loss = 0.02}, GetParam());
    scenario.options.spectators = 2;
    return scenario;
  }

  static void expect_players_never_waited(Trial& trial) {
    for (const MachineId id : {0, 1, 2}) {
      EXPECT_EQ(trial.machine(id).stats.stalled_ticks, 0);
      EXPECT_LT(trial.machine(id).seconds,
                static_cast<double>(trial.scenario.options.ticks) / 59 + 1);
    }
  }

  static int most_steps_in_an_update(Trial& trial, MachineId id) {
    std::map<double, int> steps;
    int most = 0;
    for (const StepRun& step : trial.steps[id]) most = std::max(most, ++steps[step.at_ms]);
    return most;
  }
};

TEST_P(Spectating, PlaysSmoothlyALittleBehind) {
  Trial trial(watched_match());
  trial.sim().run_until(4000);
  const std::int64_t stalled = trial.match(3).stats().stalled_ticks;
  trial.sim().run_until(10000);
  EXPECT_LE(trial.match(3).stats().stalled_ticks - stalled, 10);
  EXPECT_LT(trial.match(0).stats().tick - trial.match(3).stats().tick, 45);
  trial.run();
  trial.expect_agreement({0, 1, 2, 3, 4});
  EXPECT_EQ(trial.steps[3].size(), 600);
}

TEST_P(Spectating, OneThatVanishesHoldsNobodyUp) {
  Trial trial(watched_match());
  trial.scenario.incidents = {{.at_ms = 2000, .kind = Kind::kill, .machine = 3},
                              {.at_ms = 9000, .kind = Kind::kill, .machine = 4}};
  ASSERT_TRUE(trial.run().ok);
  trial.expect_agreement({0, 1, 2});
  expect_players_never_waited(trial);
  const MachineId source = GetParam() == Mode::relay ? server : 0;
  EXPECT_EQ(trial.events(source, EventKind::spectator_joined).size(), 2);
  EXPECT_EQ(trial.events(source, EventKind::spectator_left).at(0).machine, 3);
}

TEST_P(Spectating, OneThatIsLateOrFallsBehindCatchesUpInBoundedSteps) {
  Trial trial(watched_match());
  trial.scenario.options.ticks = 3000;
  trial.scenario.machines = {{.id = 3, .start_ms = 25000}};
  trial.scenario.incidents = {{.at_ms = 2000, .kind = Kind::freeze, .machine = 4, .for_ms = 4000}};
  trial.sim().run_until(40000);
  for (const MachineId id : {3, 4}) {
    EXPECT_LT(trial.match(0).stats().tick - trial.match(id).stats().tick, 60);
    EXPECT_LE(most_steps_in_an_update(trial, id), 5);
  }
  trial.run();
  trial.expect_agreement({0, 1, 2, 3, 4});
  expect_players_never_waited(trial);
}

TEST_P(Spectating, OneThatStartsBeforeThePlayersSeesItAll) {
  Trial trial(watched_match());
  for (const MachineId id : {0, 1, 2})
    trial.scenario.machines.push_back({.id = id, .start_ms = 8000});
  trial.run();
  trial.expect_agreement({0, 1, 2, 3, 4});
}

TEST_P(Spectating, OneBeyondTheBacklogIsDroppedAndNeverFedWrongInputs) {
  Trial trial(watched_match());
  trial.scenario.options.ticks = 2400;
  trial.scenario.options.spectator_backlog_ticks = 100;
  trial.scenario.machines = {{.id = 3, .start_ms = 30000}};
  ASSERT_TRUE(trial.run().ok);
  trial.expect_agreement({0, 1, 2, 4});
  EXPECT_EQ(trial.machine(3).ending, Ending::dropped);
  EXPECT_TRUE(trial.steps[3].empty());
}

TEST_P(Spectating, OneThatCrawlsIsWaitedForOnlySoLong) {
  Trial trial(watched_match());
  trial.scenario.machines = {{.id = 3, .frame_rate = 1}};
  trial.sim().run_until(20000);
  EXPECT_FALSE(trial.match(0).active());
  EXPECT_LT(trial.machine(1).stats.sent_packets, GetParam() == Mode::relay ? 800 : 1800);
  trial.run();
  trial.expect_agreement({0, 1, 2, 3, 4});
}

TEST_P(Spectating, OneThatMissesTheMatchDoesNotSpoilIt) {
  Trial trial(watched_match());
  trial.scenario.machines = {{.id = 3, .start_ms = 20000}};
  EXPECT_TRUE(trial.run().ok);
  EXPECT_EQ(trial.machine(3).ending, Ending::dropped);
}

TEST_P(Spectating, SeesAnyPlayerDropAtTheSameTick) {
  for (const MachineId victim : {0, 1, 2}) {
    Trial trial(watched_match());
    // Its last inputs reach the spectators but no other player.
    for (const MachineId other : {(victim + 1) % 3, (victim + 2) % 3}) {
      trial.scenario.incidents.push_back(
          {.at_ms = 2800, .kind = Kind::cut, .machine = victim, .to = other});
    }
    trial.scenario.incidents.push_back({.at_ms = 3000, .kind = Kind::kill, .machine = victim});
    ASSERT_TRUE(trial.run().ok);
    trial.expect_agreement({(victim + 1) % 3, (victim + 2) % 3, 3, 4});
    EXPECT_TRUE(trial.leavers(3).contains(victim));
  }
}

TEST_P(Spectating, EndsWhenEveryPlayerHasLeft) {
  Trial trial(watched_match());
  for (const MachineId id : {0, 1, 2}) {
    trial.scenario.incidents.push_back(
        {.at_ms = 2000.0 + 700 * id, .kind = Kind::leave, .machine = id});
  }
  trial.run();
  EXPECT_EQ(trial.machine(3).ending, Ending::dropped);
  EXPECT_FALSE(trial.match(3).active());
  EXPECT_GT(trial.finals[3].size(), 140);
}

TEST_P(Spectating, EverySeatCanBeTaken) {
  Trial trial(short_match(8, typical_link, GetParam()));
  trial.scenario.options.spectators = RETCON_MAX_SPECTATORS;
  trial.scenario.options.ticks = 60;
  ASSERT_TRUE(trial.run().ok);
  trial.expect_agreement({0, 7, 8, 39});
}

INSTANTIATE_TEST_SUITE_P(Spectator, Spectating, testing::Values(Mode::peers, Mode::relay));

}  // namespace
}  // namespace retcon::test
