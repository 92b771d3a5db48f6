// What a rewound ray costs the server, in rooms that differ in size but not in density.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <stdexcept>
#include <string>
#include <vector>

#include "bench_meter.hpp"
#include "bench_range.hpp"

namespace retcon::tool::range {

// The server casts two rays for each shot, at the same view time. The first, which points the other
// way, also builds whatever index is missing; so the difference is what the index costs.
enum class Cast { first, second };

struct QueryCost {
  std::int64_t shots = 0;
  double seconds = 0;
  double median_us = 0;
  std::int64_t shape_tests = 0;
  std::int64_t hits = 0;
};

class QueryRoom {
 public:
  static constexpr double spacing = 6;
  static constexpr double ray_metres = 20;

  QueryRoom(int targets, Cast measured)
      : targets_(targets), measured_(measured), simulator_(open(declare(), 1)) {
    simulator_.after_update([this](MachineId machine, Match& match) {
      if (machine != server) fire(match);
      while (match.next_receipt()) {
      }
    });
  }
  QueryRoom(const QueryRoom&) = delete;
  QueryRoom& operator=(const QueryRoom&) = delete;

  // Callgrind's file gets that label.
  QueryCost measure(const std::string& label) {
    constexpr double warm_ms = 1500;
    constexpr double measured_ms = 1000;
    simulator_.run_until(warm_ms);
    cost_ = {.seconds = measured_ms / 1000};
    Meter::begin_count();
    times_us_.clear();
    simulator_.run_until(warm_ms + measured_ms);
    Meter::end_count(label.c_str());
    if (cost_.hits == 0) throw std::runtime_error("no measured ray hit anything");
    std::ranges::sort(times_us_);
    cost_.median_us = times_us_[times_us_.size() / 2];
    return cost_;
  }

 private:
  Game<Input> declare() {
    return game({.targets = targets_, .spacing = spacing})
        .collider([this](const Shape& moving, Vec3 path, const Shape& target) {
          ++shape_tests_;
          return cast(moving, path, target);
        })
        .shot([this](World& world, const Shot& shot) {
          const Moment seen = world.seen_by(shot.player);
          Query reversed = shot.query;
          reversed.path = -reversed.path;
          cast_ray(seen, reversed, Cast::first);
          cast_ray(seen, shot.query, Cast::second);
          ++cost_.shots;
        });
  }

  void cast_ray(const Moment& seen, const Query& query, Cast which) {
    shape_tests_ = 0;
    if (which == measured_) meter_.start();
    const Receipt receipt = seen.cast(query);
    if (which != measured_) return;
    meter_.stop();
    times_us_.push_back(meter_.take_us());
    cost_.shape_tests += shape_tests_;
    cost_.hits += receipt.hit() ? 1 : 0;
  }

  // Drawing a large room is slow under callgrind, so the client draws few frames.
  void fire(Match& match) {
    constexpr int frames_between = 9;
    constexpr int rays = 16;
    if (++frames_ % frames_between != 0 || !is_under_way(match)) return;
    for (int count = 0; count < rays; ++count) try_to_shoot(match, level_ray());
  }

  // From far enough inside the room to end within it.
  Query level_ray() {
    const double far = (std::floor(std::sqrt(targets_)) - 1) * spacing - ray_metres;
    const Vec3 from{uniform(random_, ray_metres, far), 0.2, uniform(random_, ray_metres, far)};
    const double angle = uniform(random_, 0, 2 * std::numbers::pi);
    return ray(from, Vec3{std::cos(angle), 0, std::sin(angle)} * ray_metres);
  }

  int targets_;
  Cast measured_;
  testkit::Simulator simulator_;
  retcon::Random random_{1};
  Meter meter_;
  std::vector<double> times_us_;
  int frames_ = 0;
  std::int64_t shape_tests_ = 0;
  QueryCost cost_;
};

}  // namespace retcon::tool::range
