// Draws a battle. Flashes and explosions follow from how one view differs from the last, so they
// cost no traffic, and nothing here reaches the step.
#pragma once

#include <deque>
#include <map>
#include <vector>

#include "arena/art/backdrop.hpp"
#include "arena/art/sprites.hpp"
#include "arena/shot_log.hpp"
#include "window/program.hpp"

namespace arena {

// What only the local player's own screen shows.
struct Crew {
  int player;
  const ShotLog& shots;
  int throw_metres = 0;  // while a grenade is being aimed
};

class Scene {
 public:
  // Below the scoreboard.
  void draw(Canvas& canvas, const window::Frame& frame, const Crew& crew);

  // In the last frame's layout.
  [[nodiscard]] Vec2 on_floor(Point pixel) const;

 private:
  struct SeenTank {
    Tank tank;
    TankMotion motion = {};
    std::deque<Tank> trail = {};  // where it has been, oldest first
  };
  struct SeenShell {
    Shell shell;
    Vec2 origin;
    Color color;
  };

  void draw_battle(Canvas& canvas, const retcon::View& view, const Crew& crew);
  void watch_tanks(const retcon::View& view, double elapsed_seconds);
  void watch_shells(const retcon::View& view);
  void watch_beams(const retcon::View& view);
  void watch_grenades(const retcon::View& view);
  void add_burst(Burst::Kind kind, Vec2 at, Color color);

  Canvas backdrop_ = paint_backdrop();
  std::map<retcon::EntityId, SeenTank> tanks_;
  std::map<retcon::EntityId, SeenShell> shells_;
  std::map<retcon::EntityId, double> beams_;  // when each was first drawn
  std::map<retcon::EntityId, Grenade> grenades_;
  std::vector<Burst> bursts_;
  std::uint64_t bursts_made_ = 0;
  Point centre_;
  double seconds_ = 0;
};

}  // namespace arena
