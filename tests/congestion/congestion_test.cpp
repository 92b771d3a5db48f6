// Narrow links, and links that only look narrow.
#include <gtest/gtest.h>

#include <string>

#include "../forgery.hpp"
#include "narrow_link.hpp"
#include "retcon/udp.hpp"
#include "workloads.hpp"

namespace retcon::test {
namespace {

using bench::bad_link;
using bench::count_events;
using bench::Narrowed;
using bench::Narrowing;
using bench::perfect_link;
using bench::simulate;
using bench::typical_link;
using testkit::Incident;
using testkit::Scenario;
using testkit::Simulator;
using Kind = Incident::Kind;

Scenario served(Impairment link = {}, int players = 1, int snapshot_every_ticks = 1) {
  return {.options = {.mode = Mode::server,
                      .players = players,
                      .snapshot_every_ticks = snapshot_every_ticks},
          .link = link};
}

Incident narrow(double at_ms, MachineId from, MachineId to, Impairment link, double kbps) {
  link.kbps = kbps;
  return {.at_ms = at_ms, .kind = Kind::set_link, .machine = from, .to = to, .link = link};
}

Incident become(double at_ms, Impairment link) {
  return {.at_ms = at_ms, .kind = Kind::set_all_links, .link = link};
}

int allowed(Simulator& simulator, MachineId from, MachineId to) {
  return simulator.match(from)->link_stats(to)->allowed_bytes_per_second;
}

struct Sender {
  const char* name;
  Narrowing narrowing;
};

class NarrowLink : public testing::TestWithParam<Sender> {
 protected:
  static void expect_controlled(const Impairment& link, double at_ms, double late_share) {
    SCOPED_TRACE("a round trip of " + std::to_string(link.rtt_ms));
    Narrowing narrowing = GetParam().narrowing;
    narrowing.scenario.link = link;
    narrowing.at_ms = at_ms;
    narrowing.for_ms = 10000;
    const Narrowed result = bench::run(narrowing);
    EXPECT_LT(result.settle_ms, 2000);
    EXPECT_LE(result.late_share, late_share);
    EXPECT_GT(result.used_share, 0.7);
    // About one seed in twenty takes longer, so if this one does, the next four must not.
    const double limit_ms = link.loss < 0.1 ? 6000 : 13000;
    for (int more = 0; result.recover_ms >= limit_ms && more < 4; ++more) {
      ++narrowing.scenario.seed;
      EXPECT_LT(bench::run(narrowing).recover_ms, limit_ms) << "and " << result.recover_ms;
    }
    EXPECT_EQ(result.congested, (std::array{1, 1}));
    EXPECT_EQ(result.relieved, (std::array{1, 1}));
    EXPECT_TRUE(result.is_running);
  }
};

TEST_P(NarrowLink, LosesItsQueueWithinTwoSecondsAndRecovers) {
  expect_controlled(perfect_link, 4000, 0);
  expect_controlled(typical_link, 4000, 0.01);
  expect_controlled(bad_link, 4000, 0.1);
}

TEST_P(NarrowLink, IsFoundIfItWasNarrowFromTheStart) { expect_controlled(typical_link, 0, 0.1); }

INSTANTIATE_TEST_SUITE_P(
    Senders, NarrowLink,
    testing::Values(Sender{"Server", {served(), 60, server, 0}},
                    Sender{"ServerAt20Hz", {served({}, 1, 3), 100, server, 0}},
                    Sender{"Client", {served(), 0, 0, server}}, Sender{"Peer", {}},
                    Sender{"PeersBothWays", {.both_ways = true}},
                    Sender{"Lockstep",
                           {{.options = {.mode = Mode::lockstep, .input_delay_ticks = 12}}}},
                    Sender{"Relay", {{.options = {.mode = Mode::relay}}, 0, server, 0}}),
    [](const auto& sender) { return sender.param.name; });

TEST(Congestion, AMildOverloadIsCaughtAsItsQueueGrows) {
  const Narrowed result =
      bench::run({served(typical_link), 60, server, 0, false, 0.85, 4000, 8000, 0});
  EXPECT_LT(result.settle_ms, 2500);
  EXPECT_LT(result.longest_queue_ms, 110);
  EXPECT_GT(result.used_share, 0.85);
}

TEST(Congestion, AQueueThatGreetingsHaveFilledIsFoundUnderAMildOverload) {
  Narrowing narrowing{served(typical_link), 0, server, 0, true, 0.75, 0, 15000, 0};
  for (narrowing.scenario.seed = 1; narrowing.scenario.seed <= 8; ++narrowing.scenario.seed)
    EXPECT_LT(bench::run(narrowing).settle_ms, 9000) << narrowing.scenario.seed;
}

TEST(Congestion, ADriftingClockNeitherHidesAQueueNorInventsOne) {
  for (const double clock_rate : {0.99, 1.01}) {
    Narrowing narrowing{served(typical_link), 60, server, 0};
    narrowing.scenario.machines = {{.clock_rate = clock_rate}};
    const Narrowed result = bench::run(narrowing);
    EXPECT_LT(result.late_share, 0.02) << clock_rate;
    EXPECT_GT(result.used_share, 0.8) << clock_rate;
    EXPECT_EQ(result.relieved[0], 1) << clock_rate;
  }
}

TEST(Congestion, OnlyTheNarrowDirectionOfTheNarrowLinkIsHeldBack) {
  Scenario scenario = served(typical_link, 2);
  scenario.incidents = {narrow(2000, server, 0, typical_link, 32)};
  Simulator simulator = simulate(scenario, 60);
  simulator.run_until(2600);
  EXPECT_GT(simulator.match(server)->link_stats(0)->queue_delay_us, 100'000);
  EXPECT_LT(simulator.match(0)->link_stats(server)->queue_delay_us, 40'000);
  simulator.run_until(6000);
  EXPECT_NEAR(allowed(simulator, server, 0), 3800, 900);
  EXPECT_EQ(allowed(simulator, 0, server), 0);
  EXPECT_EQ(allowed(simulator, server, 1), 0);
  EXPECT_TRUE(simulator.match(server)->congested());
  EXPECT_TRUE(simulator.match(0)->congested());
  EXPECT_FALSE(simulator.match(1)->congested());
}

TEST(Congestion, FollowsALinkThatNarrowsAgain) {
  Scenario scenario = served(typical_link);
  scenario.incidents = {narrow(2000, server, 0, typical_link, 64),
                        narrow(6000, server, 0, typical_link, 16)};
  int samples = 0;
  int late = 0;
  for (scenario.seed = 1; scenario.seed <= 10; ++scenario.seed) {
    Simulator simulator = simulate(scenario, 60);
    for (int ms = 8500; ms < 12000; ms += 100, ++samples) {
      simulator.run_until(ms);
      late += simulator.queue_delay_ms(server, 0) > 150 ? 1 : 0;
    }
    EXPECT_NEAR(allowed(simulator, server, 0), 1900, 500);
    EXPECT_EQ(count_events(simulator, 0, EventKind::congested), 1);
  }
  EXPECT_LT(late, samples / 30);
}

TEST(Congestion, APolicerIsFoundByItsLossesAlone) {
  constexpr double bytes_per_ms = 4;
  Simulator simulator = simulate(served(typical_link), 60);
  simulator.run_until(2000);
  double paid_ms = 0;
  int packets = 0;
  int dropped = 0;
  simulator.filter([&](MachineId from, MachineId, std::span<const std::uint8_t> packet) {
    if (from != server) return true;
    const bool passes = paid_ms < simulator.now_ms() + 100;
    ++packets;
    dropped += passes ? 0 : 1;
    const double cost_ms = static_cast<double>(packet.size() + bench::header_bytes) / bytes_per_ms;
    if (passes) paid_ms = std::max(paid_ms, simulator.now_ms()) + cost_ms;
    return passes;
  });
  simulator.run_until(7000);
  packets = dropped = 0;
  simulator.run_until(17000);
  EXPECT_TRUE(simulator.match(0)->congested());
  EXPECT_LT(dropped, packets / 3);
}

TEST(Congestion, PeersThatMergeTheirInputsFinishInAgreement) {
  Scenario scenario{.options = {.players = 3, .ticks = 600, .spectators = 1}, .link = typical_link};
  scenario.link.kbps = 6;
  Simulator simulator = simulate(scenario);
  const testkit::Report report = simulator.run();
  EXPECT_TRUE(report.ok) << report.problem;
  for (const auto& machine : report.machines) EXPECT_EQ(machine.ending, testkit::Ending::finished);
  EXPECT_GT(count_events(simulator, 0, EventKind::congested), 0);
}

TEST(Congestion, CanBeSwitchedOff) {
  Scenario scenario = served(typical_link);
  scenario.options.congestion_control = false;
  scenario.incidents = {narrow(2000, server, 0, typical_link, 32)};
  Simulator simulator = simulate(scenario, 60);
  simulator.run_until(6000);
  EXPECT_GT(simulator.queue_delay_ms(server, 0), 150);
  EXPECT_EQ(allowed(simulator, server, 0), 0);
  EXPECT_EQ(count_events(simulator, server, EventKind::congested), 0);
}

TEST(Congestion, AClientThatTakesASeatAgainStartsWithNoLimit) {
  Scenario scenario = served(typical_link, 2);
  scenario.incidents = {narrow(1000, server, 0, typical_link, 32),
                        {.at_ms = 4000, .kind = Kind::leave},
                        become(4500, typical_link),
                        {.at_ms = 6000, .kind = Kind::rejoin}};
  Simulator simulator = simulate(scenario, 60);
  simulator.run_until(3900);
  EXPECT_TRUE(simulator.match(server)->congested());
  simulator.run_until(6600);
  EXPECT_TRUE(simulator.match(server)->link_stats(0)->connected);
  EXPECT_EQ(allowed(simulator, server, 0), 0);
  EXPECT_EQ(count_events(simulator, server, EventKind::relieved), 1);
}

void expect_no_alarm(const char* name, Scenario scenario, double limited_share = 0) {
  for (const Options& options : {Options{}, Options{.tick_rate = 20}, served().options}) {
    scenario.options = options;
    const MachineId other = options.mode == Mode::server ? server : 1;
    const bench::Alarms alarms = bench::count_alarms(scenario, 0, other, 30000);
    EXPECT_EQ(alarms.events, 0) << name;
    EXPECT_LE(alarms.limited_share, limited_share) << name;
  }
}

TEST(UnlimitedLink, IsNeverHeldBack) {
  expect_no_alarm("bad", {.link = bad_link});
  expect_no_alarm("jitter", {.link = {.rtt_ms = 300, .jitter_ms = 150, .duplicate = 0.3}});
  expect_no_alarm("drift", {.link = bad_link, .machines = {{.clock_rate = 1.03}}});
  expect_no_alarm("slow frames", {.link = typical_link, .machines = {{.frame_rate = 12.1}}});
  expect_no_alarm("freezes",
                  {.link = typical_link,
                   .incidents = {{.at_ms = 5000, .kind = Kind::freeze, .for_ms = 200},
                                 {.at_ms = 9000, .kind = Kind::freeze, .for_ms = 2000}}});
  expect_no_alarm("outage", {.link = typical_link,
                             .incidents = {become(5000, {.loss = 1}), become(7000, typical_link)}});
  expect_no_alarm("new routes", {.link = typical_link,
                                 .incidents = {become(5000, {500, 10, 0.02}), become(15000, {}),
                                               become(20000, {.rtt_ms = 200})}});
}

TEST(UnlimitedLink, IsNotHeldBackWhenLargeSnapshotsFollowTheLobbysSmallPackets) {
  Scenario scenario = served(bad_link);
  for (scenario.seed = 1; scenario.seed <= 12; ++scenario.seed)
    EXPECT_EQ(bench::count_alarms(scenario, 1500, server, 1800).limited_share, 0) << scenario.seed;
}

TEST(UnlimitedLink, HeavyLossCostsABriefTrialAndRaisesNoAlarm) {
  expect_no_alarm("lossy", {.link = {200, 30, 0.5}}, 0.25);
  expect_no_alarm("storm", {.link = typical_link, .incidents = {become(5000, {400, 50, 0.5})}},
                  0.25);
}

// Overwrites what an echo says of arrival, bytes and strain, if the packet has one.
void garble_echo(Octets& body, retcon::Random& random) {
  const auto read = [&](int first, int count) {
    int value = 0;
    for (int i = 0; i < count; ++i) value |= (body[(first + i) / 8] >> (first + i) % 8 & 1) << i;
    return value;
  };
  if (read(0, 2) != 0b11 || read(3, 1) != 0) return;
  const int first = 22 + std::max(read(16, 6) - 1, 0);
  const std::uint64_t lie = (random.next() & 0x0fffffff) | random.between(0, 2) << 28;
  for (int i = 0; i < 30; ++i) {
    std::uint8_t& byte = body[(first + i) / 8];
    const int bit = (first + i) % 8;
    byte = static_cast<std::uint8_t>((byte & ~(1 << bit)) | (lie >> i & 1) << bit);
  }
}

TEST(Congestion, AClientWhoseEchoesLieHarmsNobodyElse) {
  Simulator simulator = simulate(served(typical_link, 2), 20);
  Tagger tagger;
  retcon::Random random(1);
  simulator.filter([&](MachineId from, MachineId to, std::span<const std::uint8_t> packet) {
    if (tagger.overhear(from, to, packet) || from != 0) return true;
    Octets body = body_of(packet);
    garble_echo(body, random);
    EXPECT_TRUE(simulator.inject(from, to, tagger.packet(from, to, number_of(packet), body)));
    return false;
  });
  for (int ms = 1000; ms <= 20000; ms += 100) {
    simulator.run_until(ms);
    ASSERT_EQ(allowed(simulator, server, 1), 0);
  }
  EXPECT_EQ(simulator.match(server)->stats().invalid_packets, 0);
  EXPECT_GT(count_events(simulator, server, EventKind::congested), 0);
  EXPECT_LE(count_events(simulator, server, EventKind::congested), 20);
  EXPECT_TRUE(simulator.match(1)->link_stats(server)->connected);
}

// It waits for the verdict, however long a busy computer takes over it.
TEST(Congestion, IsFoundOnARealSocket) {
  const auto game = mixer::game();
  std::array matches{Match::create(game, {.machine = 0, .tick_rate = 240}).value(),
                     Match::create(game, {.machine = 1, .tick_rate = 240}).value()};
  std::array sockets{Udp::open("127.0.0.1:0").value(), Udp::open("127.0.0.1:0").value()};
  ASSERT_TRUE(sockets[0].add_peer(1, "127.0.0.1:" + std::to_string(sockets[1].port())));
  const std::int64_t give_up_us = Udp::now_us() + 60'000'000;
  while (!matches[1].congested() && Udp::now_us() < give_up_us) {
    if (matches[0].stats().tick > 30) {
      ASSERT_TRUE(sockets[0].impair({.kbps = 16}));
    }
    for (const int machine : {0, 1}) ASSERT_TRUE(sockets[machine].update(matches[machine]));
    sockets[0].wait_until(Udp::now_us() + 1000);
  }
  EXPECT_TRUE(matches[1].congested());
  EXPECT_GT(matches[0].link_stats(1)->allowed_bytes_per_second, 0);
  EXPECT_LT(matches[0].link_stats(1)->allowed_bytes_per_second, 3000);
}

}  // namespace
}  // namespace retcon::test
