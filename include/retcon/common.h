/* What all of Retcon's C headers share: errors, memory and vectors. */
#ifndef RETCON_COMMON_H
#define RETCON_COMMON_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this header is C99. */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { RETCON_MAX_TEXT_BYTES = 200 };

typedef int32_t retcon_status;
enum {
  RETCON_OK = 0,
  RETCON_INVALID_ARGUMENT = 1,
  RETCON_INVALID_GAME = 2,
  RETCON_INVALID_OPTIONS = 3,
  RETCON_OUT_OF_MEMORY = 4,
  RETCON_OUT_OF_ORDER = 5, /* the call is not allowed at this point */
  RETCON_TRANSPORT_FAILED = 6,
  RETCON_NOT_ALLOWED = 7,  /* this machine's role cannot do that */
  RETCON_BUFFER_FULL = 8,  /* nothing was taken: try again after an update */
  RETCON_BAD_RECORDING = 9, /* damaged, of another game, or of a newer format */
  RETCON_STOPPED = 10,      /* the game has called it off */
  RETCON_CHECK_FAILED = 11  /* the test ran, and found a fault */
};

/* Filled in by a call that fails. Every `retcon_error*` may be NULL. */
typedef struct retcon_error {
  retcon_status status;
  char message[RETCON_MAX_TEXT_BYTES];
} retcon_error;

/* Used during creation and destruction only. Blocks must be aligned as malloc's are. */
typedef struct retcon_allocator {
  void* context;
  void* (*allocate)(void* context, size_t size);
  void (*deallocate)(void* context, void* block, size_t size);
} retcon_allocator;

typedef struct retcon_vec3 {
  double x, y, z;
} retcon_vec3;

/* A unit quaternion. Wherever one is passed in, all zeros stand for no rotation. */
typedef struct retcon_quat {
  double x, y, z, w;
} retcon_quat;

typedef struct retcon_pose {
  retcon_vec3 position;
  retcon_quat rotation;
} retcon_pose;
/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif
