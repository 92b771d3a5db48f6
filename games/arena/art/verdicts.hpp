// What became of the local player's beams, from their receipts.
#pragma once

#include "arena/art/look.hpp"
#include "arena/shot_log.hpp"

namespace arena {

// In metres. A cross on each tank that has just been hit.
void draw_hit_markers(Canvas& canvas, const ShotLog& log, const retcon::View& view, double seconds);
// In metres. For each recent shot, its target as seen, as tested and as it was by then.
void draw_poses(Canvas& canvas, const ShotLog& log, double seconds);
// In pixels. The key to those poses, and a line for each recent shot.
void draw_receipts(Canvas& canvas, const ShotLog& log, Point corner);

}  // namespace arena
