// A server moves entities along recorded tracks, and its clients watch and shoot. It shows what a
// game's own motion would cost, and how it would look, before that game is integrated.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <functional>
#include <memory>
#include <utility>

#include "recording.hpp"
#include "retcon/retcon.hpp"

namespace tracks {

// Shots go by Match::shoot, but a game must declare an input. One that never changes is almost
// free.
struct Input {
  bool unused = false;
};

struct Body {
  std::uint64_t id;  // as in the recording
  std::array<double, 3> position;
  std::array<double, 4> rotation;
  bool has_rotation;
  std::uint8_t teleports;  // a count, so that a client that missed the tick still sees a change
};

// These must be equal on all machines.
struct Settings {
  std::uint32_t max_entities = 16384;
  double precision = 0.001;
  retcon::Display display = retcon::Display::interpolate;
  int interpolation_delay_ms = 100;  // or retcon::adaptive
  int extrapolation_window_ms = 250;
  int compensation_window_ms = 1500;
  double claim_tolerance = 1;
  double radius = 0.5;
};

// Hears on the server which entity stands for an id of the recording.
using Spawned = std::function<void(retcon::EntityId, std::uint64_t id)>;

// A whole number of steps, so that even the furthest position has a grid point on either side.
inline double reach_of(const Settings& settings) {
  return (std::ceil(max_coordinate / settings.precision) + 1) * settings.precision;
}

namespace detail {

// To the library a radius or a window of 0 means that there is none. Here they are just very small.
inline retcon::Rules rules_of(const Settings& settings) {
  constexpr double least_radius = 1e-9;
  const bool delayed = settings.display != retcon::Display::extrapolate;
  return {.preset = retcon::Preset::observer,
          .display = settings.display,
          .interpolation_delay_ms = delayed ? settings.interpolation_delay_ms : 0,
          .extrapolation_window_ms = settings.extrapolation_window_ms,
          .compensation_window_ms = std::max(settings.compensation_window_ms, 1),
          .hit_radius = std::max(settings.radius, least_radius),
          .claim_tolerance = settings.claim_tolerance};
}

// Turns the library's smallest window, of a millisecond, into none.
inline void decline_if_rewound(retcon::World& world, const retcon::Shot& shot) {
  const retcon::Moment seen = world.seen_by(shot.player);
  if (seen.cast(shot.query).rewound_ms <= 0) seen.shoot(shot.query);
}

inline Body body_of(const Row& row, int teleports) {
  return {row.id, row.position, row.rotation, row.has_rotation,
          static_cast<std::uint8_t>(teleports)};
}

// Turns the world of the line `before` into that of `line`.
inline void advance(retcon::World& world, const Line& before, const Line& line,
                    const Spawned& spawned) {
  for (const auto body : world.each<Body>()) {
    if (const Row* row = find(line, body->id)) {
      *body = body_of(*row, body->teleports + (row->teleported ? 1 : 0));
    } else {
      world.despawn(body.id());
    }
  }
  for (const Row& row : line) {
    if (find(before, row.id) != nullptr) continue;
    const auto body = world.spawn(body_of(row, 0));
    if (spawned) spawned(body.id(), row.id);
  }
}

}  // namespace detail

// A client has no recording.
inline retcon::Game<Input> game(const Settings& settings,
                                const std::shared_ptr<const Recording>& recording,
                                const Spawned& spawned = {}) {
  using retcon::field;
  const double reach = reach_of(settings);

  retcon::Game<Input> declared("tracks");
  declared.input(field("unused", &Input::unused));
  declared.entity<Body>(
      "body", settings.max_entities, detail::rules_of(settings), field("id", &Body::id),
      field("position", &Body::position)
          .range(-reach, reach)
          .precision(settings.precision)
          .position(),
      field("rotation", &Body::rotation).quaternion().orientation(),
      field("has_rotation", &Body::has_rotation), field("teleports", &Body::teleports).teleports());
  declared.setup([recording, spawned](retcon::World& world, int /*players*/) {
    if (recording) detail::advance(world, {}, recording->lines.front(), spawned);
  });
  declared.step([recording, spawned](retcon::World& world, retcon::Step<Input>& step) {
    if (!recording) return;
    const auto next = static_cast<std::size_t>(step.tick() - recording->start_tick) + 1;
    const auto& lines = recording->lines;
    if (next < lines.size()) detail::advance(world, lines[next - 1], lines[next], spawned);
  });
  if (settings.compensation_window_ms == 0) declared.shot(detail::decline_if_rewound);
  return declared;
}

}  // namespace tracks
