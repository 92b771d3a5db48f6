// A relay goes, and a player's machine takes over.
#include "trial.hpp"

namespace retcon::test {
namespace {

constexpr double relay_goes_ms = 3000;

Scenario relay_goes(int players, const Impairment& link, Kind how = Kind::kill) {
  Scenario scenario = short_match(players, link, Mode::relay);
  scenario.options.host_migration = true;
  scenario.options.timeout_ms = 1000;
  scenario.incidents = {{relay_goes_ms, how, server}};
  return scenario;
}

// The one that all of them name, each once.
MachineId heir_among(Trial& trial, const std::vector<MachineId>& ids) {
  const MachineId heir = trial.match(ids.front()).stats().host;
  for (const MachineId id : ids) {
    const std::vector<LoggedEvent> changes = trial.events(id, EventKind::host_changed);
    EXPECT_EQ(trial.match(id).stats().host, heir) << id;
    EXPECT_EQ(trial.events(id, EventKind::host_lost).size(), 1) << id;
    EXPECT_EQ(changes.size(), 1) << id;
    EXPECT_EQ(trial.events(id, EventKind::resumed).size(), 1) << id;
    if (!changes.empty()) {
      EXPECT_EQ(changes.back().machine, heir) << id;
    }
  }
  return heir;
}

TEST(RelayMigration, NoInputAndNoPlayerIsLost) {
  for (std::uint64_t seed = 1; seed <= 6; ++seed) {
    Trial trial(relay_goes(3, seed % 2 == 0 ? bad_link : typical_link));
    trial.scenario.seed = seed;
    trial.scenario.options.start_tick = 1000 * static_cast<Tick>(seed - 1);
    trial.scenario.options.spectators = 1;
    EXPECT_TRUE(trial.run().ok);
    trial.expect_agreement({0, 1, 2, 3});
    trial.expect_scripted_inputs(0, 2);
    EXPECT_TRUE(trial.leavers(0).empty());
    EXPECT_THAT(heir_among(trial, {0, 1, 2, 3}), testing::AnyOf(0, 1, 2));
  }
}

TEST(RelayMigration, WithoutTheOptionTheMatchEnds) {
  Trial trial(relay_goes(2, typical_link));
  trial.scenario.options.host_migration = false;
  EXPECT_FALSE(trial.run().ok);
  EXPECT_EQ(trial.machine(0).ending, Ending::dropped);
}

TEST(RelayMigration, ARelayThatLeavesCostsNoTimeout) {
  Trial trial(relay_goes(3, typical_link, Kind::leave));
  trial.scenario.options.timeout_ms = 5000;
  trial.run();
  trial.expect_agreement({0, 1, 2});
  double longest_wait_ms = 0;
  for (std::size_t run = 1; run < trial.steps[0].size(); ++run) {
    longest_wait_ms =
        std::max(longest_wait_ms, trial.steps[0][run].at_ms - trial.steps[0][run - 1].at_ms);
  }
  EXPECT_LT(longest_wait_ms, 500);
}

TEST(RelayMigration, ThePlayerWhoHostedItEndsWhereTheFurthestSurvivorSaw) {
  Trial trial(relay_goes(4, typical_link));
  trial.scenario.incidents.push_back({relay_goes_ms, Kind::kill, 0});
  // So only machine 3 has the last inputs, and has made their ticks final.
  for (const MachineId deaf : {1, 2})
    trial.scenario.incidents.push_back({relay_goes_ms - 100, Kind::cut, server, deaf});
  trial.sim().run_until(relay_goes_ms + 500);
  const Tick final_on_one = trial.finals[3].back().tick;
  ASSERT_GT(final_on_one, trial.finals[1].back().tick);
  trial.run();
  trial.expect_agreement({1, 2, 3});
  EXPECT_EQ(heir_among(trial, {1, 2, 3}), 3);
  EXPECT_THAT(trial.leavers(1), testing::ElementsAre(testing::Pair(0, final_on_one + 1)));
}

TEST(RelayMigration, ASpectatorSitsOutTheWaitForAPlayerWhoHasGoneToo) {
  Trial trial(relay_goes(3, {.rtt_ms = 100}));
  trial.scenario.options.spectators = 1;
  trial.scenario.incidents.push_back({relay_goes_ms, Kind::kill, 2});
  trial.run();
  trial.expect_agreement({0, 1, 3});
}

TEST(RelayMigration, AnHeirHasAnHeirUntilOneIsLeft) {
  for (const Kind how : {Kind::kill, Kind::leave}) {
    Trial trial(relay_goes(3, typical_link));
    trial.scenario.options.ticks = 1200;
    std::vector<MachineId> left{0, 1, 2};
    for (const double at_ms : {7000, 13000}) {
      trial.sim().run_until(at_ms);
      const MachineId heir = trial.match(left.front()).stats().host;
      ASSERT_EQ(std::erase(left, heir), 1);
      ASSERT_TRUE(trial.sim().schedule({at_ms, how, heir}));
    }
    trial.run();
    trial.expect_agreement(left);
    EXPECT_EQ(trial.leavers(left.front()).size(), 2);
    EXPECT_EQ(trial.events(left.front(), EventKind::host_changed).size(), 3);
  }
}

TEST(RelayMigration, AnHeirThatDiesAsItIsChosenIsReplaced) {
  Trial trial(relay_goes(3, typical_link));
  MachineId first_heir = no_machine;
  trial.sim().after_update([&](MachineId id, Match& match) {
    if (first_heir != no_machine || id == server || match.stats().host != id) return;
    first_heir = id;
    EXPECT_TRUE(trial.sim().schedule({0, Kind::kill, id}));
  });
  trial.run();
  std::vector<MachineId> left{0, 1, 2};
  ASSERT_EQ(std::erase(left, first_heir), 1);
  trial.expect_agreement(left);
}

TEST(RelayMigration, OneThatAloneCannotHearTheRelayIsDropped) {
  Trial trial(relay_goes(3, typical_link));
  trial.scenario.incidents = cut_both_ways(relay_goes_ms, server, 1);
  trial.run();
  trial.expect_agreement({0, 2});
  EXPECT_EQ(trial.match(0).stats().host, server);
  EXPECT_EQ(trial.machine(1).ending, Ending::dropped);
  EXPECT_TRUE(trial.events(1, EventKind::host_changed).empty());
}

TEST(RelayMigration, OneThatTheRelayDroppedWithoutItsKnowingIsToldSo) {
  Trial trial(relay_goes(3, {.rtt_ms = 100}));
  trial.scenario.incidents = {
      {2000, Kind::cut, 0, server}, {2900, Kind::cut, server, 0}, {3300, Kind::kill, server}};
  trial.run();
  trial.expect_agreement({1, 2});
  EXPECT_EQ(trial.machine(0).ending, Ending::dropped);
  EXPECT_THAT(trial.events(0, EventKind::ended).at(0).message,
              HasSubstr("the host had dropped this machine"));
}

TEST(RelayMigration, ATimeoutLittleOverARoundTripLosesNoPlayer) {
  Trial trial(relay_goes(3, {.rtt_ms = 300}));
  trial.scenario.options.timeout_ms = 400;
  trial.run();
  trial.expect_agreement({0, 1, 2});
  EXPECT_TRUE(trial.leavers(0).empty());
  EXPECT_THAT(heir_among(trial, {0, 1, 2}), testing::AnyOf(0, 1, 2));
}

TEST(RelayMigration, TheBallotsOfTheMatchBeforeAreIgnored) {
  Trial before(relay_goes(3, typical_link));
  std::vector<std::pair<MachineId, Bytes>> letters;
  before.sim().filter([&](MachineId from, MachineId to, auto bytes) {
    if (from != server && to == 0 && bytes[0] == 'V')
      letters.emplace_back(from, Bytes(bytes.begin(), bytes.end()));
    return true;
  });
  before.sim().run_until(relay_goes_ms + 2000);
  ASSERT_FALSE(letters.empty());

  Trial rematch(relay_goes(3, typical_link));
  rematch.scenario.seed = 2;
  // A silence that is too short by itself, but long enough to believe another's ballot.
  rematch.scenario.incidents = {{2000, Kind::cut, server, 0}, {2800, Kind::heal, server, 0}};
  rematch.sim().run_until(2700);
  for (const auto& [from, bytes] : letters) ASSERT_TRUE(rematch.sim().inject(from, 0, bytes));
  rematch.run();
  rematch.expect_agreement({0, 1, 2});
  EXPECT_TRUE(rematch.events(0, EventKind::host_lost).empty());
}

TEST(RelayMigration, ARelayThatWakesUpFindsNobody) {
  Trial trial(relay_goes(2, typical_link));
  trial.scenario.incidents = {
      {.at_ms = relay_goes_ms, .kind = Kind::freeze, .machine = server, .for_ms = 3000}};
  EXPECT_TRUE(trial.run().ok);
  trial.expect_agreement({0, 1});
  EXPECT_TRUE(trial.leavers(0).empty());
}

TEST(RelayMigration, APlayerComesBackUnderTheHeir) {
  Trial trial(relay_goes(3, typical_link));
  trial.scenario.options.state_transfer = true;
  trial.scenario.options.ticks = 900;
  trial.scenario.incidents.push_back({relay_goes_ms, Kind::kill, 0});
  trial.scenario.incidents.push_back({8000, Kind::rejoin, 0});
  EXPECT_TRUE(trial.run().ok);
  trial.expect_agreement({2});
  EXPECT_EQ(trial.machine(0).ending, Ending::finished);
  EXPECT_TRUE(trial.finals[0].back() == trial.finals[2].back());
  EXPECT_TRUE(trial.finals[2].back().inputs[0].has_value());
}

TEST(RelayMigration, TheOptionMustBeSetEverywhereAndNeedsAHost) {
  Trial trial(relay_goes(2, typical_link));
  trial.scenario.incidents.clear();
  trial.adjust = [](Game<Pad>&, Options& options) {
    options.host_migration = options.machine != 1;
  };
  trial.run();
  ASSERT_FALSE(trial.events(1, EventKind::ended).empty());
  EXPECT_THAT(trial.events(1, EventKind::ended)[0].message, HasSubstr("host_migration"));

  const auto refusal = [](const Game<Pad>& game, Options options) {
    options.host_migration = true;
    const Result<Match> match = Match::create(game, options);
    return match ? "" : match.error().message;
  };
  int engine = 0;
  EXPECT_THAT(refusal(stirring_game(), {}), HasSubstr("peers have no host"));
  EXPECT_THAT(refusal(stirring_game(), {.mode = Mode::server, .players = 33}), HasSubstr("32"));
  EXPECT_THAT(
      refusal(stirring_game().region("engine", &engine, sizeof engine), {.mode = Mode::server}),
      HasSubstr("in entities"));
}

}  // namespace
}  // namespace retcon::test
