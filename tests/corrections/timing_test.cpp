// Cases that need things to happen in one order, each with a game of a few lines.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <functional>
#include <vector>

#include "retcon/retcon.hpp"
#include "retcon/testkit/simulator.hpp"

namespace retcon::timing {
namespace {

using testkit::Incident;
using testkit::Scenario;
using testkit::Simulator;

struct Idle {
  bool on;
};
struct Spy {
  bool seen;
};
struct Drifter {
  int x, y;
};
struct Purse {
  int worth, born, secret;
};
struct Noise {
  int n;
};
struct Wish {
  std::array<std::int64_t, 6> words;
};

constexpr retcon::Impairment rough_link{.rtt_ms = 100, .jitter_ms = 30, .loss = 0.1};

Game<Idle> idle_game() {
  Game<Idle> game("timing");
  game.input(field("on", &Idle::on));
  return game;
}

Scenario served(Tick ticks, const retcon::Impairment& link, std::uint64_t seed = 1) {
  Scenario scenario{.seed = seed, .link = link};
  scenario.options = {.mode = Mode::server, .players = 1, .ticks = ticks};
  return scenario;
}

// `frame` is called for client 0.
Simulator play(const Scenario& scenario, const Game<Idle>& game,
               const std::function<void(Simulator&, Match&)>& frame = {}) {
  Simulator simulator = Simulator::create(scenario, game).value();
  simulator.after_update([&](MachineId id, Match& match) {
    if (id == 0 && frame) frame(simulator, match);
  });
  const testkit::Report report = simulator.run();
  EXPECT_TRUE(report.ok) << report.problem;
  EXPECT_EQ(simulator.match(0)->phase(), Phase::finished);
  return simulator;
}

int take_starts(Match& match) {
  int starts = 0;
  while (const auto effect = match.next_effect()) starts += effect->action == Action::start ? 1 : 0;
  return starts;
}

// Their noise takes several packets a snapshot.
Game<Idle> crowded_game(int drifters, const Field<Drifter>& x,
                        const std::function<void(World&, Tick)>& step) {
  Game<Idle> game = idle_game();
  game.entity<Drifter>("drifter", drifters, x, field("y", &Drifter::y));
  game.entity<Purse>("purse", 256, field("worth", &Purse::worth).consensus(),
                     field("born", &Purse::born),
                     field("secret", &Purse::secret).controller_only());
  game.setup([=](World& world, int /*players*/) {
    for (int i = 0; i < drifters; ++i) world.spawn(Drifter{i, i});
  });
  game.step([=](World& world, Step<Idle>& inputs) {
    for (auto one : world.each<Drifter>()) {
      one->x = static_cast<int>((one->x * 31 + 7 + inputs.tick()) % 1009);
      one->y = (one->y * 17 + one->x) % 1013;
    }
    step(world, inputs.tick());
  });
  return game;
}

int noises_heard(const std::function<void(World&, Tick)>& step) {
  Game<Idle> game = idle_game();
  game.entity<Spy>("spy", 8, field("seen", &Spy::seen));
  game.visible<Spy>([](const View&, int, Entity<const Spy> spy) { return spy->seen; });
  game.effect<Noise>("noise", {});
  game.step([&](World& world, Step<Idle>& inputs) { step(world, inputs.tick()); });
  Scenario scenario = served(200, {.rtt_ms = 50});
  scenario.options.snapshot_every_ticks = 3;
  int starts = 0;
  play(scenario, game, [&](Simulator&, Match& match) { starts += take_starts(match); });
  return starts;
}

TEST(ASlotThatChangesHands, GivesAnEffectToThoseWhoSeeItsOwnEntity) {
  for (const bool first_is_seen : {false, true}) {
    for (const bool first_emits : {false, true}) {
      const int heard = noises_heard([=](World& world, Tick tick) {
        if (tick == 50) world.spawn(Spy{first_is_seen});
        if (tick != 100) return;
        const EntityId first = world.first<Spy>().id();
        world.despawn(first);
        const EntityId second = world.spawn(Spy{!first_is_seen}).id();
        world.emit(Noise{}, {first_emits ? first : second});
      });
      EXPECT_EQ(heard, first_is_seen == first_emits ? 1 : 0) << first_is_seen << first_emits;
    }
  }
}

TEST(AnEntityThatNoSnapshotHas, IsHeardByThoseWhoWouldHaveSeenIt) {
  for (const bool seen : {false, true}) {
    const int heard = noises_heard([=](World& world, Tick tick) {
      for (auto spy : world.each<Spy>()) {
        const EntityId id = spy.id();
        world.despawn(id);
        world.emit(Noise{}, {id});
      }
      if (tick >= 60 && tick < 160 && tick % 10 == 0) world.spawn(Spy{seen});
    });
    EXPECT_EQ(heard, seen ? 10 : 0);
  }
}

TEST(TheLastVersion, BringsBackAnEntityThatALateOneRemoved) {
  Game<Idle> game = crowded_game(600, field("x", &Drifter::x), [](World& world, Tick tick) {
    if (tick == 0) world.spawn(Purse{});
    for (auto purse : world.each<Purse>()) ++purse->worth;
  });
  game.visible<Purse>(
      [](const View&, int, Entity<const Purse> purse) { return purse->worth != 39; });
  for (std::uint64_t seed = 1; seed <= 25; ++seed) {
    Simulator simulator = play(served(40, rough_link, seed), game);
    const auto purse = simulator.match(0)->state().first<Purse>();
    EXPECT_TRUE(purse && purse->worth == 40) << "seed " << seed;
  }
}

TEST(TheLastVersion, HasTheNewestSecretsOfAnEntityThatItHeldBack) {
  const Game<Idle> game =
      crowded_game(1200, field("x", &Drifter::x).consensus(), [](World& world, Tick tick) {
        if (tick == 38) world.spawn(Purse{}, 0);
        for (auto purse : world.each<Purse>()) purse->secret = static_cast<int>(tick);
      });
  for (std::uint64_t seed = 1; seed <= 15; ++seed) {
    Simulator simulator = play(served(40, rough_link, seed), game);
    const auto purse = simulator.match(0)->state().first<Purse>();
    EXPECT_TRUE(purse && purse->secret == 39) << "seed " << seed;
  }
}

TEST(Versions, KeepUpUnderABudgetAndLossWithASpawnInEveryTick) {
  const Game<Idle> game = crowded_game(300, field("x", &Drifter::x), [](World& world, Tick tick) {
    for (auto purse : world.each<Purse>()) {
      if (tick - purse->born > 120) world.despawn(purse.id());
    }
    world.spawn(Purse{.born = static_cast<int>(tick)});
  });
  Scenario scenario = served(600, {.rtt_ms = 300, .loss = 0.3});
  scenario.options.client_bytes_per_second = 20000;
  Tick worst_lag = 0;
  play(scenario, game, [&](Simulator& simulator, Match& match) {
    if (match.phase() != Phase::running) return;
    worst_lag =
        std::max(worst_lag, simulator.match(server)->stats().tick - match.stats().consensus_tick);
  });
  EXPECT_LT(worst_lag, 30);
}

TEST(AClosingSnapshot, IsPacedToANarrowLink) {
  const Game<Idle> game = crowded_game(500, field("x", &Drifter::x), [](World&, Tick) {});
  // From the last tick on: a full packet takes 0.6 s here, so finding the rate may take seconds.
  double closed_ms = 0;
  std::int64_t closed_bytes = 0;
  Simulator simulator =
      play(served(600, {.rtt_ms = 50, .kbps = 16}), game, [&](Simulator& running, Match&) {
        if (running.match(server)->phase() != Phase::running) return;
        closed_ms = running.now_ms();
        closed_bytes = running.match(server)->stats().sent_bytes;
      });
  const double carried_bytes = (simulator.now_ms() - closed_ms) * 16 / 8;
  EXPECT_LT(static_cast<double>(simulator.match(server)->stats().sent_bytes - closed_bytes),
            3 * carried_bytes);
}

// A wish moves the purse that it names, or else the first, and makes a noise.
Game<Idle> wishing_game(const std::function<void(World&, Tick)>& step = {}) {
  Game<Idle> game = idle_game();
  game.entity<Purse>("purse", 1, Rules{.delegable = true},
                     field("worth", &Purse::worth).consensus(), field("born", &Purse::born));
  game.request<Wish>("wish", {}, field("words", &Wish::words));
  game.effect<Noise>("noise", {.policy = Policy::run_out});
  game.setup([](World& world, int /*players*/) { world.spawn(Purse{}, 0); });
  game.step([=](World& world, Step<Idle>& inputs) {
    const auto purse = world.first<Purse>();
    for (const auto wish : world.requests<Wish>()) {
      ++purse->worth;
      ++purse->born;
      world.emit(Noise{}, {purse.id()});
      wish.accept();
    }
    if (step) step(world, inputs.tick());
  });
  return game;
}

TEST(ALateRequest, TakesItsEffectAlongWithNoSlack) {
  for (const int every_ticks : {1, 3}) {
    Scenario scenario = served(300, {.rtt_ms = 100});
    scenario.options.snapshot_every_ticks = every_ticks;
    scenario.incidents = {{3000, Incident::Kind::cut, 0, server},
                          {3300, Incident::Kind::heal, 0, server}};
    Tick asked = 0;
    Tick accepted = 0;
    int starts = 0;
    play(scenario, wishing_game(), [&](Simulator& simulator, Match& match) {
      starts += take_starts(match);
      while (const auto answer = match.next_answer())
        accepted = answer->accepted() ? answer->tick : 0;
      if (asked == 0 && simulator.now_ms() > 3000 && match.request(Wish{}))
        asked = match.stats().tick;
    });
    EXPECT_GT(accepted, asked + 10);
    EXPECT_EQ(starts, 1);
  }
}

// Asks every fourth frame, and returns how many were accepted.
int keep_wishing(const Scenario& scenario, const Game<Idle>& game, int& asked, Purse& last) {
  int frames = 0;
  int accepted = 0;
  Simulator simulator = play(scenario, game, [&](Simulator&, Match& match) {
    while (const auto answer = match.next_answer()) accepted += answer->accepted() ? 1 : 0;
    if (match.stats().tick > scenario.options.ticks - 200 || ++frames % 4 != 0) return;
    asked +=
        match.request(Wish{{-1, -2, -3, -4, -5, -6}}, match.state().first<Purse>().id()) ? 1 : 0;
  });
  last = *simulator.match(server)->state().first<Purse>();
  return accepted;
}

TEST(TheLargestRequests, GetThroughAsFastAsTheyMayBeMade) {
  int asked = 0;
  Purse purse{};
  const int accepted = keep_wishing(served(700, {.rtt_ms = 200}), wishing_game(), asked, purse);
  EXPECT_GT(asked, 100);
  EXPECT_EQ(accepted, asked);
}

TEST(AnAcceptedRequest, HasItsHoldersChangeThoughTheDelegationEndsJustAfter) {
  const Game<Idle> game = wishing_game([](World& world, Tick tick) {
    const EntityId id = world.first<Purse>().id();
    if (tick % 90 == 0) world.delegate(id, 1);
    if (tick % 90 == 45) world.set_controller(id, no_player);
  });
  for (std::uint64_t seed = 1; seed <= 30; ++seed) {
    Scenario scenario = served(1400, {.rtt_ms = 100, .jitter_ms = 30, .loss = 0.25}, seed);
    scenario.options.players = 2;
    int asked = 0;
    Purse purse{};
    const int accepted = keep_wishing(scenario, game, asked, purse);
    EXPECT_GT(accepted, 50);
    EXPECT_EQ(purse.worth, accepted) << "seed " << seed;
    EXPECT_EQ(purse.born, accepted) << "seed " << seed;
  }
}

TEST(AClientThatRejoins, RepeatsNoRequestId) {
  Scenario scenario = served(500, {.rtt_ms = 50});
  scenario.incidents = {{3000, Incident::Kind::leave, 0}, {4500, Incident::Kind::rejoin, 0}};
  std::vector<RequestId> ids;
  int lives = 0;
  play(scenario, wishing_game(), [&](Simulator& simulator, Match& match) {
    while (match.next_answer()) {
    }
    const auto id = match.request(Wish{});
    if (!id) return;
    ids.push_back(*id);
    lives = simulator.now_ms() > 4500 ? 2 : 1;
  });
  EXPECT_EQ(lives, 2);
  EXPECT_EQ(std::ranges::adjacent_find(ids, std::greater_equal()), ids.end());
}

}  // namespace
}  // namespace retcon::timing
