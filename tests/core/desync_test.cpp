#include "trial.hpp"

namespace retcon::test {
namespace {

void expect_desync(Trial& trial, MachineId id, MachineId with, Tick tick) {
  SCOPED_TRACE(testing::Message() << "machine " << id << ", seed " << trial.scenario.seed);
  auto found = trial.events(id, EventKind::desync);
  std::erase_if(found, [with](const LoggedEvent& event) { return event.machine != with; });
  ASSERT_EQ(found.size(), 1);
  EXPECT_EQ(found[0].tick, tick);
}

TEST(Desync, BothEndsNameTheFirstTickWhoseStepDiffered) {
  for (const Mode mode : {Mode::peers, Mode::lockstep, Mode::relay}) {
    for (const Tick tick : {0, 1, 7, 8, 63, 100, 117, 118, 119}) {
      Trial trial(short_match(2, bad_link, mode));
      trial.scenario.seed = tick;
      trial.scenario.options.ticks = 120;
      trial.scenario.options.start_tick = 5000;
      trial.bug_at_tick[tick % 2 == 0 ? 0 : 1] = 5000 + tick;
      EXPECT_FALSE(trial.run().ok);
      expect_desync(trial, 0, 1, 5000 + tick);
      expect_desync(trial, 1, 0, 5000 + tick);
      EXPECT_FALSE(trial.match(0).active());
    }
  }
}

TEST(Desync, IsReportedWithinASecond) {
  Trial trial(short_match());
  trial.bug_at_tick[1] = 100;
  trial.run_through(0, 160);
  expect_desync(trial, 0, 1, 100);
}

TEST(Desync, IsPinnedDownThroughHeavyLossAndAnOutage) {
  for (std::uint64_t seed = 1; seed <= 10; ++seed) {
    Trial trial(short_match(2, {.rtt_ms = 300, .jitter_ms = 100, .loss = 0.6}));
    trial.scenario.seed = seed;
    trial.scenario.options.max_prediction_ticks = 100;
    trial.scenario.incidents = {{.at_ms = 5000, .kind = Kind::cut, .machine = 0, .to = 1},
                                {.at_ms = 8000, .kind = Kind::heal, .machine = 0, .to = 1}};
    trial.bug_at_tick[0] = 200 + 11 * seed;
    trial.run();
    expect_desync(trial, 0, 1, trial.bug_at_tick[0]);
    expect_desync(trial, 1, 0, trial.bug_at_tick[0]);
  }
}

TEST(Desync, PointsAtTheOddOneOut) {
  for (const Mode mode : {Mode::peers, Mode::relay}) {
    Trial trial(short_match(8, typical_link, mode));
    trial.scenario.options.ticks = 200;
    trial.bug_at_tick[5] = 90;
    trial.run();
    for (const MachineId id : {0, 1, 2, 3, 4, 6, 7}) {
      EXPECT_EQ(trial.events(id, EventKind::desync).size(), 1);
      expect_desync(trial, id, 5, 90);
      expect_desync(trial, 5, id, 90);
    }
  }
}

TEST(Desync, OfASpectatorIsFoundEvenFarBehindOrOnTheLastTick) {
  for (const Mode mode : {Mode::peers, Mode::relay}) {
    for (const Tick tick : {50, 599}) {
      Trial trial(short_match(2, typical_link, mode));
      trial.scenario.options.spectators = 1;
      trial.scenario.machines = {{.id = 2, .start_ms = 9000}};
      trial.bug_at_tick[2] = tick;
      EXPECT_FALSE(trial.run().ok);
      expect_desync(trial, 2, 0, tick);
    }
  }
}

TEST(Desync, ThatHealsByTheNextTickIsStillCaught) {
  Trial trial(short_match());
  trial.adjust = [](Game<Pad>& game, Options& options) {
    game.step([id = options.machine](World& world, Step<Pad>& step) {
      world.first<Stirred>()->value = step.tick() == 203 ? id : 0;
    });
  };
  trial.run();
  expect_desync(trial, 0, 1, 203);
}

// The match ends at tick 150, but at 200 on the odd machine.
void end_later_on(Trial& trial, MachineId odd) {
  trial.scenario.options.ticks = 0;
  trial.scenario.options.spectators = 1;
  trial.adjust = [odd](Game<Pad>& game, Options& options) {
    game.step([last = options.machine == odd ? 200 : 150](World&, Step<Pad>& step) {
      if (step.tick() == last) step.end_match();
    });
  };
}

TEST(Desync, ThatMovesTheEndOfTheMatchHangsNobody) {
  for (const Mode mode : {Mode::peers, Mode::relay}) {
    for (const int delay_ticks : {0, 2}) {
      for (const MachineId odd : {0, 1, 3}) {
        Trial trial(short_match(3, bad_link, mode));
        trial.scenario.options.input_delay_ticks = delay_ticks;
        SCOPED_TRACE(testing::Message() << "odd " << odd << ", relay " << (mode == Mode::relay));
        end_later_on(trial, odd);
        EXPECT_FALSE(trial.sim().run_until(8000)) << odd;
        const MachineId other = odd == 0 ? 1 : 0;
        expect_desync(trial, odd, other, 150);
        expect_desync(trial, other, odd, 150);
        EXPECT_EQ(trial.machine(other).stats.confirmed_tick, 150);
        EXPECT_EQ(trial.machine(odd).ending, odd == 3 ? Ending::dropped : Ending::finished);
      }
    }
  }
}

TEST(Desync, ReachesBothEndsEvenIfOneLeavesAtOnce) {
  for (std::uint64_t seed = 1; seed <= 80; ++seed) {
    Trial trial(short_match(2, {.rtt_ms = 100, .jitter_ms = 30, .loss = 0.2},
                            seed % 2 == 0 ? Mode::peers : Mode::relay));
    trial.scenario.seed = seed;
    trial.scenario.options.ticks = 200;
    trial.bug_at_tick[1] = 20;
    trial.sim().before_update([&](MachineId id, Match& match) {
      if (!trial.events(id, EventKind::desync).empty()) match.leave();
    });
    trial.run();
    expect_desync(trial, 0, 1, 20);
    expect_desync(trial, 1, 0, 20);
  }
}

TEST(Desync, IsReportedEvenIfTheOtherEndGoesBeforeItsTickIsFound) {
  for (Tick last = 112; last < 130; ++last) {
    Trial trial(short_match());
    trial.scenario.options.ticks = 250;
    trial.scenario.options.timeout_ms = 1000;
    trial.bug_at_tick[1] = 100;
    trial.run_through(1, last);
    ASSERT_TRUE(
        trial.sim().schedule({.kind = last % 2 == 0 ? Kind::kill : Kind::leave, .machine = 1}));
    trial.run();
    const auto found = trial.events(0, EventKind::desync);
    // Before that, a machine that is killed may have told of no tick past the fault.
    if (found.empty() && last < 118) continue;
    ASSERT_EQ(found.size(), 1) << last;
    EXPECT_THAT(found[0].tick, testing::AllOf(testing::Gt(80), testing::Le(100)));
  }
}

TEST(Desync, ThatCouldNotBeCheckedForIsSaidToBeUnchecked) {
  Trial trial(short_match(2, {.rtt_ms = 100}));
  trial.scenario.options.ticks = 120;
  trial.run_through(0, 118);
  for (const Incident& cut : cut_both_ways(trial.sim().now_ms(), 0, 1)) {
    ASSERT_TRUE(trial.sim().schedule(cut));
  }
  trial.run();
  trial.expect_agreement({0, 1});
  EXPECT_TRUE(trial.leavers(0).empty());
  for (const MachineId id : {0, 1}) {
    const auto uncompared = trial.events(id, EventKind::uncompared);
    ASSERT_EQ(uncompared.size(), 1);
    EXPECT_EQ(uncompared[0].machine, 1 - id);
    EXPECT_THAT(uncompared[0].tick, testing::AllOf(testing::Gt(100), testing::Lt(120)));
  }
}

TEST(Desync, IsNeverReportedForTicksThatCouldStillBeRolledBack) {
  Trial trial(short_match(2, bad_link));
  trial.scenario.options.input_delay_ticks = 0;
  trial.script = [](int player, Tick tick) {
    return Pad{static_cast<std::uint16_t>(Random(player, tick).next()), false};
  };
  trial.run();
  EXPECT_GT(trial.machine(0).stats.replayed_ticks, 1500);
  trial.expect_agreement({0, 1});
}

}  // namespace
}  // namespace retcon::test
