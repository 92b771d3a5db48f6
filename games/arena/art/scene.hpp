// Draws a battle. Flashes and explosions follow from how one view differs from the last, so they
// cost no traffic, and nothing here reaches the step.
#pragma once

#include <deque>
#include <map>
#include <vector>

#include "arena/art/backdrop.hpp"
#include "arena/art/sprites.hpp"

namespace arena {

class Scene {
 public:
  // Between the scoreboard and `bottom`.
  void draw(Canvas& canvas, const retcon::View& view, int player, double seconds, double bottom);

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

  void watch_tanks(const retcon::View& view, double elapsed_seconds);
  void watch_shells(const retcon::View& view);
  void add_burst(Burst::Kind kind, Vec2 at, Color color);

  Canvas backdrop_ = paint_backdrop();
  std::map<retcon::EntityId, SeenTank> tanks_;
  std::map<retcon::EntityId, SeenShell> shells_;
  std::vector<Burst> bursts_;
  std::uint64_t bursts_made_ = 0;
  Point centre_;
  double seconds_ = 0;
};

}  // namespace arena
