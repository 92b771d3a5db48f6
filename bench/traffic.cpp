// Prints the bytes, replays, stalls and fairness of peer rollback beside their targets, and fails
// if one is missed. All are counts in simulated time, so they are the same on any machine.
#include <CLI/CLI.hpp>
#include <algorithm>
#include <cmath>
#include <optional>
#include <stdexcept>
#include <string_view>

#include "figure.hpp"
#include "retcon/testkit/simulator.hpp"
#include "workloads.hpp"

namespace bench {
namespace {

using retcon::testkit::MachineReport;
using retcon::testkit::Report;
using retcon::testkit::Scenario;

struct Workload {
  std::string_view name;
  Scenario scenario;
  bool analog = false;
  std::optional<double> bytes_per_second = {};
  std::optional<double> resimulated = {};
  std::optional<double> stalled = {};
  std::optional<double> imbalance_percent = {};
};

std::vector<Workload> workloads() {
  Scenario skew = scenario_on(typical_link);
  skew.machines = {{.id = 0, .clock_rate = 1.01}, {.id = 1, .start_ms = 83}};
  Scenario secure = scenario_on(typical_link);
  secure.secure = true;
  // Bytes must not be bought with delay: at most this times what other libraries replay.
  const double slack = 1.15;
  return {{"perfect", scenario_on(perfect_link), false, 600},
          {"typical", scenario_on(typical_link), false, 800, 455 * slack},
          {"bad", scenario_on(bad_link), false, 950, 1300 * slack, 2},
          {"four", scenario_on(typical_link, 4), false, 2400},
          {"analog", scenario_on(typical_link), true, 1650, 4600 * slack},
          {"secure", secure, false, 2100, 455 * slack},
          {.name = "skew", .scenario = skew, .imbalance_percent = 10}};
}

template <class Input>
Report play(const Scenario& scenario, retcon::Game<Input> game,
            std::vector<Input> (*script)(Random&)) {
  std::vector<std::vector<Input>> inputs;
  for (int player = 0; player < scenario.options.players; ++player) {
    Random random(scenario.seed, 100 + player);
    inputs.push_back(script(random));
  }
  game.sample([&](int player, retcon::Tick tick) { return inputs[player][tick]; });
  Report report = retcon::testkit::Simulator::create(scenario, game).value().run();
  if (!report.ok) throw std::runtime_error(report.problem);
  return report;
}

struct Figures {
  Figure bytes, packets, largest, resimulated, stalled, seconds, imbalance;

  void add(const Report& report) {
    const auto peers = static_cast<double>(report.machines.size() - 1);
    for (const MachineReport& machine : report.machines) {
      bytes.add(static_cast<double>(machine.stats.sent_bytes) / match_seconds);
      packets.add(static_cast<double>(machine.stats.sent_packets) / match_ticks / peers);
      largest.add(machine.stats.largest_packet_bytes);
      resimulated.add(static_cast<double>(machine.stats.replayed_ticks));
      stalled.add(static_cast<double>(machine.stats.stalled_ticks));
      seconds.add(machine.seconds);
    }
    const auto a = static_cast<double>(report.machines[0].stats.replayed_ticks);
    const auto b = static_cast<double>(report.machines[1].stats.replayed_ticks);
    imbalance.add(100 * std::abs(a - b) / std::max(a + b, 1.0));
  }
};

bool measure(Workload workload, int first_seed, int seeds) {
  Figures figures;
  for (int seed = first_seed; seed < first_seed + seeds; ++seed) {
    workload.scenario.seed = seed;
    figures.add(workload.analog ? play(workload.scenario, mixer::analog_game(), work_stick)
                                : play(workload.scenario, mixer::game(), mash_buttons));
  }
  print_heading(workload.name);
  const std::initializer_list<bool> met{
      print_row("bytes a second", figures.bytes, workload.bytes_per_second),
      print_row("packets a tick to each peer", figures.packets, 1.1),
      print_row("largest packet, bytes", figures.largest, RETCON_MAX_DATAGRAM_BYTES),
      print_row("steps replayed", figures.resimulated, workload.resimulated),
      print_row("ticks stalled", figures.stalled, workload.stalled),
      print_row("seconds", figures.seconds, match_seconds * 1.02 + 2),
      print_row("imbalance of replays, %", figures.imbalance, workload.imbalance_percent)};
  return std::ranges::count(met, false) == 0;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  CLI::App app("Measures peer rollback's traffic and fairness, per peer.");
  int seeds = 20;
  int first_seed = 1;
  app.add_option("--seeds", seeds, "How many seeds to run")->check(CLI::Range(1, 100000));
  app.add_option("--first-seed", first_seed)->check(CLI::Range(0, 1000000000));
  CLI11_PARSE(app, argc, argv);

  bool met = true;
  for (const bench::Workload& workload : bench::workloads()) {
    met = bench::measure(workload, first_seed, seeds) && met;
  }
  return met ? 0 : 1;
}
