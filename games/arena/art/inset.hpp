// The kill-cam's picture, in a corner of the battle that goes on.
#pragma once

#include <optional>

#include "arena/art/scene.hpp"
#include "arena/kill_cam.hpp"

namespace arena {

class Inset {
 public:
  explicit Inset(const Scene& live) : scene_(live.on_same_floor()) {}

  void follow(const retcon::Effect& effect, double seconds) { scene_.follow(effect, seconds); }
  // `frame` is that of the live battle, in which `victim` is the local player.
  void draw(Canvas& canvas, const window::Frame& frame, const KillCam::Showing& showing,
            int victim);

 private:
  static constexpr Point size = {420, 240};

  void aim_camera(const retcon::View& view, int killer, int victim);

  Scene scene_;
  Canvas picture_{static_cast<int>(size.x), static_cast<int>(size.y)};
  Point focus_;  // in metres
  std::optional<bool> on_left_;
};

}  // namespace arena
