// Draws a battle: the view, and the effects that are running. Nothing here reaches the step.
#pragma once

#include <deque>
#include <map>
#include <optional>

#include "arena/art/backdrop.hpp"
#include "arena/art/fireworks.hpp"
#include "arena/art/sprites.hpp"
#include "arena/shot_log.hpp"
#include "window/program.hpp"

namespace arena {

// What only the local player's own screen shows.
struct Crew {
  int player;
  const ShotLog& shots;
  int throw_metres = 0;  // while a grenade is being aimed
  bool pulse_ready = false;
};

class Scene {
 public:
  void follow(const retcon::Effect& effect, double seconds) { fireworks_.follow(effect, seconds); }
  // Below the scoreboard.
  void draw(Canvas& canvas, const window::Frame& frame, const Crew& crew);

  // In the last frame's layout.
  [[nodiscard]] Vec2 on_floor(Point pixel) const;
  // Empty unless the last frame had that tank.
  [[nodiscard]] std::optional<Vec2> place_of(retcon::EntityId tank) const;

 private:
  struct SeenTank {
    Tank tank;
    double travelled = 0;
    std::deque<Tank> trail = {};  // where it has been, oldest first
  };

  void draw_battle(Canvas& canvas, const retcon::View& view, const Crew& crew);
  void draw_tanks(Canvas& canvas, const retcon::View& view);
  void watch(const retcon::View& view);

  Canvas backdrop_ = paint_backdrop();
  Fireworks fireworks_;
  std::map<retcon::EntityId, SeenTank> tanks_;
  std::map<retcon::EntityId, Vec2> shell_origins_;  // which no tail reaches past
  Point centre_;
  double seconds_ = 0;
};

}  // namespace arena
