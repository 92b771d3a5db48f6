// A listen server goes, and a client's machine takes over.
#include <gmock/gmock.h>

#include <cstdlib>
#include <set>

#include "trial.hpp"

namespace retcon::test {
namespace {

constexpr double host_goes_ms = 3000;
constexpr double camp_spacing = 100;

// Each player camps out of the others' sight, with a purse that only it knows of.
struct Camper {
  double x;
  int age;
  int coins;
};
struct Stone {
  double x;
  int age;
};
struct Ember {
  int age;
};
struct Census {
  int ticks, joins, leaves, inheritances;
};
struct Purchase {
  int price;
};
struct Chime {
  int player;
};

void step_camp(World& world, const Step<Pad>& step) {
  Census& census = *world.first<Census>();
  ++census.ticks;
  for (int player = 0; player < step.players(); ++player) {
    if (step.joined(player)) world.spawn(Camper{player * camp_spacing, 0, 1000 + player}, player);
    if (step.left(player)) world.despawn(world.controlled_by<Camper>(player).id());
    census.joins += step.joined(player) ? 1 : 0;
    census.leaves += step.left(player) ? 1 : 0;
  }
  for (auto spark : world.each<Ember>()) {
    if (++spark->age == 30) world.despawn(spark.id());
  }
  for (auto camper : world.each<Camper>()) {
    ++camper->age;
    if (!step.input(camper.controller()).fire) continue;
    world.spawn(Ember{}, camper.controller());
    world.emit(Chime{camper.controller()}, {camper.id()});
  }
  for (auto stone : world.each<Stone>()) ++stone->age;
  for (auto purchase : world.requests<Purchase>()) {
    if (auto buyer = world.controlled_by<Camper>(purchase.player()))
      buyer->coins -= purchase->price;
    purchase.accept();
  }
}

// Player 0 is on the server, and player n + 1 on machine n.
struct Camp {
  Camp(int clients, const Impairment& link, Kind how = Kind::kill) {
    scenario = {.options = {.mode = Mode::server, .players = clients + 1, .ticks = 480},
                .link = link,
                .incidents = {{host_goes_ms, how, server}}};
    for (MachineId id = server; id < clients; ++id) scenario.options.player_machines.push_back(id);
    scenario.options.timeout_ms = 1500;
    scenario.options.host_migration = true;
  }

  Game<Pad> declare(MachineId id) {
    const Rules near{.visible_within = 20};
    Game<Pad> game("camp");
    game.input(field("throttle", &Pad::throttle), field("fire", &Pad::fire).momentary());
    game.entity<Camper>("camper", 8, near, field("x", &Camper::x).precision(0.01).position(),
                        field("age", &Camper::age),
                        field("coins", &Camper::coins).authoritative().controller_only());
    game.entity<Stone>("stone", 6 * stones_per_camp, near,
                       field("x", &Stone::x).precision(0.01).position(), field("age", &Stone::age));
    game.entity<Ember>("spark", 8, Rules{.predicted_spawns = true}, field("age", &Ember::age));
    game.entity<Census>("census", 1, field("ticks", &Census::ticks).consensus(),
                        field("joins", &Census::joins).consensus(),
                        field("leaves", &Census::leaves).consensus(),
                        field("inheritances", &Census::inheritances).consensus());
    game.request<Purchase>("purchase", {}, field("price", &Purchase::price));
    game.effect<Chime>("chime", {}, field("player", &Chime::player));
    game.setup([this, id](World& world, int players) {
      ++setups[id];
      world.spawn(Census{});
      // The last camp is nobody's.
      for (int stone = 0; stone < (players + 1) * stones_per_camp; ++stone)
        world.spawn(Stone{stone % (players + 1) * camp_spacing});
    });
    game.inherit([this](World& world, Tick tick) {
      ++world.first<Census>()->inheritances;
      inherited_tick = tick;
      if (on_inherit) on_inherit(world);
    });
    game.sample([](int /*player*/, Tick tick) { return Pad{0, tick % 10 == 0}; });
    game.step([this](World& world, Step<Pad>& step) {
      step_camp(world, step);
      if (on_step) on_step(world, step.tick());
    });
    game.confirmed([this, id](const View& view, const Step<Pad>& step, std::uint64_t /*hash*/) {
      Truth& truth = truths[id];
      truth = {*view.first<Census>(), copy_all<Camper>(view), copy_all<Stone>(view)};
      EXPECT_EQ(truth.census.ticks, step.tick() + 1 - scenario.options.start_tick);
      if (on_truth) on_truth(id, view);
    });
    return game;
  }

  Simulator& sim() {
    const auto create = [this](const Options& options) {
      return Match::create(declare(options.machine), options);
    };
    if (!simulator) simulator.emplace(Simulator::create(scenario, create).value());
    return *simulator;
  }
  Match& match(MachineId id) { return *sim().match(id); }
  MachineId heir(MachineId asked = 0) { return match(asked).stats().host; }

  std::vector<int> players_in(MachineId id, EventKind kind) {
    std::vector<int> players;
    for (const LoggedEvent& event : sim().events(id)) {
      if (event.kind == kind) players.push_back(event.player);
    }
    return players;
  }

  void expect_to_finish(const std::vector<MachineId>& ids) {
    const Report report = sim().run();
    EXPECT_TRUE(report.ok) << report.problem;
    for (const MachineId id : ids) {
      ASSERT_EQ(match(id).phase(), Phase::finished) << id << ", seed " << scenario.seed;
      EXPECT_FALSE(match(id).active());
      EXPECT_EQ(heir(id), heir(ids.front()));
      EXPECT_EQ(match(id).state().first<Census>()->ticks, scenario.options.ticks);
    }
  }

  struct Truth {
    Census census;
    std::vector<Copy<Camper>> campers;
    std::vector<Copy<Stone>> stones;
  };

  Scenario scenario;
  int stones_per_camp = 2;
  std::function<void(World&, Tick)> on_step;
  std::function<void(World&)> on_inherit;
  std::function<void(MachineId, const View&)> on_truth;
  std::map<MachineId, Truth> truths;  // the last of each machine that has served
  std::map<MachineId, int> setups;
  Tick inherited_tick = -1;
  std::optional<Simulator> simulator;
};

TEST(ServerMigration, AllThatAnyClientWasSentSurvives) {
  for (std::uint64_t seed = 1; seed <= 4; ++seed) {
    Camp camp(3, seed % 2 == 0 ? bad_link : typical_link, seed <= 2 ? Kind::kill : Kind::leave);
    camp.scenario.seed = seed;
    camp.scenario.options.start_tick = 1000 * static_cast<Tick>(seed - 1);
    camp.scenario.options.spectators = 1;
    camp.scenario.options.timeout_ms = 3000;
    camp.stones_per_camp = seed == 2 ? 100 : 2;
    camp.expect_to_finish({0, 1, 2, 3});

    const auto& [census, campers, stones] = camp.truths[camp.heir()];
    EXPECT_EQ(std::tuple(census.joins, census.leaves, census.inheritances), std::tuple(4, 1, 1));
    ASSERT_EQ(campers.size(), 3);
    for (const Copy<Camper>& camper : campers) {
      EXPECT_EQ(camper.id, camp.truths[server].campers[camper.controller].id);
      EXPECT_EQ(camper.coins, 1000 + camper.controller);
      EXPECT_NEAR(camper.age, 480, 12);
    }
    // Only the host could see its own camp's stones, and nobody the last camp's.
    std::map<double, int> stones_at;
    for (const Copy<Stone>& stone : stones) ++stones_at[stone.x];
    const int all = camp.stones_per_camp;
    EXPECT_EQ(stones_at, (std::map<double, int>{{100, all}, {200, all}, {300, all}}));
    for (MachineId id = 0; id < 4; ++id) {
      EXPECT_THAT(camp.players_in(id, EventKind::joined),
                  testing::UnorderedElementsAre(0, 1, 2, 3));
      EXPECT_THAT(camp.players_in(id, EventKind::left), testing::ElementsAre(0));
      EXPECT_EQ(camp.players_in(id, EventKind::started).size(), 1);
      EXPECT_EQ(camp.setups[id], 1);
    }
  }
}

TEST(ServerMigration, TheHeirIsTheClientWithTheNewestState) {
  Camp camp(3, steady_link);
  for (const MachineId deaf : {0, 2})
    camp.scenario.incidents.push_back({host_goes_ms - 300, Kind::cut, server, deaf});
  camp.expect_to_finish({0, 1, 2});
  EXPECT_EQ(camp.heir(), 1);
  EXPECT_EQ(camp.inherited_tick, camp.truths[server].census.ticks);
}

TEST(ServerMigration, ANewcomerIsNoHeirWhileAnotherIsLeft) {
  Camp camp(2, steady_link);
  camp.scenario.incidents.push_back({host_goes_ms - 500, Kind::join, 0});
  camp.expect_to_finish({0, 1});
  EXPECT_EQ(camp.heir(), 1);
}

TEST(ServerMigration, OneThatHasHadNoSnapshotDoesNotTakeItselfToBeAlone) {
  for (const bool host_goes : {true, false}) {
    Camp camp(3, steady_link);
    camp.scenario.incidents.clear();
    for (double ms = 0; camp.match(0).phase() == Phase::connecting; ++ms) camp.sim().run_until(ms);
    ASSERT_TRUE(camp.sim().schedule({0, Kind::cut, server, 0}));
    if (host_goes) {
      ASSERT_TRUE(camp.sim().schedule({camp.sim().now_ms() + 700, Kind::kill, server}));
    }
    camp.expect_to_finish({1, 2});
    EXPECT_EQ(camp.match(0).phase(), host_goes ? Phase::finished : Phase::dropped);
    EXPECT_EQ(camp.heir(0), camp.heir(1));
  }
}

TEST(ServerMigration, AShortTimeoutOnANarrowLinkLosesNoPlayer) {
  Camp camp(3, {.rtt_ms = 160, .jitter_ms = 16, .kbps = 64});
  camp.scenario.options.timeout_ms = 400;
  camp.scenario.options.client_bytes_per_second = 4000;
  camp.stones_per_camp = 30;
  camp.expect_to_finish({0, 1, 2});
  const auto& [census, campers, stones] = camp.truths[camp.heir()];
  EXPECT_EQ(std::tuple(census.joins, census.leaves, census.inheritances), std::tuple(4, 1, 1));
  EXPECT_EQ(stones.size(), 3 * 30);
}

TEST(ServerMigration, OneThatWasOnceCutOffDoesNotCaptureTheMatch) {
  for (const int clients : {2, 3}) {
    Camp camp(clients, typical_link);
    camp.scenario.options.ticks = 720;
    camp.scenario.incidents = {{9000, Kind::kill, server}};
    for (MachineId other = server; other < clients; ++other) {
      for (const auto& [at_ms, kind] : {std::pair(2000.0, Kind::cut), {7000.0, Kind::heal}}) {
        if (other == 0) continue;
        camp.scenario.incidents.push_back({at_ms, kind, 0, other});
        camp.scenario.incidents.push_back({at_ms, kind, other, 0});
      }
    }
    camp.expect_to_finish({1, clients - 1});
    EXPECT_EQ(camp.heir(0), 0);
    EXPECT_NE(camp.heir(1), 0);
  }
}

TEST(ServerMigration, OneThatSleptThroughTwoChangesIsALatecomer) {
  Camp camp(3, typical_link);
  camp.scenario.options.ticks = 900;
  camp.scenario.incidents.push_back(
      {.at_ms = 2000, .kind = Kind::freeze, .machine = 2, .for_ms = 10000});
  camp.sim().run_until(7000);
  const MachineId first_heir = camp.heir();
  ASSERT_TRUE(camp.sim().schedule({7000, Kind::kill, first_heir}));
  camp.expect_to_finish({1 - first_heir, 2});
  EXPECT_TRUE(camp.match(2).state().controlled_by<Camper>(3));
}

TEST(ServerMigration, AnHeirThatKicksItsOwnPlayerStillSleepsBetweenTicks) {
  Camp camp(2, typical_link);
  camp.sim().run_until(host_goes_ms + 3000);
  const MachineId heir = camp.heir();
  ASSERT_TRUE(camp.match(heir).kick(heir));
  camp.sim().run_until(host_goes_ms + 4500);
  const std::int64_t due_us = camp.match(heir).next_update_us();
  camp.sim().run_until(host_goes_ms + 5000);
  EXPECT_NEAR(static_cast<double>(camp.match(heir).next_update_us() - due_us), 500'000, 40'000);
}

TEST(ServerMigration, TheGameIsRunningAndHasItsEntitiesThroughout) {
  Camp camp(2, typical_link);
  camp.sim().run_until(host_goes_ms - 100);
  camp.sim().after_update([&](MachineId id, Match& match) {
    if (id == server || match.phase() == Phase::finished) return;
    ASSERT_EQ(match.phase(), Phase::running);
    ASSERT_TRUE(match.view().first<Census>());
    ASSERT_TRUE(match.view().controlled_by<Camper>(id + 1));
    ASSERT_TRUE(match.view().first<Stone>());
  });
  camp.expect_to_finish({0, 1});
  EXPECT_EQ(camp.match(1).stats().corrections, 0);
}

TEST(ServerMigration, NoIdIsUsedAgain) {
  Camp camp(2, typical_link);
  std::set<EntityId> old_ids;
  std::set<EntityId> new_ids;
  // The heir never learns that this one's slot was used.
  camp.on_step = [](World& world, Tick tick) {
    if (tick == 50) world.spawn(Stone{-camp_spacing});
  };
  camp.on_inherit = [&](World& world) {
    while (auto stone = world.spawn(Stone{})) new_ids.insert(stone.id());
  };
  camp.on_truth = [&](MachineId id, const View& view) {
    for (auto stone : view.each<Stone>()) {
      if (id == server) old_ids.insert(stone.id());
    }
    for (auto spark : view.each<Ember>()) {
      const bool is_before = view.first<Census>()->ticks <= camp.inherited_tick || id == server;
      if (spark->age == 0 && (id != server || view.first<Census>()->ticks < 120))
        (is_before ? old_ids : new_ids).insert(spark.id());
    }
  };
  camp.expect_to_finish({0, 1});
  EXPECT_GT(new_ids.size(), 40);
  for (const EntityId id : new_ids) EXPECT_FALSE(old_ids.contains(id)) << id;
}

TEST(ServerMigration, EveryRequestIsAnsweredAndEveryEffectEnds) {
  Camp camp(2, typical_link);
  std::set<RequestId> open;
  std::set<RequestId> all;
  std::set<std::uint64_t> playing;
  std::map<retcon::Outcome, int> answers;
  int refusals = 0;
  int frame = 0;
  camp.sim().after_update([&](MachineId id, Match& match) {
    if (id != 1) return;
    if (match.stats().tick > 0 && match.stats().tick < 400 && ++frame % 6 == 0) {
      const Result<RequestId> made = match.request(Purchase{1});
      refusals += !made && made.error().message == "a request must wait for the new host" ? 1 : 0;
      EXPECT_TRUE(!made || (open.insert(*made).second && all.insert(*made).second));
    }
    while (const auto answer = match.next_answer()) {
      EXPECT_EQ(open.erase(answer->id), 1);
      ++answers[answer->outcome];
    }
    while (const auto effect = match.next_effect()) {
      EXPECT_TRUE(effect->action == Action::start ? playing.insert(effect->id).second
                                                  : playing.erase(effect->id) == 1);
    }
  });
  camp.expect_to_finish({0, 1});
  EXPECT_TRUE(open.empty());
  EXPECT_TRUE(playing.empty());
  EXPECT_GT(refusals, 0);
  EXPECT_GT(answers[retcon::Outcome::timed_out], 0);
  EXPECT_NEAR(camp.match(1).state().controlled_by<Camper>(2)->coins,
              1002 - answers[retcon::Outcome::accepted], 1);
}

TEST(ServerMigration, NoRequestIdIsUsedAgain) {
  Camp camp(2, typical_link);
  std::set<RequestId> ids;
  camp.sim().after_update([&](MachineId id, Match& match) {
    while (match.next_answer()) continue;
    if (id != 1) return;
    const Result<RequestId> made = match.request(Purchase{0});
    ASSERT_TRUE(!made || ids.insert(*made).second) << *made;
  });
  camp.expect_to_finish({0, 1});
  EXPECT_GT(ids.size(), 400);
}

TEST(ServerMigration, TheHeirDoesWhatAListenServerDid) {
  Camp camp(3, typical_link);
  camp.sim().run_until(host_goes_ms + 3500);
  const MachineId heir = camp.heir();
  const MachineId guest = (heir + 1) % 3;
  const MachineId rowdy = (heir + 2) % 3;
  const std::array word{std::byte{7}};
  EXPECT_FALSE(camp.match(guest).kick(rowdy));
  ASSERT_TRUE(camp.match(heir).kick(rowdy));
  ASSERT_TRUE(camp.match(heir).send(guest, word));
  ASSERT_TRUE(camp.match(guest).send(server, word));
  camp.sim().run_until(host_goes_ms + 4500);
  EXPECT_EQ(camp.match(heir).next_message().value().from, guest);
  EXPECT_EQ(camp.match(guest).next_message().value().from, server);
  EXPECT_TRUE(camp.match(heir).link_stats(guest).value().connected);
  EXPECT_EQ(camp.match(rowdy).phase(), Phase::dropped);
  camp.expect_to_finish({heir, guest});
}

TEST(ServerMigration, ALatecomerFindsTheHeirAndTheHeirHasAnHeir) {
  Camp camp(3, typical_link);
  camp.scenario.options.ticks = 900;
  camp.scenario.incidents.push_back({6000, Kind::join, 2});
  camp.sim().run_until(9000);
  const MachineId first_heir = camp.heir();
  EXPECT_TRUE(camp.match(2).state().controlled_by<Camper>(3));
  ASSERT_TRUE(camp.sim().schedule({9000, Kind::kill, first_heir}));
  camp.expect_to_finish({1 - first_heir, 2});
  const Census& census = camp.truths[camp.heir(2)].census;
  EXPECT_EQ(std::tuple(census.joins, census.leaves, census.inheritances), std::tuple(4, 2, 2));
}

TEST(ServerMigration, ItTakesNoMemoryAndLeavesNone) {
  struct Counts {
    int taken = 0;
    int held = 0;
  } counts;
  Camp camp(2, typical_link);
  camp.scenario.options.allocator = {.context = &counts,
                                     .allocate =
                                         [](void* context, std::size_t size) {
                                           ++static_cast<Counts*>(context)->taken;
                                           ++static_cast<Counts*>(context)->held;
                                           return std::malloc(size);
                                         },
                                     .deallocate =
                                         [](void* context, void* block, std::size_t /*size*/) {
                                           --static_cast<Counts*>(context)->held;
                                           std::free(block);
                                         }};
  camp.sim();
  const int at_creation = counts.taken;
  camp.expect_to_finish({0, 1});
  EXPECT_NE(camp.heir(), server);
  EXPECT_EQ(counts.taken, at_creation);
  camp.simulator.reset();
  EXPECT_EQ(counts.held, 0);
}

}  // namespace
}  // namespace retcon::test
