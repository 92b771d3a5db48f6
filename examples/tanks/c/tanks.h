/* The game of ../cpp/tanks.hpp, in C. */
#ifndef TANKS_H
#define TANKS_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this header is C99. */
#include <retcon/hits.h>

#define TICK_RATE 30
enum { TANK, SHELL };

typedef struct Tank {
  retcon_vec3 position, velocity;
  int32_t hp;
} Tank;

/* The map must outlive the match. */
retcon_status create_ground(retcon_scenery** ground, retcon_error* error);
retcon_status create_tanks(retcon_scenery* ground, const retcon_options* options,
                           retcon_match** match, retcon_error* error);

/* NULL if that player has none. */
Tank* tank_of(const retcon_world* world, int32_t player);
retcon_vec3 landing_point(const retcon_world* view, int32_t player, const Tank* tank);
/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif
