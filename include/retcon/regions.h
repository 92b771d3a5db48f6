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

/* It must outlive the match. */
typedef struct retcon_region {
  uint32_t struct_size;
  const char* name;
  void* data;
  size_t size;
  uint32_t flags;
} retcon_region;

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif
