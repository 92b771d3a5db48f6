// What a player sees across 200 ms with 5% loss, measured from the frames, with each aid on and
// off.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "arena/bot.hpp"
#include "arena/effects.hpp"
#include "arena/rules.hpp"
#include "arena/shot_log.hpp"
#include "arena/weapons.hpp"
#include "retcon/testkit/simulator.hpp"

namespace arena {
namespace {

using retcon::Match;
using retcon::View;
using retcon::testkit::Incident;

constexpr int watcher = 0;
constexpr int rival = 1;
constexpr Input circling = {.throttle = 1, .turn = 1};
// Both are in one clearing, where the rival has room to circle.
constexpr Vec2 watcher_start = {-21.2F, 2};
constexpr Vec2 rival_start = {-15.6F, -2.4F};

// Two clients whose tanks never die and whose weapons are soon ready again. Time starts once the
// link has settled.
class Range {
 public:
  explicit Range(int frame_rate, retcon::Aids aids = {}, const Input& rivals = circling)
      : rival_input([rivals] { return rivals; }),
        frame_rate_(frame_rate),
        simulator_(create(frame_rate)) {
    simulator_.match(watcher)->set_aids(aids);
    simulator_.before_update([this](retcon::MachineId machine, Match& match) {
      if (machine == retcon::server) return;
      Input input = machine == rival ? rival_input() : Input{};
      if (machine == watcher && frame_) {
        input = frame_(match.view());
        shots.note(input, match.view());
      }
      EXPECT_TRUE(match.set_input(input));
    });
    simulator_.after_update([this](retcon::MachineId machine, Match& match) {
      if (machine == watcher) shots.take_receipts(match, 0);
      while (const auto effect = match.next_effect()) {
        const Beam* beam = effect->as<Beam>();
        if (beam != nullptr && effect->action == retcon::Action::start) {
          beams[machine].push_back(*beam);
        }
      }
    });
    play(2.5, [](const View& /*view*/) { return Input{}; });
  }

  // `frame` sees each of the watcher's frames, and answers it.
  void play(double seconds, std::function<Input(const View&)> frame) {
    frame_ = std::move(frame);
    simulator_.run_until(simulator_.now_ms() + 1000 * seconds);
  }

  [[nodiscard]] Match& match(retcon::MachineId machine) { return *simulator_.match(machine); }
  [[nodiscard]] double now_ms() const { return simulator_.now_ms(); }

  void suffer(Incident incident) {
    incident.at_ms = now_ms();
    EXPECT_TRUE(simulator_.schedule(incident));
  }

  // Of the tank as drawn, in each frame.
  std::vector<double> speeds(int player, double seconds, const Input& input = {}) {
    std::vector<double> all;
    std::optional<Vec2> last;
    play(seconds, [&](const View& view) {
      const Vec2 at = view.controlled_by<Tank>(player)->position;
      if (last) all.push_back(1.0 * length(at - *last) * frame_rate_);
      last = at;
      return input;
    });
    return all;
  }

  // Follows the rival as drawn, a little off so that many shots graze, and then waits for receipts.
  void snipe(double seconds, bool uncompensated = false) {
    retcon::Random random(1);
    Vec2 slip;
    play(seconds, [&](const View& view) {
      const Tank self = *view.controlled_by<Tank>(watcher);
      const Vec2 mark = view.controlled_by<Tank>(rival)->position + slip;
      // On the move, so that its own gun is never drawn where a state has it.
      Input input = {.throttle = static_cast<std::int8_t>(std::fmod(now_ms(), 1200) < 500 ? 1 : -1),
                     .aim = aim_along(mark - self.position),
                     .uncompensated = uncompensated};
      if (self.beam_wait_ticks > 0 || !random.chance(20.0 / frame_rate_)) return input;
      slip = heading(static_cast<float>(6 * random.unit())) * 1.2F;
      input.beam = 1;
      input.sight = sight_of(self);
      return input;
    });
    play(1, [](const View& /*view*/) { return Input{}; });
  }

  ShotLog shots{watcher};
  std::map<retcon::MachineId, std::vector<Beam>> beams;  // as each machine started them
  std::function<Input()> rival_input;

 private:
  static void step_range(retcon::World& world, retcon::Step<Input>& step) {
    step_battle(world, step);
    for (const auto tank : world.each<Tank>()) {
      if (step.joined(tank.controller())) {
        *tank = tank.controller() == watcher ? Tank{.position = watcher_start, .hull = -pi / 2}
                                             : Tank{.position = rival_start};
      }
      tank->health = full_health;
      tank->beam_wait_ticks = std::min<std::uint8_t>(tank->beam_wait_ticks, 18);
      tank->grenade_wait_ticks = std::min<std::uint8_t>(tank->grenade_wait_ticks, 60);
    }
  }

  static retcon::testkit::Simulator create(int frame_rate) {
    retcon::testkit::Scenario scenario = {.link = {.rtt_ms = 200, .jitter_ms = 10, .loss = 0.05}};
    scenario.options.mode = retcon::Mode::server;
    scenario.options.snapshot_every_ticks = ticks_between_snapshots;
    scenario.machines.push_back({.id = watcher, .frame_rate = 1.0 * frame_rate});
    return retcon::testkit::Simulator::create(scenario, game().step(step_range)).value();
  }

  int frame_rate_;
  retcon::testkit::Simulator simulator_;
  std::function<Input(const View&)> frame_;
};

// The share of frames within 5% of full speed.
double steady_share(const std::vector<double>& speeds) {
  const auto steady = std::ranges::count_if(
      speeds, [](double speed) { return std::abs(speed / forward_speed - 1) < 0.05; });
  return static_cast<double>(steady) / static_cast<double>(speeds.size());
}

// Run with --gtest_output=json to read the figures.
double recorded(const char* name, double figure) {
  testing::Test::RecordProperty(name, std::to_string(figure));
  return figure;
}

class ArenaFeel : public testing::TestWithParam<int> {};
INSTANTIATE_TEST_SUITE_P(FramesASecond, ArenaFeel, testing::Values(60, 144),
                         testing::PrintToStringParamName());

TEST_P(ArenaFeel, AnotherTankIsDrawnAtASteadySpeedOnlyWithSmoothing) {
  EXPECT_GT(recorded("steady", steady_share(Range(GetParam()).speeds(rival, 20))), 0.99);
  Range raw(GetParam(), {.smoothing = false});
  EXPECT_LT(recorded("steady_unsmoothed", steady_share(raw.speeds(rival, 20))), 0.1);
}

TEST_P(ArenaFeel, OnesOwnTankAnswersAtOnceOnlyWithPrediction) {
  const auto answer_ms = [](retcon::Aids aids) {
    const auto speeds = Range(GetParam(), aids).speeds(watcher, 1, {.throttle = 1});
    const auto moving = std::ranges::find_if(speeds, [](double speed) { return speed > 0.1; });
    return 1000.0 * static_cast<double>(moving - speeds.begin() + 1) / GetParam();
  };
  EXPECT_LT(recorded("answer_ms", answer_ms({})), 40);
  EXPECT_GT(recorded("answer_ms_unpredicted", answer_ms({.prediction = false})), 250);
}

// Driving through the rival's circle, it is shoved in ways that it cannot foresee.
TEST_P(ArenaFeel, OnesOwnTankJumpsAtACorrectionOnlyWithoutSmoothing) {
  const auto longest_jump = [](retcon::Aids aids) {
    Range range(GetParam(), aids);
    std::optional<Vec2> last;
    double longest = 0;
    range.play(20, [&](const View& view) {
      const Tank self = *view.controlled_by<Tank>(watcher);
      if (last) longest = std::max<double>(longest, length(self.position - *last));
      last = self.position;
      const Vec2 way = view.controlled_by<Tank>(rival)->position - self.position;
      const bool clockwise = dot(way, heading(self.hull + pi / 2)) > 0;
      return Input{.throttle = 1, .turn = static_cast<std::int8_t>(clockwise ? 1 : -1)};
    });
    EXPECT_GT(range.match(watcher).stats().corrections, 10);
    return longest;
  };
  const double smoothed = recorded("longest_move_m", longest_jump({}));
  EXPECT_LT(smoothed, 4 * forward_speed / static_cast<float>(GetParam()));
  EXPECT_GT(recorded("longest_move_m_unsmoothed", longest_jump({.smoothing = false})),
            2 * smoothed);
}

TEST_P(ArenaFeel, EveryBeamSeenOnTargetHitsOnlyWithCompensation) {
  Range fair(GetParam());
  fair.snipe(30);
  const ShotTally tally = fair.shots.tally();
  EXPECT_GT(recorded("on_target", tally.on_target), 40);
  EXPECT_GT(recorded("fired", tally.fired), tally.on_target + 5);
  EXPECT_EQ(recorded("hit", tally.hit), tally.on_target);
  EXPECT_EQ(recorded("gap_m", tally.widest_gap_metres), 0);
  EXPECT_EQ(tally.refused, 0);
  EXPECT_NEAR(recorded("rewound_ms", fair.shots.recent()[0].receipt.rewound_ms), 360, 80);
  ASSERT_EQ(fair.beams[watcher].size(), fair.beams[retcon::server].size());
  int misdrawn = 0;
  for (std::size_t i = 0; i < fair.beams[watcher].size(); ++i) {
    misdrawn += fair.beams[watcher][i].to == fair.beams[retcon::server][i].to ? 0 : 1;
  }
  EXPECT_LE(misdrawn, 2);
  for (const retcon::FieldStats& field : fair.match(watcher).field_stats()) {
    EXPECT_LE(field.corrections, 2) << field.entity_type << " " << field.field;
  }

  Range unfair(GetParam());
  unfair.snipe(30, true);
  const ShotTally late = unfair.shots.tally();
  recorded("on_target_uncompensated", late.on_target);
  EXPECT_LT(recorded("hit_uncompensated", late.hit), 0.6 * late.on_target);
  EXPECT_GT(recorded("gap_m_uncompensated", late.widest_gap_metres), 2);
}

TEST_P(ArenaFeel, ABeamIsJudgedAsSeenWithoutSmoothingToo) {
  Range range(GetParam(), {.smoothing = false});
  range.snipe(10);
  EXPECT_GT(range.shots.tally().on_target, 10);
  EXPECT_EQ(range.shots.tally().hit, range.shots.tally().on_target);
  EXPECT_EQ(range.shots.tally().widest_gap_metres, 0);
}

TEST_P(ArenaFeel, ABeamFiredAtAPictureThatHasHungIsRefusedWithItsReason) {
  Range range(GetParam());
  range.suffer({.kind = Incident::Kind::freeze, .machine = watcher, .for_ms = 2000});
  bool pulled = false;
  range.play(4, [&](const View& /*view*/) { return Input{.beam = !std::exchange(pulled, true)}; });
  ASSERT_EQ(range.shots.tally().refused, 1);
  EXPECT_EQ(range.shots.recent()[0].receipt.refusal, retcon::Refusal::too_old);
}

TEST_P(ArenaFeel, ABeamShowsWithinATickAndAFrameAlongTheSightThatWasDrawn) {
  Range range(GetParam());
  range.play(0.2, [](const View& /*view*/) { return Input{.throttle = 1, .aim = 500}; });
  std::optional<Sight> sight;
  range.play(tick_seconds + 2.0 / GetParam(), [&](const View& view) {
    Input input = {.throttle = 1, .aim = 500, .beam = !sight};
    if (!sight) sight = input.sight = sight_of(*view.controlled_by<Tank>(watcher));
    return input;
  });
  ASSERT_EQ(range.beams[watcher].size(), 1U);
  const Beam shown = range.beams[watcher][0];
  EXPECT_LT(length(shown.from - sight->from), 0.001);
  const Vec2 way = shown.to - shown.from;
  EXPECT_LT(length(way - heading(sight->angle) * length(way)), 0.003);
}

TEST_P(ArenaFeel, AShieldThatTheShooterCannotSeeYetStopsTheBeam) {
  Range range(GetParam());
  bool raising = false;
  range.rival_input = [&] { return Input{.shield = raising}; };
  const auto follow = [&](const View& view) {
    const Tank self = *view.controlled_by<Tank>(watcher);
    const Tank target = *view.controlled_by<Tank>(rival);
    Input input = {.aim = aim_along(target.position - self.position)};
    const bool up =
        range.match(retcon::server).state().controlled_by<Tank>(rival)->shield_ticks > 0;
    if (up && target.shield_ticks == 0 && self.beam_wait_ticks == 0) {
      input.beam = 1;
      input.sight = sight_of(self);
    }
    return input;
  };
  range.play(1, follow);
  raising = true;
  range.play(1.5, follow);
  ASSERT_EQ(range.shots.tally().fired, 1);
  EXPECT_TRUE(range.shots.recent()[0].expected.hit());
  EXPECT_TRUE(range.shots.recent()[0].receipt.shielded);
  EXPECT_EQ(range.shots.tally().shielded, 1);
}

TEST_P(ArenaFeel, AGrenadeLandsWhereItsArcEndedOnTheClientAndOnTheServer) {
  Range range(GetParam(), {}, Input{});
  for (int metres = shortest_throw; metres <= longest_throw; metres += 3) {
    Input input = {.throttle = -1, .turn = 1, .aim = static_cast<std::uint16_t>(metres * 170)};
    range.play(0.1, [&](const View& /*view*/) { return input; });
    std::optional<retcon::Vec3> promised;
    std::map<retcon::MachineId, retcon::Vec3> landed;
    range.play(2.5, [&](const View& view) {
      for (const retcon::MachineId machine : {watcher, rival, retcon::server}) {
        const auto grenade = range.match(machine).state().first<Grenade>();
        if (grenade && grenade->landed_ticks > 0) landed[machine] = grenade->position;
      }
      if (promised) return Input{};
      input.grenade = static_cast<std::uint8_t>(metres);
      input.sight = sight_of(*view.controlled_by<Tank>(watcher));
      std::array<retcon::Vec3, longest_throw_ticks> points;
      promised = view.now(watcher)
                     .forecast(grenade_along(input.sight, metres), points, grenade_skips)
                     .points.back();
      return input;
    });
    ASSERT_EQ(landed.size(), 3U) << metres;
    for (const auto& [machine, at] : landed) {
      EXPECT_EQ(retcon::length(at - *promised), 0) << metres << " m, on machine " << machine;
    }
  }
}

TEST_P(ArenaFeel, ATankThatIsGuessedAtInAnOutageStopsAtTheWall) {
  constexpr float stop_x = -11 - tank_radius;
  Range range(GetParam(), {}, Input{});
  range.rival_input = [] { return Input{.throttle = 1}; };
  float furthest = rival_start.x;
  bool cut = false;
  range.play(2, [&](const View& view) {
    const Tank truth = *range.match(retcon::server).state().controlled_by<Tank>(rival);
    if (truth.position.x > stop_x - 0.6F && !std::exchange(cut, true)) {
      range.suffer({.kind = Incident::Kind::cut, .machine = retcon::server, .to = watcher});
    }
    furthest = std::max(furthest, view.controlled_by<Tank>(rival)->position.x);
    return Input{};
  });
  Match& match = range.match(watcher);
  const auto known = match.state().controlled_by<Tank>(rival);
  EXPECT_LT(known->position.x, stop_x - 0.2);
  EXPECT_TRUE(match.appearance(known.id()).value().stale);
  EXPECT_NEAR(furthest, stop_x, 0.005);
}

}  // namespace
}  // namespace arena
