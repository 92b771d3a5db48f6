/* The settings of one machine's part in a match. */
#ifndef RETCON_OPTIONS_H
#define RETCON_OPTIONS_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this header is C99. */
#include "retcon/common.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
  RETCON_MAX_PLAYERS = 16,            /* of a match; in server mode, of one machine */
  RETCON_MAX_PLAYER_MACHINES = 8,     /* outside server mode */
  RETCON_MAX_SPECTATORS = 32,         /* outside server mode */
  RETCON_MAX_CLIENTS = 1024,          /* in server mode: of machines, and of players */
  RETCON_MAX_MIGRATING_MACHINES = 32, /* with players, under host_migration; 63 with spectators */
  RETCON_MAX_TICK_RATE = 1000,
  RETCON_MAX_INPUT_DELAY_TICKS = 255,
  RETCON_MAX_PREDICTION_TICKS = 256,
  RETCON_MAX_SPECTATOR_BACKLOG_TICKS = 1 << 20,
  RETCON_MAX_TIMEOUT_MS = 24 * 60 * 60 * 1000,
  RETCON_MAX_MESSAGE_BUFFER_BYTES = 1 << 22,
  RETCON_MAX_SHOTS_PER_SECOND = 10000
};
#define RETCON_MAX_TICK (INT64_C(1) << 53) /* for `start_tick`, and for `ticks` */

typedef int32_t retcon_mode;
enum {
  RETCON_MODE_PEERS = 0,    /* every machine talks to every other, and guesses late inputs */
  RETCON_MODE_LOCKSTEP = 1, /* every machine talks to every other, and waits for late inputs */
  RETCON_MODE_RELAY = 2,    /* rollback through RETCON_SERVER, which orders and forwards inputs */
  RETCON_MODE_SERVER = 3    /* RETCON_SERVER decides the state, and its clients predict it */
};

/* Start it with retcon_options_init. All that it points to is copied at creation. The handshake
 * refuses a machine that differs in any of `mode` to `spectators`, `snapshot_every_ticks`,
 * `message_buffer_bytes` or `host_migration`. */
typedef struct retcon_options {
  uint32_t struct_size;
  retcon_machine machine; /* this one: it decides the role */

  retcon_mode mode;
  int32_t players; /* 2 at first */
  /* One per player; NULL puts player p on machine p. A listen server's are on RETCON_SERVER. */
  const retcon_machine* player_machines;
  int32_t tick_rate;      /* per second; 60 at first */
  retcon_tick start_tick; /* the number of the first */
  retcon_tick ticks;      /* 0: until a step ends the match */
  int32_t spectators;     /* seats */

  int32_t spectator_backlog_ticks; /* how late a spectator may be before it is dropped; 7,000 */
  int32_t input_delay_ticks;       /* for each local player, or RETCON_AUTO; 0 at first */
  int32_t max_prediction_ticks;    /* RETCON_AUTO: 8, or in server mode enough for a 500 ms trip */
  int32_t max_steps_per_update;    /* a longer replay is spread; 0 fits the deepest one */
  int32_t timeout_ms;              /* silence after which a machine counts as gone; 5,000 */
  int32_t connect_timeout_ms;      /* how long to wait for the others; 60,000, and 0 is for ever */
  /* Mixed with the time of the first update to tell this match from earlier ones. Set it to a
   * random number if the clock starts again with each match. */
  uint64_t nonce;
  retcon_allocator allocator; /* all NULL: malloc and free */

  int32_t snapshot_every_ticks; /* in server mode; 1 at first */
  /* In server mode, for each link, direction and delivery; also the largest message. 16,384. */
  int32_t message_buffer_bytes;
  /* The server starts once these are connected. Any client may join or leave after that.
   * With `state_transfer` it is for the other modes too, where none means all. */
  const retcon_machine* awaited_machines;
  int32_t awaited_machine_count;
  /* From a server to each client, with 28 for each packet's headers; 0: any. */
  int32_t client_bytes_per_second;
  int32_t max_predicted_entities; /* on one client, which shows the rest as received; 256 */
  /* Of retcon_match_shoot, that the server takes from one player in any 980 ms: a second on a slow
   * clock. 100 at first. */
  int32_t shots_per_second;

  int32_t max_effects; /* that this machine keeps track of; RETCON_AUTO: 1,024, and 32 a player */
  /* Sends less over a link that cannot carry it all. It is on at first, and a server needs the
   * memory of a budget for it. */
  bool congestion_control;
  /* Of final states, kept to name the field of a desync. RETCON_AUTO: for 256 ticks, but from 64
   * KiB to 16 MiB. 0: a desync names only its tick. */
  int32_t desync_trail_bytes;

  /* Memory for the newest part of a recording, which grows to fit two key frames. 0: none is made.
   * A relay and a server's clients make none. */
  int32_t record_bytes;
  int32_t key_frame_ticks; /* RETCON_AUTO: 5 s; 0: playback can only start from the first tick */
  /* Records each tick's changes of state, so that a difference names its field. On at first. */
  bool record_changes;
  const char* record_notes; /* NULL, or the game's own text for the recording, such as its map */

  /* Outside server mode; set it on all machines. Lets a machine join a match that is under way,
   * come back to one, or take another's state. It needs memory for a few copies of the state. */
  bool state_transfer;
  /* In relay and server mode; set it on all machines. If RETCON_SERVER goes, a machine with players
   * takes over its work, and so each reserves the memory of one. */
  bool host_migration;
} retcon_options;

/* Fills in the defaults. Pass `sizeof *options`. */
void retcon_options_init(retcon_options* options, size_t struct_size);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif
