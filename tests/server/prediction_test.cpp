// What a game declares about prediction, and how a client predicts and is corrected.
#include <string>
#include <utility>

#include "trial.hpp"

namespace retcon::test {
namespace {

Options server_options(int tick_rate = 60) {
  return {.machine = server, .mode = Mode::server, .players = 1, .tick_rate = tick_rate};
}

Rules resolved(const Rules& declared, int tick_rate = 60) {
  const auto match = Match::create(declare_tanks({.tank = declared}), server_options(tick_rate));
  return match.value().rules<Tank>().value();
}

TEST(Rules, EachPresetSaysWhatIsPredictedCompensatedAndSmoothed) {
  struct Row {
    Preset preset;
    Predict prediction;
    int compensation_window_ms;
    Display display;
  };
  for (const Row& row : {Row{Preset::shooter, Predict::own, 1500, Display::interpolate},
                         Row{Preset::arcade, Predict::own, 0, Display::interpolate},
                         Row{Preset::observer, Predict::none, 0, Display::interpolate},
                         Row{Preset::none, Predict::none, 0, Display::as_sent}}) {
    SCOPED_TRACE(static_cast<int>(row.preset));
    const Rules rules = resolved({.preset = row.preset});
    EXPECT_EQ(rules.prediction, row.prediction);
    EXPECT_EQ(rules.compensation_window_ms, row.compensation_window_ms);
    EXPECT_EQ(rules.display, row.display);
    EXPECT_GE(rules.tolerance, 0);
    EXPECT_GT(rules.snap_threshold, rules.tolerance);
  }
  EXPECT_EQ(resolved({}).interpolation_delay_ms, 100);
  EXPECT_EQ(resolved({}).extrapolation_window_ms, 250);
}

TEST(Rules, UndeclaredWindowsFollowTheTickRate) {
  const Rules slow = resolved({.preset = Preset::shooter}, 20);
  const Rules fast = resolved({.preset = Preset::shooter}, 120);
  EXPECT_GE(slow.prediction_ticks, 10);
  EXPECT_GE(fast.prediction_ticks, 60);
  EXPECT_LT(slow.prediction_ticks, fast.prediction_ticks);
  EXPECT_GE(slow.history_ticks, 30);
  EXPECT_GE(fast.history_ticks, 180);
  EXPECT_LT(slow.history_ticks, fast.history_ticks);
}

TEST(Rules, WhatIsDeclaredOverridesThePreset) {
  const Rules rules = resolved({.preset = Preset::observer,
                                .prediction = Predict::own,
                                .prediction_ticks = 8,
                                .history_ticks = 64,
                                .tolerance = 0.25,
                                .snap_threshold = 3,
                                .display = Display::extrapolate,
                                .interpolation_delay_ms = 70,
                                .extrapolation_window_ms = 400,
                                .compensation_window_ms = 2000},
                               30);
  EXPECT_EQ(rules.prediction, Predict::own);
  EXPECT_EQ(rules.prediction_ticks, 8);
  EXPECT_EQ(rules.history_ticks, 64);
  EXPECT_EQ(rules.tolerance, 0.25);
  EXPECT_EQ(rules.snap_threshold, 3);
  EXPECT_EQ(rules.display, Display::extrapolate);
  EXPECT_EQ(rules.interpolation_delay_ms, 70);
  EXPECT_EQ(rules.extrapolation_window_ms, 400);
  EXPECT_EQ(rules.compensation_window_ms, 2000);
  EXPECT_FALSE(Match::create(declare_tanks({}), server_options())->rules<Pad>());
}

struct Crate {
  double mass;
  int count;
  std::array<float, 3> tilt;
  std::array<std::uint8_t, 2000> cargo;
};

// The refusal comes on the server and on a client, and names the type and `cause`.
void expect_refused(const Rules& rules, const Field<Crate>& declared, const std::string& cause) {
  Game<Pad> game = declare_tanks({});
  game.entity<Crate>("crate", 4, rules, declared);
  for (const MachineId machine : {server, 0}) {
    Options options = server_options(30);
    options.machine = machine;
    const auto match = Match::create(game, options);
    ASSERT_FALSE(match) << "nothing was refused over " << cause;
    const auto& [status, message] = match.error();
    EXPECT_EQ(status, RETCON_INVALID_GAME) << message;
    EXPECT_NE(message.find("crate"), std::string::npos) << message;
    EXPECT_NE(message.find(cause), std::string::npos) << message << "\nlacks " << cause;
  }
}

TEST(Declaration, ACompensationWindowLongerThanTheHistoryIsRefused) {
  const auto mass = field("mass", &Crate::mass);
  expect_refused({.history_ticks = 64, .compensation_window_ms = 2200}, mass, "history");
  expect_refused({.preset = Preset::shooter, .history_ticks = 30}, mass, "history");
}

TEST(Declaration, PredictionNeverReachesFurtherThanTheHistory) {
  expect_refused({.prediction_ticks = 9, .history_ticks = 8}, field("mass", &Crate::mass),
                 "prediction_ticks");
  EXPECT_EQ(resolved({.history_ticks = 8}).prediction_ticks, 8);
}

TEST(Declaration, APredictedFieldOfATypeThatNoClientStepsIsRefused) {
  const auto mass = field("mass", &Crate::mass).predicted();
  expect_refused({.preset = Preset::observer}, mass, "mass");
  expect_refused({.preset = Preset::none}, mass, "mass");
  expect_refused({.prediction = Predict::none}, mass, "mass");
}

TEST(Declaration, AFieldThatContradictsItselfIsRefusedByName) {
  const auto mass = field("mass", &Crate::mass);
  const auto count = field("count", &Crate::count);
  expect_refused({}, mass.predicted().authoritative(), "mass");
  expect_refused({}, mass.range(5, 1), "mass");
  expect_refused({}, mass.precision(-1), "mass");
  expect_refused({}, mass.reference(), "mass");
  expect_refused({}, mass.text(), "mass");
  expect_refused({}, count.angle(), "count");
  expect_refused({}, count.range(0, 1e12), "count");
  expect_refused({}, field("tilt", &Crate::tilt).quaternion(), "tilt");
}

TEST(Declaration, RulesThatCannotBeKeptAreRefused) {
  const auto mass = field("mass", &Crate::mass);
  expect_refused({.visible_within = 10}, mass, "position");
  expect_refused({.preset = Preset::observer, .predicted_spawns = true}, mass, "predict");
  expect_refused({.tolerance = -3}, mass, "tolerance");
  expect_refused({}, field("cargo", &Crate::cargo).bytes(), "900");
}

// The server moves the tank by each size at the end of that tick, which no client can foresee.
void shove(Trial& trial, std::map<Tick, double> sizes) {
  trial.on_server = [sizes = std::move(sizes)](World& world, Step<Pad>& step) {
    if (sizes.contains(step.tick())) world.first<Tank>()->x += sizes.at(step.tick());
  };
}

// Plays the match, and returns how much a count on the client grew once it had settled.
std::int64_t count_after_settling(Trial& trial, std::int64_t Stats::*count) {
  trial.run_through(settled_tick);
  const std::int64_t before = trial.stats(0).*count;
  trial.finish();
  return trial.stats(0).*count - before;
}

double first_run_ms(Trial& trial, MachineId id, Tick tick) {
  return std::ranges::find(trial.steps[id], tick, &StepRun::tick)->at_ms;
}

TEST(Prediction, AClientMovesAtOnceAndTheServerFollows) {
  Trial trial(short_match());
  trial.script = [](int /*player*/, Tick tick) { return Pad{tick >= 180, false}; };
  trial.finish();
  trial.expect_agreement(0);
  EXPECT_EQ(trial.truth.at(180).tank(0)->x, 0);
  EXPECT_EQ(trial.truth.at(181).tank(0)->x, stride);
  trial.expect_true_predictions(settled_tick);
  EXPECT_GE(first_run_ms(trial, server, 180) - first_run_ms(trial, 0, 180), 50);
  EXPECT_LE(trial.frames_from(181).front().received_tick, 181 - 6);
}

TEST(Prediction, ALonePlayerOnASteadyLinkIsNeverCorrected) {
  for (const double rtt_ms : {0, 35, 100, 400}) {
    for (const int snapshot_every_ticks : {1, 3}) {
      SCOPED_TRACE(testing::Message() << rtt_ms << " ms, every " << snapshot_every_ticks);
      Trial trial(short_match(1, {.rtt_ms = rtt_ms}));
      trial.scenario.options.snapshot_every_ticks = snapshot_every_ticks;
      EXPECT_EQ(count_after_settling(trial, &Stats::replayed_ticks), 0);
      EXPECT_TRUE(trial.events(0, EventKind::corrected, settled_tick).empty());
      EXPECT_TRUE(trial.events(0, EventKind::paused, settled_tick).empty());
    }
  }
}

TEST(Prediction, AnErrorWithinTheToleranceReplaysNothing) {
  Trial trial(short_match());
  trial.switches.tank.tolerance = 0.1;
  shove(trial, {{200, 0.0625}});
  EXPECT_EQ(count_after_settling(trial, &Stats::replayed_ticks), 0);
  EXPECT_TRUE(trial.events(0, EventKind::corrected, settled_tick).empty());
  trial.expect_agreement(0);
}

TEST(Prediction, SmallErrorsAreCorrectedOnceTheyAddUp) {
  Trial trial(short_match());
  trial.switches.tank.tolerance = 0.1;
  shove(trial, {{200, 0.0625}, {240, 0.0625}});
  EXPECT_EQ(count_after_settling(trial, &Stats::corrections), 1);
  trial.expect_true_predictions(260);
}

TEST(Prediction, AWholeNumberHasNoTolerance) {
  Trial trial(short_match());
  trial.switches.tank = {.tolerance = 5, .snap_threshold = 10};
  trial.on_server = [](World& world, Step<Pad>& step) {
    if (step.tick() == 200) ++world.first<Tank>()->shots;
  };
  EXPECT_EQ(count_after_settling(trial, &Stats::corrections), 1);
  EXPECT_EQ(trial.frames[0].back().scene.tank(0)->shots, 1);
}

TEST(Prediction, AFieldsOwnToleranceAndThresholdReplaceTheTypes) {
  Trial trial(short_match());
  trial.adjust = [](Game<Pad>& game, Options& /*options*/) {
    game.entity<Crate>("crate", 1, Rules{.tolerance = 0.01, .snap_threshold = 0.1},
                       field("mass", &Crate::mass).tolerance(2).snap_threshold(10));
  };
  trial.on_server = [](World& world, Step<Pad>& step) {
    if (step.tick() == 10) world.spawn(Crate{}, 0);
    if (step.tick() == 200) world.first<Crate>()->mass = 1;
    if (step.tick() == 250) world.first<Crate>()->mass = 5;
  };
  EXPECT_EQ(count_after_settling(trial, &Stats::corrections), 1);
  EXPECT_EQ(trial.events(0, EventKind::corrected, 251).size(), 1U);
  EXPECT_TRUE(trial.events(0, EventKind::snapped, settled_tick).empty());
}

TEST(Prediction, AWrongStateIsAdoptedAndTheLaterInputsAreReplayed) {
  Trial trial(short_match());
  shove(trial, {{200, 0.25}});
  EXPECT_EQ(count_after_settling(trial, &Stats::rollbacks), 1);
  const std::vector<StepRun>& runs = trial.steps[0];
  const auto before_replay = std::adjacent_find(
      runs.begin(), runs.end(), [](auto& a, auto& b) { return a.tick > 200 && b.tick <= a.tick; });
  ASSERT_NE(before_replay, runs.end());
  EXPECT_EQ(before_replay[1].tick, 201);
  for (const Frame& frame : trial.frames_from(settled_tick)) {
    const bool unaware = frame.tick > 200 && frame.received_tick <= 200;
    ASSERT_EQ(frame.scene.tank(0)->x + (unaware ? 0.25 : 0), trial.truth.at(frame.tick).tank(0)->x)
        << "in state " << frame.tick;
  }
}

TEST(Prediction, ACorrectionIsAnEventAndPastTheThresholdASnap) {
  Trial trial(short_match());
  shove(trial, {{200, 0.5}, {260, -3}});
  trial.finish();
  struct Row {
    EventKind kind;
    Tick tick;
    double size;
  };
  for (const Row& row : {Row{EventKind::corrected, 201, 0.5}, Row{EventKind::snapped, 261, 3}}) {
    const auto events = trial.events(0, row.kind, settled_tick);
    ASSERT_EQ(events.size(), 1U);
    EXPECT_EQ(events[0].tick, row.tick);
    EXPECT_EQ(events[0].amount, row.size);
    EXPECT_EQ(events[0].entity, trial.last_truth().tank(0)->id);
    EXPECT_EQ(events[0].entity_type, "tank");
    EXPECT_EQ(events[0].field, "x");
    EXPECT_TRUE(trial.events(server, row.kind).empty());
  }
}

TEST(Prediction, TelemetrySaysWhichFieldMispredictsMostAndByHowMuch) {
  Trial trial(short_match());
  trial.script = [](int /*player*/, Tick /*tick*/) { return Pad{}; };
  shove(trial, {{150, 0.5}, {190, 3}, {230, -0.25}, {270, 0.25}});
  trial.finish();
  const std::vector<FieldStats> fields = trial.match(0).field_stats();
  ASSERT_GE(fields.size(), 11U);
  EXPECT_STREQ(fields[0].entity_type, "tank");
  EXPECT_STREQ(fields[0].field, "x");
  EXPECT_EQ(fields[0].corrections, 4);
  EXPECT_EQ(fields[0].snaps, 1);
  EXPECT_EQ(fields[0].total_error, 4);
  EXPECT_EQ(fields[0].largest_error, 3);
  EXPECT_EQ(fields[1].corrections, 0) << fields[1].entity_type << "." << fields[1].field;
}

TEST(Prediction, AnAuthoritativeFieldIsAsLastReceivedAndCausesNoReplay) {
  Trial trial(short_match());
  trial.script = [](int /*player*/, Tick tick) { return Pad{1, tick > 150 && tick % 20 == 0}; };
  EXPECT_EQ(count_after_settling(trial, &Stats::rollbacks), 0);
  EXPECT_EQ(trial.last_truth().tank(0)->hp, 90);
  for (const Frame& frame : trial.frames_from(settled_tick)) {
    ASSERT_EQ(frame.scene.tank(0)->shots, trial.truth.at(frame.tick).tank(0)->shots);
    ASSERT_EQ(frame.scene.tank(0)->hp, trial.truth.at(frame.received_tick).tank(0)->hp);
  }
}

TEST(Prediction, AnotherPlayersTankIsAsLastReceivedAndItsInputIsUnknown) {
  Trial trial(short_match(2, typical_link));
  trial.script = full_throttle;
  trial.on_client = [](MachineId id, World& /*world*/, Step<Pad>& step) {
    if (step.tick() < settled_tick) return;
    ASSERT_TRUE(step.present(1 - id));
    ASSERT_EQ(step.input(1 - id), Pad{});
  };
  trial.finish();
  for (const Frame& frame : trial.frames_from(settled_tick)) {
    ASSERT_EQ(*frame.scene.tank(1), *trial.truth.at(frame.received_tick).tank(1));
  }
}

TEST(Prediction, TheObserverAndNonePresetsDoNotPredictEvenTheOwnTank) {
  for (const Preset preset : {Preset::observer, Preset::none}) {
    Trial trial(short_match());
    trial.switches.tank = {.preset = preset};
    trial.finish();
    EXPECT_EQ(trial.replaced_inputs(0, settled_tick), 0);
    EXPECT_EQ(trial.stats(0).corrections, 0);
    for (const Frame& frame : trial.frames_from(settled_tick)) {
      ASSERT_EQ(*frame.scene.tank(0), *trial.truth.at(frame.received_tick).tank(0));
    }
  }
}

void give_props(Trial& trial, int count) {
  trial.switches.props = count;
  trial.on_server = [](World& world, Step<Pad>& step) {
    if (!step.joined(0)) return;
    for (auto prop : world.each<Prop>()) world.set_controller(prop.id(), 0);
  };
}

TEST(Prediction, ATypeAtItsForwardLimitHoldsStillWhileOthersGoOn) {
  Trial trial(short_match());
  trial.scenario.options.tick_rate = 30;
  trial.scenario.options.max_prediction_ticks = 20;
  trial.switches.tank.prediction_ticks = 8;
  trial.switches.tank.history_ticks = 64;
  give_props(trial, 1);
  trial.run_through(150);
  trial.cut_for(1200, server, 0);
  trial.run_for(1100);
  const Frame held = trial.frames[0].back();
  const Scene& received = trial.truth.at(held.received_tick);
  EXPECT_EQ(held.tick - held.received_tick, 20);
  EXPECT_EQ(held.scene.tank(0)->age - received.tank(0)->age, 8);
  EXPECT_EQ(held.scene.props.at(0).age - received.props.at(0).age, 20);
  trial.finish();
  trial.expect_true_predictions(270);
}

TEST(Prediction, PausesWhenItsInputsGoUnacknowledgedAndDropsNoneSilently) {
  Trial trial(short_match());
  trial.scenario.options.max_prediction_ticks = 24;
  trial.run_through(130);
  EXPECT_FALSE(trial.stats(0).paused);
  trial.cut_for(1000, server, 0);
  trial.run_for(600);
  const Stats paused = trial.stats(0);
  EXPECT_TRUE(paused.paused);
  EXPECT_EQ(trial.events(0, EventKind::paused, settled_tick).size(), 1U);
  trial.run_for(350);
  EXPECT_EQ(trial.stats(0).tick, paused.tick);
  EXPECT_TRUE(trial.events(0, EventKind::resumed, settled_tick).empty());
  trial.finish();
  EXPECT_FALSE(trial.stats(0).paused);
  EXPECT_EQ(trial.events(0, EventKind::resumed, settled_tick).size(), 1U);
  for (Tick tick = settled_tick; tick < paused.tick; ++tick) {
    ASSERT_EQ(trial.inputs[tick][0], trial.sampled[0].at(tick)) << "at tick " << tick;
  }
  std::int64_t skipped_ticks = 0;
  for (const auto& event : trial.events(0, EventKind::skipped, settled_tick)) {
    skipped_ticks += event.value;
  }
  const auto& held = trial.sampled[0];
  const auto sampled_ticks = std::distance(held.lower_bound(settled_tick), held.end());
  EXPECT_EQ(sampled_ticks + skipped_ticks, 360 - settled_tick);
  trial.expect_true_predictions(300);
}

TEST(Prediction, EntitiesPastTheCapAreShownAsReceivedAndReported) {
  Trial trial(short_match());
  trial.scenario.options.max_predicted_entities = 4;
  give_props(trial, 5);
  trial.run_through(200);
  EXPECT_EQ(trial.stats(0).predicted_entities, 4);
  EXPECT_EQ(trial.stats(0).capped_entities, 2);
  const auto events = trial.events(0, EventKind::capped);
  ASSERT_EQ(events.size(), 1U);
  EXPECT_EQ(events[0].value, 2);
  trial.finish();
  trial.expect_agreement(0);
  trial.expect_true_predictions(settled_tick);
  for (const Frame& frame : trial.frames_from(settled_tick)) {
    if (frame.received_tick == 360) break;
    const auto count_as_in = [&](Tick tick) {
      return std::ranges::count(frame.scene.props, trial.truth.at(tick).props[0].age, &Prop::age);
    };
    ASSERT_EQ(count_as_in(frame.tick), 3) << "in state " << frame.tick;
    ASSERT_EQ(count_as_in(frame.received_tick), 2) << "in state " << frame.tick;
  }
}

TEST(Prediction, EveryClientPredictsABallThatIsDeclaredSo) {
  Trial trial(short_match(2));
  trial.switches.has_ball = true;
  trial.script = [](int player, Tick tick) { return Pad{player == 0 && tick > 150, false}; };
  trial.finish();
  EXPECT_GT(trial.last_truth().balls.at(0).x, 20);
  for (const Frame& frame : trial.frames_from(settled_tick, 0)) {
    ASSERT_EQ(frame.scene.balls, trial.truth.at(frame.tick).balls) << "in state " << frame.tick;
  }
  // The other client steps it too, but cannot foresee the push.
  for (const Frame& frame : trial.frames_from(settled_tick, 1)) {
    ASSERT_EQ(frame.scene.balls.at(0).age, trial.truth.at(frame.tick).balls[0].age);
    ASSERT_EQ(frame.scene.balls[0].x, trial.truth.at(frame.received_tick).balls[0].x);
  }
  EXPECT_TRUE(trial.events(0, EventKind::corrected, settled_tick).empty());
  EXPECT_FALSE(trial.events(1, EventKind::corrected, settled_tick).empty());
}

TEST(Prediction, AVehicleThatAllPredictFollowsItsDriversLastInput) {
  Trial trial(short_match(2));
  trial.switches.tank.prediction = Predict::all;
  trial.script = [](int /*player*/, Tick tick) { return Pad{tick < 200, false}; };
  trial.finish();
  for (const Frame& frame : trial.frames_from(settled_tick)) {
    if (frame.tick > 200 && frame.received_tick <= 201) continue;
    ASSERT_EQ(frame.scene.tank(1)->x, trial.truth.at(frame.tick).tank(1)->x) << frame.tick;
  }
  EXPECT_EQ(trial.events(0, EventKind::corrected, settled_tick).size(), 1U);
}

TEST(Prediction, CorrectingOneOfTwoEntitiesInContactReplaysBoth) {
  Trial trial(short_match());
  trial.switches.has_ball = true;
  trial.script = full_throttle;
  shove(trial, {{200, 0.75}});
  EXPECT_EQ(count_after_settling(trial, &Stats::corrections), 1);
  for (const Frame& frame : trial.frames_from(settled_tick)) {
    ASSERT_EQ(frame.scene.balls.at(0).x, frame.scene.tank(0)->x + 1) << "in state " << frame.tick;
  }
}

TEST(Prediction, AStepThatDiffersBetweenMachinesIsCorrectedAndIsNoDesync) {
  Trial trial(short_match(1, typical_link));
  trial.on_client = [](MachineId /*id*/, World& world, Step<Pad>& /*step*/) {
    for (auto tank : world.each<Tank>()) tank->x += 1.0 / 128;
  };
  EXPECT_GT(count_after_settling(trial, &Stats::corrections), 100);
  EXPECT_TRUE(trial.events(0, EventKind::desync).empty());
  trial.expect_agreement(0);
}

}  // namespace
}  // namespace retcon::test
