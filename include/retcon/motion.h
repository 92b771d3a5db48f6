/* The parts of Retcon's display that need no match. They allocate nothing, and every platform gets
 * the same bits. A call that returns a status wants every number finite and within +-1e12, and
 * changes nothing if it fails. */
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

/* With a NULL pose, the cause is RETCON_BREAK_SPAWN unless another is given. */
retcon_motion retcon_motion_between(const retcon_pose* last, const retcon_pose* now,
                                    retcon_break cause);

/* Follows one thing from frame to frame. Start it as all zeros. It may be copied. */
typedef struct retcon_tracker {
  uint64_t opaque[12];
} retcon_tracker;

/* Gives the next frame's motion that cause. RETCON_BREAK_NONE does nothing. */
void retcon_tracker_interrupt(retcon_tracker* tracker, retcon_break cause);
/* Call it once a frame, with the pose that is drawn. */
retcon_status retcon_tracker_frame(retcon_tracker* tracker, const retcon_pose* pose,
                                   retcon_motion* motion, retcon_error* error);

/* ---- Interpolation ---- */

/* Each gives `from` at a share of 0 and `to` at 1, and carries on outside those. As in any other
 * arithmetic, a NaN gives a NaN. */

/* Along a straight line. */
retcon_vec3 retcon_lerp(retcon_vec3 from, retcon_vec3 to, double share);
/* The cubic with those velocities, per second, at two ends that are `seconds` apart. */
retcon_vec3 retcon_hermite(retcon_vec3 from, retcon_vec3 from_velocity, retcon_vec3 to,
                           retcon_vec3 to_velocity, double seconds, double share);
/* The shorter way round, in radians. The result is within +-pi. */
double retcon_lerp_angle(double from, double to, double share);
/* At a steady rate along the shortest arc. */
retcon_quat retcon_slerp(retcon_quat from, retcon_quat to, double share);

/* ---- Extrapolation ---- */

typedef struct retcon_kinematics {
  retcon_vec3 position;
  retcon_vec3 velocity;     /* per second */
  retcon_vec3 acceleration; /* per second, per second */
} retcon_kinematics;

/* Start it with retcon_extrapolation_init. */
typedef struct retcon_extrapolation {
  uint32_t struct_size;
  int32_t order;         /* 0 holds the position, 1 follows velocity, 2 acceleration too */
  int32_t window_ms;     /* after which it is frozen and stale */
  int32_t fade_ms;       /* in which an error falls to 1/e; 0: at once */
  double snap_threshold; /* a larger error is not faded; 0: none is too large */
  /* Keeps `drawn`, which is a guess from `known`, out of walls and within range. May be NULL. */
  void (*constrain)(void* context, const retcon_vec3* known, retcon_vec3* drawn);
  void* context;
} retcon_extrapolation;

/* Fills in order 1, a window of 250 ms and a fade of 75. Pass `sizeof *rules`. */
void retcon_extrapolation_init(retcon_extrapolation* rules, size_t struct_size);

/* Carries the newest truth forward. It may be copied, and needs no destroying. */
typedef struct retcon_extrapolator {
  uint64_t opaque[32];
} retcon_extrapolator;

/* Where to draw something. */
typedef struct retcon_estimate {
  retcon_vec3 position;
  bool stale; /* the window has passed, or there is no truth yet and the position is 0 */
} retcon_estimate;

/* Copies `rules`, which may be NULL for the defaults. Their context must outlive each copy. */
retcon_status retcon_extrapolator_init(retcon_extrapolator* extrapolator,
                                       const retcon_extrapolation* rules, retcon_error* error);
/* Takes what was true at `truth_us` and is learnt at `now_us`, on one clock. The estimate for
 * `now_us` stays where it was, unless `cause`, which may be NULL, says why not.
 * RETCON_OUT_OF_ORDER if it holds a newer truth. */
retcon_status retcon_extrapolator_observe(retcon_extrapolator* extrapolator,
                                          const retcon_kinematics* truth, int64_t truth_us,
                                          int64_t now_us, retcon_break* cause, retcon_error* error);
/* Forgets the truth, so that the next is shown at once. For a teleport. */
void retcon_extrapolator_reset(retcon_extrapolator* extrapolator);
/* Before the truth's time, it is not carried backward. */
retcon_estimate retcon_extrapolator_at(const retcon_extrapolator* extrapolator, int64_t now_us);

/* Where a head or hand will be after `seconds`. `angular_velocity` is along the axis that it turns
 * about, in radians per second. Both velocities are in the world's axes. */
retcon_status retcon_predict_pose(const retcon_pose* pose, const retcon_vec3* velocity,
                                  const retcon_vec3* angular_velocity, double seconds,
                                  retcon_pose* predicted, retcon_error* error);

/* ---- Curves ---- */

/* What a curve does before its first key and after its last. */
typedef int32_t retcon_boundary;
enum {
  RETCON_BOUNDARY_CLAMP = 0,
  RETCON_BOUNDARY_LOOP = 1, /* jumps back, unless the first and last keys are equal */
  RETCON_BOUNDARY_PING_PONG = 2,
  RETCON_BOUNDARY_LINEAR = 3 /* carries on at the slope that it has there */
};

typedef int32_t retcon_blend;
enum { RETCON_BLEND_LINEAR = 0, RETCON_BLEND_HERMITE = 1 };

typedef struct retcon_curve_key {
  double time; /* in any unit; each key's is later than the last's */
  retcon_vec3 value;
  retcon_vec3 velocity; /* per unit of time; for RETCON_BLEND_HERMITE */
} retcon_curve_key;

/* A path through keys. */
typedef struct retcon_curve {
  const retcon_curve_key* keys; /* the caller's own */
  uint32_t count;               /* at least 1 */
  retcon_boundary boundary;
  retcon_blend blend;
} retcon_curve;

/* Looks at every key. Call it once. */
retcon_status retcon_curve_check(const retcon_curve* curve, retcon_error* error);
/* A binary search, which finds fault only with the keys that it uses. */
retcon_status retcon_curve_at(const retcon_curve* curve, double time, retcon_vec3* value,
                              retcon_error* error);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif
