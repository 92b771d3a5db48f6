/* All of the core's C API. The C++ headers are a thin layer over it.
 *
 * State N is the state before the inputs of tick N are applied. Ticks are absolute.
 * A struct that starts with `struct_size` may grow at its end: set that member to its sizeof.
 * In an array of such structs, the first one's `struct_size` is the stride.
 * A later release may add constants to any set, so expect kinds of event that you do not know.
 * A NULL handle is refused by each call that returns a status, and is empty to the others.
 * A match belongs to one thread at a time. Matches share nothing. */
#ifndef RETCON_RETCON_H
#define RETCON_RETCON_H

#include "retcon/address.h"
#include "retcon/collision.h"
#include "retcon/common.h"
#include "retcon/effects.h"
#include "retcon/events.h"
#include "retcon/game.h"
#include "retcon/heap.h"
#include "retcon/hits.h"
#include "retcon/match.h"
#include "retcon/motion.h"
#include "retcon/options.h"
#include "retcon/portable.h"
#include "retcon/recording.h"
#include "retcon/regions.h"
#include "retcon/requests.h"
#include "retcon/stats.h"
#include "retcon/world.h"

#endif
