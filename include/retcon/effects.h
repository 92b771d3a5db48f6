/* Effects: sounds, sparks and the like, which a step emits and the game plays once. */
#ifndef RETCON_EFFECTS_H
#define RETCON_EFFECTS_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this header is C99. */
#include "retcon/match.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
  RETCON_MAX_EFFECT_TYPES = 64,
  RETCON_MAX_EFFECT_BYTES = 128, /* of its struct */
  RETCON_MAX_SLACK_TICKS = 64,
  RETCON_MAX_EFFECTS = 1 << 20 /* for `per_tick` and `max_effects` */
};

/* When the game is told to start an effect. */
typedef int32_t retcon_policy;
enum {
  RETCON_POLICY_CANCELLABLE = 0, /* starts at once, and is then confirmed or cancelled */
  RETCON_POLICY_RUN_OUT = 1,     /* starts at once, and is confirmed if it proves true */
  RETCON_POLICY_CONFIRMED = 2    /* starts once it is known to be true */
};

enum {
  RETCON_EFFECT_DECORATION = 1, /* a server does not send it over a congested link */
  RETCON_EFFECT_PERSONAL = 2,   /* only the machine of its cause's player hears of it */
  RETCON_EFFECT_UNPREDICTED = 4 /* a client waits for the server's */
};

/* Two effects of one type are the same if their causes, their ticks and their fields are, apart
 * from the fields that are incidental. Undeclared bytes reach the game as zero. */
struct retcon_effect_type {
  uint32_t struct_size;
  const char* name;
  uint32_t size; /* sizeof the struct, which is aligned to at most 16 bytes */
  const retcon_field* fields;
  uint32_t field_count; /* may be 0 */
  retcon_policy policy;
  int32_t slack_ticks; /* one that a correction moves by up to this is still the same */
  int32_t fade_ms;     /* passed on with a cancel; RETCON_AUTO: 200 */
  int32_t per_tick;    /* that one tick may emit; RETCON_AUTO: 16, and 4 for each player */
  uint32_t flags;      /* RETCON_EFFECT_* */
};

/* A client predicts an effect if it steps `entity`, or has `player`. Only the clients that may
 * know of `entity` are sent it, in step with their view of that. */
typedef struct retcon_cause {
  retcon_entity entity; /* or 0; it may have been despawned in this tick */
  int32_t player;       /* or RETCON_NO_PLAYER */
} retcon_cause;

/* For a step or retcon_game.shot. `type` indexes retcon_game.effect_types. Returns false if there
 * is no such type or player, or the tick has had its `per_tick`: the same on every peer. */
bool retcon_world_emit(retcon_world* world, uint32_t type, const void* data, retcon_cause cause);

typedef int32_t retcon_action;
enum { RETCON_ACTION_START = 1, RETCON_ACTION_CANCEL = 2, RETCON_ACTION_CONFIRM = 3 };

/* Owned by the match, and valid until the next call that takes an effect, receives or updates. */
typedef struct retcon_effect {
  retcon_action action;
  retcon_policy policy;
  uint32_t type;
  const char* name; /* of its type; lasts as long as the match */
  uint64_t id;      /* made from its cause and first tick, and kept from start to end */
  retcon_tick tick; /* whose step emitted it */
  retcon_cause cause;
  const void* data; /* its struct, as last emitted or received */
  double late_ms;   /* how long it would have been playing, had it been known at once */
  int32_t fade_ms;  /* over which to stop one that is cancelled */
} retcon_effect;

/* Returns the next thing to do about an effect, or NULL. Take all after each update. */
const retcon_effect* retcon_match_next_effect(retcon_match* match);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif
