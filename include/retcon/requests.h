/* Requests: what a player asks for, the step accepts or rejects, and an interface waits on. */
#ifndef RETCON_REQUESTS_H
#define RETCON_REQUESTS_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this header is C99. */
#include "retcon/match.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
  RETCON_MAX_REQUEST_TYPES = 64,
  RETCON_MAX_REQUEST_BYTES = 48, /* of its struct */
  RETCON_MAX_OPEN_REQUESTS = 32, /* on one machine, until the game has taken their answers */
  RETCON_MAX_REQUESTS_PER_SECOND = 1000
};

enum { RETCON_REQUEST_UNPREDICTED = 1 /* a client's own step is not given it */ };

/* Undeclared bytes reach the step as zero, and the fields are within their ranges. */
struct retcon_request_type {
  uint32_t struct_size;
  const char* name;
  uint32_t size; /* sizeof the struct, which is aligned to at most 16 bytes */
  const retcon_field* fields;
  uint32_t field_count; /* may be 0 */
  int32_t cooldown_ms;  /* from the tick that accepts one, until that player's next */
  int32_t timeout_ms;   /* after which no step is given it; RETCON_AUTO: 2,000 */
  uint32_t flags;       /* RETCON_REQUEST_* */
};

/* The same for the machine that asks and for every step. Never 0. */
typedef uint64_t retcon_request_id;

typedef int32_t retcon_outcome;
enum {
  RETCON_OUTCOME_PENDING = 0,
  RETCON_OUTCOME_ACCEPTED = 1,
  RETCON_OUTCOME_REJECTED = 2,
  RETCON_OUTCOME_TIMED_OUT = 3
};

/* A game's own reasons are 0 and above. */
enum {
  RETCON_REASON_COOLING_DOWN = -1,
  RETCON_REASON_TOO_FREQUENT = -2,
  RETCON_REASON_NO_TARGET = -3,
  RETCON_REASON_UNANSWERED = -4, /* the step did not accept or reject it */
  RETCON_REASON_EXPIRED = -5,    /* it timed out: it has not taken effect, and never will */
  RETCON_REASON_ENDED = -6       /* it timed out: the match ended here, so nothing is known of it */
};

/* A few words for one of those, or "" for a game's own. */
const char* retcon_reason_text(int32_t reason);

/* ---- In the step ---- */

/* Owned by the match, and valid during the step. */
typedef struct retcon_request {
  retcon_request_id id;
  uint32_t type; /* indexes retcon_game.request_types */
  int32_t player;
  retcon_entity target; /* 0, or an entity that existed when the tick began */
  const void* data;

  retcon_outcome outcome; /* the step sets it to accepted or rejected */
  int32_t reason;         /* the step may set it, if it rejects; one below 0 is taken as 0 */
  int32_t cooldown_ms;    /* the step may change it, if it accepts; it starts as the type's */
  int32_t retry_ms;       /* the step may set it, if it rejects: a hint, which readiness follows */
} retcon_request;

/* This tick's requests. Count `index` up from 0 until it returns NULL. */
retcon_request* retcon_world_request(retcon_world* world, uint32_t index);

/* ---- In the game's loop ---- */

/* Asks on behalf of a local player. `target` may be 0, and `id` NULL. It ends in exactly one
 * answer. Fails with RETCON_BUFFER_FULL while RETCON_MAX_OPEN_REQUESTS are open, and with
 * RETCON_INVALID_ARGUMENT for a field out of its range. */
retcon_status retcon_match_request(retcon_match* match, int32_t player, uint32_t type,
                                   const void* data, retcon_entity target, retcon_request_id* id,
                                   retcon_error* error);

/* Owned by the match, and valid until the next call that returns an answer. */
typedef struct retcon_answer {
  retcon_request_id id;
  uint32_t type;
  const char* name; /* of its type; lasts as long as the match */
  int32_t player;
  retcon_entity target;
  const void* data; /* what was asked */
  retcon_outcome outcome;
  int32_t reason;
  retcon_tick tick; /* in which the authority decided */
  int32_t wait_ms;  /* from that tick: the cooldown, or the time to retry */
} retcon_answer;

/* Returns the next request that has ended, or NULL. Take all after each update. */
const retcon_answer* retcon_match_next_answer(retcon_match* match);
/* How any of this machine's last 64 requests stands, whether or not its answer has been taken.
 * NULL for any other. */
const retcon_answer* retcon_match_answer(retcon_match* match, retcon_request_id id);

/* All that a button needs. */
typedef struct retcon_readiness {
  uint32_t struct_size;
  int32_t pending; /* requests of that type and player */
  double wait_ms;  /* until one would be taken, by the authority's last answer */
} retcon_readiness;

/* Returns false if there is no such type, or the player is not local. */
bool retcon_match_readiness(const retcon_match* match, int32_t player, uint32_t type,
                            retcon_readiness* readiness);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif
