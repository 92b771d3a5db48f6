/* What a match tells its game. */
#ifndef RETCON_EVENTS_H
#define RETCON_EVENTS_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this header is C99. */
#include "retcon/match.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef int32_t retcon_difference_kind;
enum {
  RETCON_DIFFERS_NOWHERE = 0,
  RETCON_DIFFERS_SOMEWHERE = 1, /* only hashes were at hand */
  RETCON_DIFFERS_IN_FIELD = 2,
  RETCON_DIFFERS_IN_ENTITY = 3, /* whether it exists, or who controls it */
  RETCON_DIFFERS_IN_REGION = 4,
  RETCON_DIFFERS_IN_HASH = 5,     /* the game's own, or that of its opaque save */
  RETCON_DIFFERS_IN_REQUESTS = 6, /* a player's cooldowns or rate limit */
  RETCON_DIFFERS_IN_ENDING = 7,   /* only one of the two steps ended the match */
  RETCON_DIFFERS_UNTOLD = 8       /* a region changed where the game did not say so */
};

/* The first thing in which two states differ. */
typedef struct retcon_difference {
  uint32_t struct_size;
  retcon_difference_kind kind;
  retcon_tick tick;                            /* whose step made them */
  retcon_entity entity;                        /* or 0 */
  char entity_type[RETCON_MAX_NAME_BYTES + 1]; /* or empty */
  char field[RETCON_MAX_NAME_BYTES + 1];       /* or the region's name */
  uint32_t index;                              /* of the number in a vector or array */
  uint64_t first_byte, end_byte;       /* in a region: the first difference is within these */
  char ours[40], theirs[40];           /* the two values, as text */
  char message[RETCON_MAX_TEXT_BYTES]; /* a sentence for a log */
} retcon_difference;

typedef int32_t retcon_event_kind;
enum {
  RETCON_EVENT_STARTED = 1,
  RETCON_EVENT_ENDED = 2,             /* `value` is the phase, and `message` the cause */
  RETCON_EVENT_LEFT = 3,              /* `tick` is the first without `player` */
  RETCON_EVENT_WAITING = 4,           /* `tick` has waited a tenth of a second for `player` */
  RETCON_EVENT_DESYNC = 5,            /* `tick` is the first whose step differed on `machine` */
  RETCON_EVENT_INPUT_DELAY = 6,       /* `player` now has a delay of `value` ticks */
  RETCON_EVENT_REPLAY_SPREAD = 7,     /* replaying `value` steps takes several updates */
  RETCON_EVENT_REFUSED = 8,           /* `message` says how `machine` differs */
  RETCON_EVENT_TRANSPORT_ERROR = 9,   /* `message` says what failed; play goes on */
  RETCON_EVENT_SPECTATOR_JOINED = 10, /* it is `machine` */
  RETCON_EVENT_SPECTATOR_LEFT = 11,   /* it is `machine` */
  RETCON_EVENT_UNCOMPARED = 12,       /* `machine` went at the very end, unchecked from `tick` on */
  RETCON_EVENT_OUT_OF_RANGE = 13, /* `field` of `entity` was `amount`; once a second for a field */
  RETCON_EVENT_JOINED = 14,       /* `tick` is the first with `player` */
  /* A client mispredicted `field` of `entity` by `amount` in state `tick`. */
  RETCON_EVENT_CORRECTED = 15,
  RETCON_EVENT_SNAPPED = 16,   /* such a correction, by more than the snap threshold */
  RETCON_EVENT_PAUSED = 17,    /* a client's prediction is at its limit, and waits for the server */
  RETCON_EVENT_RESUMED = 18,   /* play goes on after a pause, or under a new host */
  RETCON_EVENT_SKIPPED = 19,   /* this client fell behind, and made no input for `value` ticks */
  RETCON_EVENT_CAPPED = 20,    /* `value` entities are now past `max_predicted_entities` */
  RETCON_EVENT_CONGESTED = 21, /* the link with `machine` is, in either direction */
  RETCON_EVENT_RELIEVED = 22,  /* the link with `machine` is congested no more */
  RETCON_EVENT_EFFECTS_LOST = 23, /* `message` says why; once, until the game next takes effects */
  /* The region `field` has changed by `amount` bytes in a tick, which is more than was declared. So
     the history is `value` ticks deep. */
  RETCON_EVENT_HISTORY_SHALLOW = 24,
  RETCON_EVENT_RECORDING_LOST = 25, /* `message` says why it stops here */
  /* State `tick` is now that of `machine`. The ticks from there on are confirmed, even if they
     were. */
  RETCON_EVENT_STATE_TAKEN = 26,
  RETCON_EVENT_STATE_NOT_TAKEN = 27, /* that of `machine` did not arrive in time */
  RETCON_EVENT_HOST_LOST = 28,   /* `machine` has gone, and play waits while another is chosen */
  RETCON_EVENT_HOST_CHANGED = 29 /* `machine`, which may be this one, hosts from `tick` on */
};

/* Owned by the match, and valid until the next event is taken. */
typedef struct retcon_event {
  retcon_event_kind kind;
  retcon_tick tick;
  int32_t player;                      /* or RETCON_NO_PLAYER */
  retcon_machine machine;              /* or RETCON_NO_MACHINE */
  int64_t value;                       /* as its kind says */
  retcon_entity entity;                /* or 0 */
  const char* entity_type;             /* lasts as long as the match, and may be empty */
  const char* field;                   /* lasts as long as the match, and may be empty */
  double amount;                       /* in the field's own unit */
  char message[RETCON_MAX_TEXT_BYTES]; /* a sentence for a log */
  /* Of a desync, and NULL otherwise. It lasts as long as the match, or until a playback seeks. */
  const retcon_difference* difference;
} retcon_event;

/* Returns the oldest event, or NULL. The newest 128 are kept, and one more for each player. */
const retcon_event* retcon_match_next_event(retcon_match* match);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif
