// Prints what snapshots cost and how prediction and display feel beside their targets, and fails if
// one is missed. All are counts in simulated time.
#include <fmt/core.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <bit>
#include <cmath>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string_view>
#include <utility>
#include <vector>

#include "bench_motion.hpp"
#include "figure.hpp"
#include "retcon/testkit/bot.hpp"
#include "retcon/testkit/simulator.hpp"
#include "tracks/tracks.hpp"
#include "workloads.hpp"

namespace bench {
namespace {

using retcon::Tick;
using retcon::testkit::Simulator;
using retcon::tool::Motion;
using retcon::tool::Pose;

constexpr Impairment lossy_link{.rtt_ms = 100, .jitter_ms = 10, .loss = 0.05};
constexpr int header_bytes = 28;
constexpr int entities = 500;
constexpr int snapshots = 600;
constexpr int snapshot_rate = 20;

struct Seeds {
  int first = 1;
  int count = 2;
};

// Late inputs and uneven frames are rare, so it takes many matches to say how rare.
constexpr int matches_per_seed = 10;

std::uint64_t seed_of(const Seeds& seeds, int match) {
  return std::uint64_t{matches_per_seed} * seeds.first + match;
}

template <class Input>
Simulator simulate(const retcon::testkit::Scenario& scenario, const retcon::Game<Input>& game) {
  auto simulator = Simulator::create(scenario, game);
  if (!simulator) throw std::runtime_error(simulator.error().message);
  return std::move(*simulator);
}

void finish(Simulator& simulator) {
  const retcon::testkit::Report report = simulator.run();
  if (!report.ok) throw std::runtime_error(report.problem);
}

bool all(std::initializer_list<bool> met) { return std::ranges::count(met, false) == 0; }

struct Workload {
  std::string_view name;
  Motion (*move)(const retcon::tool::Crowd&);
  double perfect_kilobytes;
  double lossy_kilobytes;
};

std::shared_ptr<const tracks::Recording> recording_of(const Motion& motion, bool turns) {
  auto recording = std::make_shared<tracks::Recording>();
  for (const std::vector<Pose>& poses : motion) {
    tracks::Line& line = recording->lines.emplace_back();
    for (const Pose& pose : poses) {
      line.push_back({line.size(), pose.position, pose.rotation, turns});
    }
  }
  return recording;
}

struct Replication {
  Figure kilobytes, arrived_percent, millimetres, degrees, largest;

  void add(const Workload& workload, const Impairment& link, std::uint64_t seed) {
    const Motion motion = workload.move({entities, snapshots + 1, snapshot_rate, seed});
    auto game = tracks::game({}, recording_of(motion, workload.move == retcon::tool::wander));
    std::vector<bool> arrived(motion.size() * entities);
    Figure metres_off;
    Figure degrees_off;
    game.received([&](const retcon::View& view, Tick tick) {
      for (const auto body : view.each<tracks::Body>()) {
        const Pose got{body->position, body->rotation};
        metres_off.add(metres_between(got, motion[tick][body->id]));
        degrees_off.add(degrees_between(got, motion[tick][body->id]));
        arrived[tick * entities + body->id] = true;
      }
    });
    const retcon::Options options{
        .mode = retcon::Mode::server, .players = 1, .tick_rate = snapshot_rate, .ticks = snapshots};
    Simulator simulator = simulate({.options = options, .seed = seed, .link = link}, game);
    finish(simulator);

    const retcon::Stats stats = simulator.match(retcon::server)->stats();
    const auto bytes = static_cast<double>(stats.sent_bytes + header_bytes * stats.sent_packets);
    kilobytes.add(bytes / 1000 * snapshot_rate / snapshots);
    arrived_percent.add(100.0 * static_cast<double>(std::ranges::count(arrived, true)) /
                        static_cast<double>(arrived.size()));
    millimetres.add(1000 * metres_off.highest());
    degrees.add(degrees_off.highest());
    largest.add(stats.largest_packet_bytes);
  }
};

bool measure_replication(const Workload& workload, bool lossy, const Seeds& seeds) {
  Replication figures;
  for (int seed = seeds.first; seed < seeds.first + seeds.count; ++seed) {
    figures.add(workload, lossy ? lossy_link : perfect_link, seed);
  }
  print_heading(fmt::format("{}, {}", workload.name, lossy ? "lossy" : "perfect"));
  return all(
      {print_row("kB a second", figures.kilobytes,
                 lossy ? workload.lossy_kilobytes : workload.perfect_kilobytes),
       print_row("entities arriving, %", figures.arrived_percent, lossy ? 90 : 100, Better::higher),
       print_row("largest error, mm", figures.millimetres, 0.5 + 1e-9),
       print_row("largest error, degrees", figures.degrees, 0.25),
       print_row("largest packet, bytes", figures.largest, RETCON_MAX_DATAGRAM_BYTES)});
}

struct Stick {
  std::int8_t x;
  std::int8_t y;
};

struct Runner {
  std::array<float, 2> position;
  std::array<float, 2> velocity;
};

retcon::Game<Stick> running_game(std::uint64_t seed) {
  using retcon::field;
  retcon::Game<Stick> game("running");
  game.input(field("x", &Stick::x), field("y", &Stick::y));
  game.entity<Runner>("runner", 1, field("position", &Runner::position).precision(0.001),
                      field("velocity", &Runner::velocity).precision(0.001));
  game.step([](retcon::World& world, retcon::Step<Stick>& step) {
    if (step.joined(0)) world.spawn(Runner{}, 0);
    const std::array push{step.input(0).x, step.input(0).y};
    for (auto runner : world.each<Runner>()) {
      for (int axis = 0; axis < 2; ++axis) {
        runner->velocity[axis] =
            0.9F * runner->velocity[axis] + static_cast<float>(push[axis]) / 200;
        runner->position[axis] += runner->velocity[axis] / 60;
      }
    }
  });
  game.sample([seed](int player, Tick tick) {
    const std::uint64_t bits = retcon::testkit::Bot(seed, player).at(tick).next();
    return Stick{static_cast<std::int8_t>(bits), static_cast<std::int8_t>(bits >> 8)};
  });
  return game;
}

struct Feel {
  Figure corrections, late_per_mille, spare_ticks;

  void add(const Impairment& link, std::uint64_t seed) {
    const retcon::Options options{.mode = retcon::Mode::server, .players = 1, .ticks = match_ticks};
    // The client's frames may fall anywhere between the server's.
    const double start_ms = Random(seed).unit() * 1000 / options.tick_rate;
    Simulator simulator = simulate(
        {.options = options, .seed = seed, .link = link, .machines = {{.start_ms = start_ms}}},
        running_game(seed));
    simulator.run_until(2000);
    const std::int64_t at_first = simulator.match(0)->stats().corrections;
    finish(simulator);

    const retcon::Stats client = simulator.match(0)->stats();
    const auto late = static_cast<double>(simulator.match(retcon::server)->stats().late_inputs);
    corrections.add(static_cast<double>(client.corrections - at_first));
    late_per_mille.add(1000 * late / match_ticks);
    spare_ticks.add(client.input_margin_ticks - link.jitter_ms * options.tick_rate / 1000);
  }
};

bool measure_feel(bool steady, const Seeds& seeds) {
  Feel figures;
  for (int match = 0; match < seeds.count * matches_per_seed; ++match) {
    figures.add(steady ? Impairment{.rtt_ms = 100} : typical_link, seed_of(seeds, match));
  }
  print_heading(steady ? "lone player, steady" : "lone player, typical");
  return all({print_row("corrections after 2 s", figures.corrections,
                        steady ? std::optional(0.0) : std::nullopt),
              print_row("late inputs in 1,000", figures.late_per_mille, steady ? 0 : 1),
              print_row("margin past jitter, ticks", figures.spare_ticks, 2)});
}

// The share of frames, in percent, that draw a steady mover within 5% of its true speed.
double steady_frames_percent(int tick_rate, std::uint64_t seed) {
  constexpr double metres_per_second = 5;
  constexpr double frame_rate = 144;
  const int ticks = static_cast<int>(match_seconds) * tick_rate;
  Motion motion;
  for (int tick = 0; tick <= ticks; ++tick) {
    const double metres = metres_per_second * tick / tick_rate;
    motion.push_back({Pose{{0.6 * metres, 0, 0.8 * metres}}});
  }
  const retcon::Options options{.mode = retcon::Mode::server,
                                .players = 1,
                                .tick_rate = tick_rate,
                                .ticks = ticks,
                                .snapshot_every_ticks = tick_rate / snapshot_rate};
  const double start_ms = Random(seed).unit() * 1000 / tick_rate;
  Simulator simulator = simulate({.options = options,
                                  .seed = seed,
                                  .link = typical_link,
                                  .machines = {{.start_ms = start_ms, .frame_rate = frame_rate}}},
                                 tracks::game({.max_entities = 1}, recording_of(motion, false)));
  Figure steady;
  std::optional<retcon::Vec3> last;
  simulator.after_update([&](retcon::MachineId machine, retcon::Match& match) {
    if (machine == retcon::server || match.phase() != retcon::Phase::running) return;
    const auto body = match.view().first<tracks::Body>();
    if (!body) return;
    const auto place = std::bit_cast<retcon::Vec3>(body->position);
    if (const auto before = std::exchange(last, place)) {
      const double speed = retcon::length(place - *before) * frame_rate;
      steady.add(std::abs(speed / metres_per_second - 1) <= 0.05 ? 100 : 0);
    }
  });
  finish(simulator);
  return steady.mean();
}

bool measure_drawn_speed(int tick_rate, const Seeds& seeds) {
  Figure percent;
  for (int match = 0; match < seeds.count * matches_per_seed; ++match) {
    percent.add(steady_frames_percent(tick_rate, seed_of(seeds, match)));
  }
  print_heading(fmt::format("steady mover, {} Hz ticks", tick_rate));
  return print_row("frames within 5% of speed, %", percent, 99, Better::higher);
}

bool measure(const Seeds& seeds) {
  // At rest, that is the first state and then a header in each packet.
  const std::array<Workload, 4> workloads{{{"bob", retcon::tool::bob, 7, 13},
                                           {"swing", retcon::tool::swing, 24, 40},
                                           {"wander", retcon::tool::wander, 24, 48},
                                           {"rest", retcon::tool::rest, 1.5, 2}}};
  bool met = true;
  for (const Workload& workload : workloads) {
    for (const bool lossy : {false, true}) met = measure_replication(workload, lossy, seeds) && met;
  }
  for (const bool steady : {true, false}) met = measure_feel(steady, seeds) && met;
  for (const int tick_rate : {20, 60}) met = measure_drawn_speed(tick_rate, seeds) && met;
  return met;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  CLI::App app("Measures a server's snapshots, and how play feels on a client.");
  bench::Seeds seeds;
  app.add_option("--seeds", seeds.count, "How many seeds to run")->check(CLI::Range(1, 100000));
  app.add_option("--first-seed", seeds.first)->check(CLI::Range(0, 1000000000));
  CLI11_PARSE(app, argc, argv);
  return bench::measure(seeds) ? 0 : 1;
}
