/* One machine's part in a match: creating, running and drawing it. */
#ifndef RETCON_MATCH_H
#define RETCON_MATCH_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this header is C99. */
#include "retcon/address.h"
#include "retcon/game.h"
#include "retcon/motion.h"
#include "retcon/options.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct retcon_match retcon_match;

/* Reserves all the memory that the match will ever use. On failure `*match` is NULL, and the
 * status is RETCON_INVALID_GAME or RETCON_INVALID_OPTIONS, with the name of what is at fault, or
 * RETCON_OUT_OF_MEMORY. */
retcon_status retcon_match_create(const retcon_game* game, const retcon_options* options,
                                  retcon_match** match, retcon_error* error);
/* Tells the others nothing: see retcon_match_leave. NULL is allowed. */
void retcon_match_destroy(retcon_match* match);

/* ---- Running it ---- */

/* Copies what a local player holds. A momentary field is kept until one tick has sampled it. Fails
 * if that player is not local, or `size` is not the game's `input_size`. */
retcon_status retcon_match_set_input(retcon_match* match, int32_t player, const void* input,
                                     size_t size, retcon_error* error);
/* Sets a local player's delay in ticks, or RETCON_AUTO, before or during play. */
retcon_status retcon_match_set_input_delay(retcon_match* match, int32_t player, int32_t ticks,
                                           retcon_error* error);

/* What a datagram turned out to be. */
typedef struct retcon_arrival {
  retcon_machine machine; /* its sender; RETCON_NO_MACHINE if it was dropped */
  bool proven;            /* false for a first greeting, which may be of an older match */
  bool vacant;            /* no link was open with that machine, so its address may be new */
} retcon_arrival;

/* Hands over one datagram. `from` is RETCON_NO_MACHINE for an unknown address, from which only a
 * greeting is taken. `now_us` is from any clock that never runs backwards, within +-2^62. */
retcon_arrival retcon_match_receive(retcon_match* match, retcon_machine from, const void* data,
                                    size_t size, int64_t now_us);

/* Rolls back if need be and runs the ticks that are due. Call it every frame, after receiving.
 * Without a `step` callback it only plans that work: take all its tasks next. */
retcon_status retcon_match_update(retcon_match* match, int64_t now_us, retcon_error* error);

/* For a game that decides when a tick runs. From the first call on, the clock makes none due, and
 * nothing slows a machine that is ahead: see `lead_ticks`. Instead `ticks` new ones are due, in
 * place of any that still were, and updates run them as soon as the inputs allow. Not for server
 * mode, a relay, a playback or a machine that is still joining. */
retcon_status retcon_match_allow_ticks(retcon_match* match, int32_t ticks, retcon_error* error);

typedef int32_t retcon_task_kind;
enum { RETCON_TASK_SAVE = 1, RETCON_TASK_LOAD = 2, RETCON_TASK_STEP = 3 };

/* Owned by the match, and valid until the next task is taken. */
typedef struct retcon_task {
  retcon_task_kind kind;
  retcon_tick tick;    /* of the state to save or load, or of the step */
  retcon_save* save;   /* to fill in, or to load from */
  retcon_world* world; /* for a step */
  retcon_step* step;   /* for a step */
  bool replay;         /* this tick has run before, so its picture and sound can be skipped */
} retcon_task;

/* Returns the next thing to do, or NULL when the update is complete. Do each before taking more. */
const retcon_task* retcon_match_next_task(retcon_match* match);

/* Owned by the match, and valid until the next call on it. */
typedef struct retcon_datagram {
  retcon_machine to;
  const uint8_t* data;
  size_t size;
} retcon_datagram;

/* Returns the next datagram to send, or NULL. Take all after each update. */
const retcon_datagram* retcon_match_next_datagram(retcon_match* match);

/* When the next update has work to do, for a loop that sleeps instead of drawing. */
int64_t retcon_match_next_update_us(const retcon_match* match);

typedef int32_t retcon_phase;
enum {
  RETCON_PHASE_CONNECTING = 0,
  RETCON_PHASE_RUNNING = 1,
  RETCON_PHASE_FINISHED = 2, /* the last tick is final, and compared with all who remain */
  RETCON_PHASE_LEFT = 3,
  RETCON_PHASE_DROPPED = 4, /* the match goes on without this machine, or its source has gone */
  RETCON_PHASE_FAILED = 5   /* the handshake, a save or the game failed */
};

/* That of NULL is RETCON_PHASE_FAILED. */
retcon_phase retcon_match_phase(const retcon_match* match);
/* True until the match is over and the others have all that they need from this machine. */
bool retcon_match_active(const retcon_match* match);

/* A type's rules in this match, with none left as RETCON_AUTO. False if there is no such type. */
bool retcon_match_rules(const retcon_match* match, uint32_t type, retcon_rules* rules);

/* ---- Drawing it ---- */

/* The newest state, or the last whole one while a replay is spread. On a client, all that is not
 * predicted is as last received. Valid until the next update. */
const retcon_world* retcon_match_state(const retcon_match* match);

/* The entities to draw at the time of the last update. Those that this machine steps are between
 * the last two states, with corrections fading; a client's others are at their type's view time.
 * The first call after an update makes a frame, which is valid until the next update. */
const retcon_world* retcon_match_view(retcon_match* match);

/* When the view has the entities of that type, but for those that a client steps. */
retcon_view_time retcon_match_view_time(retcon_match* match, uint32_t type);

typedef int32_t retcon_source;
enum {
  RETCON_SOURCE_SIMULATED = 0,
  RETCON_SOURCE_INTERPOLATED = 1,
  RETCON_SOURCE_EXTRAPOLATED = 2,
  RETCON_SOURCE_HELD = 3 /* as in one snapshot: by its rules, or until a teleport or its end */
};

/* How the view shows one entity. */
typedef struct retcon_appearance {
  uint32_t struct_size;
  retcon_source source;
  bool stale;           /* past its extrapolation window, and frozen */
  bool fading;          /* a correction is still being hidden */
  retcon_motion motion; /* of its position and orientation */
} retcon_appearance;

/* Returns false if the view does not have that entity. */
bool retcon_match_appearance(retcon_match* match, retcon_entity entity,
                             retcon_appearance* appearance);

/* Both are on at first, and neither changes the simulation. Without prediction, a client's view has
 * its own entities as it has the others. Without smoothing it has no delay, and blends nothing. */
void retcon_match_set_aids(retcon_match* match, bool prediction, bool smoothing);

/* ---- When something goes wrong ---- */

/* Mends a desync: asks for the state of a machine that this one compares with, and steps on from
 * that. It ends in RETCON_EVENT_STATE_TAKEN or RETCON_EVENT_STATE_NOT_TAKEN. Needs
 * `state_transfer`. */
retcon_status retcon_match_take_state(retcon_match* match, retcon_machine from,
                                      retcon_error* error);

/* Leaves in good order, at the next update. Keep updating while the match is active, so that the
 * others hear it. */
void retcon_match_leave(retcon_match* match);

/* For a callback that cannot go on, as after an exception. The match ends as RETCON_PHASE_FAILED,
 * with `cause` as its message, and its others hear that it has left. The callback's tick is never
 * confirmed, recorded or sent. Other callbacks may still be called until the present call returns.
 */
void retcon_match_fail(retcon_match* match, const char* cause);

/* ---- For transports ---- */

/* Raises RETCON_EVENT_TRANSPORT_ERROR, at most once a second. Play goes on. */
void retcon_match_report_transport_error(retcon_match* match, retcon_machine machine,
                                         const char* message);

/* With `host_migration`, a host passes on the addresses that it is told, so that
 * its clients can find each other once it has gone. Both ignore machines without players. */
void retcon_match_set_address(retcon_match* match, retcon_machine machine,
                              const retcon_address* address);
/* Returns false if that machine's is not known. */
bool retcon_match_address(const retcon_match* match, retcon_machine machine,
                          retcon_address* address);

/* ---- Server mode ---- */

/* The struct of an entity that is delegated to a local player, for changes that come from outside
 * the step, such as a tracked hand's. Its predicted fields may be written until the next call that
 * receives or updates. NULL for any other entity. */
void* retcon_match_edit(retcon_match* match, uint32_t type, retcon_entity entity);

/* A server drops a client, whose seat is then free. A peer drops a spectator or another peer, which
 * the rest then drop too. If it kicks all the others between two updates, they play on without it.
 */
retcon_status retcon_match_kick(retcon_match* match, retcon_machine machine, retcon_error* error);
/* Server only. Replaces `client_bytes_per_second` until that client goes. Either that or
 * `congestion_control` must be set. */
retcon_status retcon_match_set_budget(retcon_match* match, retcon_machine machine,
                                      int32_t bytes_per_second, retcon_error* error);

typedef int32_t retcon_delivery;
enum {
  RETCON_DELIVERY_RELIABLE = 0,  /* once, and in order with the other reliable ones */
  RETCON_DELIVERY_UNRELIABLE = 1 /* whole or not at all, at most once, in any order */
};

/* Copies a message from a client to the server, or back. Fails with RETCON_BUFFER_FULL while the
 * link, or the game at its other end, is too far behind. */
retcon_status retcon_match_send(retcon_match* match, retcon_machine to, const void* data,
                                size_t size, retcon_delivery delivery, retcon_error* error);

/* Owned by the match, and valid until the next message is taken. */
typedef struct retcon_message {
  retcon_machine from;
  retcon_delivery delivery;
  const uint8_t* data;
  size_t size;
} retcon_message;

/* Returns a message that has arrived, or NULL. */
const retcon_message* retcon_match_next_message(retcon_match* match);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif
