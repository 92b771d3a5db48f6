// The bytes, replays, stalls and fairness of rollback among peers.
#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "samples.hpp"
#include "workloads.hpp"

namespace bench {
namespace {

using retcon::testkit::MachineReport;
using retcon::testkit::Report;
using retcon::testkit::Scenario;

struct PeerMatch {
  std::string name;
  Scenario scenario;
  bool analog = false;
};

std::vector<PeerMatch> peer_matches() {
  Scenario skew = scenario_on(typical_link);
  skew.machines = {{.id = 0, .clock_rate = 1.01}, {.id = 1, .start_ms = 83}};
  Scenario secure = scenario_on(typical_link);
  secure.secure = true;
  return {{"perfect", scenario_on(perfect_link)},
          {"typical", scenario_on(typical_link)},
          {"bad", scenario_on(bad_link)},
          {"four", scenario_on(typical_link, 4)},
          {"analog", scenario_on(typical_link), true},
          {"secure", secure},
          {"skew", skew}};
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
  retcon::testkit::Simulator simulator = simulate(scenario, game);
  return finish(simulator);
}

void note_peers(const std::string& key, const Report& report) {
  const auto others = static_cast<double>(report.machines.size() - 1);
  for (const MachineReport& machine : report.machines) {
    note(key + ".bytes", static_cast<double>(machine.stats.sent_bytes) / match_seconds);
    note(key + ".replayed", static_cast<double>(machine.stats.replayed_ticks));
    note(key + ".stalled", static_cast<double>(machine.stats.stalled_ticks));
    note("peers.packets", static_cast<double>(machine.stats.sent_packets) / match_ticks / others);
    note("peers.largest_packet", machine.stats.largest_packet_bytes);
    note("peers.seconds", machine.seconds);
  }
  const auto a = static_cast<double>(report.machines[0].stats.replayed_ticks);
  const auto b = static_cast<double>(report.machines[1].stats.replayed_ticks);
  note(key + ".imbalance", 100 * std::abs(a - b) / std::max(a + b, 1.0));
}

}  // namespace

void sample_peers(std::uint64_t seed) {
  for (auto& [name, scenario, analog] : peer_matches()) {
    scenario.seed = seed;
    note_peers("peers." + name, analog ? play(scenario, mixer::analog_game(), work_stick)
                                       : play(scenario, mixer::game(), mash_buttons));
  }
}

}  // namespace bench
