#include "geometry/portable.hpp"
#include "retcon/motion.h"

retcon_motion retcon_motion_between(const retcon_pose* last, const retcon_pose* now,
                                    retcon_break cause) {
  using retcon::normalised;
  if (cause == RETCON_BREAK_NONE && (last == nullptr || now == nullptr)) cause = RETCON_BREAK_SPAWN;
  if (cause != RETCON_BREAK_NONE) return {{}, retcon::no_rotation, false, cause};
  const retcon::Quat rotation =
      now->rotation == last->rotation
          ? retcon::no_rotation
          : normalised(now->rotation) * retcon::inverse(normalised(last->rotation));
  return {now->position - last->position, rotation, true, cause};
}
