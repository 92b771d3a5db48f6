#include "retcon/testkit/simulator.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>
#include <vector>

#include "mixer/mixer.hpp"
#include "retcon/testkit/bot.hpp"

namespace retcon::testkit {
namespace {

using testing::HasSubstr;
using Kind = Incident::Kind;

Scenario typical() {
  return {.options = {.ticks = 300, .input_delay_ticks = 2},
          .link = {.rtt_ms = 100, .jitter_ms = 10, .loss = 0.02}};
}

Scenario served(int players) {
  Scenario scenario = typical();
  scenario.options = {.mode = Mode::server, .players = players, .ticks = 300};
  return scenario;
}

Game<mixer::Buttons> played_by_bots(Mode mode = Mode::peers, mixer::Faults faults = {}) {
  return mixer::game(faults, mode).sample([](int player, Tick tick) {
    return mixer::Buttons{static_cast<std::uint16_t>(Bot(1, player).at(tick).next())};
  });
}

Simulator simulate(const Scenario& scenario) {
  return Simulator::create(scenario, played_by_bots(scenario.options.mode)).value();
}

TEST(Simulator, ReportsPlayersThenSpectatorsThenTheRelay) {
  Scenario scenario = typical();
  scenario.options.mode = Mode::relay;
  scenario.options.players = 3;
  scenario.options.player_machines = {0, 1, 0};
  scenario.options.spectators = 1;
  const Report report = simulate(scenario).run();
  EXPECT_TRUE(report.ok) << report.problem;
  std::vector<std::pair<MachineId, Role>> listed;
  for (const MachineReport& machine : report.machines) {
    listed.emplace_back(machine.id, machine.role);
    EXPECT_EQ(machine.ending, Ending::finished);
    EXPECT_EQ(machine.stats.confirmed_tick, 299);
  }
  EXPECT_EQ(
      listed,
      (decltype(listed){
          {0, Role::player}, {1, Role::player}, {2, Role::spectator}, {server, Role::server}}));
}

TEST(Simulator, ASeedFixesEveryPacketHoweverTheRunIsDivided) {
  const auto packets = [](std::uint64_t seed, double stride_ms) {
    Scenario scenario = typical();
    scenario.seed = seed;
    Simulator simulator = simulate(scenario);
    std::vector<std::pair<double, std::vector<std::uint8_t>>> sent;
    simulator.filter([&](MachineId, MachineId, std::span<const std::uint8_t> bytes) {
      sent.emplace_back(simulator.now_ms(), std::vector(bytes.begin(), bytes.end()));
      return true;
    });
    while (simulator.run_until(simulator.now_ms() + stride_ms)) {
    }
    return sent;
  };
  EXPECT_EQ(packets(1, 7), packets(1, 1e6));
  EXPECT_NE(packets(1, 7), packets(2, 7));
}

TEST(Simulator, UpdatesEachMachineAtItsOwnRateUnlessItIsFrozen) {
  Scenario scenario = typical();
  scenario.machines = {{.id = 0, .clock_rate = 1.1, .frame_rate = 100}, {.id = 1, .start_ms = 500}};
  scenario.incidents = {{.at_ms = 1000, .kind = Kind::freeze, .machine = 1, .for_ms = 500}};
  Simulator simulator = simulate(scenario);
  std::map<MachineId, int> frames;
  simulator.before_update([&](MachineId id, Match&) { ++frames[id]; });
  EXPECT_TRUE(simulator.run_until(1999));
  EXPECT_EQ(simulator.now_ms(), 1999);
  EXPECT_EQ(frames, (std::map<MachineId, int>{{0, 220}, {1, 60}}));
}

TEST(Simulator, AGameCanSetInputAndCarryOutTasksInTheHooks) {
  struct Total {
    std::uint32_t sum;
  };
  Game<mixer::Buttons> game;
  game.input(field("buttons", &mixer::Buttons::buttons))
      .entity<Total>("total", 1, field("sum", &Total::sum))
      .setup([](World& world, int) { world.spawn(Total{}); });
  Simulator simulator = Simulator::create(typical(), game).value();
  simulator.before_update(
      [](MachineId, Match& match) { EXPECT_TRUE(match.set_input(mixer::Buttons{3})); });
  simulator.after_update([](MachineId, Match& match) {
    while (const auto task = match.next_task()) {
      if (task->kind() != Task::Kind::step) continue;
      task->world().first<Total>()->sum += task->step<mixer::Buttons>().input(1).buttons;
    }
  });
  EXPECT_TRUE(simulator.run().ok);
  EXPECT_EQ(simulator.match(0)->state().first<Total>()->sum, 3 * 298);

  const Report neglected = Simulator::create(typical(), game)->run();
  EXPECT_THAT(neglected.problem, HasSubstr("a call failed on machine"));
}

TEST(Simulator, ChangesApplyToARunThatIsUnderWay) {
  Simulator simulator = simulate(typical());
  simulator.run_until(1000);
  EXPECT_TRUE(simulator.inject(no_machine, 0, std::array<std::uint8_t, 9>{}));
  EXPECT_TRUE(simulator.set_link({.rtt_ms = 20}));
  simulator.run_until(4000);
  EXPECT_EQ(simulator.match(0)->stats().invalid_packets, 1);
  EXPECT_LT(simulator.match(0)->link_stats(1)->rtt_us, 70'000);

  EXPECT_TRUE(simulator.schedule({.at_ms = 0, .kind = Kind::kill, .machine = 1}));
  const Report report = simulator.run();
  EXPECT_TRUE(report.ok) << report.problem;
  EXPECT_EQ(report.machines[1].ending, Ending::killed);
  EXPECT_EQ(report.machines[1].seconds, 4);
}

TEST(Simulator, IncidentsChangeOneDirectionOrAll) {
  Scenario scenario = typical();
  scenario.incidents = {{.at_ms = 1000, .kind = Kind::set_link, .to = 1, .link = {.kbps = 1}},
                        {.at_ms = 1500, .kind = Kind::set_all_links, .link = {.rtt_ms = 20}}};
  Simulator simulator = simulate(scenario);
  simulator.run_until(1100);
  EXPECT_GT(simulator.queue_delay_ms(0, 1), 100);
  EXPECT_EQ(simulator.queue_delay_ms(1, 0), 0);
  EXPECT_EQ(simulator.queue_delay_ms(0, server), 0);
  simulator.run_until(4500);
  EXPECT_EQ(simulator.queue_delay_ms(0, 1), 0);
  EXPECT_LT(simulator.match(0)->link_stats(1)->rtt_us, 70'000);
}

TEST(Simulator, AMachineKilledAfterItsMatchEndedHasFinished) {
  Simulator simulator = simulate(typical());
  while (simulator.match(0)->phase() != Phase::finished) {
    ASSERT_TRUE(simulator.run_until(simulator.now_ms() + 1));
  }
  const double ended_ms = simulator.now_ms();
  EXPECT_TRUE(simulator.schedule({.at_ms = ended_ms + 20, .kind = Kind::kill, .machine = 0}));
  const Report report = simulator.run();
  EXPECT_EQ(report.machines[0].ending, Ending::finished);
  EXPECT_NEAR(report.machines[0].seconds, ended_ms / 1000, 0.001);
}

TEST(Simulator, GivesUpOnAMatchThatWouldWaitForEver) {
  Scenario scenario = typical();
  scenario.seed = 77;
  scenario.options.connect_timeout_ms = 0;
  Simulator simulator = simulate(scenario);
  simulator.filter([](MachineId, MachineId, std::span<const std::uint8_t>) { return false; });
  const Report report = simulator.run();
  EXPECT_FALSE(report.ok);
  EXPECT_EQ(report.problem, "machine 0 did not finish (seed 77)");
}

TEST(Simulator, SkipsYearsOfWaitingToAnIncidentThatMayHelp) {
  Scenario scenario = typical();
  scenario.options.connect_timeout_ms = 0;
  scenario.incidents = {{.at_ms = 0, .kind = Kind::cut, .machine = 0, .to = 1},
                        {.at_ms = 1e11, .kind = Kind::heal, .machine = 0, .to = 1}};
  const Report report = simulate(scenario).run();
  EXPECT_TRUE(report.ok) << report.problem;
  EXPECT_GT(report.machines[0].seconds, 1e8);
}

TEST(Simulator, GivesEachMachineItsOwnNonceAndPassesOnTheFactorysError) {
  std::set<std::uint64_t> nonces;
  const auto simulator = Simulator::create(typical(), [&](Options options) {
    nonces.insert(options.nonce);
    if (options.machine == 1) options.max_prediction_ticks = -5;
    return Match::create(mixer::game(), options);
  });
  ASSERT_FALSE(simulator);
  EXPECT_THAT(simulator.error().message, HasSubstr("max_prediction_ticks"));
  EXPECT_EQ(nonces.size(), 2);
}

TEST(Simulator, FramesComeInOrderOfTimeThenOfMachine) {
  Scenario scenario = served(11);
  scenario.options.ticks = 60;
  scenario.machines = {{.id = 2, .frame_rate = 144}, {.id = 7, .clock_rate = 0.9, .start_ms = 50}};
  scenario.incidents = {{.at_ms = 500, .kind = Kind::freeze, .machine = 4, .for_ms = 200},
                        {.at_ms = 600, .kind = Kind::kill, .machine = 5}};
  Simulator simulator = simulate(scenario);
  std::vector<std::pair<double, MachineId>> frames;
  simulator.before_update([&](MachineId id, Match&) {
    frames.emplace_back(simulator.now_ms(), id == server ? 11 : id);
  });
  simulator.run_until(999);
  EXPECT_TRUE(std::ranges::is_sorted(frames));
  std::map<MachineId, int> counts;
  for (const auto& [at_ms, id] : frames) ++counts[id];
  EXPECT_THAT(counts, testing::IsSupersetOf(std::map<MachineId, int>{
                          {0, 60}, {2, 144}, {4, 48}, {5, 36}, {7, 52}, {11, 60}}));
}

TEST(Simulator, AServerAwaitsEachClientWithAPlayerAndNoJoin) {
  Scenario scenario = served(4);
  scenario.options.player_machines = {server, 0, 1, 2};
  scenario.options.spectators = 1;
  scenario.incidents = {{.at_ms = 2000, .kind = Kind::join, .machine = 1}};
  EXPECT_EQ(machines_of(scenario.options), (std::vector<MachineId>{0, 1, 2, 3, server}));
  EXPECT_EQ(awaited_machines_of(scenario), (std::vector<MachineId>{0, 2}));

  const Report report = simulate(scenario).run();
  EXPECT_TRUE(report.ok) << report.problem;
  std::map<int, bool> from_the_start;
  for (const LoggedEvent& event : report.machines.back().events) {
    if (event.kind == EventKind::joined) from_the_start[event.player] = event.tick == 0;
  }
  EXPECT_EQ(from_the_start, (std::map<int, bool>{{0, true}, {1, true}, {2, false}, {3, true}}));

  scenario.options.awaited_machines = {3};
  EXPECT_EQ(awaited_machines_of(scenario), std::vector<MachineId>{3});
}

TEST(Simulator, ARejoinMakesANewMatchAndKeepsTheEventsOfTheOld) {
  Scenario scenario = served(2);
  scenario.incidents = {{.at_ms = 1000, .kind = Kind::leave, .machine = 1}};
  std::set<std::uint64_t> nonces;
  Simulator simulator = Simulator::create(scenario, [&](const Options& options) {
                          nonces.insert(options.nonce);
                          return Match::create(played_by_bots(Mode::server), options);
                        }).value();
  simulator.run_until(2000);
  EXPECT_EQ(simulator.report().machines[1].ending, Ending::left);
  EXPECT_FALSE(simulator.schedule({.kind = Kind::join, .machine = 1}));
  EXPECT_TRUE(simulator.schedule({.kind = Kind::rejoin, .machine = 1}));

  const Report report = simulator.run();
  EXPECT_TRUE(report.ok) << report.problem;
  EXPECT_EQ(report.machines[1].ending, Ending::finished);
  EXPECT_LT(report.machines[1].seconds, 4);
  EXPECT_EQ(nonces.size(), 4);
  EXPECT_EQ(std::ranges::count(simulator.events(1), EventKind::started, &LoggedEvent::kind), 2);
}

TEST(Simulator, LogsOnlyTheFirstCorrections) {
  Scenario scenario = served(1);
  scenario.options.ticks = 2 * max_logged_corrections;
  Simulator simulator =
      Simulator::create(scenario, [](const Options& options) {
        const Tick leak_at_tick = options.machine == server ? mixer::never : 0;
        return Match::create(played_by_bots(Mode::server, {.leak_at_tick = leak_at_tick}), options);
      }).value();
  EXPECT_GT(simulator.run().machines[0].stats.corrections, max_logged_corrections);
  const auto is_correction = [](const LoggedEvent& event) {
    return event.entity != 0 && event.entity_type == "mixer" && event.field == "state" &&
           event.amount > 0;
  };
  EXPECT_EQ(std::ranges::count_if(simulator.events(0), is_correction), max_logged_corrections);
}

template <class Part>
void expect_refused(Part Scenario::*part, const char* cause, const Part& value) {
  Scenario scenario;
  scenario.*part = value;
  const auto simulator = Simulator::create(scenario, mixer::game());
  ASSERT_FALSE(simulator) << cause;
  EXPECT_THAT(simulator.error().message, HasSubstr(cause));
}

TEST(Simulator, NamesWhatIsWrongWithAScenario) {
  expect_refused(&Scenario::options, "options.players must be from 1 to 8", {.players = 1 << 30});
  expect_refused(&Scenario::options, "options.player_machines", {.player_machines = {0, -4}});
  expect_refused(&Scenario::options, "options.tick_rate", {.tick_rate = 0});
  expect_refused(&Scenario::options, "options.spectators", {.spectators = -1});
  expect_refused(&Scenario::link, "link.loss", {.loss = NAN});
  expect_refused(&Scenario::overrides, "overrides[0].to is the server", {{0, server}});
  expect_refused(&Scenario::overrides, "overrides[1].to repeats", {{0, 1}, {0, 1}});
  expect_refused(&Scenario::overrides, "overrides[0].link.rtt_ms", {{0, 1, {.rtt_ms = -1}}});
  expect_refused(&Scenario::machines, "machines[0].id is machine 2", {{.id = 2}});
  expect_refused(&Scenario::machines, "machines[1].id repeats", {{.id = 1}, {.id = 1}});
  expect_refused(&Scenario::machines, "machines[0].clock_rate", {{.clock_rate = 0}});
  expect_refused(&Scenario::machines, "machines[0].start_ms", {{.start_ms = INFINITY}});
  expect_refused(&Scenario::machines, "machines[0].frame_rate", {{.frame_rate = -60}});
  expect_refused(&Scenario::incidents, "incidents[0].at_ms", {{.at_ms = NAN, .to = 1}});
  expect_refused(&Scenario::incidents, "incidents[0].to must differ", {{.kind = Kind::heal}});
  expect_refused(&Scenario::incidents, "for_ms", {{.kind = Kind::freeze, .for_ms = 1e9}});
  expect_refused(&Scenario::incidents, "ticks", {{.kind = Kind::set_input_delay, .ticks = 256}});
  expect_refused(&Scenario::incidents, "incidents[0].link.kbps",
                 {{.kind = Kind::set_all_links, .link = {.kbps = -1}}});
  expect_refused(&Scenario::incidents, "join needs server mode", {{.kind = Kind::join}});
  expect_refused(&Scenario::incidents, "rejoin needs server mode", {{.kind = Kind::rejoin}});
  expect_refused(&Scenario::options, "from 1 to 1024", {.mode = Mode::server, .players = 1025});
}

TEST(Simulator, RefusesBadChangesToARun) {
  Simulator simulator = simulate(typical());
  EXPECT_FALSE(simulator.schedule({.kind = Kind::kill, .machine = 2}));
  EXPECT_FALSE(simulator.set_link({.duplicate = 2}));
  EXPECT_FALSE(simulator.inject(0, server, {}));
  EXPECT_EQ(simulator.match(2), nullptr);
}

}  // namespace
}  // namespace retcon::testkit
