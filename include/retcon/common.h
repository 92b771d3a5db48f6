/* What all of Retcon's C headers share: the version, errors, ids, memory and vectors. */
#ifndef RETCON_COMMON_H
#define RETCON_COMMON_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this header is C99. */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Of these headers. A program that is built with them works with any later release that has the
 * same major version. */
#define RETCON_VERSION_MAJOR 1
#define RETCON_VERSION_MINOR 0
#define RETCON_VERSION_PATCH 0

/* That of the library, such as "1.0.0". The text lasts for ever. */
const char* retcon_version(void);

enum {
  RETCON_MAX_TEXT_BYTES = 200, /* of a message for people, with its zero */
  RETCON_MAX_NAME_BYTES = 63,  /* of anything that a game declares, without its zero */
  RETCON_MAX_DATAGRAM_BYTES = 1200
};

/* In place of a setting: Retcon chooses. */
enum { RETCON_AUTO = -1 };

typedef int32_t retcon_status;
enum {
  RETCON_OK = 0,
  RETCON_INVALID_ARGUMENT = 1,
  RETCON_INVALID_GAME = 2,
  RETCON_INVALID_OPTIONS = 3,
  RETCON_OUT_OF_MEMORY = 4,
  RETCON_OUT_OF_ORDER = 5, /* the call is not allowed at this point */
  RETCON_TRANSPORT_FAILED = 6,
  RETCON_NOT_ALLOWED = 7,   /* this machine's role cannot do that */
  RETCON_BUFFER_FULL = 8,   /* nothing was taken: try again after an update */
  RETCON_BAD_RECORDING = 9, /* damaged, of another game, or of a newer format */
  RETCON_STOPPED = 10,      /* the game has called it off */
  RETCON_CHECK_FAILED = 11  /* the test ran, and found a fault */
};

/* Filled in by a call that fails. Every `retcon_error*` may be NULL. */
typedef struct retcon_error {
  retcon_status status;
  char message[RETCON_MAX_TEXT_BYTES]; /* names the cause; its words may change in any release */
} retcon_error;

/* The number of a step of the simulation. */
typedef int64_t retcon_tick;

/* A time between two states. */
typedef struct retcon_view_time {
  retcon_tick tick;
  double fraction; /* at least 0, and below 1 */
} retcon_view_time;

/* Machines with players are 0..n-1, and spectators follow. */
typedef int32_t retcon_machine;
enum {
  RETCON_SERVER = -1, /* or the relay */
  RETCON_NO_MACHINE = -2
};

/* Players are numbered from 0. */
enum { RETCON_NO_PLAYER = -1 };

/* Used during creation and destruction only. Blocks must be aligned as malloc's are. With both
 * callbacks NULL, it is malloc and free. */
typedef struct retcon_allocator {
  void* context;
  void* (*allocate)(void* context, size_t size); /* NULL if there is no room */
  void (*deallocate)(void* context, void* block, size_t size);
} retcon_allocator;

/* In the game's own unit of length. */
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

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif
