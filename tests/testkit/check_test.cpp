#include "retcon/testkit/check.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <set>

#include "mixer/mixer.hpp"
#include "retcon/testkit/bot.hpp"
#include "retcon/testkit/profile.hpp"
#include "retcon/testkit/simulator.hpp"

namespace retcon::testkit {
namespace {

using mixer::Buttons;
using testing::HasSubstr;

Buttons pressed(int player, Tick tick) {
  return {static_cast<std::uint16_t>(Bot(1, player).at(tick).next())};
}

// An engine that we did not write: it saves `sum`, and each test gives it a fault.
struct Engine {
  std::uint64_t sum = 0;
  Tick hidden = 0;
  Tick newest = -1;
};

using Quirk = std::function<void(Engine&, Tick)>;

Game<Buttons> engine_game(const Quirk& quirk, Region kind = Region::portable) {
  const auto engine = std::make_shared<Engine>();
  Game<Buttons> game("engine");
  game.input(field("buttons", &Buttons::buttons)).sample(pressed);
  game.region("sum", &engine->sum, sizeof engine->sum, kind);
  if (kind == Region::local) game.hash([engine] { return engine->sum; });
  return game.step([engine, quirk](World& /*world*/, Step<Buttons>& step) {
    engine->sum = mixer::mix(engine->sum ^ step.input(0).buttons);
    if (quirk) quirk(*engine, step.tick());
    engine->newest = step.tick();
  });
}

CheckReport check_engine(const Quirk& quirk, Region kind = Region::portable) {
  return check([&] { return engine_game(quirk, kind); }, {.ticks = 300}).value();
}

TEST(Check, PassesASoundGameInEveryModeAndEndsAsTheSimulatorDoes) {
  for (const Mode mode : {Mode::peers, Mode::lockstep, Mode::relay, Mode::server}) {
    const Game<Buttons> game = mixer::game({}, mode).sample(pressed);
    const Options options{.mode = mode, .start_tick = 70, .ticks = 90, .input_delay_ticks = 2};
    const CheckReport report = check(game, options).value();
    EXPECT_TRUE(report.ok) << report.problem;
    EXPECT_EQ(report.tick, 159);
    EXPECT_EQ(report.deepest_rollback_ticks, mode == Mode::server ? 35 : 8);
    EXPECT_GE(report.fresh_instances, 2);
    EXPECT_FALSE(report.in_place_only);
    const Report played = Simulator::create({.options = options}, game)->run();
    EXPECT_EQ(report.hash, played.machines[mode == Mode::server ? 2 : 0].stats.confirmed_hash);
  }
}

TEST(Check, RollsBackByEveryDepth) {
  std::set<Tick> depths;
  const Quirk watch = [&](Engine& engine, Tick tick) { depths.insert(engine.newest + 1 - tick); };
  const auto report =
      check([&] { return engine_game(watch); }, {.ticks = 60, .max_prediction_ticks = 20});
  EXPECT_TRUE(report.value().ok);
  for (Tick depth = 1; depth <= 20; ++depth) EXPECT_TRUE(depths.contains(depth)) << depth;
  EXPECT_EQ(*depths.rbegin(), 20);
}

TEST(Check, NamesTheTickAndFieldOfALeak) {
  for (const Mode mode : {Mode::peers, Mode::server}) {
    for (const Tick tick : {0, 1, 29, 30, 31, 98, 99}) {
      const Game<Buttons> game = mixer::game({.leak_at_tick = 500 + tick}, mode).sample(pressed);
      const CheckReport report =
          check(game, {.mode = mode, .start_tick = 500, .ticks = 100}).value();
      EXPECT_FALSE(report.ok);
      EXPECT_EQ(report.tick, 500 + tick);
      EXPECT_EQ(report.stage, CheckStage::rollbacks);
      EXPECT_STREQ(report.difference.entity_type, "mixer");
      EXPECT_STREQ(report.difference.field, "state");
      EXPECT_THAT(report.problem, HasSubstr("forced rollbacks"));
    }
  }
}

TEST(Check, FindsAStepThatDoesNotRepeat) {
  int runs = 0;
  const CheckReport report =
      check_engine([&](Engine& engine, Tick tick) { engine.sum += tick == 77 ? ++runs : 0; });
  EXPECT_EQ(report.tick, 77);
  EXPECT_EQ(report.stage, CheckStage::rerun);
  EXPECT_EQ(report.difference.kind, RETCON_DIFFERS_IN_REGION);
  EXPECT_STREQ(report.difference.field, "sum");
}

TEST(Check, FindsStateThatOnlyAFreshInstanceLacks) {
  // Set once and read much later, so no rollback of 8 ticks passes both.
  const CheckReport report = check_engine([](Engine& engine, Tick tick) {
    if (tick == 10) engine.hidden = 5;
    if (tick == 200) engine.sum += engine.hidden;
  });
  EXPECT_FALSE(report.ok);
  EXPECT_EQ(report.tick, 200);
  EXPECT_EQ(report.stage, CheckStage::fresh_instance);
}

TEST(Check, FindsAStateThatDivergesAHundredTicksAfterItsRestore) {
  const Quirk stale_cache = [](Engine& engine, Tick tick) {
    if (tick <= engine.newest) engine.hidden = tick + 100;
    if (engine.hidden != 0 && tick == engine.hidden) ++engine.sum;
  };
  for (const Region kind : {Region::portable, Region::local}) {
    const CheckReport report = check_engine(stale_cache, kind);
    EXPECT_FALSE(report.ok);
    EXPECT_EQ(report.stage, CheckStage::lone_rollback);
    EXPECT_EQ(report.tick, 150 - 8 + 100);
  }
}

TEST(Check, SaysThatALocalRegionIsOnlyRolledBackInPlace) {
  const CheckReport report = check_engine({}, Region::local);
  EXPECT_TRUE(report.ok) << report.problem;
  EXPECT_TRUE(report.in_place_only);
  EXPECT_EQ(report.fresh_instances, 0);
  EXPECT_GT(report.rollbacks, 300);
}

TEST(Check, HasOneInstanceAtATime) {
  std::weak_ptr<int> previous;
  int instances = 0;
  const auto make = [&] {
    EXPECT_TRUE(previous.expired());
    const auto token = std::make_shared<int>(++instances);
    previous = token;
    return engine_game([token](Engine& /*engine*/, Tick /*tick*/) {});
  };
  EXPECT_TRUE(check(make, {.players = 8, .ticks = 70}).value().ok);
  EXPECT_GT(instances, 4);
}

TEST(Check, DrivesAGameThatRunsItsOwnTasks) {
  for (const std::size_t saved_bytes : {8, 1}) {
    std::uint64_t sum = 0;
    const auto make = [&] {
      sum = 0;
      return Game<Buttons>("tasks").input(field("buttons", &Buttons::buttons)).opaque(8).hash([&] {
        return sum;
      });
    };
    Hooks hooks;
    hooks.before_update = [](Match& match) { match.set_input(Buttons{100}); };
    hooks.after_update = [&](Match& match) {
      while (const auto task = match.next_task()) {
        if (task->kind() == Task::Kind::step) {
          sum += task->step<Buttons>().input(0).buttons;
        } else if (task->kind() == Task::Kind::save) {
          std::memcpy(task->save().data, &sum, task->save().size = saved_bytes);
        } else {
          std::memcpy(&sum, task->save().data, task->save().size);
        }
      }
    };
    const CheckReport report = check(make, {.ticks = 70}, {.hooks = hooks}).value();
    EXPECT_EQ(report.ok, saved_bytes == 8) << report.problem;
    EXPECT_EQ(report.tick, saved_bytes == 8 ? 69 : 2);
  }
}

TEST(Check, RefusesWhatItCannotRun) {
  const Game<Buttons> game = mixer::game();
  EXPECT_THAT(check(game, Options()).error().message, HasSubstr("options.ticks"));
  EXPECT_THAT(check(game, {.players = 0, .ticks = 9}).error().message, HasSubstr("players"));
  EXPECT_THAT(check(game, {.ticks = 9}, {.deepest_rollback_ticks = 0}).error().message,
              HasSubstr("deepest_rollback_ticks"));
  EXPECT_THAT(check(game, {.ticks = 9}, {.follow_ticks = 0}).error().message,
              HasSubstr("follow_ticks"));
  const Recording recording = record_alone(game, {.ticks = 9}).value();
  EXPECT_EQ(check(mixer::analog_game(), recording).error().status, RETCON_BAD_RECORDING);
}

TEST(Recorded, EachMachineOfADesyncHasItsOwnSide) {
  Simulator simulator =
      Simulator::create({.options = {.ticks = 200}, .link = {.rtt_ms = 90}, .record = true},
                        [](const Options& options) {
                          const Tick bug = options.machine == 1 ? 120 : mixer::never;
                          return Match::create(mixer::game({bug}).sample(pressed), options);
                        })
          .value();
  const Report report = simulator.run();
  const auto& events = report.machines[0].events;
  const auto desync = std::ranges::find(events, EventKind::desync, &LoggedEvent::kind);
  ASSERT_NE(desync, events.end());
  EXPECT_STREQ(desync->difference->field, "state");
  EXPECT_THAT(report.problem, HasSubstr(desync->difference->ours));

  EXPECT_TRUE(check(mixer::game(), simulator.recording(0).value()).value().ok);
  EXPECT_EQ(verify(mixer::game(), simulator.recording(1).value()).value().tick, 120);
  EXPECT_TRUE(verify(mixer::game({120}), simulator.recording(1).value()).value().ok);
  EXPECT_FALSE(simulator.recording(server));
}

// Its clock moves only in the game's callbacks.
struct Costly {
  Game<Buttons> operator()() const {
    Game<Buttons> game("costly");
    game.input(field("buttons", &Buttons::buttons));
    game.opaque(
        4096,
        [now = now_ns](Save& save) {
          *now += 100'000;
          save.size = 0;
        },
        [now = now_ns](std::span<const std::byte> /*save*/) { *now += 500'000; });
    return game.step([now = now_ns](World& /*world*/, Step<Buttons>& step) {
      *now += step.tick() >= 40 && step.tick() < 45 ? 3'000'000 : 1'000'000;
    });
  }

  std::int64_t* now_ns;
};

TEST(Profile, SplitsTheWorstWindowIntoRestoreStepsAndSaves) {
  std::int64_t now_ns = 0;
  int readings = 0;
  // One stall of a second, in the first pass alone.
  const auto read = [&] { return now_ns += ++readings == 400 ? 1'000'000'000 : 0; };
  const Options match{.ticks = 100, .max_prediction_ticks = 4};
  const Profile found = profile(Costly{&now_ns}, match, {.now_ns = read}).value();
  EXPECT_GT(readings, 800);
  EXPECT_EQ(found.rollback_ticks, 4);
  EXPECT_EQ(found.worst.tick, 43);
  EXPECT_NEAR(found.worst.restore_ms, 0.5, 1e-9);
  EXPECT_NEAR(found.worst.steps_ms, 15, 1e-9);
  EXPECT_NEAR(found.worst.saves_ms, 0.5, 1e-9);
  EXPECT_NEAR(found.median.total_ms(), 6, 1e-9);
  EXPECT_NEAR(found.budget_ms, 1000.0 / 60, 1e-9);
  EXPECT_TRUE(found.fits());
  EXPECT_FALSE(profile(Costly{&now_ns}, match, {.budget_ms = 15, .now_ns = read})->fits());

  EXPECT_EQ(found.history_bytes, Match::create(Costly{&now_ns}(), match)->stats().history_bytes);
  EXPECT_GE(found.history_bytes, 4 * 4096);
}

TEST(Profile, CountsEightCopiesOfAQuarterMebibyteAsTwo) {
  const auto bytes_for = [](int ticks) {
    Game<Buttons> game("large");
    game.input(field("buttons", &Buttons::buttons)).step([](World&, Step<Buttons>&) {});
    game.opaque(
        256 << 10, [](Save& save) { save.size = 0; }, [](std::span<const std::byte> /*save*/) {});
    const Options match{.ticks = 20, .max_prediction_ticks = ticks};
    return static_cast<double>(profile(game, match, {.max_passes = 1}).value().history_bytes);
  };
  EXPECT_NEAR(bytes_for(9) - bytes_for(1), 2 << 20, 4096);
}

TEST(Profile, RefusesAGameThatDoesNotRepeat) {
  const auto found = profile(mixer::game({.leak_at_tick = 20}), {.ticks = 50});
  EXPECT_THAT(found.error().message, HasSubstr("fails `check`"));
}

}  // namespace
}  // namespace retcon::testkit
