/* Recordings: making them, reading them, and playing them back. */
#ifndef RETCON_RECORDING_H
#define RETCON_RECORDING_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this header is C99. */
#include "retcon/events.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
  RETCON_RECORDING_VERSION = 1, /* of the format that is written; each release reads the earlier */
  RETCON_MAX_NOTES_BYTES = 1 << 16
};

/* Bytes that are lent, for as long as the call that gives them says. */
typedef struct retcon_bytes {
  const uint8_t* data;
  size_t size;
} retcon_bytes;

/* ---- Making one, in a match with `record_bytes` ---- */

/* Returns the next bytes to append to the recording's file, or NULL. They are valid until the next
 * call on the match. Take all after each update: a block comes about once a second, and the last
 * when the match ends. The first call starts at the oldest key frame that is still kept. */
const retcon_bytes* retcon_match_next_recorded(retcon_match* match);

/* A clip leaves out the changes of each tick and the figures, for one that is sent to a client. */
enum { RETCON_CLIP_BARE = 1 };

/* Writes a whole recording of what is final, from the last key frame at or before `from`, or from
 * the oldest that is kept. `*size` is always set: RETCON_BUFFER_FULL if it is past `capacity`. */
retcon_status retcon_match_clip(retcon_match* match, retcon_tick from, uint32_t flags, void* data,
                                size_t capacity, size_t* size, retcon_error* error);

/* ---- Reading one, which needs no game ---- */

typedef struct retcon_recording retcon_recording;

/* Checks every block's checksum. `data` must outlive the recording; `allocator` may be NULL. One
 * that was cut off opens up to its last whole block. One that is damaged, or of a newer format, is
 * RETCON_BAD_RECORDING. */
retcon_status retcon_recording_open(const void* data, size_t size,
                                    const retcon_allocator* allocator, retcon_recording** recording,
                                    retcon_error* error);
/* NULL is allowed. */
void retcon_recording_close(retcon_recording* recording);

/* Its text lasts as long as the recording, and is whatever the file says. */
typedef struct retcon_recording_info {
  uint32_t struct_size;
  uint32_t format_version;
  const char* game;
  uint32_t game_version;
  uint64_t game_settings;
  const char* notes;
  retcon_mode mode;
  retcon_machine machine; /* that made it */
  int32_t players;
  int32_t tick_rate;
  retcon_tick start_tick; /* of the match */
  retcon_tick first_tick; /* it has the ticks from this one up to `end_tick` */
  retcon_tick end_tick;
  bool cut_off;       /* it stops without its last block, as after a crash */
  retcon_phase phase; /* of the match when it stops */
  bool has_changes;   /* so a difference names its field */
  int64_t key_frames; /* that playback can start from */
} retcon_recording_info;

/* Set `struct_size` before the call. */
void retcon_recording_describe(const retcon_recording* recording, retcon_recording_info* info);

typedef int32_t retcon_figure_kind;
enum {
  RETCON_FIGURE_RTT_US = 1,         /* of the link with `machine` */
  RETCON_FIGURE_LOSS_PERMILLE = 2,  /* of the link with `machine` */
  RETCON_FIGURE_SENT_BYTES = 3,     /* of UDP payload */
  RETCON_FIGURE_RECEIVED_BYTES = 4, /* of UDP payload */
  RETCON_FIGURE_ROLLBACKS = 5,
  RETCON_FIGURE_REPLAYED_TICKS = 6,
  RETCON_FIGURE_STALLED_TICKS = 7,
  RETCON_FIGURE_LATE_INPUTS = 8,
  /* Of one field, on a server, over all its clients. An empty field stands for the entities' coming
   * and going. */
  RETCON_FIGURE_CORRECTIONS = 9,
  /* That a server sent of one field. An empty field stands for the headers of a type's blocks. */
  RETCON_FIGURE_FIELD_BYTES = 10
};

/* A sample is taken about once a second. A count is of what has happened since the sample before,
 * and is left out if it is zero. */
typedef struct retcon_figure {
  uint32_t struct_size;
  retcon_figure_kind kind;
  retcon_tick tick; /* the sample covers the `ticks` before this one */
  int32_t ticks;
  retcon_machine machine;  /* or RETCON_NO_MACHINE */
  const char* entity_type; /* lasts as long as the recording, and may be empty */
  const char* field;       /* lasts as long as the recording, and may be empty */
  int64_t value;
} retcon_figure;

/* Calls back with each figure and each event, in order of time. Either callback may be NULL. An
 * event has its kind, tick, player, machine, value and message; corrections are not among them. */
retcon_status retcon_recording_read_log(retcon_recording* recording, void* context,
                                        void (*figure)(void* context, const retcon_figure* figure),
                                        void (*event)(void* context, const retcon_event* event),
                                        retcon_error* error);

/* Finds the first tick that both have and whose step gave different states; `ours` is of `a`. If
 * there is none, the kind is RETCON_DIFFERS_NOWHERE and the tick is the last that both have, with
 * its hash as both values. Fails if they are of different games or have no tick in common. */
retcon_status retcon_recording_compare(retcon_recording* a, retcon_recording* b,
                                       retcon_difference* difference, retcon_error* error);

/* ---- Playing one back ---- */

typedef int32_t retcon_activity;
enum {
  RETCON_ACTIVITY_OTHER = 0,
  RETCON_ACTIVITY_RESTORE = 1,
  RETCON_ACTIVITY_STEP = 2,
  RETCON_ACTIVITY_SAVE = 3
};

/* All zero is the default. */
typedef struct retcon_playback_options {
  uint32_t struct_size;
  retcon_allocator allocator;
  int32_t max_steps_per_update; /* a longer seek is spread; 0: 1,024 */
  int32_t min_rollback_ticks;   /* the shallowest of the forced rollbacks; 0: 1 */
  int32_t max_rollback_ticks; /* after each tick it rolls back by each depth up to this; 0: none */
  int32_t rollback_every_ticks; /* it does so only after every so many ticks; 0: 1 */
  void* context;
  /* Hears of each change of activity, for a profiler. It must not call the match. */
  void (*activity)(void* context, retcon_activity activity);
} retcon_playback_options;

/* Makes a match that steps the game with the recorded inputs. `data` must outlive it, and `options`
 * may be NULL. Update, draw and destroy it as any other; it has no datagrams and no local players.
 * It writes to the regions and loads saves, so those must be its own, and as a new match has them.
 *
 * Each state is compared with the recording. The first that differs raises RETCON_EVENT_DESYNC; if
 * the recording has each tick's changes, the entities then follow those. At the end the phase is
 * RETCON_PHASE_FINISHED and the match is not active, until the next seek. Damage that no checksum
 * showed makes it RETCON_PHASE_FAILED. */
retcon_status retcon_match_play(const retcon_game* game, const void* data, size_t size,
                                const retcon_playback_options* options, retcon_match** match,
                                retcon_error* error);

/* ---- Steering a playback: each takes effect in the next updates, or is RETCON_NOT_ALLOWED ---- */

/* 1 at first. 0 pauses, and infinity takes as many steps as an update may. */
retcon_status retcon_match_set_speed(retcon_match* match, double speed, retcon_error* error);
/* Goes to state `tick`, or the nearest that the recording has, and starts no effect on the way. */
retcon_status retcon_match_seek(retcon_match* match, retcon_tick tick, retcon_error* error);
/* Pauses, and goes that many ticks on, or back. */
retcon_status retcon_match_seek_by(retcon_match* match, int32_t ticks, retcon_error* error);
/* Makes the view that player's: what it does not control is drawn `behind_ms` earlier, as its
 * client drew it. A shot's receipt has that time as `rewound_ms`. RETCON_NO_PLAYER ends this. */
retcon_status retcon_match_set_viewer(retcon_match* match, int32_t player, double behind_ms,
                                      retcon_error* error);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif
