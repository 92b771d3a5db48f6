// Whole matches in the simulator, with `secure`.
#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "ends.hpp"
#include "mixer/mixer.hpp"
#include "retcon/testkit/simulator.hpp"

namespace retcon::secure_test {
namespace {

using testkit::Incident;
using testkit::Report;
using testkit::Scenario;
using testkit::Simulator;

Scenario secure_scenario(Mode mode) {
  return {.options = {.mode = mode, .players = 3, .ticks = 240, .spectators = 1},
          .link = {.rtt_ms = 100, .jitter_ms = 30, .loss = 0.05, .duplicate = 0.05},
          .secure = true};
}

Simulator simulate(const Scenario& scenario) {
  auto game = mixer::game({}, scenario.options.mode);
  game.sample([](int player, Tick tick) {
    return mixer::Buttons{static_cast<std::uint16_t>(tick / 7 * (player + 1))};
  });
  return Simulator::create(scenario, game).value();
}

void expect_all_finished(const Report& report) {
  EXPECT_TRUE(report.ok) << report.problem;
  for (const testkit::MachineReport& machine : report.machines) {
    EXPECT_EQ(machine.ending, testkit::Ending::finished) << machine.id;
  }
}

using Traffic = std::map<MachineId, std::vector<Bytes>>;

Report run_and_tap(const Scenario& scenario, Traffic& traffic) {
  Simulator simulator = simulate(scenario);
  simulator.filter([&](MachineId from, MachineId /*to*/, std::span<const std::uint8_t> packet) {
    traffic[from].emplace_back(packet.begin(), packet.end());
    return true;
  });
  return simulator.run();
}

TEST(SecureMatch, EveryModeFinishesAndReportsWhatWasOnTheWire) {
  for (const Mode mode : {Mode::peers, Mode::lockstep, Mode::relay, Mode::server}) {
    Traffic traffic;
    const Report report = run_and_tap(secure_scenario(mode), traffic);
    expect_all_finished(report);
    for (const testkit::MachineReport& machine : report.machines) {
      std::int64_t bytes = 0;
      std::int64_t largest = 0;
      for (const Bytes& packet : traffic[machine.id]) {
        ASSERT_EQ(packet[0] >> 4, 1);
        bytes += std::ssize(packet);
        largest = std::max<std::int64_t>(largest, std::ssize(packet));
      }
      EXPECT_EQ(machine.stats.sent_bytes, bytes);
      EXPECT_EQ(machine.stats.sent_packets, std::ssize(traffic[machine.id]));
      EXPECT_EQ(machine.stats.largest_packet_bytes, largest);
    }
  }
}

TEST(SecureMatch, TheSeedDecidesEveryByte) {
  Scenario scenario = secure_scenario(Mode::peers);
  std::array<Traffic, 3> runs;
  run_and_tap(scenario, runs[0]);
  run_and_tap(scenario, runs[1]);
  ++scenario.seed;
  run_and_tap(scenario, runs[2]);
  EXPECT_TRUE(runs[0] == runs[1]);
  EXPECT_NE(runs[0][0][0], runs[2][0][0]);
}

TEST(SecureMatch, SurvivesAFreezeACutAndARejoin) {
  for (const Mode mode : {Mode::peers, Mode::relay, Mode::server}) {
    Scenario scenario = secure_scenario(mode);
    scenario.options.ticks = 720;
    scenario.options.timeout_ms = 3000;
    scenario.options.state_transfer = mode != Mode::server;
    const MachineId sender = mode == Mode::peers ? 0 : server;
    scenario.incidents = {
        {.at_ms = 1500, .kind = Incident::Kind::freeze, .machine = 0, .for_ms = 1500},
        {.at_ms = 3500, .kind = Incident::Kind::cut, .machine = sender, .to = 1},
        {.at_ms = 5000, .kind = Incident::Kind::heal, .machine = sender, .to = 1},
        {.at_ms = 6000, .kind = Incident::Kind::kill, .machine = 2},
        {.at_ms = 6500, .kind = Incident::Kind::rejoin, .machine = 2}};
    SCOPED_TRACE(static_cast<int>(mode));
    expect_all_finished(simulate(scenario).run());
  }
}

// Each packet comes back later as it was, damaged, cut short, reflected and from nowhere.
TEST(SecureMatch, AFloodOfCopiesChangesNothing) {
  Scenario scenario = secure_scenario(Mode::peers);
  scenario.link = {.rtt_ms = 40};
  const Report calm = simulate(scenario).run();

  Simulator simulator = simulate(scenario);
  std::vector<std::tuple<MachineId, MachineId, Bytes>> seen;
  simulator.filter([&](MachineId from, MachineId to, std::span<const std::uint8_t> packet) {
    seen.emplace_back(from, to, Bytes(packet.begin(), packet.end()));
    return true;
  });
  for (double ms = 500; simulator.run_until(ms); ms += 500) {
    auto arrived = std::exchange(seen, {});
    simulator.run_until(ms + 100);
    for (auto& [from, to, packet] : arrived) {
      const auto inject = [&](MachineId as, MachineId into, std::span<const std::uint8_t> bytes) {
        EXPECT_TRUE(simulator.inject(as, into, bytes));
      };
      inject(from, to, packet);
      inject(no_machine, to, packet);
      inject(to, from, packet);
      inject(from, to, std::span(packet).first(packet.size() - 1));
      packet[packet.size() / 2] ^= 1;
      inject(from, to, packet);
    }
  }
  const Report flooded = simulator.report();
  expect_all_finished(flooded);
  for (std::size_t i = 0; i < calm.machines.size(); ++i) {
    const Stats& before = calm.machines[i].stats;
    const Stats& after = flooded.machines[i].stats;
    EXPECT_GT(after.invalid_packets, before.invalid_packets + 100);
    EXPECT_EQ(after.confirmed_hash, before.confirmed_hash);
    EXPECT_EQ(after.received_packets, before.received_packets);
    EXPECT_EQ(after.replayed_ticks, before.replayed_ticks);
  }
}

}  // namespace
}  // namespace retcon::secure_test
