/* Hit tests: against a world as it is, as it was, or as a player saw it. */
#ifndef RETCON_HITS_H
#define RETCON_HITS_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this header is C99. */
#include "retcon/match.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef int32_t retcon_moment_kind;
enum {
  RETCON_MOMENT_NOW = 0, /* the world as it is, which may be a view */
  /* What `player` had on screen when it pulled a trigger for this tick, or for one at most 250 ms
   * before; in retcon_game.shot, when it fired that shot. Among peers, for RETCON_NO_PLAYER, and on
   * a client for another machine's player, it is RETCON_MOMENT_NOW. */
  RETCON_MOMENT_SEEN = 1,
  RETCON_MOMENT_PAST = 2 /* the server's snapshots, blended at `time`; other machines refuse it */
};

/* In the past, only a compensated type's position, orientation and rewindable fields differ from
 * the present, and only entities that still exist can be touched. */
typedef struct retcon_moment {
  retcon_moment_kind kind;
  int32_t player; /* what it controls is never touched; may be RETCON_NO_PLAYER */
  retcon_view_time time;
} retcon_moment;

/* What a query passes through. */
enum { RETCON_SKIP_MAP = 1, RETCON_SKIP_OBSTACLES = 2, RETCON_SKIP_TARGETS = 4 };

/* A shape, and the path along which it is tested. */
typedef struct retcon_query {
  uint32_t struct_size;
  uint32_t skip;         /* RETCON_SKIP_* */
  retcon_shape shape;    /* a point, for a ray */
  retcon_vec3 path;      /* how far it moves, and which way */
  retcon_entity ignored; /* or 0 */
  uint64_t tag;          /* the game's own, which the receipt gives back */
} retcon_query;

typedef int32_t retcon_verdict;
enum {
  RETCON_VERDICT_MISS = 0,
  RETCON_VERDICT_HIT = 1,
  RETCON_VERDICT_BLOCKED = 2, /* by the map, an obstacle, or a target whose shield is up now */
  RETCON_VERDICT_REFUSED = 3
};

typedef int32_t retcon_refusal;
enum {
  RETCON_REFUSAL_NONE = 0,
  RETCON_REFUSAL_TOO_OLD = 1,      /* the view time is before the compensation window */
  RETCON_REFUSAL_IN_FUTURE = 2,    /* it is past the server's tick */
  RETCON_REFUSAL_TOO_FREQUENT = 3, /* see `retry_ms` */
  RETCON_REFUSAL_BAD_QUERY = 4,    /* a NaN, a size that is none, a path of no length, or a NULL */
  RETCON_REFUSAL_NO_VIEW = 5,  /* no trigger was pulled, or this machine keeps no such history */
  RETCON_REFUSAL_DECLINED = 6, /* retcon_game.shot did not shoot, or could no longer be asked */
};

/* What a receipt may say of how its `subject` was tested. */
enum {
  RETCON_NOTE_REPLACED = 1,     /* the claim was past claim_tolerance, so the true pose was used */
  RETCON_NOTE_CAPPED = 2,       /* rewound by max_rewind_ms, and no further */
  RETCON_NOTE_EXTRAPOLATED = 4, /* the shooter drew it past its last snapshot */
  RETCON_NOTE_FADING = 8,       /* the shooter was still hiding a correction of it */
  RETCON_NOTE_SHIELDED = 16,    /* its shield is up now */
  RETCON_NOTE_EVADED = 32       /* it would have been hit, but is evading now */
};

/* The result of a hit test. */
typedef struct retcon_receipt {
  uint32_t struct_size;
  retcon_verdict verdict;
  retcon_refusal refusal;
  int32_t retry_ms; /* from the shot, until one would be taken */
  int32_t player;
  uint32_t notes;   /* RETCON_NOTE_* */
  retcon_tick tick; /* in which it was judged */
  uint64_t tag;
  double rewound_ms;    /* how far back the test went */
  retcon_entity entity; /* that was touched; 0 for the map or nothing */
  retcon_contact contact;
  /* `entity`; failing that, the target that was looked at and came nearest to the path; or 0. */
  retcon_entity subject;
  retcon_pose tested;  /* of the subject, in the test */
  retcon_pose present; /* of the subject, now */
} retcon_receipt;

/* A few words, such as "the view time is too old". */
const char* retcon_refusal_text(retcon_refusal refusal);

/* Set `struct_size` in each receipt before these calls, or pass NULL for it. A callback of the
 * collider, or one that shapes or constrains an entity, must not make them. */

/* Finds the first thing that the query's shape touches along its path. */
void retcon_world_cast(const retcon_world* world, const retcon_moment* moment,
                       const retcon_query* query, retcon_receipt* receipt);
/* The same, for a shot by the moment's player. In a step or retcon_game.shot, the receipt also goes
 * to retcon_match_next_receipt: on the server and on that player's client, or on each peer once the
 * tick is final. A client's own step only predicts it. */
void retcon_world_shoot(const retcon_world* world, const retcon_moment* moment,
                        const retcon_query* query, retcon_receipt* receipt);
/* Finds each entity that the query's shape overlaps, in no order, and ignores the path and the map.
 * Returns how many there are, and writes up to `capacity`. A refusal is one receipt. */
uint32_t retcon_world_overlap(const retcon_world* world, const retcon_moment* moment,
                              const retcon_query* query, retcon_receipt* receipts,
                              uint32_t capacity);
/* Copies an entity's struct as hit tests have it at that moment. Returns false if it was not there,
 * is gone now, or the moment is refused. `refusal` may be NULL. */
bool retcon_world_recall(const retcon_world* world, const retcon_moment* moment, uint32_t type,
                         retcon_entity entity, void* value, retcon_refusal* refusal);

/* Moves a projectile on by one tick. It bounces off what blocks, while it has bounces left, and a
 * target stops it. The verdict is RETCON_VERDICT_MISS while it is still flying. */
void retcon_world_fly(const retcon_world* world, const retcon_moment* moment,
                      retcon_projectile* projectile, uint32_t skip, retcon_receipt* receipt);
/* Flies it for each whole tick from that moment to now, among entities where they were in each.
 * Gives a receipt as retcon_world_shoot does. */
void retcon_world_catch_up(const retcon_world* world, const retcon_moment* moment,
                           retcon_projectile* projectile, uint32_t skip, uint64_t tag,
                           retcon_receipt* receipt);
/* Writes where it will be after each of up to `ticks` ticks, if nothing else moves. Returns how
 * many points that took; the receipt says what stopped it. */
uint32_t retcon_world_forecast(const retcon_world* world, const retcon_moment* moment,
                               const retcon_projectile* projectile, uint32_t skip,
                               retcon_vec3* points, uint32_t ticks, retcon_receipt* receipt);

/* ---- Shots that are no part of an input ---- */

/* What retcon_match_shoot sends, and retcon_game.shot judges. */
struct retcon_shot {
  uint32_t struct_size;
  int32_t player;
  const retcon_query* query; /* needed only during the call, and valid only during the callback */
  /* Claims a view time that much before the last frame's: for a shot that has waited for room. A
   * later one, which nobody saw, is judged on the truth. */
  double earlier_ms;
};

/* Server mode only. Sends a local player's shot, at what the last view showed. It arrives once,
 * whatever is lost, and gets one receipt. RETCON_BUFFER_FULL while too many are on their way. */
retcon_status retcon_match_shoot(retcon_match* match, const retcon_shot* shot, retcon_error* error);

/* Returns the oldest receipt, or NULL. It is valid until the next update or receive. */
const retcon_receipt* retcon_match_next_receipt(retcon_match* match);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif
