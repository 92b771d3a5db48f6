#include "physics/comparison.hpp"

#include <array>
#include <memory>

#include "retcon/testkit/simulator.hpp"

namespace physics {
namespace {

constexpr int input_delay_ticks = 2;

retcon::Result<> play_among_peers(const Setup& setup, Comparison& comparison) {
  retcon::testkit::Scenario scenario;
  scenario.options.players = players;
  scenario.options.ticks = setup.ticks;
  scenario.options.input_delay_ticks = input_delay_ticks;
  scenario.seed = setup.seed;
  scenario.link = {.rtt_ms = 120, .jitter_ms = 20, .loss = 0.1};

  std::array<std::shared_ptr<Simulation>, players> peers;
  auto simulator =
      retcon::testkit::Simulator::create(scenario, [&](const retcon::Options& options) {
        return Simulation::create(setup).and_then([&](const std::shared_ptr<Simulation>& made) {
          peers[options.machine] = made;
          return retcon::Match::create(made->game(), options);
        });
      });
  if (!simulator) return tl::make_unexpected(simulator.error());
  const retcon::testkit::Report report = simulator->run();
  for (int i = 0; i < players; ++i) {
    if (!peers[i]->status()) return peers[i]->status();
    comparison.peer_hashes.push_back(peers[i]->hash());
    comparison.peer_stats.push_back(report.machines[i].stats);
  }
  if (report.ok) return {};
  return tl::make_unexpected(retcon::Error{RETCON_INVALID_GAME, report.problem});
}

retcon::Result<> play_offline(const Setup& setup, Comparison& comparison) {
  return Simulation::create(setup).and_then([&](const std::shared_ptr<Simulation>& alone) {
    for (retcon::Tick tick = 0; tick < setup.ticks; ++tick) {
      std::array<Input, players> inputs{};
      for (int player = 0; player < players && tick >= input_delay_ticks; ++player) {
        inputs[player] = bot_input(setup.seed, player, tick - input_delay_ticks);
      }
      alone->step(inputs);
    }
    comparison.offline_hash = alone->hash();
    comparison.heap = alone->heap_stats();
    return alone->status();
  });
}

}  // namespace

retcon::Result<Comparison> compare_with_offline(const Setup& setup) {
  Comparison comparison;
  return play_among_peers(setup, comparison)
      .and_then([&] { return play_offline(setup, comparison); })
      .map([&] { return comparison; });
}

}  // namespace physics
