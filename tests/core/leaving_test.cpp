#include "trial.hpp"

namespace retcon::test {
namespace {

using testing::ElementsAre;
using testing::Key;

Incident cut(double at_ms, MachineId from, MachineId to) {
  return {.at_ms = at_ms, .kind = Kind::cut, .machine = from, .to = to};
}
Incident kill(double at_ms, MachineId id) {
  return {.at_ms = at_ms, .kind = Kind::kill, .machine = id};
}

TEST(Leaving, SurvivorsShareTheLastInputsThatReachedOnlyOneOfThem) {
  for (const MachineId deprived : {0, 1}) {
    Trial trial(short_match(3));
    trial.script = [](int player, Tick tick) {
      return Pad{static_cast<std::uint16_t>(tick * 3 + player), false};
    };
    trial.scenario.incidents = {cut(2900, 2, deprived), kill(3000, 2)};
    trial.sim().run_until(4000);
    const Tick most = trial.match(1 - deprived).player_stats(2)->input_tick;
    ASSERT_GT(most, trial.match(deprived).player_stats(2)->input_tick + 3);

    ASSERT_TRUE(trial.run().ok);
    trial.expect_agreement({0, 1});
    trial.expect_scripted_inputs(deprived, 2);
    EXPECT_THAT(trial.leavers(0), ElementsAre(std::pair(2, most)));
    EXPECT_TRUE(trial.finals[0][most - 1].inputs[2]);
    EXPECT_FALSE(trial.finals[0][most].inputs[2]);
    EXPECT_FALSE(trial.match(0).player_stats(2)->present);
  }
}

TEST(Leaving, AllDropThePeerThatOneKicks) {
  Trial trial(short_match(3, {.rtt_ms = 10}));
  // The third hears from the kicked one first.
  trial.scenario.overrides = {{.from = 0, .to = 1, .link = {.rtt_ms = 200}}};
  trial.run_through(0, 100);
  EXPECT_THAT(trial.match(0).kick(0).error().message, HasSubstr("no link to machine 0"));
  ASSERT_TRUE(trial.match(0).kick(2));
  EXPECT_FALSE(trial.match(0).link_stats(2)->connected);
  trial.run();
  trial.expect_agreement({0, 1});
  EXPECT_THAT(trial.leavers(1), ElementsAre(testing::Pair(2, testing::Lt(120))));
  EXPECT_EQ(trial.match(2).phase(), Phase::dropped);
}

TEST(Leaving, APeerThatKicksAllTheOthersLeavesThemPlaying) {
  Trial trial(short_match(3));
  trial.run_through(0, 100);
  for (const MachineId other : {1, 2}) ASSERT_TRUE(trial.match(0).kick(other));
  trial.run();
  trial.expect_agreement({1, 2});
  EXPECT_THAT(trial.leavers(1), ElementsAre(Key(0)));
  EXPECT_THAT(trial.leavers(0), ElementsAre(Key(1), Key(2)));
}

TEST(Leaving, APeerKicksASpectator) {
  Trial trial(short_match());
  trial.scenario.options.spectators = 1;
  trial.run_through(0, 100);
  for (const MachineId peer : {0, 1}) ASSERT_TRUE(trial.match(peer).kick(2));
  trial.run();
  trial.expect_agreement({0, 1});
  EXPECT_EQ(trial.events(0, EventKind::spectator_left).size(), 1);
  EXPECT_EQ(trial.match(2).phase(), Phase::dropped);
}

TEST(Leaving, ASecondDeathDuringTheAgreementLeavesTheRestAgreed) {
  for (int delay_ms = 0; delay_ms <= 400; delay_ms += 20) {
    Trial trial(short_match(4));
    trial.scenario.options.timeout_ms = 1000;
    trial.scenario.options.ticks = 240;
    // Machine 2 alone has the last inputs of 3, and dies while it passes them on.
    trial.scenario.incidents = {cut(1900, 3, 0), cut(1900, 3, 1), kill(2000, 3),
                                cut(2900 + delay_ms, 2, 0), kill(2960 + delay_ms, 2)};
    ASSERT_TRUE(trial.run().ok) << delay_ms;
    trial.expect_agreement({0, 1});
    EXPECT_THAT(trial.leavers(0), ElementsAre(Key(2), Key(3)));
  }
}

TEST(Leaving, PlayGoesOnWhenThereIsNothingToRewind) {
  Trial trial(short_match(2, {}, Mode::lockstep));
  trial.scenario.incidents = {kill(2000, 1)};
  ASSERT_TRUE(trial.run().ok);
  trial.expect_agreement({0});
  EXPECT_THAT(trial.leavers(0), ElementsAre(Key(1)));
  EXPECT_EQ(trial.machine(0).stats.rollbacks, 0);
}

TEST(Leaving, ASilentPeerIsDroppedAfterTheTimeoutAndNoSooner) {
  Trial trial(short_match());
  trial.scenario.options.timeout_ms = 1500;
  trial.scenario.incidents = {kill(2000, 1)};
  trial.run();
  const auto left = trial.events(0, EventKind::left);
  ASSERT_EQ(left.size(), 1);
  EXPECT_NEAR(left[0].at_ms, 2000 + 50 + 1500, 60);
}

TEST(Leaving, InGoodOrderCostsTheOthersNoTimeout) {
  for (const Mode mode : {Mode::peers, Mode::lockstep, Mode::relay}) {
    Trial trial(short_match(3, typical_link, mode));
    trial.scenario.incidents = {{.at_ms = 3000, .kind = Kind::leave, .machine = 0}};
    trial.sim().run_until(3500);
    EXPECT_FALSE(trial.match(0).active());
    EXPECT_THAT(trial.leavers(1), ElementsAre(Key(0)));
    ASSERT_TRUE(trial.run().ok);
    trial.expect_agreement({1, 2});
    EXPECT_EQ(trial.machine(0).ending, Ending::left);
    // Nothing that was final for the leaver is undone.
    EXPECT_TRUE(
        std::equal(trial.finals[0].begin(), trial.finals[0].end(), trial.finals[1].begin()));
  }
}

TEST(Leaving, WhenOneDirectionDiesBothEndsPlayOnApart) {
  for (const MachineId mute : {0, 1}) {
    Trial trial(short_match());
    trial.scenario.incidents = {cut(2000, mute, 1 - mute)};
    ASSERT_TRUE(trial.run().ok);
    trial.expect_agreement({0});
    trial.expect_agreement({1});
    EXPECT_THAT(trial.leavers(0), ElementsAre(Key(1)));
    EXPECT_THAT(trial.leavers(1), ElementsAre(Key(0)));
    EXPECT_NEAR(trial.events(0, EventKind::left)[0].at_ms,
                trial.events(1, EventKind::left)[0].at_ms, 300);
  }
}

TEST(Leaving, WhereAThirdHearsBothTheHigherIdGoes) {
  for (const auto& [low, high] : {std::pair(0, 1), std::pair(0, 2), std::pair(1, 2)}) {
    const std::vector<std::vector<Incident>> faults{
        {cut(2000, low, high)}, {cut(2000, high, low)}, cut_both_ways(2000, low, high)};
    for (const auto& incidents : faults) {
      Trial trial(short_match(3, bad_link));
      trial.scenario.incidents = incidents;
      ASSERT_TRUE(trial.run().ok);
      trial.expect_agreement({low, 3 - low - high});
      EXPECT_THAT(trial.leavers(low), ElementsAre(Key(high)));
      EXPECT_EQ(trial.machine(high).ending, Ending::dropped);
    }
  }
}

TEST(Leaving, ADeafOrMutePeerTakesNoHealthyOneWithIt) {
  for (const bool deaf : {true, false}) {
    Trial trial(short_match(4));
    for (const MachineId other : {1, 2, 3}) {
      trial.scenario.incidents.push_back(deaf ? cut(2000 + 90 * other, other, 0)
                                              : cut(2000 + 90 * other, 0, other));
    }
    ASSERT_TRUE(trial.run().ok);
    trial.expect_agreement({1, 2, 3});
    EXPECT_THAT(trial.leavers(1), ElementsAre(Key(0)));
    trial.expect_agreement({0});
  }
}

TEST(Leaving, NorDoesOneThatGoesDeafToThemOneByOne) {
  Trial trial(short_match(4));
  // Further apart than it takes a third to decide between two who cannot hear each other.
  for (const MachineId other : {1, 2, 3})
    trial.scenario.incidents.push_back(cut(2000 + 900 * other, other, 0));
  ASSERT_TRUE(trial.run().ok);
  trial.expect_agreement({1, 2, 3});
  EXPECT_THAT(trial.leavers(1), ElementsAre(Key(0)));
}

TEST(Leaving, BothHalvesOfASplitPlayOn) {
  Trial trial(short_match(4));
  for (const MachineId a : {0, 2}) {
    for (const MachineId b : {1, 3}) {
      for (const Incident& one : cut_both_ways(2000, a, b)) trial.scenario.incidents.push_back(one);
    }
  }
  ASSERT_TRUE(trial.run().ok);
  trial.expect_agreement({0, 2});
  trial.expect_agreement({1, 3});
  EXPECT_THAT(trial.leavers(0), ElementsAre(Key(1), Key(3)));
}

TEST(Leaving, AnOutageShorterThanTheTimeoutDropsNobody) {
  Trial trial(short_match(3));
  trial.scenario.incidents = cut_both_ways(2000, 0, 2);
  for (const Incident& heal : cut_both_ways(6800, 0, 2, Kind::heal)) {
    trial.scenario.incidents.push_back(heal);
  }
  trial.run();
  trial.expect_agreement({0, 1, 2});
  EXPECT_TRUE(trial.leavers(0).empty());
}

TEST(Leaving, APeerThatWakesJustAtTheTimeoutCostsNoOtherItsSeat) {
  for (int pause_ms = 900; pause_ms <= 1300; pause_ms += 10) {
    Trial trial(short_match(3));
    trial.scenario.options.timeout_ms = 1000;
    trial.scenario.options.ticks = 180;
    trial.scenario.incidents = {
        {.at_ms = 1500, .kind = Kind::freeze, .machine = 0, .for_ms = 1.0 * pause_ms}};
    ASSERT_TRUE(trial.run().ok) << pause_ms;
    trial.expect_agreement({1, 2});
    EXPECT_FALSE(trial.leavers(1).contains(2)) << pause_ms;
  }
}

TEST(Leaving, ADeathAtAnyMomentOfTheStartOrTheEndHangsNobody) {
  for (const Mode mode : {Mode::peers, Mode::relay}) {
    for (int at_ms = 300; at_ms <= 1800; at_ms += 25) {
      Trial trial(short_match(3, typical_link, mode));
      trial.scenario.options.ticks = 50;
      trial.scenario.options.timeout_ms = 800;
      trial.scenario.incidents = {kill(at_ms, 0)};
      ASSERT_TRUE(trial.run().ok) << at_ms;
      trial.expect_agreement({1, 2});
    }
  }
}

TEST(Leaving, APeerThatFinishesAnotherBranchDoesNotCountTheOthersAsPresent) {
  Trial trial(short_match(4, {}));
  trial.scenario.options.ticks = 120;
  // Machine 1 gives 0 and 2 all its inputs, but sleeps before it has the last ones of 3.
  trial.scenario.incidents = {cut(2050, 3, 1),
                              {.at_ms = 2300, .kind = Kind::freeze, .machine = 1, .for_ms = 12000}};
  ASSERT_TRUE(trial.run().ok);
  trial.expect_agreement({0, 2, 3});
  EXPECT_TRUE(trial.leavers(0).empty());
  EXPECT_NE(trial.finals[1].back().value, trial.finals[0].back().value);
  EXPECT_THAT(trial.finals[1].back().inputs,
              ElementsAre(std::nullopt, testing::_, std::nullopt, std::nullopt));
}

TEST(Relay, DropsASilentPlayerAtOneTickForAll) {
  Trial trial(short_match(3, bad_link, Mode::relay));
  trial.scenario.options.spectators = 1;
  trial.scenario.incidents = {cut(3000, 0, server)};
  ASSERT_TRUE(trial.run().ok);
  trial.expect_agreement({1, 2, 3});
  EXPECT_THAT(trial.leavers(1), ElementsAre(Key(0)));
  EXPECT_EQ(trial.leavers(server), trial.leavers(1));
  EXPECT_EQ(trial.machine(0).ending, Ending::dropped);
}

TEST(Relay, DropsAPlayerWhoCannotHearIt) {
  Trial trial(short_match(3, typical_link, Mode::relay));
  trial.scenario.options.timeout_ms = 1000;
  trial.scenario.incidents = {cut(3000, server, 0)};
  trial.sim().run_until(3000 + 1000 + 400);
  EXPECT_EQ(trial.match(0).phase(), Phase::dropped);
  EXPECT_THAT(trial.leavers(1), ElementsAre(Key(0)));
  ASSERT_TRUE(trial.run().ok);
  trial.expect_agreement({1, 2});
  EXPECT_FALSE(trial.match(0).active());
}

TEST(Relay, NeverStepsAndIsTheOnlyWayBetweenPlayers) {
  Trial trial(short_match(2, typical_link, Mode::relay));
  trial.sim().filter([](MachineId from, MachineId to, auto) {
    EXPECT_TRUE(from == server || to == server);
    return true;
  });
  trial.run();
  trial.expect_agreement({0, 1});
  EXPECT_TRUE(trial.steps[server].empty());
  EXPECT_FALSE(trial.match(server).state().first<Stirred>());
  EXPECT_EQ(trial.machine(server).ending, Ending::finished);
  EXPECT_EQ(trial.machine(server).stats.confirmed_tick, 599);
}

TEST(Relay, ItsDeathEndsTheMatchForEveryone) {
  Trial trial(short_match(2, typical_link, Mode::relay));
  trial.scenario.options.spectators = 1;
  trial.scenario.incidents = {kill(3000, server)};
  EXPECT_FALSE(trial.run().ok);
  for (const MachineId id : {0, 1, 2}) {
    EXPECT_EQ(trial.machine(id).ending, Ending::dropped);
    EXPECT_FALSE(trial.match(id).active());
  }
  EXPECT_THAT(trial.events(0, EventKind::ended)[0].message, HasSubstr("relay has fallen silent"));
}

}  // namespace
}  // namespace retcon::test
