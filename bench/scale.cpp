// What the last ticks of a match cost, and what its machines reserve, at a given size.
#include <valgrind/callgrind.h>

#include <array>
#include <deque>
#include <stdexcept>
#include <vector>

#include "retcon/testkit/bot.hpp"
#include "samples.hpp"
#include "workloads.hpp"

namespace bench {
namespace {

constexpr int scale_tick_rate = 30;
constexpr double scale_tick_ms = 1000.0 / scale_tick_rate;
constexpr std::size_t usual_region_words = 8192;
constexpr std::size_t words_in_a_run = 32;

template <int Scale>
struct Drifter {
  std::array<float, 3 * Scale> values;
};

using Terrain = std::vector<std::uint64_t>;

// Each value turns about once a second, and is drawn back towards zero.
template <int Scale>
void drift(retcon::World& world, retcon::Tick tick) {
  std::uint64_t number = 0;
  for (const auto drifter : world.each<Drifter<Scale>>()) {
    for (float& value : drifter->values) {
      ++number;
      const std::uint64_t draw = mixer::mix(number << 32 | (tick + number) / scale_tick_rate);
      value += static_cast<float>(static_cast<std::int8_t>(draw)) / 1000 - value / 1000;
    }
  }
}

// Rewrites 2% of it.
void erode(Terrain& terrain, retcon::Step<mixer::Buttons>& step) {
  const std::size_t runs = terrain.size() / words_in_a_run;
  Random random(step.tick(), step.input(0).buttons ^ step.input(1).buttons);
  for (std::size_t left = runs / 50; left > 0; --left) {
    std::uint64_t* run = &terrain[random.next() % runs * words_in_a_run];
    for (std::size_t word = 0; word < words_in_a_run; ++word) run[word] = random.next();
  }
}

// Peers also have a region, which `terrain` then is.
template <int Scale>
retcon::Game<mixer::Buttons> drifting_game(int entities, Terrain& terrain) {
  retcon::Game<mixer::Buttons> game("drifting");
  game.input(retcon::field("buttons", &mixer::Buttons::buttons));
  game.entity<Drifter<Scale>>("drifter", entities,
                              retcon::field("values", &Drifter<Scale>::values).precision(0.001));
  if (!terrain.empty()) game.region("terrain", terrain.data(), terrain.size() * sizeof terrain[0]);
  game.setup([entities](retcon::World& world, int /*players*/) {
    for (int i = 0; i < entities; ++i) world.spawn(Drifter<Scale>{});
  });
  game.sample([](int player, retcon::Tick tick) {
    return mixer::Buttons{
        static_cast<std::uint16_t>(retcon::testkit::Bot(1, player).at(tick).next())};
  });
  game.step([&terrain](retcon::World& world, retcon::Step<mixer::Buttons>& step) {
    CALLGRIND_TOGGLE_COLLECT;
    drift<Scale>(world, step.tick());
    if (!terrain.empty()) erode(terrain, step);
    CALLGRIND_TOGGLE_COLLECT;
  });
  return game;
}

// The frames of the guests, who are clients or spectators, fall half way between the others', so
// that the two can be counted apart.
retcon::testkit::Scenario scenario_of(const MatchSize& size) {
  retcon::testkit::Scenario scenario{
      .options = {.mode = size.served ? retcon::Mode::server : retcon::Mode::peers,
                  .players = size.served ? size.clients : 2,
                  .tick_rate = scale_tick_rate,
                  .ticks = retcon::Tick{size.seconds + 1} * scale_tick_rate,
                  .spectators = size.served ? 0 : size.clients,
                  .key_frame_ticks = size.counted_ticks},
      .link = typical_link,
      .record = size.recorded};
  for (int guest = 0; guest < size.clients; ++guest) {
    scenario.machines.push_back(
        {.id = size.served ? guest : 2 + guest, .start_ms = scale_tick_ms / 2});
  }
  return scenario;
}

}  // namespace

void sample_scale(const MatchSize& size) {
  const retcon::Tick end_tick = retcon::Tick{size.seconds} * scale_tick_rate;
  const retcon::Tick first_tick = end_tick - size.counted_ticks;
  if (size.clients < 1 || size.counted_ticks < 1 || first_tick < 2 * scale_tick_rate) {
    throw std::runtime_error("a match needs a client, two seconds, and then a tick to count");
  }
  std::deque<Terrain> terrains;
  const retcon::testkit::Simulator::MatchFactory create = [&](const retcon::Options& options) {
    const std::size_t words = usual_region_words * (size.large_state ? 10 : 1);
    Terrain& terrain = terrains.emplace_back(size.served ? 0 : words);
    const auto declare = size.large_state ? drifting_game<10> : drifting_game<1>;
    return retcon::Match::create(declare(size.entities, terrain), options);
  };
  auto simulator = simulate(scenario_of(size), create);
  // A game would write its recording to a file, and the simulator's copy would grow in bursts.
  simulator.after_update([](retcon::MachineId /*machine*/, retcon::Match& match) {
    while (!match.next_recorded().empty()) {
    }
  });

  const auto run_to = [&](retcon::Tick tick, double part) {
    simulator.run_until((static_cast<double>(tick) + part) * scale_tick_ms);
  };
  run_to(first_tick, -0.25);
  CALLGRIND_START_INSTRUMENTATION;
  CALLGRIND_ZERO_STATS;
  for (retcon::Tick tick = first_tick; tick < end_tick; ++tick) {
    run_to(tick, 0.25);
    CALLGRIND_DUMP_STATS_AT("hosts");
    run_to(tick, 0.75);
    CALLGRIND_DUMP_STATS_AT("guests");
  }
  CALLGRIND_STOP_INSTRUMENTATION;
  finish(simulator);

  const auto reserved = [&](retcon::MachineId id) {
    return static_cast<double>(simulator.match(id)->stats().memory_bytes);
  };
  note("host.memory", reserved(size.served ? retcon::server : 0));
  note("guest.memory", reserved(size.served ? 0 : 2));
}

}  // namespace bench
