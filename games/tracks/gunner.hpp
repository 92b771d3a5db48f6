// Fires a list of shots from a client, each at the entity as a frame draws it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <span>
#include <utility>
#include <vector>

#include "picture.hpp"
#include "tracks.hpp"

namespace tracks {

struct PlannedShot {
  std::uint64_t index = 0;  // comes back as its receipt's tag
  double at_ms = 0;
  std::uint64_t id = 0;
  double dx = 0;
  double dz = 0;
  double lie_ms = 0;  // it claims a view time this much older
};

class Gunner {
 public:
  Gunner(int player, std::vector<PlannedShot> plan, const Settings& settings, int tick_rate)
      : player_(player),
        plan_(std::move(plan)),
        floor_(-(reach_of(settings) + settings.radius + 1)),
        tick_ms_(1000.0 / tick_rate) {
    std::ranges::stable_sort(plan_, {}, &PlannedShot::at_ms);
  }

  [[nodiscard]] bool idle() const { return next_ == plan_.size() && waiting_.empty(); }
  [[nodiscard]] bool due(double now_ms) const {
    return next_ < plan_.size() && plan_[next_].at_ms <= now_ms;
  }
  // The indices of those that the last call of `fire` fired.
  [[nodiscard]] std::span<const std::uint64_t> fired() const { return fired_; }

  // Call it for each frame. Fails if the match takes no more shots.
  retcon::Result<> fire(retcon::Match& match, const Picture& picture, double now_ms) {
    fired_.clear();
    shown_ = match.view_time<Body>();
    for (; due(now_ms); ++next_) {
      const PlannedShot& shot = plan_[next_];
      const auto body = picture.find(shot.id);
      if (!body) continue;
      waiting_.push_back({aim(shot, *body), shown_, shot.lie_ms});
      fired_.push_back(shot.index);
    }
    return flush(match);
  }

  // One that found too many on their way goes later, even just after the end of the match, and
  // claims the time that it had.
  retcon::Result<> flush(retcon::Match& match) {
    for (; !waiting_.empty(); waiting_.pop_front()) {
      const auto& [query, seen, lie_ms] = waiting_.front();
      const double ticks =
          static_cast<double>(shown_.tick - seen.tick) + (shown_.fraction - seen.fraction);
      retcon::Result<> sent = match.shoot(player_, query, lie_ms + ticks * tick_ms_);
      if (sent) continue;
      if (sent.error().status == RETCON_BUFFER_FULL) break;
      waiting_.clear();
      return sent;
    }
    return {};
  }

  // A client that starts afresh has lost them.
  void drop_waiting() { waiting_.clear(); }

 private:
  struct Waiting {
    retcon::Query query;
    retcon::ViewTime seen;
    double lie_ms;
  };

  // The ray goes on below all that there can be, so one that misses may hit something lower.
  [[nodiscard]] retcon::Query aim(const PlannedShot& shot, const Body& body) const {
    constexpr double height = 10;
    const auto [x, y, z] = body.position;
    const retcon::Vec3 from{x + shot.dx, y + height, z + shot.dz};
    return retcon::ray(from, {0, floor_ - from.y, 0}, shot.index);
  }

  int player_;
  std::vector<PlannedShot> plan_;
  double floor_;
  double tick_ms_;
  std::size_t next_ = 0;
  retcon::ViewTime shown_{};  // by the last frame
  std::deque<Waiting> waiting_;
  std::vector<std::uint64_t> fired_;
};

}  // namespace tracks
