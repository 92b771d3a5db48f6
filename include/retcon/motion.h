/* The parts of Retcon's display that need no match. */
#ifndef RETCON_MOTION_H
#define RETCON_MOTION_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this header is C99. */
#include "retcon/common.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Why a picture of something does not follow from the last. */
typedef int32_t retcon_break;
enum {
  RETCON_BREAK_NONE = 0,
  RETCON_BREAK_SPAWN = 1, /* the last frame did not show it */
  RETCON_BREAK_TELEPORT = 2,
  RETCON_BREAK_SNAP = 3 /* a correction that was too large to fade */
};

/* What something did since the last frame. After a break it is not valid, and says "nothing". */
typedef struct retcon_motion {
  retcon_vec3 translation;
  retcon_quat rotation; /* the rotation now is this one after the last frame's */
  bool valid;
  retcon_break cause;
} retcon_motion;

retcon_motion retcon_motion_between(const retcon_pose* last, const retcon_pose* now,
                                    retcon_break cause);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif
