// The motions that replication is measured on.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <cstdint>
#include <numbers>
#include <vector>

#include "retcon/random.hpp"

namespace retcon::tool {

struct Pose {
  std::array<double, 3> position = {};  // in metres
  std::array<double, 4> rotation = {0, 0, 0, 1};
};

// By tick, then by entity.
using Motion = std::vector<std::vector<Pose>>;

struct Crowd {
  int entities = 0;
  int ticks = 0;
  int tick_rate = 0;
  std::uint64_t seed = 1;
};

inline double uniform(retcon::Random& random, double low, double high) {
  return low + (high - low) * random.unit();
}

inline std::array<double, 3> point_within(retcon::Random& random, double reach) {
  return {uniform(random, -reach, reach), uniform(random, -reach, reach),
          uniform(random, -reach, reach)};
}

// `start` draws one entity's traits, and returns a call that gives its pose at each time in turn.
template <class Start>
Motion move_each(const Crowd& crowd, Start start) {
  Motion motion(crowd.ticks, std::vector<Pose>(crowd.entities));
  for (int entity = 0; entity < crowd.entities; ++entity) {
    retcon::Random random(crowd.seed, entity);
    auto pose_at = start(random);
    for (int tick = 0; tick < crowd.ticks; ++tick) {
      motion[tick][entity] = pose_at(static_cast<double>(tick) / crowd.tick_rate);
    }
  }
  return motion;
}

inline Motion rest(const Crowd& crowd) {
  return move_each(crowd, [](retcon::Random& random) {
    return [home = point_within(random, 100)](double /*seconds*/) { return Pose{home}; };
  });
}

// Up and down in place, by up to a metre.
inline Motion bob(const Crowd& crowd) {
  return move_each(crowd, [](retcon::Random& random) {
    const auto home = point_within(random, 100);
    const double height = uniform(random, 0.5, 1);
    const double pace = uniform(random, 0.5, 1);
    return [=](double seconds) {
      return Pose{{home[0], home[1] + height * std::sin(pace * seconds), home[2]}};
    };
  });
}

// Through the origin, by up to 50 m on each axis.
inline Motion swing(const Crowd& crowd) {
  return move_each(crowd, [](retcon::Random& random) {
    const auto end = point_within(random, 50);
    const double pace = uniform(random, 0.5, 1);
    return [=](double seconds) {
      const double share = std::sin(pace * seconds);
      return Pose{{end[0] * share, end[1] * share, end[2] * share}};
    };
  });
}

// Over level ground, facing forwards, towards a goal that changes about once a second.
inline Motion wander(const Crowd& crowd) {
  constexpr double field_radius = 35;
  constexpr double speed = 3;
  constexpr double turning_seconds = 0.75;
  const double tick_seconds = 1.0 / crowd.tick_rate;
  return move_each(crowd, [=](retcon::Random& random) {
    const auto anywhere = [&random] {
      const double radius = field_radius * std::sqrt(random.unit());
      return std::polar(radius, uniform(random, 0, 2 * std::numbers::pi));
    };
    std::complex<double> place = anywhere();
    std::complex<double> goal = anywhere();
    std::complex<double> velocity;
    return [=, &random](double /*seconds*/) mutable {
      if (random.chance(tick_seconds)) goal = anywhere();
      const std::complex<double> wanted = std::polar(+speed, std::arg(goal - place));
      velocity += (wanted - velocity) * (tick_seconds / turning_seconds);
      place += velocity * tick_seconds;
      const double half_turn = std::arg(velocity) / 2;
      return Pose{{place.imag(), 0, place.real()},
                  {0, std::sin(half_turn), 0, std::cos(half_turn)}};
    };
  });
}

// The largest difference on any axis.
inline double metres_between(const Pose& a, const Pose& b) {
  double largest = 0;
  for (int axis = 0; axis < 3; ++axis) {
    largest = std::max(largest, std::abs(a.position[axis] - b.position[axis]));
  }
  return largest;
}

inline double degrees_between(const Pose& a, const Pose& b) {
  double dot = 0;
  for (int part = 0; part < 4; ++part) dot += a.rotation[part] * b.rotation[part];
  return 360 / std::numbers::pi * std::acos(std::min(1.0, std::abs(dot)));
}

}  // namespace retcon::tool
