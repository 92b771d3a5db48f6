#include <algorithm>

#include "trial.hpp"

namespace retcon::test {
namespace {

using testing::ElementsAre;

// Holds back one direction's packets until they are released.
class Dam {
 public:
  Dam(Trial& trial, MachineId from, MachineId to) : trial_(trial), from_(from), to_(to) {
    trial.sim().filter([this](MachineId sender, MachineId receiver, auto bytes) {
      if (!closed_ || sender != from_ || receiver != to_) return true;
      held_.emplace_back(bytes.begin(), bytes.end());
      return false;
    });
  }
  void close() { closed_ = true; }
  void release() {
    closed_ = false;
    for (const Bytes& bytes : held_) ASSERT_TRUE(trial_.sim().inject(from_, to_, bytes));
  }

 private:
  Trial& trial_;
  MachineId from_;
  MachineId to_;
  bool closed_ = false;
  std::vector<Bytes> held_;
};

auto presses_at(int who, Tick when) {
  return [=](int player, Tick tick) {
    return Pad{static_cast<std::uint16_t>(player == who && tick >= when ? 1 : 0), false};
  };
}

std::vector<Tick> ticks_stepped_since(const std::vector<StepRun>& steps, std::size_t first) {
  std::vector<Tick> ticks;
  for (std::size_t i = first; i < steps.size(); ++i) ticks.push_back(steps[i].tick);
  return ticks;
}

class EveryMode : public testing::TestWithParam<std::tuple<Mode, int>> {};

TEST_P(EveryMode, AllMachinesAgreeWithAnOfflineRunOnABadLink) {
  const auto [mode, players] = GetParam();
  Trial trial(short_match(players, bad_link, mode));
  trial.scenario.options.spectators = 1;
  trial.scenario.options.ticks = 300;
  ASSERT_TRUE(trial.run().ok);
  std::vector<MachineId> all;
  for (MachineId id = 0; id <= players; ++id) all.push_back(id);
  trial.expect_agreement(all);
  trial.expect_scripted_inputs(0, 2);
  EXPECT_TRUE(trial.leavers(0).empty());
  for (const MachineId id : all) EXPECT_TRUE(trial.events(id, EventKind::uncompared).empty());
  EXPECT_EQ(trial.machine(0).stats.rollbacks > 0, mode != Mode::lockstep && players > 1);
  EXPECT_EQ(trial.machine(players).stats.rollbacks, 0);
}

INSTANTIATE_TEST_SUITE_P(Rollback, EveryMode,
                         testing::Combine(testing::Values(Mode::peers, Mode::lockstep, Mode::relay),
                                          testing::Values(1, 2, 3, 8)));

TEST(Rollback, SeveralPlayersShareAMachine) {
  for (const Mode mode : {Mode::peers, Mode::relay}) {
    Trial trial(short_match(5, bad_link, mode));
    trial.scenario.options.player_machines = {1, 0, 1, 2, 1};
    trial.scenario.incidents = {{.at_ms = 4000, .kind = Kind::kill, .machine = 1}};
    ASSERT_TRUE(trial.run().ok);
    trial.expect_agreement({0, 2});
    trial.expect_scripted_inputs(0, 2);
    EXPECT_THAT(trial.leavers(0), ElementsAre(testing::Key(0), testing::Key(2), testing::Key(4)));
  }
}

TEST(Rollback, RunsAtOnceOnItsOwnInputAndRepeatsTheOthersLast) {
  Trial trial(short_match(2, {.rtt_ms = 200}));
  trial.scenario.options.input_delay_ticks = 0;
  trial.script = [](int /*player*/, Tick tick) {
    return Pad{static_cast<std::uint16_t>(tick), true};
  };
  trial.run_through(0, 100);
  const StepRun& newest = trial.steps[0].back();
  const Tick known = trial.match(0).player_stats(1)->input_tick - 1;
  EXPECT_EQ(newest.inputs[0], (Pad{100, true}));
  EXPECT_LT(known, 96);
  // The tap is momentary, so the guess does not repeat it.
  EXPECT_EQ(newest.inputs[1], (Pad{static_cast<std::uint16_t>(known), false}));
}

TEST(Rollback, AGamesOwnGuessReplacesTheDefault) {
  Trial trial(short_match());
  trial.scenario.options.input_delay_ticks = 0;
  trial.script = [](int /*player*/, Tick tick) {
    return Pad{static_cast<std::uint16_t>(3 * (tick + 1)), false};
  };
  trial.adjust = [](Game<Pad>& game, Options&) {
    game.guess([](int /*player*/, const Pad& last, int age_ticks) {
      return Pad{static_cast<std::uint16_t>(last.buttons + 3 * age_ticks), false};
    });
  };
  trial.run();
  trial.expect_agreement({0, 1});
  EXPECT_EQ(trial.machine(0).stats.rollbacks, 0);
}

TEST(Rollback, ALateInputThatEqualsTheGuessCausesNone) {
  Trial trial(short_match(2, bad_link));
  trial.script = [](int, Tick) { return Pad{}; };
  trial.run();
  trial.expect_agreement({0, 1});
  EXPECT_EQ(trial.steps[0].size(), 600);
  EXPECT_EQ(trial.machine(0).stats.rollbacks, 0);
}

TEST(Rollback, ReplaysExactlyFromTheTickWhereTheLateInputTakesEffect) {
  Trial trial(short_match(2, {}));
  trial.script = presses_at(1, 100);  // in effect at 102
  Dam dam(trial, 1, 0);
  trial.run_through(0, 99);
  dam.close();
  trial.run_through(0, 105);
  const std::size_t before = trial.steps[0].size();
  dam.release();
  trial.run_through(0, 106);

  EXPECT_THAT(ticks_stepped_since(trial.steps[0], before), ElementsAre(102, 103, 104, 105, 106));
  // All in one update, so none of the four is drawn.
  EXPECT_EQ(trial.steps[0][before].at_ms, trial.steps[0].back().at_ms);
  const Stats stats = trial.match(0).stats();
  EXPECT_EQ(stats.rollbacks, 1);
  EXPECT_EQ(stats.replayed_ticks, 4);
  EXPECT_EQ(stats.deepest_rollback_ticks, 4);
  EXPECT_EQ(stats.last_rollback_ticks, 4);
  trial.run();
  trial.expect_agreement({0, 1});
}

TEST(Rollback, AHitBecomesABlockAndHealthComesBack) {
  Trial trial(short_match(2, {}));
  trial.script = presses_at(1, 118);
  trial.adjust = [](Game<Pad>& game, Options&) {
    game.setup([](World& world, int) { world.spawn(Stirred{100}); });
    game.step([](World& world, Step<Pad>& step) {
      const bool blocks = step.input(1).buttons != 0;
      if (step.tick() == 120 && !blocks) world.first<Stirred>()->value -= 30;
    });
  };
  const auto health = [&] { return trial.match(0).state().first<Stirred>()->value; };
  Dam dam(trial, 1, 0);
  trial.run_through(0, 117);
  dam.close();
  trial.run_through(0, 121);
  EXPECT_EQ(health(), 70);
  dam.release();
  trial.run_through(0, 122);
  EXPECT_EQ(health(), 100);
  EXPECT_EQ(trial.match(0).stats().replayed_ticks, 2);
}

TEST(Rollback, OnlyThoseWhoGuessedWrongRollBackOnceFromTheEarliestTick) {
  Trial trial(short_match(3, {}));
  trial.script = [](int player, Tick tick) {
    const bool pressed = (player == 1 && tick >= 102) || (player == 2 && tick >= 100);
    return Pad{static_cast<std::uint16_t>(pressed ? 1 : 0), false};
  };
  bool deaf = false;
  trial.sim().filter([&](MachineId, MachineId to, auto) { return !deaf || to != 0; });
  trial.run_through(0, 99);
  deaf = true;
  trial.run_through(0, 106);
  deaf = false;
  trial.run();
  trial.expect_agreement({0, 1, 2});
  EXPECT_EQ(trial.machine(0).stats.rollbacks, 1);
  const auto replay = std::ranges::is_sorted_until(trial.steps[0], {}, &StepRun::tick);
  EXPECT_EQ(replay->tick, 102);
  EXPECT_EQ(trial.machine(1).stats.rollbacks, 0);
  EXPECT_EQ(trial.machine(2).stats.rollbacks, 0);
}

TEST(Rollback, AtThePredictionLimitAPeerWaitsAndSaysForWhom) {
  Trial trial(short_match(3, {}));
  trial.scenario.options.max_prediction_ticks = 5;
  trial.scenario.incidents = {{.at_ms = 2000, .kind = Kind::freeze, .machine = 2, .for_ms = 1000}};
  trial.sim().run_until(2900);
  const PlayerStats frozen = *trial.match(0).player_stats(2);
  EXPECT_EQ(trial.match(0).stats().tick, frozen.input_tick + 5);
  EXPECT_TRUE(frozen.awaited);
  EXPECT_FALSE(trial.match(0).player_stats(1)->awaited);
  const auto waits = trial.events(0, EventKind::waiting);
  ASSERT_EQ(waits.size(), 1);
  EXPECT_EQ(waits[0].player, 2);

  trial.run();
  trial.expect_agreement({0, 1, 2});
  EXPECT_NEAR(static_cast<double>(trial.machine(0).stats.stalled_ticks), 54, 3);
  EXPECT_LE(trial.machine(0).stats.deepest_rollback_ticks, 5);
}

TEST(Rollback, InputsForFinalTicksAreIgnoredAndCounted) {
  Trial trial(short_match());
  trial.run();
  trial.expect_agreement({0, 1});
  // Each packet repeats what is unacknowledged, most of which is final by then.
  EXPECT_GT(trial.machine(0).stats.ignored_inputs, 600);
}

TEST(Rollback, AReplayPastTheBudgetIsSpreadWhileTheViewIsHeld) {
  Trial trial(short_match(2, {}));
  trial.scenario.options.max_steps_per_update = 3;
  trial.script = presses_at(1, 100);
  Dam dam(trial, 1, 0);
  trial.run_through(0, 99);
  dam.close();
  trial.run_through(0, 109);
  const std::uint64_t shown = trial.match(0).state().first<Stirred>()->value;
  int held_frames = 0;
  trial.sim().after_update([&](MachineId id, Match& match) {
    if (id != 0 || !match.stats().view_held) return;
    ++held_frames;
    EXPECT_EQ(match.state().first<Stirred>()->value, shown);
  });
  dam.release();
  trial.run();

  trial.expect_agreement({0, 1});
  EXPECT_EQ(held_frames, 2);
  const auto spread = trial.events(0, EventKind::replay_spread);
  ASSERT_EQ(spread.size(), 1);
  EXPECT_EQ(spread[0].tick, 102);
  EXPECT_EQ(spread[0].value, 8);
  std::map<double, int> steps_per_update;
  for (const StepRun& step : trial.steps[0]) EXPECT_LE(++steps_per_update[step.at_ms], 3);
}

TEST(Rollback, AReplayIsSpreadOnlyIfItIsLongerThanTheBudget) {
  for (const int budget : {7, 8}) {
    Trial trial(short_match(2, {}));
    trial.scenario.options.max_prediction_ticks = 12;
    trial.scenario.options.max_steps_per_update = budget;
    trial.script = presses_at(1, 100);
    Dam dam(trial, 1, 0);
    trial.run_through(0, 99);
    dam.close();
    trial.run_through(0, 109);
    int held_frames = 0;
    trial.sim().after_update(
        [&](MachineId id, Match& match) { held_frames += id == 0 && match.stats().view_held; });
    dam.release();
    trial.run_through(0, 120);
    ASSERT_EQ(trial.match(0).stats().deepest_rollback_ticks, 8);
    EXPECT_EQ(held_frames, 8 - budget);
    EXPECT_EQ(std::ssize(trial.events(0, EventKind::replay_spread)), 8 - budget);
  }
}

TEST(Rollback, AStepEndsTheMatchOnlyOnceItsTickIsFinal) {
  for (const Mode mode : {Mode::peers, Mode::relay}) {
    Trial trial(short_match(2, bad_link, mode));
    trial.scenario.options.ticks = 0;
    trial.scenario.options.spectators = 1;
    trial.script = presses_at(1, 98);
    int false_ends = 0;
    trial.adjust = [&](Game<Pad>& game, Options&) {
      // Player 1 saves itself at the last moment, which machine 0 learns late.
      game.step([&](World&, Step<Pad>& step) {
        const bool dies = step.tick() == 100 && step.input(1).buttons == 0;
        false_ends += dies ? 1 : 0;
        if (dies || step.tick() == 200) step.end_match();
      });
    };
    ASSERT_TRUE(trial.run().ok);
    EXPECT_GT(false_ends, 0);
    trial.expect_scripted_inputs(0, 2);
    for (const MachineId id : {0, 1, 2}) {
      EXPECT_EQ(trial.machine(id).ending, Ending::finished);
      EXPECT_EQ(trial.machine(id).stats.confirmed_tick, 200);
    }
  }
}

}  // namespace
}  // namespace retcon::test
