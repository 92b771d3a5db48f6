// Machines that come late, come back, or take another's state.
#include <cstring>
#include <list>

#include "trial.hpp"

namespace retcon::test {
namespace {

constexpr std::array shared_modes{Mode::peers, Mode::lockstep, Mode::relay};

Scenario open_match(int players, Mode mode, const Impairment& link = typical_link) {
  Scenario scenario = short_match(players, link, mode);
  scenario.options.state_transfer = true;
  scenario.options.timeout_ms = 1000;
  scenario.options.start_tick = 300;
  if (mode == Mode::lockstep) scenario.options.input_delay_ticks = 8;
  return scenario;
}

// From the last state that it took, a machine has the same ticks as one that was there all along.
void expect_the_same_end(Trial& trial, MachineId late, MachineId steady) {
  SCOPED_TRACE(testing::Message() << "machine " << late << " in mode "
                                  << static_cast<int>(trial.scenario.options.mode));
  const std::vector taken = trial.events(late, EventKind::state_taken);
  ASSERT_FALSE(taken.empty());
  const std::vector<FinalTick>& all = trial.finals[steady];
  const std::vector<FinalTick>& own = trial.finals[late];
  const Tick count = all.back().tick + 1 - taken.back().tick;
  ASSERT_GE(std::ssize(own), count);
  EXPECT_TRUE(std::equal(own.end() - count, own.end(), all.end() - count));
  EXPECT_EQ(trial.machine(late).ending, Ending::finished);
}

// Where the player's presence changes, and whether it is then there.
std::map<Tick, bool> comings_and_goings(const std::vector<FinalTick>& ticks, int player) {
  std::map<Tick, bool> changes;
  for (std::size_t i = 1; i < ticks.size(); ++i) {
    const bool is_there = ticks[i].inputs[player].has_value();
    if (is_there != ticks[i - 1].inputs[player].has_value()) changes[ticks[i].tick] = is_there;
  }
  return changes;
}

std::map<Tick, bool> announced(Trial& trial, MachineId id) {
  std::map<Tick, bool> changes;
  for (const EventKind kind : {EventKind::joined, EventKind::left}) {
    for (const LoggedEvent& event : trial.events(id, kind))
      changes[event.tick] = kind == EventKind::joined;
  }
  return changes;
}

TEST(Joining, ALatecomerGetsInWhileTheOthersPlayOn) {
  for (const Mode mode : shared_modes) {
    Trial trial(open_match(3, mode));
    trial.scenario.options.spectators = 1;
    trial.scenario.incidents = {{.at_ms = 3000, .kind = Kind::join, .machine = 1}};
    const Report report = trial.run();
    ASSERT_TRUE(report.ok) << report.problem;
    trial.expect_agreement({0, 2, 3});
    expect_the_same_end(trial, 1, 0);

    const std::map changes = comings_and_goings(trial.finals[0], 1);
    ASSERT_EQ(changes.size(), 1);
    const Tick joined = changes.begin()->first;
    // The match starts within a second, and getting in takes under three.
    EXPECT_THAT(joined - 300, testing::AllOf(testing::Gt(120), testing::Lt(330)));
    for (const MachineId id : {0, 1, 2, 3}) EXPECT_EQ(announced(trial, id), changes) << id;
    for (Tick tick = joined + 10; tick < 900; ++tick) {
      ASSERT_EQ(trial.finals[0][tick - 300].inputs[1],
                bot_input(1, tick - trial.scenario.options.input_delay_ticks));
    }
    EXPECT_LE(trial.machine(0).stats.stalled_ticks, mode == Mode::lockstep ? 30 : 2);
  }
}

TEST(Joining, AMachineComesBackAsOftenAsItGoes) {
  for (const Mode mode : shared_modes) {
    for (const int players : {2, 3}) {
      Trial trial(open_match(players, mode));
      trial.scenario.options.ticks = 900;
      trial.scenario.options.spectators = 1;
      trial.scenario.incidents = {{.at_ms = 2000, .kind = Kind::kill, .machine = 0},
                                  {.at_ms = 2100, .kind = Kind::rejoin, .machine = 0},
                                  {.at_ms = 8000, .kind = Kind::leave, .machine = 0},
                                  {.at_ms = 9000, .kind = Kind::rejoin, .machine = 0}};
      const Report report = trial.run();
      ASSERT_TRUE(report.ok) << report.problem;
      expect_the_same_end(trial, 0, 1);
      EXPECT_TRUE(trial.finals[players] == trial.finals[1]);
      const std::map changes = comings_and_goings(trial.finals[1], 0);
      EXPECT_EQ(changes.size(), 4);
      EXPECT_EQ(announced(trial, 1), changes);
      EXPECT_EQ(announced(trial, players), changes);
    }
  }
}

TEST(Joining, APeerThatLeavesMeanwhileDoesNotSayThatTheMatchIsOver) {
  // Machine 3 is a player, and 4 a spectator.
  for (const MachineId leaver : {0, 2}) {
    for (int after_ms = 0; after_ms <= 600; after_ms += 150) {
      SCOPED_TRACE(testing::Message() << "machine " << leaver << " leaves after " << after_ms);
      Trial trial(open_match(4, Mode::peers));
      trial.scenario.options.ticks = 480;
      trial.scenario.options.spectators = 1;
      trial.scenario.options.spectator_backlog_ticks = 60;
      trial.scenario.incidents = {
          {2000, Kind::join, 3}, {2000, Kind::join, 4}, {2000.0 + after_ms, Kind::leave, leaver}};
      trial.run();
      for (const MachineId late : {3, 4}) expect_the_same_end(trial, late, 1);
      EXPECT_TRUE(trial.finals[1].back().inputs[3].has_value());
    }
  }
}

TEST(Joining, SeveralAtOnceAllGetInAndOutliveThoseWhoLetThem) {
  for (const Mode mode : {Mode::peers, Mode::relay}) {
    Trial trial(open_match(4, mode));
    trial.scenario.options.ticks = 1400;
    for (const MachineId id : {1, 2, 3})
      trial.scenario.incidents.push_back({.at_ms = 0, .kind = Kind::join, .machine = id});
    trial.scenario.incidents.push_back({.at_ms = 20000, .kind = Kind::kill, .machine = 0});
    const Report report = trial.run();
    ASSERT_TRUE(report.ok) << report.problem;
    for (const MachineId id : {1, 2, 3}) {
      EXPECT_EQ(trial.machine(id).ending, Ending::finished);
      EXPECT_TRUE(trial.finals[id].back() == trial.finals[1].back());
      EXPECT_TRUE(trial.finals[1].back().inputs[id].has_value()) << id;
    }
  }
}

TEST(Joining, ASpectatorOfAnOldMatchTakesItsState) {
  for (const Mode mode : {Mode::peers, Mode::relay}) {
    Trial trial(open_match(2, mode));
    trial.scenario.options.spectators = 1;
    trial.scenario.options.spectator_backlog_ticks = 60;
    trial.scenario.incidents = {{.at_ms = 3000, .kind = Kind::join, .machine = 2},
                                {.at_ms = 6000, .kind = Kind::kill, .machine = 2},
                                {.at_ms = 6100, .kind = Kind::rejoin, .machine = 2}};
    const Report report = trial.run();
    ASSERT_TRUE(report.ok) << report.problem;
    EXPECT_EQ(trial.events(2, EventKind::state_taken).size(), 2);
    expect_the_same_end(trial, 2, 0);
  }
}

TEST(Joining, ASpectatorGoesOnWithAPeerThatCameBack) {
  Trial trial(open_match(2, Mode::peers));
  trial.scenario.options.spectators = 1;
  trial.scenario.incidents = {
      {2000, Kind::kill, 0}, {3500, Kind::rejoin, 0}, {8000, Kind::kill, 1}};
  const Report report = trial.run();
  ASSERT_TRUE(report.ok) << report.problem;
  ASSERT_EQ(trial.machine(2).ending, Ending::finished);
  expect_the_same_end(trial, 0, 2);
}

TEST(Joining, NoStateIsHandedOverThatCouldBeLostWithItsDonor) {
  Trial trial(open_match(3, Mode::peers));
  trial.scenario.options.spectators = 1;
  trial.scenario.options.spectator_backlog_ticks = 60;
  trial.scenario.options.max_prediction_ticks = 120;
  trial.scenario.options.timeout_ms = 2000;
  // Machine 0 makes ticks final on inputs of 2 that machine 1 never gets.
  trial.scenario.incidents = {
      {2900, Kind::cut, 2, 1}, {3000, Kind::join, 3}, {4200, Kind::kill, 0}, {4200, Kind::kill, 2}};
  trial.sim().run_until(4500);
  ASSERT_GT(trial.finals[0].size(), trial.finals[1].size() + 50);
  EXPECT_TRUE(trial.events(3, EventKind::state_taken).empty());
  trial.run();
  expect_the_same_end(trial, 3, 1);
}

struct Terrain {
  std::vector<std::uint8_t> cells = std::vector<std::uint8_t>(200'000);
  std::uint64_t weather = 0;
};

// Each machine has its own, which the step stirs and no other machine could work out afresh.
void add_terrain(Trial& trial, std::list<Terrain>& terrains) {
  trial.adjust = [&](Game<Pad>& game, Options&) {
    Terrain& terrain = terrains.emplace_back();
    game.region("cells", terrain.cells.data(), terrain.cells.size());
    game.opaque(
        8, [&](Save& save) { std::memcpy(save.data, &terrain.weather, save.size = 8); },
        [&](auto bytes) { std::memcpy(&terrain.weather, bytes.data(), 8); });
    game.step([&](World& world, Step<Pad>& step) {
      Random random(terrain.weather += step.input(0).buttons + step.input(1).buttons + 1);
      const std::size_t first = random.next() % (terrain.cells.size() - 300);
      for (std::size_t i = 0; i < 300; ++i)
        terrain.cells[first + i] ^= static_cast<std::uint8_t>(random.next());
      world.first<Stirred>()->value += terrain.cells[first];
    });
  };
}

TEST(Joining, CarriesRegionsAndSavesOverABadLinkAndIsRecordedFromThere) {
  for (const Mode mode : {Mode::peers, Mode::relay}) {
    std::list<Terrain> terrains;
    Trial trial(open_match(2, mode, bad_link));
    trial.scenario.options.ticks = 800;
    trial.scenario.options.record_bytes = 4 << 20;
    trial.scenario.incidents = {{.at_ms = 4000, .kind = Kind::join, .machine = 1}};
    add_terrain(trial, terrains);
    const Report report = trial.run();
    ASSERT_TRUE(report.ok) << report.problem;
    expect_the_same_end(trial, 1, 0);
    EXPECT_TRUE(trial.finals[0].back().inputs[1].has_value());
    EXPECT_LE(trial.machine(0).stats.largest_packet_bytes, 1171);

    Recording early = Recording::open(trial.match(0).clip().value()).value();
    Recording late = Recording::open(trial.match(1).clip().value()).value();
    EXPECT_EQ(late.info().first_tick, trial.events(1, EventKind::state_taken)[0].tick);
    EXPECT_EQ(early.compare(late)->kind, RETCON_DIFFERS_NOWHERE);
  }
}

TEST(Joining, TooLateOrUnheardEndsWithoutHoldingAnyoneUp) {
  for (const Mode mode : {Mode::peers, Mode::relay}) {
    for (const double at_ms : {9500, 10200, 10600, 20000}) {
      Trial trial(open_match(3, mode));
      trial.scenario.options.connect_timeout_ms = 5000;
      trial.scenario.incidents = {{.at_ms = at_ms, .kind = Kind::join, .machine = 2}};
      const Report report = trial.run();
      EXPECT_TRUE(report.ok) << report.problem;
      trial.expect_agreement({0, 1});
      EXPECT_FALSE(trial.match(2).active());
    }
  }
  Trial trial(open_match(3, Mode::peers));
  trial.scenario.incidents = cut_both_ways(0, 1, 2);
  trial.scenario.incidents.push_back({.at_ms = 2000, .kind = Kind::join, .machine = 2});
  trial.run();
  trial.expect_agreement({0, 1});
  EXPECT_EQ(trial.machine(2).ending, Ending::dropped);
  EXPECT_LE(trial.machine(0).stats.stalled_ticks, 2);
}

TEST(Joining, IsRefusedAStateThatCannotBeSent) {
  std::array<int, 4> heap{};
  Game<Pad> game = stirring_game();
  game.region("heap", heap.data(), sizeof heap, Region::local).hash([] { return 0; });
  EXPECT_THAT(Match::create(game, {.state_transfer = true}).error().message,
              HasSubstr("local region 'heap'"));
  EXPECT_THAT(Match::create(stirring_game(), {})->take_state(1).error().message,
              HasSubstr("state_transfer"));
}

TEST(Mending, AMachineThatTakesAnothersStateAgreesAgainAndStaysIn) {
  for (const Mode mode : shared_modes) {
    Trial trial(open_match(3, mode, bad_link));
    trial.bug_at_tick[1] = 400;
    std::size_t mended = 0;
    trial.sim().before_update([&](MachineId id, Match& match) {
      if (id != 1 || mended > 0 || trial.events(1, EventKind::desync).size() < 2) return;
      EXPECT_FALSE(match.take_state(1));
      EXPECT_TRUE(match.take_state(2));
      ++mended;
    });
    trial.run();
    expect_the_same_end(trial, 1, 0);
    EXPECT_TRUE(announced(trial, 0).empty());
    EXPECT_EQ(trial.events(0, EventKind::desync).size(), 1);
    EXPECT_EQ(trial.events(1, EventKind::desync).size(), 2);
  }
}

TEST(Mending, ASecondCallMixesInNoPieceOfTheFirstState) {
  std::list<Terrain> terrains;
  Trial trial(open_match(2, Mode::peers));
  add_terrain(trial, terrains);
  trial.run_through(1, 400);
  ASSERT_TRUE(trial.match(1).take_state(0));
  trial.run_through(1, 420);
  ASSERT_TRUE(trial.events(1, EventKind::state_taken).empty());
  ASSERT_TRUE(trial.match(1).take_state(0));
  EXPECT_TRUE(trial.run().ok);
  expect_the_same_end(trial, 1, 0);
  EXPECT_EQ(trial.events(1, EventKind::state_taken).size(), 1);
}

TEST(Mending, ShowsNoOldStateAndRepeatsNoReceipt) {
  struct Post {
    Vec3 position;
  };
  Trial trial(open_match(2, Mode::peers));
  trial.scenario.options.max_steps_per_update = 4;
  trial.adjust = [](Game<Pad>& game, Options&) {
    game.entity<Post>("post", 1, Rules{.hit_radius = 1},
                      field("position", &Post::position).position());
    game.step([](World& world, Step<Pad>& step) {
      world.first<Stirred>()->value = step.tick();
      world.now(0).shoot(ray({}, {1, 0, 0}));
    });
  };
  std::uint64_t shown = 0;
  std::vector<Tick> receipts;
  trial.sim().after_update([&](MachineId id, Match& match) {
    if (id != 1) return;
    const std::uint64_t value = match.state().first<Stirred>()->value;
    EXPECT_GE(value, std::exchange(shown, value));
    while (const std::optional receipt = match.next_receipt()) receipts.push_back(receipt->tick);
  });
  trial.run_through(1, 500);
  ASSERT_TRUE(trial.match(1).take_state(0));
  EXPECT_TRUE(trial.run().ok);
  EXPECT_EQ(trial.events(1, EventKind::state_taken).size(), 1);
  EXPECT_EQ(receipts.size(), 600);
}

TEST(Mending, ALaterDesyncIsFoundTooAndADonorThatDiesIsReported) {
  Trial trial(open_match(2, Mode::peers));
  trial.bug_at_tick[1] = 350;
  std::size_t seen = 0;
  trial.sim().before_update([&](MachineId id, Match& match) {
    if (id != 1 || trial.events(1, EventKind::desync).size() == seen) return;
    EXPECT_TRUE(match.take_state(0));
    trial.bug_at_tick[1] = 600;
    if (++seen == 2) {
      EXPECT_TRUE(trial.sim().schedule({.kind = Kind::kill, .machine = 0}));
    }
  });
  trial.run();
  ASSERT_EQ(seen, 2);
  EXPECT_EQ(trial.events(1, EventKind::desync)[1].tick, 600);
  EXPECT_EQ(trial.events(1, EventKind::desync)[1].field, "value");
  EXPECT_EQ(trial.events(1, EventKind::state_taken).size(), 1);
  EXPECT_EQ(trial.events(1, EventKind::state_not_taken).size(), 1);
}

}  // namespace
}  // namespace retcon::test
