// How play feels on a client: its corrections, its late inputs, and the speed of what it draws.
#include <array>
#include <bit>
#include <cmath>
#include <optional>
#include <string>
#include <utility>

#include "figure.hpp"
#include "motions.hpp"
#include "retcon/testkit/bot.hpp"
#include "samples.hpp"
#include "tracks/tracks.hpp"
#include "workloads.hpp"

namespace bench {
namespace {

using retcon::Tick;
using retcon::testkit::Simulator;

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

void note_lone_player(const std::string& key, const Impairment& link, std::uint64_t seed) {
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
  note(key + ".corrections", static_cast<double>(client.corrections - at_first));
  note(key + ".late", 100 * late / match_ticks);
  note(key + ".margin", client.input_margin_ticks - link.jitter_ms * options.tick_rate / 1000);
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
                                 tracks::game({.max_entities = 1}, recording_of(motion)));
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

}  // namespace

void sample_feel(std::uint64_t seed) {
  note_lone_player("feel.steady", {.rtt_ms = 100}, seed);
  note_lone_player("feel.typical", typical_link, seed);
  note("feel.even_frames", steady_frames_percent(20, seed));
  note("feel.even_frames_60_hz", steady_frames_percent(60, seed));
}

}  // namespace bench
