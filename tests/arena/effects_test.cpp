// What each machine is told to play, what becomes of a pulse, and what a narrow link gives up.
#include "arena/effects.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "arena/art/soundtrack.hpp"
#include "arena/bot.hpp"
#include "arena/pulse_button.hpp"
#include "arena/rules.hpp"
#include "retcon/testkit/simulator.hpp"

namespace arena {
namespace {

using retcon::Action;
using retcon::Impairment;
using retcon::MachineId;
using retcon::Match;
using retcon::Mode;
using retcon::Policy;
using retcon::server;
using retcon::View;
using retcon::World;
using retcon::testkit::Scenario;
using State = ButtonFace::State;

constexpr Impairment rough_link = {.rtt_ms = 150, .jitter_ms = 15, .loss = 0.08, .duplicate = 0.02};
constexpr Impairment slow_link = {.rtt_ms = 200};

struct Heard {
  // The ledger's last word on one that is true.
  [[nodiscard]] bool proved() const {
    return effect.action == (effect.policy == Policy::confirmed ? Action::start : Action::confirm);
  }

  retcon::Effect effect;  // without its payload
  double at_ms;
};

// A match whose machines note all their effects and answers. Player p is on machine p.
class Stage {
 public:
  using Arrange = std::function<void(World&, retcon::Tick)>;

  // `arrange` follows each step.
  explicit Stage(const Scenario& scenario, const Arrange& arrange = {})
      : simulator(retcon::testkit::Simulator::create(
                      scenario, game().step([arrange](World& world, retcon::Step<Input>& step) {
                        step_battle(world, step);
                        if (arrange) arrange(world, step.tick());
                      }))
                      .value()) {
    simulator.after_update([this](MachineId machine, Match& match) {
      while (const auto effect = match.next_effect()) {
        heard[machine].push_back({*effect, simulator.now_ms()});
        if (on_effect) on_effect(machine, *effect);
      }
      while (const auto answer = match.next_answer()) {
        answers[machine].push_back(*answer);
        buttons[machine].hear(*answer, simulator.now_ms() / 1000);
      }
      if (on_frame) on_frame(machine, match);
    });
  }

  void let_bots_play() {
    simulator.before_update(
        [bots = std::map<MachineId, Bot>()](MachineId machine, Match& match) mutable {
          if (machine == server) return;
          Bot& bot = bots.try_emplace(machine, 1, machine, Bot::top_skill).first->second;
          EXPECT_TRUE(match.set_input(bot.play(match.view(), match.stats().tick)));
          EXPECT_TRUE(let_bot_pulse(match, machine));
        });
  }

  void play(double ms) { simulator.run_until(simulator.now_ms() + ms); }
  void pulse(int player) { EXPECT_TRUE(press_pulse(match(player), player)); }

  Match& match(MachineId machine) { return *simulator.match(machine); }
  ButtonFace face(int player) {
    return buttons[player].face(match(player), simulator.now_ms() / 1000);
  }

  // What that machine was told of one player's effects of a type.
  std::vector<Action> actions(MachineId machine, std::string_view name, int player) {
    std::vector<Action> all;
    for (const auto& [effect, at_ms] : heard[machine]) {
      if (effect.name == name && effect.cause.player == player) all.push_back(effect.action);
    }
    return all;
  }

  retcon::testkit::Simulator simulator;
  std::map<MachineId, std::vector<Heard>> heard;
  std::map<MachineId, std::vector<retcon::Answer>> answers;
  std::map<MachineId, PulseButton> buttons;
  std::function<void(MachineId, const retcon::Effect&)> on_effect;
  std::function<void(MachineId, Match&)> on_frame;
};

Scenario staging(Mode mode, int players, retcon::Tick ticks, const Impairment& link) {
  Scenario scenario = {.link = link};
  scenario.options.mode = mode;
  scenario.options.players = players;
  scenario.options.ticks = ticks;
  if (mode == Mode::server) scenario.options.snapshot_every_ticks = ticks_between_snapshots;
  return scenario;
}

// Side by side in the clear lane at the top, within a pulse's reach. Player 1 faces player 0.
Stage::Arrange neighbours(int health = full_health) {
  return [health](World& world, retcon::Tick tick) {
    if (tick != 0) return;
    for (const auto tank : world.each<Tank>()) {
      const auto seat = static_cast<float>(tank.controller());
      *tank = {.position = {4 * seat, -10.5},
               .turret = pi * seat,
               .health = static_cast<std::uint8_t>(health)};
    }
  };
}

// Health, kills and deaths by player.
std::map<int, std::tuple<int, int, int>> standings(const View& view) {
  std::map<int, std::tuple<int, int, int>> all;
  for (const auto score : view.each<Score>()) {
    const auto tank = view.controlled_by<Tank>(score.controller());
    all[score.controller()] = {tank ? tank->health : -1, score->kills, score->deaths};
  }
  return all;
}

using Origin = std::tuple<std::string_view, retcon::EntityId, int>;

// The ticks of the true effects, by type and cause.
std::map<Origin, std::vector<retcon::Tick>> truths(const std::vector<Heard>& heard) {
  std::map<Origin, std::vector<retcon::Tick>> all;
  for (const Heard& each : heard) {
    const retcon::Effect& effect = each.effect;
    if (!each.proved()) continue;
    all[{effect.name, effect.cause.entity, effect.cause.player}].push_back(effect.tick);
  }
  for (auto& [origin, ticks] : all) std::ranges::sort(ticks);
  return all;
}

void expect_each_truth_played_once(Stage& stage, MachineId machine, MachineId judge) {
  SCOPED_TRACE(machine);
  const auto near = [](const auto& a, const auto& b) {
    return a.first == b.first && std::ranges::equal(a.second, b.second, [](auto x, auto y) {
             return std::abs(x - y) <= late_tap_ticks;
           });
  };
  EXPECT_TRUE(std::ranges::equal(truths(stage.heard[machine]), truths(stage.heard[judge]), near));
  std::map<std::uint64_t, int> playing;
  std::set<std::uint64_t> unsettled;
  for (const Heard& each : stage.heard[machine]) {
    const retcon::Effect& effect = each.effect;
    playing[effect.id] +=
        int{effect.action == Action::start} - int{effect.action == Action::cancel};
    EXPECT_EQ(playing[effect.id], effect.action == Action::cancel ? 0 : 1) << effect.name;
    unsettled.erase(effect.id);
    if (effect.action == Action::start && effect.policy == Policy::cancellable) {
      unsettled.insert(effect.id);
    }
  }
  EXPECT_TRUE(unsettled.empty()) << "a long one is confirmed or cancelled";
  EXPECT_EQ(stage.match(machine).stats().lost_effects, 0);
}

TEST(ArenaEffects, EachOfTheServersStartsOnceOnEachClient) {
  Stage stage(staging(Mode::server, 6, 1200, rough_link));
  stage.let_bots_play();
  ASSERT_TRUE(stage.simulator.run().ok);
  std::set<std::string_view> kinds;
  for (const Heard& each : stage.heard[server]) kinds.insert(each.effect.name);
  EXPECT_EQ(kinds.size(), 9U) << "all but the end of a round";
  for (int client = 0; client < 6; ++client) {
    expect_each_truth_played_once(stage, client, server);
    // Its own merge with the server's. Only a death or a failed pulse makes a false one.
    const auto shots = stage.actions(client, "fired", client);
    const auto excuses =
        std::ssize(stage.actions(client, "wrecked", client)) +
        std::ranges::count(stage.answers[client], false, &retcon::Answer::accepted);
    EXPECT_LE(std::ranges::count(shots, Action::start),
              std::ranges::count(shots, Action::confirm) + excuses);
  }
}

TEST(ArenaEffects, PeersEachPlayTheSameOnesOnce) {
  Stage stage(staging(Mode::peers, 4, 900, rough_link));
  stage.let_bots_play();
  ASSERT_TRUE(stage.simulator.run().ok);
  EXPECT_GT(truths(stage.heard[0]).size(), 50U);
  for (int peer = 0; peer < 4; ++peer) expect_each_truth_played_once(stage, peer, 0);
}

TEST(ArenaEffects, AShotIsHeardAsItsShellAppearsAtOnceForItsPlayerAndLaterForAnother) {
  Stage stage(staging(Mode::server, 2, 0, {.rtt_ms = 200, .jitter_ms = 10}));
  stage.play(2500);
  std::map<MachineId, double> shown_ms;
  stage.on_frame = [&](MachineId machine, Match& match) {
    if (match.view().first<Shell>()) shown_ms.try_emplace(machine, stage.simulator.now_ms());
  };
  for (int shot = 0; shot < 6; ++shot) {
    stage.heard.clear();
    shown_ms.clear();
    const double pressed_ms = stage.simulator.now_ms();
    ASSERT_TRUE(stage.match(0).set_input(Input{.fire = true}));
    stage.play(20);
    ASSERT_TRUE(stage.match(0).set_input(Input{}));
    stage.play(2597);
    constexpr double tick_ms = 1000 * tick_seconds;
    for (const MachineId client : {0, 1}) {
      ASSERT_EQ(stage.actions(client, "fired", 0), (std::vector{Action::start, Action::confirm}));
      // A shell waits for the snapshot that has it.
      EXPECT_NEAR(stage.heard[client][0].at_ms, shown_ms.at(client) - tick_ms / 2, tick_ms);
    }
    EXPECT_LT(stage.heard[0][0].at_ms, pressed_ms + 2 * tick_ms);
    EXPECT_GT(stage.heard[1][0].at_ms, pressed_ms + 230);
    EXPECT_LT(stage.heard[1][0].effect.late_ms, 2 * tick_ms);
  }
}

TEST(ArenaEffects, WithPredictionOffOnesOwnBeamComesAsLateAsOnesTank) {
  Stage stage(staging(Mode::server, 1, 0, slow_link));
  stage.match(0).set_aids({.prediction = false});
  stage.play(2500);
  stage.heard.clear();
  ASSERT_TRUE(stage.match(0).set_input(Input{.beam = 1}));
  stage.play(200);
  EXPECT_TRUE(stage.heard[0].empty());
  stage.play(300);
  EXPECT_EQ(stage.actions(0, "beam", 0), (std::vector{Action::start, Action::confirm}));
}

TEST(ArenaEffects, ATapThatReachesTheServerLateIsStillHeardOnce) {
  Stage stage(staging(Mode::server, 1, 0, slow_link));
  stage.play(2500);
  stage.heard.clear();
  stage.simulator.filter(
      [&, until_ms = stage.simulator.now_ms() + 150](MachineId from, auto, auto) {
        return from == server || stage.simulator.now_ms() > until_ms;
      });
  ASSERT_TRUE(stage.match(0).set_input(Input{.fire = true, .beam = 1}));
  stage.play(20);
  ASSERT_TRUE(stage.match(0).set_input(Input{}));
  stage.play(1500);
  EXPECT_GT(stage.heard[server].at(0).effect.tick, stage.heard[0].at(0).effect.tick + 3);
  EXPECT_EQ(stage.actions(0, "fired", 0), (std::vector{Action::start, Action::confirm}));
  EXPECT_EQ(stage.actions(0, "beam", 0), (std::vector{Action::start, Action::confirm}));
}

class ArenaPulse : public testing::TestWithParam<Mode> {
 protected:
  static MachineId judge() { return GetParam() == Mode::server ? server : 1; }
};
INSTANTIATE_TEST_SUITE_P(Modes, ArenaPulse, testing::Values(Mode::server, Mode::peers),
                         [](const auto& mode) {
                           return mode.param == Mode::server ? "server" : "peers";
                         });

TEST_P(ArenaPulse, IsPendingAtOnceAndThenHarmsAndCoolsDown) {
  Stage stage(staging(GetParam(), 2, 0, rough_link), neighbours());
  stage.play(2500);
  stage.pulse(0);
  EXPECT_EQ(stage.face(0).state, State::pending);
  stage.play(60);
  EXPECT_EQ(stage.actions(0, "shockwave", 0), std::vector{Action::start});
  EXPECT_TRUE(stage.actions(0, "damage", 0).empty()) << "a number waits for the truth";
  stage.play(940);
  EXPECT_EQ(stage.face(0).state, State::cooling);
  EXPECT_NEAR(stage.face(0).wait_seconds, pulse_cooldown_ms / 1000.0 - 1, 0.25);
  stage.pulse(0);
  stage.play(pulse_cooldown_ms - 700);
  EXPECT_EQ(stage.face(0), ButtonFace{});
  EXPECT_EQ(stage.answers[0].size(), 1U) << "a press while it cools asks nothing";
  for (const MachineId machine : {0, 1}) {
    EXPECT_EQ(stage.match(machine).view().controlled_by<Tank>(1)->health,
              full_health - pulse_damage);
    EXPECT_EQ(stage.actions(machine, "damage", 0), std::vector{Action::start});
    EXPECT_EQ(stage.actions(machine, "shockwave", 0),
              (std::vector{Action::start, Action::confirm}));
  }
}

// Player 1's pulse is on its way when player 0 presses. With little health, either would be fatal.
TEST_P(ArenaPulse, OneThatWasBeatenToItIsRejectedAndChangesNothing) {
  for (const auto& [health, reason] :
       {std::pair(full_health, Fizzle::jammed), {pulse_damage, Fizzle::destroyed}}) {
    Stage stage(staging(GetParam(), 2, 0, slow_link), neighbours(health));
    stage.play(2500);
    const ButtonFace before = stage.face(0);
    stage.on_frame = [&, health = health](MachineId machine, Match& match) {
      // A peer shows its guesses.
      if (GetParam() == Mode::peers && machine == 0) return;
      EXPECT_EQ(match.view().controlled_by<Tank>(1)->health, health);
      EXPECT_EQ(match.view().controlled_by<Score>(0)->kills, 0);
    };
    stage.pulse(1);
    stage.play(50);
    stage.pulse(0);
    EXPECT_EQ(stage.face(0).state, State::pending);
    stage.play(800);

    ASSERT_EQ(stage.answers[0].size(), 1U);
    EXPECT_EQ(stage.answers[0][0].outcome, retcon::Outcome::rejected);
    EXPECT_EQ(stage.face(0), (ButtonFace{.reason = fizzle_text(static_cast<int>(reason))}));
    EXPECT_EQ(stage.actions(0, "fired", 0), std::vector{Action::start}) << "the crack runs out";
    EXPECT_EQ(stage.actions(0, "shockwave", 0), (std::vector{Action::start, Action::cancel}));
    EXPECT_TRUE(stage.actions(0, "damage", 0).empty());
    EXPECT_TRUE(stage.actions(judge(), "shockwave", 0).empty());
    EXPECT_EQ(standings(stage.match(0).view()), standings(stage.match(judge()).state()));
    stage.play(1000 * PulseButton::reason_seconds);
    EXPECT_EQ(stage.face(0), before);
  }
}

// A client can tell from any one frame whether these came together.
void expect_standings_of_one_moment(const View& view) {
  int balance = 0;
  int best = 0;
  for (const auto score : view.each<Score>()) {
    balance += score->kills - score->deaths;
    best = std::max<int>(best, score->kills);
  }
  EXPECT_EQ(balance, 0);
  const Round round = *view.first<Round>();
  EXPECT_EQ(round.phase == Round::Phase::truce, best >= kills_to_win);
  if (best >= kills_to_win) {
    EXPECT_EQ(view.controlled_by<Score>(round.winner)->kills, best);
  }
}

TEST(ArenaStandings, HealthScoreAndPhaseChangeTogetherWhateverIsLost) {
  Stage stage(staging(Mode::server, 4, 1200, {.rtt_ms = 150, .jitter_ms = 30, .loss = 0.25}),
              [](World& world, retcon::Tick tick) {
                if (tick != 0) return;
                for (const auto score : world.each<Score>()) {
                  *score = {kills_to_win - 2, kills_to_win - 2};
                }
              });
  stage.let_bots_play();
  std::vector phases = {Round::Phase::fight};
  std::map<retcon::EntityId, int> deaths_while_alive;
  stage.on_frame = [&](MachineId machine, Match& match) {
    if (machine == server) return;
    const View view = match.view();
    expect_standings_of_one_moment(view);
    if (machine != 0) return;
    if (view.first<Round>()->phase != phases.back()) phases.push_back(view.first<Round>()->phase);
    for (const auto tank : match.state().each<Tank>()) {
      const int deaths = match.state().controlled_by<Score>(tank.controller())->deaths;
      const auto [life, fresh] = deaths_while_alive.try_emplace(tank.id(), deaths);
      EXPECT_EQ(deaths, life->second + int{tank->health == 0});
    }
  };
  ASSERT_TRUE(stage.simulator.run().ok);
  EXPECT_EQ(phases, (std::vector{Round::Phase::fight, Round::Phase::truce, Round::Phase::fight}));
  EXPECT_EQ(stage.actions(0, "round_won", retcon::no_player), std::vector{Action::start});
}

TEST(ArenaCongestion, SparksOfOthersStopWhileScoreHealthAndThePulseCarryOn) {
  constexpr int players = 8;
  Scenario scenario = staging(Mode::server, players, 1500, {.rtt_ms = 80});
  scenario.overrides = {{server, 0, {.rtt_ms = 80, .kbps = 24}}};
  Stage stage(scenario);
  stage.let_bots_play();
  std::map<retcon::Tick, decltype(standings(std::declval<View>()))> history;
  std::set<retcon::Tick> congested_ticks;
  retcon::Tick furthest_behind = 0;
  stage.on_frame = [&](MachineId machine, Match& match) {
    const retcon::Stats stats = match.stats();
    if (machine == server) {
      history[stats.tick] = standings(match.state());
      if (match.link_stats(0)->congested) congested_ticks.insert(stats.tick);
    }
    if (machine != 0 || !match.congested() || !history.contains(stats.consensus_tick)) return;
    EXPECT_EQ(standings(match.state()), history[stats.consensus_tick]);
    if (stage.simulator.now_ms() < 8000) return;
    furthest_behind = std::max(furthest_behind, history.rbegin()->first - stats.consensus_tick);
  };
  stage.play(8000);
  const std::size_t answered = stage.answers[0].size();
  EXPECT_TRUE(stage.match(0).congested());
  EXPECT_FALSE(stage.match(1).congested());
  for (int press = 0; press < 14; ++press) {
    stage.pulse(0);
    stage.play(600);
    EXPECT_NE(stage.face(0).state, State::pending);
    stage.play(400);
  }
  ASSERT_TRUE(stage.simulator.run().ok);

  const auto count = [&](MachineId machine, std::string_view name, bool own) {
    return std::ranges::count_if(stage.heard[machine], [&](const Heard& each) {
      const retcon::Effect& effect = each.effect;
      return effect.action == Action::start && effect.name == name &&
             (effect.cause.player == 0) == own && congested_ticks.contains(effect.tick - 1) &&
             congested_ticks.contains(effect.tick + ticks_between_snapshots);
    });
  };
  EXPECT_GT(count(1, "sparks", false), 50);
  EXPECT_EQ(count(0, "sparks", false), 0);
  EXPECT_GT(count(0, "sparks", true), 0);
  EXPECT_EQ(count(0, "damage", false), count(server, "damage", false));
  EXPECT_GT(furthest_behind, 0);
  EXPECT_LT(furthest_behind, ticks_per_second / 2);
  EXPECT_GT(stage.answers[0].size(), answered + 2);
  EXPECT_TRUE(std::ranges::any_of(stage.answers[0], &retcon::Answer::accepted));
  for (const retcon::Answer& answer : stage.answers[0]) {
    EXPECT_NE(answer.reason, retcon::reason::expired);
  }
}

const Soundtrack& soundtrack() {
  static const Soundtrack made;
  return made;
}

double loudness(std::span<const float> samples) {
  double sum = 0;
  for (const float sample : samples) sum += sample * sample;
  return std::sqrt(sum / static_cast<double>(samples.size()));
}

TEST(ArenaSounds, EachEffectHasOneThatIsAudibleCleanAndAsLongAsItsPolicySuits) {
  Stage stage(staging(Mode::server, 8, 720, {}), [](World& world, retcon::Tick tick) {
    if (tick == 0) world.emit(RoundWon{});
  });
  stage.let_bots_play();
  std::map<const window::Sound*, retcon::Effect> used;
  stage.on_effect = [&](MachineId /*machine*/, const retcon::Effect& effect) {
    used.try_emplace(soundtrack().sound_of(effect), effect);
  };
  ASSERT_TRUE(stage.simulator.run().ok);
  ASSERT_FALSE(used.contains(nullptr));
  EXPECT_EQ(used.size(), 14U);
  for (const auto& [sound, effect] : used) {
    SCOPED_TRACE(effect.name);
    const auto samples = sound->samples();
    const double seconds = static_cast<double>(samples.size()) / window::sample_rate_hz;
    EXPECT_GT(loudness(samples), 0.02);
    EXPECT_LT(loudness(samples), 0.25);
    EXPECT_LT(std::abs(samples.front()) + std::abs(samples.back()), 0.01) << "it would click";
    if (effect.policy != Policy::confirmed) {
      EXPECT_EQ(seconds < 0.3, effect.policy == Policy::run_out) << seconds;
    }
  }
}

TEST(ArenaSounds, ARejectedPulseFallsSilentSoonerThanAnAcceptedOne) {
  // Of player 0's own pulse, in each tenth of a second.
  const auto record = [](bool jammed) {
    Stage stage(staging(Mode::server, 2, 0, {.rtt_ms = 100}), neighbours());
    stage.play(2500);
    window::Mixer mixer;
    stage.on_effect = [&](MachineId machine, const retcon::Effect& effect) {
      if (machine != 0 || effect.cause.player != 0) return;
      mixer.follow(effect, *soundtrack().sound_of(effect));
    };
    if (jammed) stage.pulse(1);
    stage.play(50);
    stage.pulse(0);
    std::vector<double> levels;
    std::vector<float> stereo(2 * window::sample_rate_hz / 10);
    for (int tenth = 0; tenth < 11; ++tenth) {
      stage.play(100);
      mixer.render(stereo);
      levels.push_back(loudness(stereo));
    }
    return levels;
  };
  const auto accepted = record(false);
  const auto rejected = record(true);
  EXPECT_GT(rejected[0], 0.1);
  EXPECT_GT(accepted[7], 0.005);
  EXPECT_EQ(rejected[7], 0);
  EXPECT_EQ(accepted[10], 0);
}

}  // namespace
}  // namespace arena
