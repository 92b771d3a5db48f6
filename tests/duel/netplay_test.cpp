#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <vector>

#include "duel/attacks.hpp"
#include "duel/bot.hpp"
#include "duel/burst.hpp"
#include "offline_duel.hpp"
#include "retcon/testkit/simulator.hpp"

namespace duel {
namespace {

using Told = std::vector<retcon::Action>;
using enum retcon::Action;
using retcon::MachineId;
using retcon::Match;
using retcon::Policy;
using retcon::Tick;
using retcon::testkit::Incident;
using retcon::testkit::Report;
using retcon::testkit::Scenario;
using retcon::testkit::Simulator;

constexpr retcon::Impairment bad_link = {
    .rtt_ms = 140, .jitter_ms = 30, .loss = 0.15, .duplicate = 0.05};

std::uint64_t offline_hash_of_blind_bots(std::uint64_t seed, int ticks) {
  OfflineDuel duel;
  for (Tick tick = 0; tick < ticks; ++tick) {
    duel.run(1, blind_bot(seed, 0, tick), blind_bot(seed, 1, tick));
  }
  EXPECT_GT(duel.round().number, 1) << "the run should cover the end of a round";
  return duel.match().stats().confirmed_hash;
}

// A change to the rules changes this, and must raise their version too.
TEST(DuelNetplay, TheStateHashIsTheSameWithEveryCompiler) {
  EXPECT_EQ(offline_hash_of_blind_bots(1, 3600), 0xD1A9828457E4B79FU);
}

TEST(DuelNetplay, BlindBotsOnABadLinkAgreeWithTheOfflineRun) {
  constexpr int ticks = 3000;
  for (const std::uint64_t seed : {1, 2, 3}) {
    auto game = make_game();
    game.sample([seed](int player, Tick tick) { return blind_bot(seed, player, tick); });
    Scenario scenario = {.seed = seed, .link = bad_link};
    scenario.options.ticks = ticks;
    const Report report = Simulator::create(scenario, game).value().run();
    ASSERT_TRUE(report.ok) << report.problem;
    const std::uint64_t expected = offline_hash_of_blind_bots(seed, ticks);
    for (const auto& machine : report.machines) {
      EXPECT_GT(machine.stats.rollbacks, 0);
      EXPECT_EQ(machine.stats.confirmed_hash, expected) << "seed " << seed;
    }
  }
}

TEST(DuelNetplay, WatchingBotsFightToTheEndOfTheMatchOnABadLink) {
  auto simulator = Simulator::create({.link = bad_link}, make_game({.rounds_to_win = 2})).value();
  std::array bots = {Bot(1, 0, Bot::top_skill), Bot(1, 1, 1)};
  simulator.before_update([&](MachineId machine, Match& match) {
    EXPECT_TRUE(match.set_input(bots[machine].play(match.state(), match.stats().tick)));
  });
  const Report report = simulator.run();
  ASSERT_TRUE(report.ok) << report.problem;
  const Round round = *simulator.match(0)->state().first<Round>();
  EXPECT_EQ(round.stage, Round::Stage::knockout);
  EXPECT_EQ(std::ranges::max(round.wins), 2);
}

TEST(DuelNetplay, AFireballShownAsAHitBecomesABlockAndHealthComesBack) {
  constexpr int delay_ticks = 2;
  OfflineDuel rehearsal;
  rehearsal.run(intro_ticks);
  rehearsal.run(1, {.fireball = true});
  rehearsal.run_until([&] { return rehearsal.fighter(1).health < full_health; });
  const Tick impact = rehearsal.match().stats().tick - 1;

  // The block takes effect on the very tick of the impact, and is heard of some ticks later.
  auto game = make_game();
  game.sample([&](int player, Tick sampled) {
    const Tick tick = sampled + delay_ticks;
    return player == 0 ? Input{.fireball = tick == intro_ticks} : Input{.block = tick >= impact};
  });
  Scenario scenario = {.link = {.rtt_ms = 150}};
  scenario.options.ticks = impact + 12;
  scenario.options.input_delay_ticks = delay_ticks;
  auto simulator = Simulator::create(scenario, game).value();
  std::array<std::vector<int>, players> healths_shown;
  std::array<EffectLog, players> logs;
  simulator.after_update([&](MachineId machine, Match& match) {
    logs[machine].take_from(match);
    std::vector<int>& shown = healths_shown[machine];
    const int health = fighter_of(match.state(), 1).health;
    if (shown.empty() || shown.back() != health) shown.push_back(health);
  });
  const Report report = simulator.run();

  ASSERT_TRUE(report.ok) << report.problem;
  EXPECT_EQ(healths_shown[0],
            (std::vector{full_health, full_health - attacks::fireball.damage, full_health}));
  EXPECT_EQ(healths_shown[1], std::vector{full_health});
  EXPECT_EQ(report.machines[0].stats.rollbacks, 1);
  EXPECT_EQ(logs[0].actions("spark", Spark::Kind::hit), (Told{start, cancel}));
  EXPECT_EQ(logs[0].actions("short sound", ShortSound::Cue::hit), Told{start});
  EXPECT_EQ(logs[1].actions("spark", Spark::Kind::hit), Told{});
  for (const EffectLog& log : logs) {
    EXPECT_EQ(log.actions("spark", Spark::Kind::block), (Told{start, confirm}));
    EXPECT_EQ(log.actions("damage", attacks::fireball.damage), Told{});
  }
}

// Blind bots, who also ask for a burst every half second or so, whatever comes of it.
struct Brawl {
  static constexpr int ticks = 2400;

  explicit Brawl(retcon::Mode mode) {
    auto game = make_game();
    game.sample([](int player, Tick tick) { return blind_bot(1, player, tick); });
    Scenario scenario = {.link = bad_link};
    scenario.options.mode = mode;
    scenario.options.ticks = ticks;
    auto simulator = Simulator::create(scenario, game).value();
    simulator.after_update([&](MachineId machine, Match& match) {
      logs[machine].take_from(match);
      while (const auto answer = match.next_answer()) answers.push_back(*answer);
      const Tick tick = match.stats().tick;
      if (machine == retcon::server || tick < next_ask[machine] || tick > ticks - 120) return;
      next_ask[machine] = tick + 31;
      EXPECT_TRUE(match.request(Burst{}));
      ++asked;
    });
    report = simulator.run();
  }

  [[nodiscard]] auto accepted() const {
    return std::ranges::count_if(answers, &retcon::Answer::accepted);
  }

  std::map<MachineId, EffectLog> logs;
  std::array<Tick, players> next_ask = {10, 10};
  int asked = 0;
  std::vector<retcon::Answer> answers;
  Report report;
};

// With each accepted request in the tick that answered it.
OfflineDuel repeat_offline(const Brawl& brawl) {
  OfflineDuel offline;
  for (Tick tick = 0; tick < Brawl::ticks; ++tick) {
    for (const retcon::Answer& answer : brawl.answers) {
      if (answer.tick == tick && answer.accepted()) offline.ask(answer.player);
    }
    offline.run(1, blind_bot(1, 0, tick), blind_bot(1, 1, tick));
  }
  return offline;
}

TEST(DuelEffects, EveryPeerIsToldOfJustTheEffectsOfAnOfflineRun) {
  using retcon::Mode;
  for (const Mode mode : {Mode::peers, Mode::lockstep, Mode::relay}) {
    SCOPED_TRACE(static_cast<int>(mode));
    const Brawl brawl(mode);
    ASSERT_TRUE(brawl.report.ok) << brawl.report.problem;
    EXPECT_EQ(std::ssize(brawl.answers), brawl.asked);
    EXPECT_GT(brawl.accepted(), 3);
    const auto truths = repeat_offline(brawl).effects().truths();
    EXPECT_GT(truths.size(), 150);
    int cancelled = 0;
    for (const MachineId machine : {0, 1}) {
      const EffectLog& log = brawl.logs.at(machine);
      EXPECT_EQ(log.truths(), truths);
      cancelled += log.count(cancel, Policy::cancellable);
      EXPECT_EQ(log.count(start, Policy::cancellable),
                log.count(cancel, Policy::cancellable) + log.count(confirm, Policy::cancellable));
    }
    EXPECT_EQ(cancelled > 0, mode != Mode::lockstep);
  }
}

TEST(DuelEffects, ABurstThatALateJabStunsIsTakenBackAndRefused) {
  // The second player gains power by blocking, and asks just as a jab that it cannot know of lands.
  constexpr Tick jab_tick = 500;
  constexpr Tick ask_tick = jab_tick + attacks::jab.startup_ticks + 1;
  auto game = make_game();
  game.sample([](int player, Tick tick) {
    if (player == 1) return Input{.block = tick < jab_tick - 20};
    return Input{.move = 1, .punch = tick == jab_tick, .kick = tick < 420 && tick % 60 == 0};
  });
  Scenario scenario = {.link = {.rtt_ms = 500}};
  scenario.options.ticks = jab_tick + 90;
  scenario.options.max_prediction_ticks = 30;
  auto simulator = Simulator::create(scenario, game).value();
  Match& asker = *simulator.match(1);
  EffectLog log;
  bool asked = false;
  simulator.after_update([&](MachineId machine, Match& match) {
    if (machine != 1) return;
    log.take_from(match);
    if (asked || match.stats().tick < ask_tick) return;
    asked = match.request(Burst{}).has_value();
    EXPECT_EQ(match.readiness<Burst>().pending, 1);
  });
  ASSERT_TRUE(simulator.run().ok);

  const retcon::Answer answer = asker.next_answer().value();
  EXPECT_EQ(answer.outcome, retcon::Outcome::rejected);
  EXPECT_EQ(answer.reason, static_cast<int>(Refusal::stunned));
  EXPECT_TRUE(asker.readiness<Burst>().ready());
  EXPECT_EQ(log.actions("shockwave", 0), (Told{start, cancel}));
  EXPECT_EQ(log.actions("long sound", LongSound::Cue::shockwave), (Told{start, cancel}));
  EXPECT_EQ(log.actions("short sound", ShortSound::Cue::gather), Told{start});
  EXPECT_EQ(log.actions("damage", attacks::burst.blow.damage), Told{});
  EXPECT_EQ(fighter_of(asker.state(), 0).health, full_health);
  EXPECT_GE(fighter_of(asker.state(), 1).power, burst_cost);
}

TEST(DuelEffects, EveryClientIsToldOfJustTheEffectsOfTheServer) {
  const Brawl brawl(retcon::Mode::server);
  ASSERT_TRUE(brawl.report.ok) << brawl.report.problem;
  EXPECT_EQ(std::ssize(brawl.answers), brawl.asked);
  EXPECT_GT(brawl.accepted(), 3);
  const auto truths = brawl.logs.at(retcon::server).truths();
  EXPECT_GT(truths.size(), 150);
  for (const MachineId machine : {0, 1}) {
    const EffectLog& log = brawl.logs.at(machine);
    EXPECT_EQ(log.truths(), truths);
    EXPECT_GT(log.count(cancel, Policy::cancellable), 0);
  }
}

TEST(DuelNetplay, BotsBurstOnAServerWhoseClientsSeeEachKnockoutWhole) {
  Scenario scenario = {.link = bad_link};
  scenario.options.mode = retcon::Mode::server;
  auto simulator = Simulator::create(scenario, make_game({.rounds_to_win = 2})).value();
  std::array bots = {Bot(1, 0, Bot::top_skill), Bot(1, 1, Bot::top_skill)};
  int bursts = 0;
  int knockout_frames = 0;
  simulator.after_update([&](MachineId machine, Match& match) {
    EffectLog().take_from(match);
    const retcon::View view = match.view();
    if (machine == retcon::server || !view.first<Round>() || !view.first<Fighter>()) return;
    EXPECT_TRUE(match.set_input(bots[machine].play(match.state(), match.stats().tick)));
    EXPECT_TRUE(bots[machine].ask(match));
    while (const auto answer = match.next_answer()) bursts += answer->accepted() ? 1 : 0;

    const Round round = *view.first<Round>();
    const bool knocked_out = std::min(fighter_of(view, 0).health, fighter_of(view, 1).health) == 0;
    ASSERT_EQ(round.stage == Round::Stage::knockout, knocked_out);
    if (!knocked_out) return;
    ++knockout_frames;
    EXPECT_EQ(round.wins[0] + round.wins[1], round.number);
  });
  const Report report = simulator.run();
  ASSERT_TRUE(report.ok) << report.problem;
  EXPECT_GT(bursts, 0);
  EXPECT_GT(knockout_frames, 0);
}

struct Drawing {
  std::uint64_t hash = 0;
  int jolts = 0;            // frames in which a fighter moved further than any tick moves it
  int between_corners = 0;  // frames that show a new round's fighter short of its corner
};

Drawing draw_blind_bots(bool smoothing) {
  auto game = make_game();
  game.sample([](int player, Tick tick) { return blind_bot(1, player, tick); });
  Scenario scenario = {.link = {.rtt_ms = 200, .jitter_ms = 10, .loss = 0.05}};
  scenario.options.ticks = 3600;
  scenario.options.max_prediction_ticks = 12;
  scenario.machines.push_back({.id = 0, .frame_rate = 144});
  auto simulator = Simulator::create(scenario, game).value();
  simulator.match(0)->set_aids({.smoothing = smoothing});
  Drawing drawing;
  Fighter last = fighter_of(simulator.match(0)->state(), 1);
  const Fixed corner = last.x;
  simulator.after_update([&](MachineId machine, Match& match) {
    if (machine != 0) return;
    const Fighter drawn = fighter_of(match.view(), 1);
    if (drawn.resets != last.resets) {
      drawing.between_corners += drawn.x != corner ? 1 : 0;
    } else if (std::abs(drawn.x - last.x) > fixed(20) || std::abs(drawn.y - last.y) > fixed(30)) {
      ++drawing.jolts;
    }
    last = drawn;
  });
  const Report report = simulator.run();
  EXPECT_TRUE(report.ok) << report.problem;
  EXPECT_GT(last.resets, 0);
  drawing.hash = report.machines[0].stats.confirmed_hash;
  return drawing;
}

TEST(DuelNetplay, SmoothingHidesRollbacksAndChangesNoHash) {
  const Drawing smooth = draw_blind_bots(true);
  const Drawing raw = draw_blind_bots(false);
  EXPECT_EQ(smooth.hash, offline_hash_of_blind_bots(1, 3600));
  EXPECT_EQ(raw.hash, smooth.hash);
  EXPECT_GT(raw.jolts, 20);
  EXPECT_EQ(smooth.jolts, 0);
  EXPECT_EQ(smooth.between_corners, 0);
}

Simulator play_until_one_vanishes(const Settings& settings) {
  const Incident vanish = {.at_ms = 2000, .kind = Incident::Kind::kill, .machine = 1};
  Scenario scenario;
  scenario.options.ticks = 1000;
  scenario.incidents.push_back(vanish);
  auto simulator = Simulator::create(scenario, make_game(settings)).value();
  const Report report = simulator.run();
  EXPECT_TRUE(report.ok) << report.problem;
  return simulator;
}

TEST(DuelNetplay, PlayGoesOnWithoutAPlayerWhoVanished) {
  Simulator simulator = play_until_one_vanishes({});
  EXPECT_EQ(simulator.match(0)->stats().confirmed_tick, 999);
  EXPECT_TRUE(fighter_of(simulator.match(0)->state(), 1).absent);
}

TEST(DuelNetplay, APlayerWhoVanishesCanForfeit) {
  Simulator simulator = play_until_one_vanishes({.absence_forfeits = true});
  EXPECT_LT(simulator.match(0)->stats().confirmed_tick, 400);
  EXPECT_EQ(simulator.match(0)->state().first<Round>()->winner, 0);
}

}  // namespace
}  // namespace duel
