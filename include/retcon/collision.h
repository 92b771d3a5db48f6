/* The interface through which Retcon asks a game about shapes, and a small collider for games that
 * have none. Nothing here needs a match, keeps a history or knows of view times. It uses basic
 * arithmetic and square roots alone, so every platform gets the same bits. */
#ifndef RETCON_COLLISION_H
#define RETCON_COLLISION_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this header is C99. */
#include "retcon/common.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef int32_t retcon_shape_kind;
enum {
  RETCON_SHAPE_SPHERE = 0, /* with a radius of 0, a point */
  RETCON_SHAPE_CAPSULE =
      1, /* all within `radius` of its own y axis, from -half_size.y to half_size.y */
  RETCON_SHAPE_BOX = 2,
  RETCON_SHAPE_CUSTOM = 3 /* the game's own, named by `part`; the built-in collider sees a sphere */
};

/* Every number is finite and within +-1e12, and no size is negative. */
typedef struct retcon_shape {
  retcon_shape_kind kind;
  uint32_t part; /* the game's name for it, such as "head", which a contact gives back */
  retcon_vec3 centre;
  retcon_quat rotation;
  retcon_vec3 half_size;
  double radius;
} retcon_shape;

/* Where a moving shape first touches another. */
typedef struct retcon_contact {
  double share;       /* of the path, from 0 to 1; 0 if the two overlap at its start */
  retcon_vec3 point;  /* on what was touched */
  retcon_vec3 normal; /* a unit vector out of it */
  uint32_t part;
} retcon_contact;

/* Each callback moves `moving` along `path`, without turning it, and returns whether it touches
 * anything, with the first contact. A point makes a ray, and a path of zero a test for overlap. */
typedef struct retcon_collider {
  void* context;
  /* Against one shape. NULL: retcon_shape_cast. */
  bool (*shape)(void* context, const retcon_shape* moving, const retcon_vec3* path,
                const retcon_shape* target, retcon_contact* contact);
  /* Against all that never moves. NULL: there is no map. */
  bool (*map)(void* context, const retcon_shape* moving, const retcon_vec3* path,
              retcon_contact* contact);
} retcon_collider;

/* ---- The built-in collider ---- */

/* As retcon_collider.shape. A shape or path that is not valid touches nothing. */
bool retcon_shape_cast(const retcon_shape* moving, const retcon_vec3* path,
                       const retcon_shape* target, retcon_contact* contact);

/* A map: shapes that never move, in a tree of boxes. Any number of matches and threads may share
 * one. */
typedef struct retcon_scenery retcon_scenery;

/* Copies the shapes. `allocator` may be NULL. It fails for a shape that is not valid. */
retcon_status retcon_scenery_create(const retcon_shape* shapes, uint32_t count,
                                    const retcon_allocator* allocator, retcon_scenery** scenery,
                                    retcon_error* error);
/* No match may still use it. NULL is allowed. */
void retcon_scenery_destroy(retcon_scenery* scenery);
/* As retcon_collider.map. */
bool retcon_scenery_cast(const retcon_scenery* scenery, const retcon_shape* moving,
                         const retcon_vec3* path, retcon_contact* contact);

/* ---- Projectiles ---- */

/* What the calls of hits.h fly. */
typedef struct retcon_projectile {
  uint32_t struct_size;
  retcon_vec3 position;
  retcon_vec3 velocity; /* per second */
  retcon_vec3 gravity;  /* per second, per second */
  double radius;
  int32_t bounces;    /* that it has left; with none, the next contact stops it */
  double restitution; /* the share of its speed into a surface that comes back, 0 to 1 */
  double friction;    /* the share of its speed along a surface that a bounce takes, 0 to 1 */
  /* That of the field that keeps its position between ticks, or 0. A flight rounds as the field
   * does, so a forecast ends where the projectile will. */
  double position_precision;
  double velocity_precision; /* the same, of the field that keeps its velocity */
} retcon_projectile;

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif
