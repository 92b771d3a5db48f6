// How a client's inputs reach the server in time, and what the server does when they do not.
#include "trial.hpp"

namespace retcon::test {
namespace {

Scenario long_match(const Impairment& link = steady_link) {
  Scenario scenario = short_match(1, link);
  scenario.options.ticks = 900;
  return scenario;
}

// Plays the match, and returns how many inputs were late from that tick on.
std::int64_t late_inputs_from(Trial& trial, Tick tick) {
  trial.run_through(tick);
  const std::int64_t before = trial.stats(server).late_inputs;
  trial.finish();
  return trial.stats(server).late_inputs - before;
}

// How long before the server the client ran a tick, on average over the 60 from `tick` on.
double lead_ms(Trial& trial, Tick tick) {
  double sum = 0;
  for (Tick at = tick; at < tick + 60; ++at) {
    const auto on_client = std::ranges::find(trial.steps[0], at, &StepRun::tick);
    if (on_client == trial.steps[0].end()) return -1;
    sum += trial.steps[server].at(at).at_ms - on_client->at_ms;
  }
  return sum / 60;
}

constexpr double tick_ms = 1000.0 / 60;

TEST(Margin, OnAPerfectLinkNoInputIsLate) {
  for (const int tick_rate : {20, 60, 128}) {
    SCOPED_TRACE(tick_rate);
    Trial trial(short_match(3, perfect_link));
    trial.scenario.options.tick_rate = tick_rate;
    trial.scenario.options.ticks = 200;
    trial.finish();
    EXPECT_EQ(trial.stats(server).late_inputs, 0);
    for (int player = 0; player < 3; ++player) EXPECT_EQ(trial.replaced_inputs(player, 0), 0);
  }
}

TEST(Margin, OnATypicalLinkHardlyAnyIsLateAndTheMarginIsSmall) {
  Trial trial(short_match(1, typical_link));
  trial.scenario.options.ticks = 4000;
  trial.finish();
  EXPECT_LT(trial.stats(server).late_inputs, 4);
  EXPECT_GT(trial.stats(0).input_margin_ticks, 0.5);
  EXPECT_LE(trial.stats(0).input_margin_ticks, 2 + typical_link.jitter_ms / tick_ms);
}

TEST(Margin, AFastOrSlowClockIsSteeredToTheServers) {
  for (const MachineId machine : {0, server}) {
    for (const double clock_rate : {0.98, 1.02}) {
      SCOPED_TRACE(testing::Message() << "machine " << machine << " at " << clock_rate);
      Trial trial(long_match());
      trial.scenario.machines = {{.id = machine, .clock_rate = clock_rate}};
      EXPECT_EQ(late_inputs_from(trial, settled_tick), 0);
      // Unsteered, it would have drifted by 16 ticks.
      EXPECT_LE(lead_ms(trial, 800), 50 + 4 * tick_ms);
      EXPECT_TRUE(trial.events(0, EventKind::skipped, settled_tick).empty());
    }
  }
}

TEST(Margin, FrameRatesOtherThanTheTickRateMakeNoInputLate) {
  for (const MachineId machine : {0, server}) {
    for (const double frame_rate : {24, 50, 144}) {
      SCOPED_TRACE(testing::Message() << "machine " << machine << " at " << frame_rate);
      Trial trial(short_match());
      trial.scenario.machines = {{.id = machine, .frame_rate = frame_rate}};
      EXPECT_EQ(late_inputs_from(trial, settled_tick), 0);
      trial.expect_true_predictions(settled_tick + 20);
    }
  }
}

TEST(Margin, AClientMovesAheadWhenTheRoundTripGrows) {
  Trial trial(long_match());
  trial.run_through(200);
  ASSERT_TRUE(trial.sim().set_link({.rtt_ms = 300}));
  EXPECT_EQ(late_inputs_from(trial, 200 + 120), 0);
  EXPECT_GT(trial.stats(server).late_inputs, 0);
  EXPECT_EQ(trial.match(server).player_stats(0)->late_inputs, trial.stats(server).late_inputs);
  EXPECT_LE(lead_ms(trial, 800), 150 + 4 * tick_ms);
}

TEST(Margin, AClientFallsBackWhenTheRoundTripShrinks) {
  Trial trial(long_match({.rtt_ms = 300}));
  trial.run_through(200);
  ASSERT_TRUE(trial.sim().set_link({.rtt_ms = 40}));
  EXPECT_EQ(late_inputs_from(trial, 200), 0);
  EXPECT_GE(lead_ms(trial, 130), 150);
  EXPECT_LE(lead_ms(trial, 800), 20 + 4 * tick_ms);
  trial.expect_true_predictions(settled_tick);
}

// The most ticks that a machine ran for the first time in one update.
int longest_burst(Trial& trial, MachineId id) {
  std::map<double, int> new_ticks;
  Tick newest = settled_tick;
  int longest = 0;
  for (const StepRun& run : trial.steps[id]) {
    if (run.tick > newest) longest = std::max(longest, ++new_ticks[run.at_ms]);
    newest = std::max(newest, run.tick);
  }
  return longest;
}

TEST(Margin, AFrozenClientSkipsToThePresent) {
  Trial trial(long_match());
  trial.run_through(200);
  trial.happen_now({.kind = Kind::freeze, .machine = 0, .for_ms = 3000});
  EXPECT_EQ(late_inputs_from(trial, 200 + 180 + 60), 0);
  const auto skips = trial.events(0, EventKind::skipped, settled_tick);
  ASSERT_FALSE(skips.empty());
  EXPECT_GT(skips[0].value, 120);
  EXPECT_LE(longest_burst(trial, 0), 20);
  EXPECT_TRUE(trial.events(server, EventKind::left).empty());
  trial.expect_true_predictions(500);
  EXPECT_LE(lead_ms(trial, 800), 50 + 4 * tick_ms);
}

TEST(Margin, AFrozenServerResumesWithoutABurstAndItsClientFollows) {
  Trial trial(long_match());
  trial.run_through(200);
  trial.happen_now({.kind = Kind::freeze, .machine = server, .for_ms = 3000});
  EXPECT_EQ(late_inputs_from(trial, 320), 0);
  EXPECT_LE(longest_burst(trial, server), 20);
  EXPECT_FALSE(trial.events(0, EventKind::paused, settled_tick).empty());
  trial.expect_true_predictions(400);
  EXPECT_LE(lead_ms(trial, 800), 50 + 4 * tick_ms);
}

TEST(InputDelay, AnInputTakesEffectThatMuchLaterAndLessIsPredicted) {
  Trial prompt(short_match());
  Trial delayed(short_match());
  delayed.scenario.options.input_delay_ticks = 3;
  prompt.finish();
  EXPECT_EQ(late_inputs_from(delayed, settled_tick), 0);
  EXPECT_EQ(delayed.replaced_inputs(0, settled_tick, 3), 0);
  delayed.expect_true_predictions(settled_tick);
  EXPECT_NEAR(lead_ms(prompt, 280) - lead_ms(delayed, 280), 3 * tick_ms, tick_ms);
}

TEST(InputDelay, MayBeLongerThanTheRoundTrip) {
  Trial trial(short_match(1, {.rtt_ms = 20}));
  trial.scenario.options.input_delay_ticks = 12;
  EXPECT_EQ(late_inputs_from(trial, settled_tick), 0);
  EXPECT_EQ(trial.replaced_inputs(0, settled_tick, 12), 0);
  trial.expect_agreement(0);
}

TEST(InputDelay, MayChangeInMidMatch) {
  Trial trial(long_match());
  trial.run_through(200);
  trial.happen_now({.kind = Kind::set_input_delay, .machine = 0, .ticks = 4});
  trial.run_through(500);
  EXPECT_EQ(trial.replaced_inputs(0, 240, 4), 0);
  trial.happen_now({.kind = Kind::set_input_delay, .machine = 0, .ticks = 1});
  EXPECT_EQ(late_inputs_from(trial, 620), 0);
  EXPECT_EQ(trial.replaced_inputs(0, 620, 1), 0);
}

std::vector<Tick> ticks_that_fired(const Trial& trial) {
  std::vector<Tick> ticks;
  for (const auto& [tick, used] : trial.inputs) {
    if (used[0] && used[0]->fire) ticks.push_back(tick);
  }
  return ticks;
}

Pad tap_at_200(int /*player*/, Tick tick) { return {2, tick == 200}; }

TEST(LateInput, IsReplacedByTheLastOneWithoutItsTap) {
  Trial trial(short_match());
  trial.script = [](int /*player*/, Tick tick) { return Pad{tick <= 200, tick == 200}; };
  trial.run_through(200, 0);
  trial.cut_for(250, 0, server);
  trial.finish();
  EXPECT_EQ(ticks_that_fired(trial), std::vector<Tick>{200});
  for (Tick tick = 202; tick < 210; ++tick) EXPECT_EQ(trial.inputs[tick][0], (Pad{1, false}));
  EXPECT_GE(trial.stats(server).late_inputs, 9);
  EXPECT_LE(trial.stats(server).late_inputs, 17);
  EXPECT_EQ(trial.last_truth().tank(0)->shots, 1);
  trial.expect_true_predictions(260);
}

TEST(LateInput, IsReplacedByTheGamesOwnGuess) {
  Trial trial(short_match());
  trial.script = tap_at_200;
  trial.adjust = [](Game<Pad>& game, Options& /*options*/) {
    game.guess([](int /*player*/, const Pad& last, int age_ticks) {
      return Pad{static_cast<std::int8_t>(last.throttle + age_ticks), last.fire};
    });
  };
  trial.run_through(200, 0);
  trial.cut_for(250, 0, server);
  trial.finish();
  EXPECT_EQ(trial.inputs[205][0], (Pad{7, false}));
  EXPECT_EQ(trial.inputs[206][0], (Pad{8, false}));
}

TEST(LateInput, ATapThatArrivesLateFiresOnceOnTheNextTick) {
  Trial trial(short_match());
  trial.script = tap_at_200;
  trial.run_through(197, 0);
  trial.cut_for(200, 0, server);
  trial.run_through(200);
  const std::int64_t packets_before = trial.stats(server).received_packets;
  Tick next_tick = 0;
  trial.sim().before_update([&](MachineId id, Match& match) {
    if (id != server || next_tick != 0) return;
    if (match.stats().received_packets > packets_before) next_tick = match.stats().tick;
  });
  trial.finish();
  EXPECT_GT(next_tick, 203);
  EXPECT_EQ(ticks_that_fired(trial), std::vector<Tick>{next_tick});
  EXPECT_EQ(trial.frames[0].back().scene.tank(0)->shots, 1);
}

TEST(LateInput, EachTapFiresOnceOnABadLink) {
  for (const std::uint64_t seed : {1, 2, 3}) {
    Trial trial(long_match({.rtt_ms = 150, .jitter_ms = 60, .loss = 0.4, .duplicate = 0.2}));
    trial.scenario.seed = seed;
    trial.script = [](int /*player*/, Tick tick) {
      return Pad{0, tick > settled_tick && tick < 840 && tick % 30 == 0};
    };
    trial.finish();
    const auto taps =
        std::ranges::count_if(trial.sampled[0], [](auto& at) { return at.second.fire; });
    EXPECT_GE(taps, 20) << "seed " << seed;
    EXPECT_EQ(std::ssize(ticks_that_fired(trial)), taps) << "seed " << seed;
  }
}

TEST(LateInput, ATapBetweenTwoTicksIsSampledOnce) {
  Trial trial(short_match());
  trial.scenario.machines = {{.id = 0, .frame_rate = 240}};
  trial.script = nullptr;
  int frame = 0;
  trial.on_frame = [&](MachineId id, Match& match) {
    if (id != 0 || match.phase() != Phase::running) return;
    ++frame;
    ASSERT_TRUE(match.set_input(Pad{0, frame > 500 && frame <= 1000 && frame % 25 == 0}));
  };
  trial.finish();
  EXPECT_EQ(ticks_that_fired(trial).size(), 20U);
}

// Nobody covers more than one stride in a tick, and the server takes the time that its ticks do.
void expect_no_faster_than_time(Trial& trial) {
  for (Tick tick = settled_tick; tick < 360; ++tick) {
    ASSERT_LE(trial.truth.at(tick + 1).tank(0)->x - trial.truth.at(tick).tank(0)->x, stride);
  }
  EXPECT_LE(trial.last_truth().tank(0)->x, trial.last_truth().tank(1)->x);
  EXPECT_NEAR(trial.steps[server].back().at_ms - trial.steps[server][0].at_ms, 359 * tick_ms, 1);
  EXPECT_EQ(trial.replaced_inputs(1, settled_tick), 0);
}

TEST(Speed, ABurstAfterWithholdingMovesNoFaster) {
  Trial trial(short_match(2));
  trial.script = full_throttle;
  trial.run_through(150);
  std::vector<std::vector<std::uint8_t>> withheld;
  trial.loses = [&](MachineId from, MachineId /*to*/, std::span<const std::uint8_t> bytes) {
    if (from == 0) withheld.emplace_back(bytes.begin(), bytes.end());
    return from == 0;
  };
  trial.run_for(1000);
  trial.loses = nullptr;
  ASSERT_GE(withheld.size(), 20U);
  for (const auto& bytes : withheld) ASSERT_TRUE(trial.sim().inject(0, server, bytes));
  trial.finish();
  expect_no_faster_than_time(trial);
  trial.expect_agreement(0);
}

TEST(Speed, AClockThatRunsDoubleMovesNoFaster) {
  Trial trial(short_match(2));
  trial.scenario.machines = {{.id = 0, .clock_rate = 2}};
  trial.script = full_throttle;
  trial.finish();
  expect_no_faster_than_time(trial);
}

}  // namespace
}  // namespace retcon::test
