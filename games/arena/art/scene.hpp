// Draws a battle: the view, and the effects that are running. Nothing here reaches the step.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <utility>

#include "arena/art/backdrop.hpp"
#include "arena/art/fireworks.hpp"
#include "arena/art/sprites.hpp"
#include "arena/shot_log.hpp"
#include "window/program.hpp"

namespace arena {

// What only the local player's own screen shows.
struct Crew {
  int player;
  int throw_metres = 0;  // while a grenade is being aimed
  bool pulse_ready = false;
};

class Scene {
 public:
  Scene() : Scene(std::make_shared<const Canvas>(paint_backdrop())) {}
  // For another battle, without the time that painting a floor takes.
  [[nodiscard]] Scene on_same_floor() const { return Scene(backdrop_); }

  void follow(const retcon::Effect& effect, double seconds) { fireworks_.follow(effect, seconds); }
  // Below the scoreboard.
  void draw(Canvas& canvas, const window::Frame& frame, const Crew& crew, const ShotLog& shots);
  // The battle alone as `player` sees it, with `focus` at the canvas's origin.
  void draw_around(Canvas& canvas, Point focus, const retcon::View& view, double seconds,
                   int player);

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

  explicit Scene(std::shared_ptr<const Canvas> backdrop) : backdrop_(std::move(backdrop)) {}

  void draw_battle(Canvas& canvas, const retcon::View& view, const Crew& crew);
  void draw_tanks(Canvas& canvas, const retcon::View& view);
  void watch(const retcon::View& view, double seconds);

  std::shared_ptr<const Canvas> backdrop_;
  Fireworks fireworks_;
  std::map<retcon::EntityId, SeenTank> tanks_;
  std::map<retcon::EntityId, Vec2> shell_origins_;  // which no tail reaches past
  Point centre_;
  double seconds_ = 0;
};

}  // namespace arena
