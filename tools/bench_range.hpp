// A shooting range: a server moves fast targets about, each near a home of its own.
#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <stdexcept>
#include <utility>

#include "bench_motion.hpp"
#include "retcon/retcon.hpp"
#include "retcon/testkit/simulator.hpp"

namespace retcon::tool::range {

inline constexpr int tick_rate = 60;
inline constexpr int snapshot_every_ticks = 3;
inline constexpr double frame_rate = 144;
inline constexpr double radius = 0.5;
inline constexpr retcon::Impairment link{.rtt_ms = 100, .jitter_ms = 10, .loss = 0.05};

struct Input {
  bool unused = false;
};

struct Target {
  std::uint32_t index;
  Vec3 position;
  Quat rotation;
  std::uint8_t teleports;
};

// The homes make a square.
struct Layout {
  int targets = 0;
  double spacing = 0;  // in metres
  Display display = Display::interpolate;
};

// Within 9 m of its home. `turns` counts its cycles, of which it makes one or two a second.
inline Vec3 offset_of(std::uint32_t index, double turns) {
  const double part = turns - std::floor(turns);
  const double angle = 2 * std::numbers::pi * turns;
  switch (index % 5) {
    case 0:  // strafes, and reverses at once
      return {6 * std::abs(part - 0.5), 0, 0};
    case 1:  // circles
      return {1.5 * std::cos(angle), 0, 1.5 * std::sin(angle)};
    case 2:  // hops from side to side
      return {4 * std::sin(angle / 4), 6 * part * (1 - part), 0};
    case 3:  // weaves on all three axes
      return {5 * std::sin(angle / 3), 2 * std::sin(angle / 2), 5 * std::cos(angle / 5)};
    default:  // dashes in a straight line, and teleports back
      return {0, 0, 18 * part - 9};
  }
}

inline Target target_at(const Layout& layout, std::uint32_t index, Tick tick) {
  retcon::Random traits(index);
  const double pace = uniform(traits, 1, 2);
  const double turns = traits.unit() + pace * static_cast<double>(tick) / tick_rate;
  // A prime stride, so that neighbours in memory are not neighbours on the ground.
  const std::int64_t place = std::int64_t{index} * 7919 % layout.targets;
  const auto side = static_cast<std::int64_t>(std::ceil(std::sqrt(layout.targets)));
  const std::int64_t row = place / side;
  const Vec3 home{static_cast<double>(place % side), 0, static_cast<double>(row)};
  const std::int64_t teleports = index % 5 == 4 ? static_cast<std::int64_t>(turns) : 0;
  return {index,
          home * layout.spacing + offset_of(index, turns),
          {0, std::sin(turns), 0, std::cos(turns)},
          static_cast<std::uint8_t>(teleports)};
}

inline Game<Input> game(const Layout& layout) {
  Game<Input> declared("range");
  declared.input(field("unused", &Input::unused));
  declared.entity<Target>(
      "target", layout.targets,
      Rules{.preset = Preset::shooter, .display = layout.display, .hit_radius = radius},
      field("index", &Target::index),
      field("position", &Target::position).precision(0.001).position(),
      field("rotation", &Target::rotation).quaternion().orientation(),
      field("teleports", &Target::teleports).teleports());
  declared.setup([layout](World& world, int /*players*/) {
    for (int index = 0; index < layout.targets; ++index) world.spawn(target_at(layout, index, 0));
  });
  declared.step([layout](World& world, Step<Input>& step) {
    for (const auto target : world.each<Target>()) {
      *target = target_at(layout, target->index, step.tick() + 1);
    }
  });
  return declared;
}

// A match without an end, whose clients' frames fall at different times.
inline testkit::Simulator open(const Game<Input>& declared, int clients) {
  testkit::Scenario scenario{.options = {.mode = Mode::server,
                                         .players = clients,
                                         .tick_rate = tick_rate,
                                         .snapshot_every_ticks = snapshot_every_ticks,
                                         .shots_per_second = 1000},
                             .link = link};
  for (int client = 0; client < clients; ++client) {
    scenario.machines.push_back({.id = client, .start_ms = 1.3 * client, .frame_rate = frame_rate});
  }
  Result<testkit::Simulator> simulator = testkit::Simulator::create(scenario, declared);
  if (!simulator) throw std::runtime_error(simulator.error().message);
  return std::move(*simulator);
}

// Draws a frame. The first few hold at the first snapshot.
inline bool is_under_way(const Match& match) { return match.view_time<Target>().tick >= 10; }

// False if it must wait for those that are on their way.
inline bool try_to_shoot(Match& match, const Query& query) {
  const Result<> sent = match.shoot(query);
  if (!sent && sent.error().status != RETCON_BUFFER_FULL) {
    throw std::runtime_error(sent.error().message);
  }
  return sent.has_value();
}

}  // namespace retcon::tool::range
