// A server moves entities along recorded tracks, and its clients watch. It shows what a game's own
// motion would cost before that game is integrated.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <memory>
#include <utility>

#include "recording.hpp"
#include "retcon/retcon.hpp"

namespace tracks {

// Clients only watch, but a game must declare an input. One that never changes is almost free.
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
  retcon::Rules rules = {.preset = retcon::Preset::observer,
                         .display = retcon::Display::interpolate,
                         .interpolation_delay_ms = 100,
                         .extrapolation_window_ms = 250,
                         .compensation_window_ms = 1500};
};

namespace detail {

inline Body body_of(const Row& row, int teleports) {
  return {row.id, row.position, row.rotation, row.has_rotation,
          static_cast<std::uint8_t>(teleports)};
}

// Turns the world of the line `before` into that of `line`.
inline void advance(retcon::World& world, const Line& before, const Line& line) {
  for (const auto body : world.each<Body>()) {
    if (const Row* row = find(line, body->id)) {
      *body = body_of(*row, body->teleports + (row->teleported ? 1 : 0));
    } else {
      world.despawn(body.id());
    }
  }
  for (const Row& row : line) {
    if (find(before, row.id) == nullptr) world.spawn(body_of(row, 0));
  }
}

}  // namespace detail

// A client has no recording.
inline retcon::Game<Input> game(const Settings& settings,
                                const std::shared_ptr<const Recording>& recording) {
  using retcon::field;
  // A whole number of steps, so that even the furthest position has a grid point on either side.
  const double reach = (std::ceil(max_coordinate / settings.precision) + 1) * settings.precision;

  retcon::Game<Input> declared("tracks");
  declared.input(field("unused", &Input::unused));
  declared.entity<Body>("body", settings.max_entities, settings.rules, field("id", &Body::id),
                        field("position", &Body::position)
                            .range(-reach, reach)
                            .precision(settings.precision)
                            .position(),
                        field("rotation", &Body::rotation).quaternion(),
                        field("has_rotation", &Body::has_rotation),
                        field("teleports", &Body::teleports));
  declared.setup([recording](retcon::World& world, int /*players*/) {
    if (recording) detail::advance(world, {}, recording->lines.front());
  });
  declared.step([recording](retcon::World& world, retcon::Step<Input>& step) {
    if (!recording) return;
    const auto next = static_cast<std::size_t>(step.tick() - recording->start_tick) + 1;
    const auto& lines = recording->lines;
    if (next < lines.size()) detail::advance(world, lines[next - 1], lines[next]);
  });
  return declared;
}

}  // namespace tracks
