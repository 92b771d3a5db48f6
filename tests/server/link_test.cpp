// A link that dies one way, and packets that do not belong on it.
#include <set>

#include "trial.hpp"

namespace retcon::test {
namespace {

TEST(DeadDirection, DropsThatClientAtBothEndsAndNoOther) {
  for (const auto& [from, to] : {std::pair{0, server}, std::pair{server, 0}}) {
    SCOPED_TRACE(testing::Message() << "from " << from);
    Trial trial(short_match(2));
    trial.scenario.options.timeout_ms = 1000;
    trial.scenario.incidents = {{2000, Kind::cut, from, to}};
    // The end that still hears is told, and so waits for no timeout of its own.
    trial.sim().run_until(2000 + 1000 + 400);
    EXPECT_EQ(trial.match(0).phase(), Phase::dropped);
    EXPECT_FALSE(trial.match(server).player_stats(0)->present);
    trial.finish();
    EXPECT_FALSE(trial.match(0).active());
    trial.expect_agreement(1);
  }
}

TEST(Rematch, IgnoresThePacketsOfTheMatchBefore) {
  struct Stray {
    double at_ms;
    MachineId from;
    MachineId to;
    std::vector<std::uint8_t> bytes;
  };
  std::vector<Stray> strays;
  Trial before(short_match());
  before.script = [](int /*player*/, Tick /*tick*/) { return Pad{9, true}; };
  before.scenario.incidents = {{3000, Kind::leave, 0}};
  before.loses = [&](MachineId from, MachineId to, std::span<const std::uint8_t> bytes) {
    strays.push_back({before.sim().now_ms(), from, to, {bytes.begin(), bytes.end()}});
    return false;
  };
  before.finish();

  Trial rematch(short_match());
  rematch.scenario.seed = 2;
  // Each comes just before the packet of the same number.
  for (const Stray& stray : strays) {
    rematch.sim().run_until(stray.at_ms + 20);
    ASSERT_TRUE(rematch.sim().inject(stray.from, stray.to, stray.bytes));
  }
  rematch.finish();
  rematch.expect_agreement(0);
  rematch.expect_true_predictions(settled_tick);
  EXPECT_EQ(rematch.last_truth().tank(0)->shots, 0);
  for (const MachineId id : {server, 0}) EXPECT_GT(rematch.stats(id).invalid_packets, 100) << id;
}

// Keeps the packets of one direction, to deliver them again much later.
class Echoes {
 public:
  Echoes(Trial& trial, MachineId from, MachineId to) : trial_(trial), from_(from), to_(to) {
    trial.loses = [this](MachineId sender, MachineId /*to*/, std::span<const std::uint8_t> bytes) {
      if (sender == from_)
        kept_.emplace(trial_.stats(server).tick, std::vector(bytes.begin(), bytes.end()));
      return false;
    };
  }

  // Those that were sent while the server was at those ticks.
  void repeat(Tick first, Tick end) {
    for (auto kept = kept_.lower_bound(first); kept != kept_.lower_bound(end); ++kept)
      ASSERT_TRUE(trial_.sim().inject(from_, to_, kept->second));
  }

 private:
  Trial& trial_;
  MachineId from_;
  MachineId to_;
  std::multimap<Tick, std::vector<std::uint8_t>> kept_;
};

TEST(StalePacket, FromTheServerDisplacesNoBaseline) {
  Trial trial(short_match());
  Echoes echoes(trial, server, 0);
  std::set<Tick> received;
  trial.on_received = [&](MachineId /*id*/, const View& view, Tick tick) {
    if (view.first<Tank>()) received.insert(tick);
  };
  // The first snapshots have no baseline, so they can be read at any time.
  for (Tick tick = settled_tick; tick < 300; ++tick) {
    trial.run_through(tick);
    echoes.repeat(1, 4);
  }
  trial.finish();
  EXPECT_EQ(std::distance(received.lower_bound(settled_tick), received.lower_bound(300)),
            300 - settled_tick);
  trial.expect_true_predictions(settled_tick);
}

TEST(StalePacket, FromAClientAcknowledgesNoLaterSnapshot) {
  constexpr Tick outage_tick = 600;
  Trial trial(short_match());
  trial.scenario.options.ticks = 660;
  Echoes echoes(trial, 0, server);
  trial.run_through(outage_tick);
  trial.cut_for(200, server, 0);
  trial.run_for(180);
  echoes.repeat(50, 150);
  trial.run_for(100);
  std::vector<Tick> received;
  trial.on_received = [&](MachineId /*id*/, const View& view, Tick tick) {
    if (view.first<Tank>()) received.push_back(tick);
  };
  const Tick first = trial.stats(0).confirmed_tick + 2;
  EXPECT_GT(first, outage_tick + 12);
  trial.finish();
  EXPECT_EQ(std::ssize(received), 660 + 1 - first);
}

}  // namespace
}  // namespace retcon::test
