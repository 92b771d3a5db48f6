/* Memory of the game's own that rolls back in place. */
#ifndef RETCON_REGIONS_H
#define RETCON_REGIONS_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this header is C99. */
#include "retcon/common.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The region's bytes differ between processes (pointers, padding), so `hash` stands for it. */
enum { RETCON_REGION_LOCAL = 1 };

/* Changes are found, stored and counted in blocks of this size, from the region's start. */
enum { RETCON_REGION_BLOCK_BYTES = 256 };

/* What a game tells one region's changes to. Zero it once; from then on it is Retcon's. */
typedef struct retcon_changes {
  void* listener;
} retcon_changes;

/* Says that those bytes may change in this step, before or after they are written. What lies
 * outside the region is ignored, and so is all until a match has begun. It does not allocate, and
 * must not be called from two threads at once. */
void retcon_changes_tell(retcon_changes* changes, const void* data, size_t size);

/* `data` and `changes` must outlive the match. */
typedef struct retcon_region {
  uint32_t struct_size;
  const char* name;
  void* data;
  size_t size;    /* in bytes */
  uint32_t flags; /* RETCON_REGION_* */
  /* Must be told of every write. If NULL, Retcon compares the whole region after each step. */
  retcon_changes* changes;
  /* How much change to reserve for, on average over the ticks of prediction; 0: all of the region.
   * Past that the match predicts less far, and raises RETCON_EVENT_HISTORY_SHALLOW. */
  size_t change_bytes_per_tick;
} retcon_region;

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif
