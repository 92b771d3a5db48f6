#include <algorithm>
#include <cmath>

#include "trial.hpp"

namespace retcon::test {
namespace {

// When each tick ran for the first time.
std::vector<double> first_run_times(const std::vector<StepRun>& steps) {
  std::vector<double> times;
  for (const StepRun& step : steps) {
    const Tick index = step.tick - steps.front().tick;
    EXPECT_LE(index, std::ssize(times)) << "a tick was skipped";
    if (index == std::ssize(times)) times.push_back(step.at_ms);
  }
  return times;
}

double imbalance(Trial& trial) {
  const auto a = static_cast<double>(trial.machine(0).stats.replayed_ticks);
  const auto b = static_cast<double>(trial.machine(1).stats.replayed_ticks);
  return std::abs(a - b) / (a + b);
}

TEST(Pacing, AFastClockDoesNotShiftTheRollbacksToOneSide) {
  for (const double rate : {0.98, 1.001, 1.01, 1.03}) {
    for (const double frame_rate : {60.0, 144.0}) {
      Trial trial(short_match());
      trial.scenario.options.ticks = 3600;
      trial.scenario.machines = {{.id = 0, .clock_rate = rate, .frame_rate = frame_rate},
                                 {.id = 1, .frame_rate = frame_rate}};
      trial.run();
      EXPECT_LT(imbalance(trial), 0.15) << rate << " at " << frame_rate;
      EXPECT_EQ(trial.machine(0).stats.stalled_ticks, 0);
    }
  }
}

TEST(Pacing, AFastClockAmongFourIsHeldLevelWithTheRest) {
  for (const Mode mode : {Mode::peers, Mode::relay}) {
    Trial trial(short_match(4, typical_link, mode));
    trial.scenario.options.ticks = 1200;
    // Enough for the longer way through a relay.
    trial.scenario.options.max_prediction_ticks = 12;
    trial.scenario.machines = {{.id = 2, .clock_rate = 1.02}};
    trial.run();
    const auto replayed = [&](MachineId id) {
      return static_cast<double>(trial.machine(id).stats.replayed_ticks);
    };
    const double usual = (replayed(0) + replayed(1) + replayed(3)) / 3;
    EXPECT_NEAR(replayed(2) / usual, 1, 0.3);
    EXPECT_EQ(trial.machine(2).stats.stalled_ticks, 0);
  }
}

TEST(Pacing, ThePeerThatIsAheadSlowsGraduallyAndSkipsNoTick) {
  Trial trial(short_match());
  trial.scenario.options.max_prediction_ticks = 30;
  trial.scenario.machines = {{.id = 0, .frame_rate = 1000}, {.id = 1, .frame_rate = 1000}};
  trial.scenario.incidents = {{.at_ms = 2000, .kind = Kind::freeze, .machine = 1, .for_ms = 300}};
  trial.sim().run_until(2900);
  EXPECT_GT(trial.match(0).player_stats(1)->lead_ticks, 8);
  EXPECT_LT(trial.match(1).player_stats(0)->lead_ticks, -8);
  trial.sim().run_until(9500);
  EXPECT_NEAR(trial.match(0).player_stats(1)->lead_ticks, 0, 0.7);
  trial.run();
  trial.expect_agreement({0, 1});

  const std::vector<double> times = first_run_times(trial.steps[0]);
  for (std::size_t tick = 2; tick < times.size(); ++tick) {
    EXPECT_NEAR(times[tick] - times[tick - 1], 17.5, 3.5) << tick;
  }
  EXPECT_EQ(trial.machine(0).stats.stalled_ticks, 0);
}

TEST(Pacing, APeerThatWasSlowingRunsAtFullSpeedOnceItIsAlone) {
  Trial trial(short_match());
  trial.scenario.options.max_prediction_ticks = 30;
  trial.scenario.incidents = {{.at_ms = 2000, .kind = Kind::freeze, .machine = 1, .for_ms = 300},
                              {.at_ms = 3000, .kind = Kind::leave, .machine = 1}};
  trial.run();
  const std::vector<double> times = first_run_times(trial.steps[0]);
  const Tick alone = trial.leavers(0).at(1) + 60;
  ASSERT_GT(times[alone - 40] - times[alone - 70], 30 * 17.5);
  EXPECT_NEAR(times[alone + 300] - times[alone], 5000, 20);
}

TEST(Pacing, JitterAmongEightPeersHardlySlowsThem) {
  Trial trial(short_match(8, {.rtt_ms = 300, .jitter_ms = 60, .loss = 0.1}));
  trial.scenario.options.max_prediction_ticks = 40;
  trial.run();
  const std::vector<double> times = first_run_times(trial.steps[1]);
  EXPECT_LT(times.back() - times.front(), 1.015 * 599 * 1000 / 60);
}

TEST(Pacing, APausedMachineResumesWithoutABurst) {
  Trial trial(short_match());
  trial.scenario.incidents = {{.at_ms = 2000, .kind = Kind::freeze, .machine = 1, .for_ms = 3000}};
  trial.run();
  trial.expect_agreement({0, 1});
  EXPECT_TRUE(trial.leavers(0).empty());
  for (const MachineId id : {0, 1}) {
    const std::vector<double> times = first_run_times(trial.steps[id]);
    for (std::size_t tick = 10; tick < times.size(); ++tick) {
      EXPECT_GT(times[tick] - times[tick - 10], 8 * 16.6) << tick;
    }
    EXPECT_NEAR(trial.match(id).link_stats(1 - id)->rtt_us, 115000, 15000);
  }
}

TEST(Pacing, MachinesPausedTogetherPastTheTimeoutKeepEachOther) {
  Trial trial(short_match());
  trial.scenario.incidents = {{.at_ms = 2000, .kind = Kind::freeze, .machine = 0, .for_ms = 60000},
                              {.at_ms = 2000, .kind = Kind::freeze, .machine = 1, .for_ms = 61000}};
  trial.run();
  trial.expect_agreement({0, 1});
  EXPECT_TRUE(trial.leavers(0).empty());
}

TEST(Pacing, AVerySlowLoopIsNoPauseAndStillTimesOut) {
  Trial trial(short_match());
  trial.scenario.machines = {{.id = 0, .frame_rate = 2}};
  trial.scenario.incidents = {{.at_ms = 8000, .kind = Kind::kill, .machine = 1}};
  ASSERT_TRUE(trial.run().ok);
  trial.expect_agreement({0});
  EXPECT_NEAR(trial.events(0, EventKind::left).at(0).at_ms, 13000, 1600);
}

TEST(Pacing, LockstepRunsAtFullSpeedOverALinkThatIsSlowerOneWay) {
  for (const int delay_ticks : {5, 8}) {  // half the round trip, and all of the slower way
    Trial trial(short_match(2, {.rtt_ms = 20}, Mode::lockstep));
    trial.scenario.overrides = {{.from = 0, .to = 1, .link = {.rtt_ms = 240}}};
    trial.scenario.options.input_delay_ticks = delay_ticks;
    trial.run();
    trial.expect_agreement({0, 1});
    for (const MachineId id : {0, 1}) {
      const std::vector<double> times = first_run_times(trial.steps[id]);
      EXPECT_NEAR(times.back() - times.front(), 599 * 1000.0 / 60, 40);
      EXPECT_LE(trial.machine(id).stats.stalled_ticks, 1);
      EXPECT_EQ(trial.steps[id].size(), 600);
    }
  }
}

TEST(Pacing, LinksSlowerAroundARingDoNotSlowEveryone) {
  Trial trial(short_match(3, {.rtt_ms = 20}));
  for (const MachineId id : {0, 1, 2}) {
    trial.scenario.overrides.push_back({.from = id, .to = (id + 1) % 3, .link = {.rtt_ms = 200}});
  }
  trial.scenario.options.ticks = 3600;
  trial.run();
  EXPECT_LT(trial.machine(0).seconds, 61.5);
}

TEST(Pacing, SendsAboutOnePacketATickAtAnyFrameRate) {
  for (const Mode mode : {Mode::peers, Mode::relay}) {
    Trial trial(short_match(3, typical_link, mode));
    trial.scenario.machines = {{.id = 0, .frame_rate = 1000}, {.id = 1, .frame_rate = 144}};
    if (mode == Mode::relay) trial.scenario.machines.push_back({.id = server, .frame_rate = 1000});
    for (const MachineReport& machine : trial.run().machines) {
      const int links = mode == Mode::peers ? 2 : (machine.id == server ? 3 : 1);
      const double per_tick = static_cast<double>(machine.stats.sent_packets) / links / 600;
      EXPECT_NEAR(per_tick, 1.1, 0.2) << machine.id;
    }
  }
}

TEST(Pacing, WorksAtTheLowestAndHighestTickRates) {
  for (const int tick_rate : {1, 10, 1000}) {
    Trial trial(short_match(2, {.rtt_ms = 10, .jitter_ms = 2, .loss = 0.02}));
    trial.scenario.options.tick_rate = tick_rate;
    trial.scenario.options.spectators = 1;
    trial.run();
    trial.expect_agreement({0, 1, 2});
    EXPECT_NEAR(trial.machine(0).seconds, 600.0 / tick_rate, 12.0 / tick_rate + 0.3);
  }
}

TEST(Pacing, AMatchAtTheLargestTickRunsExactlyAsAtTickZero) {
  Trial young(short_match());
  Trial old(short_match());
  old.scenario.options.start_tick = RETCON_MAX_TICK;
  old.script = [](int player, Tick tick) { return bot_input(player, tick - RETCON_MAX_TICK); };
  young.run();
  old.run();
  old.expect_agreement({0, 1});
  EXPECT_EQ(first_run_times(old.steps[0]), first_run_times(young.steps[0]));
}

// Drives one machine on its own, and returns how many ticks each update ran.
std::vector<Tick> ticks_per_update(const std::vector<std::int64_t>& times_us, int tick_rate = 60) {
  Match match = Match::create(stirring_game(), {.players = 1, .tick_rate = tick_rate}).value();
  std::vector<Tick> counts;
  for (const std::int64_t now_us : times_us) {
    const Tick before = match.stats().tick;
    EXPECT_TRUE(match.update(now_us));
    counts.push_back(match.stats().tick - before);
  }
  return counts;
}

TEST(Pacing, AMatchThatHasRunForWeeksKeepsExactTime) {
  // Seven ticks a second leave a remainder in every microsecond count.
  Game<Pad> game = stirring_game();
  game.step([](World&, Step<Pad>&) {});
  Match match = Match::create(game, {.players = 1, .tick_rate = 7}).value();
  constexpr std::int64_t half_seconds = 2LL * 15 * 24 * 3600;
  for (std::int64_t i = 0; i <= half_seconds; ++i) {
    (void)retcon_match_update(match.handle(), (std::int64_t{1} << 61) + i * 500000, nullptr);
  }
  EXPECT_EQ(match.stats().tick, half_seconds / 2 * 7 + 1);
}

TEST(Pacing, AJitteryDisplayAtTheTickRateGetsOneTickAFrame) {
  Random random(1);
  std::vector<std::int64_t> times_us{0};
  // Half a frame late from here on, so that frames fall right on the ticks' boundaries.
  for (int frame = 1; frame < 600; ++frame) {
    times_us.push_back(frame * 1000000LL / 60 + 8333 + random.between(-1000, 1000));
  }
  const std::vector<Tick> counts = ticks_per_update(times_us);
  EXPECT_GE(std::ranges::count(counts, 1), 598);
}

TEST(Pacing, AClockThatJumpsEitherWayCostsOneTick) {
  const std::int64_t far_us = std::int64_t{1} << 62;
  EXPECT_THAT(ticks_per_update({0, 16667, far_us, far_us + 16667, -far_us, -far_us + 16667}),
              testing::Each(1));
}

TEST(Pacing, SleepingUntilTheNextUpdateRunsEveryTickOnTime) {
  Match match = Match::create(stirring_game(), {.players = 1, .ticks = 300}).value();
  std::int64_t now_us = 1000000;
  int updates = 0;
  for (; match.active(); now_us = match.next_update_us()) {
    ASSERT_TRUE(match.update(now_us));
    ASSERT_LT(++updates, 400);
  }
  EXPECT_NEAR(static_cast<double>(now_us), 6000000, 30000);
}

TEST(Pacing, AGameMayMakeTicksDueItself) {
  Trial trial(short_match());
  const auto run_for = [&](double ms) { trial.sim().run_until(trial.sim().now_ms() + ms); };
  EXPECT_FALSE(trial.match(0).allow_ticks(-1));
  ASSERT_TRUE(trial.match(0).allow_ticks(3));
  ASSERT_TRUE(trial.match(1).allow_ticks(0));
  run_for(2000);
  EXPECT_EQ(trial.match(0).stats().tick, 3);
  EXPECT_EQ(trial.match(1).stats().tick, 0);

  // Those past the prediction limit stay due.
  ASSERT_TRUE(trial.match(0).allow_ticks(47));
  run_for(500);
  EXPECT_EQ(trial.match(0).stats().tick, 2 + 8);
  ASSERT_TRUE(trial.match(1).allow_ticks(50));
  run_for(2000);
  for (const MachineId id : {0, 1}) {
    EXPECT_EQ(trial.match(id).stats().tick, 50);
    ASSERT_TRUE(trial.match(id).allow_ticks(550));
  }
  ASSERT_TRUE(trial.run().ok);
  trial.expect_agreement({0, 1});
}

TEST(Statistics, CountSilenceAndUnacknowledgedInputs) {
  Trial trial(short_match(2, {.rtt_ms = 20}));
  trial.scenario.incidents = cut_both_ways(2000, 0, 1);
  trial.sim().run_until(2000);
  EXPECT_LT(trial.match(0).link_stats(1)->silence_ms, 40);
  EXPECT_LE(trial.match(0).link_stats(1)->unacknowledged_ticks, 4);
  trial.sim().run_until(3000);
  EXPECT_NEAR(trial.match(0).link_stats(1)->silence_ms, 1000, 50);
  EXPECT_GE(trial.match(0).link_stats(1)->unacknowledged_ticks, 8);
}

TEST(Statistics, FollowTheLink) {
  Trial trial(short_match(2, {.rtt_ms = 120, .jitter_ms = 20, .loss = 0.1}));
  trial.scenario.options.ticks = 1800;
  trial.scenario.overrides = {{.from = 0, .to = 1, .link = {.rtt_ms = 120, .jitter_ms = 20}}};
  trial.scenario.machines = {{.id = 0, .frame_rate = 1000}, {.id = 1, .frame_rate = 1000}};
  std::int64_t bytes = 0;
  trial.sim().filter([&](MachineId from, MachineId, auto datagram) {
    bytes += from == 0 ? std::ssize(datagram) : 0;
    return true;
  });
  trial.sim().run_until(25000);
  const LinkStats link = *trial.match(0).link_stats(1);
  EXPECT_TRUE(link.connected);
  EXPECT_NEAR(link.rtt_us, 120000, 15000);
  EXPECT_NEAR(link.jitter_us, 13000, 8000);
  EXPECT_NEAR(link.loss, 0.1, 0.04);
  EXPECT_LT(trial.match(1).link_stats(0)->loss, 0.01);
  EXPECT_EQ(trial.match(0).stats().sent_bytes, bytes);
  EXPECT_FALSE(trial.match(0).link_stats(0));
  EXPECT_FALSE(trial.match(0).link_stats(-5));
  EXPECT_FALSE(trial.match(0).player_stats(2));
}

}  // namespace
}  // namespace retcon::test
