// Fields that change together. In each frame of each client, Trial compares them with the server's
// state at `consensus_tick`.

#include <algorithm>

#include "trial.hpp"

namespace retcon::test {
namespace {

// Gold moves between chests, whose restless positions make a snapshot fill several packets.
class Consensus : public testing::Test {
 protected:
  Consensus() {
    trial.scenario.options.ticks = 240;
    trial.switches.chests = 400;
    trial.on_step = [this](Turn& turn) {
      if (turn.machine != server) return;
      turn.trade_gold(transfers);
      Random random(turn.tick);
      for (auto chest : turn.world.each<Chest>()) chest->x = random.unit() * 8000 - 4000;
    };
    trial.on_frame = [this](MachineId id, Match& match) {
      if (id == 0) watch(match);
    };
  }

  void watch(Match& client) {
    const Tick tick = client.stats().consensus_tick;
    EXPECT_GE(tick, newest_tick);
    if (tick != newest_tick) ++versions;
    newest_tick = tick;
    if (gold_in(client.state()) != trial.switches.chests * gold_per_chest) ++torn_frames;
    const Tick now = trial.stats(server).tick;
    if (now > 60 && trial.match(server).phase() == Phase::running) {
      worst_lag_ticks = std::max(worst_lag_ticks, now - tick);
    }
  }

  void finish() {
    trial.finish();
    EXPECT_EQ(newest_tick, trial.scenario.options.ticks);
    EXPECT_EQ(trial.fate(0), Fate::finished);
  }

  Trial trial{short_match(Mode::server, 2, bad_link)};
  int transfers = 6;  // in each tick
  int torn_frames = 0;
  int versions = 0;
  Tick newest_tick = 0;
  Tick worst_lag_ticks = 0;
};

TEST_F(Consensus, KeepsGoldWholeAcrossPacketsThatAreLostAndReordered) {
  finish();
  EXPECT_GT(trial.stats(0).received_bytes, 240 * RETCON_MAX_DATAGRAM_BYTES * 0.8);
  EXPECT_EQ(torn_frames, 0);
  EXPECT_GT(versions, 60);
}

TEST_F(Consensus, IsWhatKeepsGoldFromTearing) {
  trial.switches.consensus = false;
  trial.on_frame = [this](MachineId id, Match& match) {
    if (id == 0 && gold_in(match.state()) != 400 * gold_per_chest) ++torn_frames;
  };
  trial.finish();
  EXPECT_GT(torn_frames, 20);
}

TEST_F(Consensus, HoldsWhenItsOwnChangesFillSeveralPackets) {
  transfers = 400;
  trial.scenario.options.ticks = 150;
  finish();
  EXPECT_EQ(torn_frames, 0);
  EXPECT_GT(versions, 30);
}

TEST_F(Consensus, KeepsAdvancingAtThirtyPercentLoss) {
  trial.scenario.link.loss = 0.3;
  finish();
  EXPECT_EQ(torn_frames, 0);
  EXPECT_GT(versions, 40);
  EXPECT_LT(worst_lag_ticks, 45);
}

TEST_F(Consensus, IsNotLeftWaitingUnderABudget) {
  trial.scenario.options.client_bytes_per_second = 12000;
  trial.scenario.options.snapshot_every_ticks = 3;
  trial.scenario.link = {.rtt_ms = 100, .jitter_ms = 10, .loss = 0.05};
  transfers = 2;
  trial.run_through(230, server);
  EXPECT_LT(trial.stats(0).received_bytes, 12000 * 4.5);
  finish();
  EXPECT_EQ(torn_frames, 0);
  EXPECT_LT(worst_lag_ticks, 25);
}

TEST_F(Consensus, IsThrottledButStillWholeIfItAloneIsOverTheBudget) {
  trial.scenario.options.client_bytes_per_second = 4000;
  trial.scenario.link = steady_link;
  transfers = 100;
  trial.run_through(230, server);
  EXPECT_LT(trial.stats(0).received_bytes, 4000 * 5);
  EXPECT_GT(versions, 4);
  finish();
  EXPECT_EQ(torn_frames, 0);
}

TEST_F(Consensus, CoversWhatComesIntoSightAndWhatOnlyItsControllerKnows) {
  trial.switches.hides_odd_gold = true;
  finish();
  const Book seen = book_of(trial.match(0).state());
  EXPECT_LT(seen.size(), trial.books.at(240).size() - 50);
  EXPECT_TRUE(
      std::ranges::any_of(seen, [](const Entry& one) { return one.chest && one.other != 0; }));
  EXPECT_GT(versions, 30);
}

TEST_F(Consensus, ComesWholeToALateJoinerAndAfterALongOutage) {
  trial.scenario.incidents = {
      {700, Kind::join, 0}, {2000, Kind::cut, server, 0}, {3500, Kind::heal, server, 0}};
  trial.scenario.options.ticks = 300;
  finish();
  EXPECT_EQ(torn_frames, 0);
  EXPECT_GT(worst_lag_ticks, 90);
  EXPECT_GT(versions, 20);
}

TEST_F(Consensus, KeepsAdvancingOnALinkThatFallsToAQuarter) {
  trial.scenario.link = steady_link;
  trial.scenario.options.ticks = 420;
  transfers = 2;
  trial.run_through(30, server);
  const std::int64_t bytes = trial.stats(0).received_bytes;
  trial.run_for(1000);
  const double kbps = static_cast<double>(trial.stats(0).received_bytes - bytes) * 8 / 1000;
  ASSERT_TRUE(trial.sim().set_link({.rtt_ms = 100, .kbps = kbps / 4}));
  trial.run_for(2000);
  EXPECT_TRUE(trial.match(server).congested());
  worst_lag_ticks = 0;
  finish();
  EXPECT_EQ(torn_frames, 0);
  EXPECT_LT(worst_lag_ticks, 20);
}

TEST_F(Consensus, IsNeitherBlendedNorDelayedInTheView) {
  trial.switches.chests = 8;
  trial.scenario.machines = {{.id = 0, .frame_rate = 144}};
  trial.scenario.options.snapshot_every_ticks = 3;
  std::map<EntityId, int> last_gold;
  int delayed = 0;
  int lingering = 0;
  trial.on_frame = [&](MachineId id, Match& match) {
    if (id != 0) return;
    for (auto chest : match.state().each<Chest>()) last_gold[chest.id()] = chest->gold;
    for (auto drawn : match.view().each<Chest>()) {
      const Entity<const Chest> newest = match.state().find<Chest>(drawn.id());
      if (!newest) {
        lingering += int{last_gold.contains(drawn.id())};
        continue;
      }
      ASSERT_EQ(drawn->gold, newest->gold);
      ASSERT_EQ(drawn->code, newest->code);
      ASSERT_EQ(drawn.controller(), newest.controller());
      delayed += int{drawn->x != newest->x};
    }
  };
  trial.finish();
  EXPECT_GT(delayed, 500);
  EXPECT_GT(lingering, 10);
}

TEST_F(Consensus, LeavesAnEntityThatHasGoneItsLastValuesInTheView) {
  trial.switches.chests = 1;
  trial.scenario.link = steady_link;
  trial.on_step = [](Turn& turn) {
    const Entity<Chest> chest = turn.world.first<Chest>();
    if (chest) chest->gold = static_cast<int>(turn.tick);
    if (turn.tick == 150) turn.world.despawn(chest.id());
  };
  std::vector<int> drawn;
  trial.on_frame = [&](MachineId id, Match& match) {
    if (id != 0) return;
    const Entity<const Chest> chest = match.view().first<Chest>();
    if (chest && !match.state().first<Chest>()) drawn.push_back(chest->gold);
  };
  trial.finish();
  EXPECT_GE(drawn.size(), 4U);
  EXPECT_EQ(drawn, std::vector<int>(drawn.size(), 149));
}

TEST_F(Consensus, HoldsForEntitiesThatAClientPredictsAndWhoseStepTradesToo) {
  trial.switches.chests = 100;
  trial.switches.chest = {.prediction = Predict::all};
  trial.on_step = [](Turn& turn) {
    turn.trade_gold(6);
    for (auto chest : turn.world.each<Chest>()) chest->x += turn.machine == server ? 1 : 0.5;
  };
  finish();
  EXPECT_GT(trial.stats(0).rollbacks, 50);
  EXPECT_EQ(torn_frames, 0);
}

TEST_F(Consensus, IsPlainStateAmongPeers) {
  trial.scenario = short_match(Mode::peers, 2, bad_link);
  trial.switches.chests = 8;
  trial.script = bot_input;
  trial.on_step = [](Turn& turn) { turn.trade_gold(turn.step.input(1).guard ? 3 : 1); };
  trial.on_frame = [](MachineId /*id*/, Match& match) {
    ASSERT_EQ(gold_in(match.state()), 8 * gold_per_chest);
    for (auto drawn : match.view().each<Chest>()) {
      const Entity<const Chest> newest = match.state().find<Chest>(drawn.id());
      ASSERT_TRUE(!newest || drawn->gold == newest->gold);
    }
  };
  trial.finish();
  EXPECT_GT(trial.stats(0).rollbacks, 5);
}

}  // namespace
}  // namespace retcon::test
