/* An allocator that lets an engine's heap be a region.
 *
 * All that it knows is inside the memory that it is given, so restoring those bytes undoes each
 * allocation and free since. It keeps offsets and no addresses. The same calls give the same
 * offsets and bytes on every machine. Each call but the first takes constant time. */
#ifndef RETCON_HEAP_H
#define RETCON_HEAP_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this header is C99. */
#include "retcon/common.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
  RETCON_HEAP_MIN_BYTES = 1 << 12,
  RETCON_HEAP_MAX_BYTES = 1 << 28,
  RETCON_HEAP_ALIGNMENT = 64 /* of the heap's memory, and the most that a block can have */
};

typedef struct retcon_heap retcon_heap;

/* Zeroes `data` and makes an empty heap there. `*heap` is that same address, and needs no
 * destroying. A heap belongs to one thread at a time. */
retcon_status retcon_heap_create(void* data, size_t size, retcon_heap** heap, retcon_error* error);

/* `alignment` is 0 or a power of two, and a block always has at least 16. Returns NULL, and counts
 * a failure, if there is no room or no such alignment. A block is not cleared. */
void* retcon_heap_allocate(retcon_heap* heap, size_t size, size_t alignment);

/* NULL is ignored. Returns false, and changes nothing, if `block` is not one that is in use. */
bool retcon_heap_free(retcon_heap* heap, void* block);

/* These roll back with the heap. A block takes its size rounded up to 16, and 16 bytes more. */
typedef struct retcon_heap_stats {
  uint32_t struct_size;
  size_t used_bytes; /* with the heap's own tables */
  size_t free_bytes;
  size_t peak_used_bytes;
  size_t largest_block_bytes; /* the most that can be allocated now, at an alignment of 16 */
  size_t blocks;
  uint64_t failures;
} retcon_heap_stats;

/* Set `struct_size` before the call. */
void retcon_heap_describe(const retcon_heap* heap, retcon_heap_stats* stats);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif
