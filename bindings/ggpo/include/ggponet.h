/* GGPO's API, carried out by Retcon. Link retcon::ggpo. Names, values, layouts and linkage are
 * GGPO's, so objects that were compiled against its header link too. The packets are Retcon's.
 *
 * A session belongs to one thread at a time. A null or closed one gives
 * GGPO_ERRORCODE_INVALID_SESSION, and a bad argument GGPO_ERRORCODE_INVALID_REQUEST. */
#ifndef RETCON_GGPONET_H
#define RETCON_GGPONET_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this header is C99, with GGPO's names.
 */
#include <stdarg.h>
#include <stdbool.h>

#if !defined(_WIN32) || !defined(GGPO_SHARED_LIB)
#define GGPO_API
#elif defined(GGPO_SDK_EXPORT)
#define GGPO_API __declspec(dllexport)
#else
#define GGPO_API __declspec(dllimport)
#endif

/* Games write it on their callbacks, and only Windows has it. */
#if !defined(_WIN32) && !defined(__cdecl)
#define __cdecl
#endif

#ifdef __cplusplus
extern "C" {
#endif

#define GGPO_MAX_PLAYERS 4
#define GGPO_MAX_PREDICTION_FRAMES 8
#define GGPO_MAX_SPECTATORS 32
#define GGPO_SPECTATOR_INPUT_INTERVAL 4 /* has no effect */
#define GGPO_INVALID_HANDLE (-1)

typedef struct GGPOSession GGPOSession;

/* ---- Results ---- */

/* Define GGPO_ERRORLIST_ENTRY(name, value) and expand this, to make a table of names. */
#define GGPO_ERRORLIST                                          \
  GGPO_ERRORLIST_ENTRY(GGPO_OK, 0)                              \
  GGPO_ERRORLIST_ENTRY(GGPO_ERRORCODE_SUCCESS, 0)               \
  GGPO_ERRORLIST_ENTRY(GGPO_ERRORCODE_GENERAL_FAILURE, -1)      \
  GGPO_ERRORLIST_ENTRY(GGPO_ERRORCODE_INVALID_SESSION, 1)       \
  GGPO_ERRORLIST_ENTRY(GGPO_ERRORCODE_INVALID_PLAYER_HANDLE, 2) \
  GGPO_ERRORLIST_ENTRY(GGPO_ERRORCODE_PLAYER_OUT_OF_RANGE, 3)   \
  GGPO_ERRORLIST_ENTRY(GGPO_ERRORCODE_PREDICTION_THRESHOLD, 4)  \
  GGPO_ERRORLIST_ENTRY(GGPO_ERRORCODE_UNSUPPORTED, 5)           \
  GGPO_ERRORLIST_ENTRY(GGPO_ERRORCODE_NOT_SYNCHRONIZED, 6)      \
  GGPO_ERRORLIST_ENTRY(GGPO_ERRORCODE_IN_ROLLBACK, 7)           \
  GGPO_ERRORLIST_ENTRY(GGPO_ERRORCODE_INPUT_DROPPED, 8)         \
  GGPO_ERRORLIST_ENTRY(GGPO_ERRORCODE_PLAYER_DISCONNECTED, 9)   \
  GGPO_ERRORLIST_ENTRY(GGPO_ERRORCODE_TOO_MANY_SPECTATORS, 10)  \
  GGPO_ERRORLIST_ENTRY(GGPO_ERRORCODE_INVALID_REQUEST, 11)

#define GGPO_ERRORLIST_ENTRY(name, value) name = (value),
typedef enum { GGPO_ERRORLIST } GGPOErrorCode;
#undef GGPO_ERRORLIST_ENTRY

#define GGPO_SUCCEEDED(result) ((result) == GGPO_OK)

/* ---- Players ---- */

/* A player's number, or one less in a sync test. Spectators count from 1000. To a spectator, its
 * host is 0. */
typedef int GGPOPlayerHandle;

typedef enum {
  GGPO_PLAYERTYPE_LOCAL = 0,
  GGPO_PLAYERTYPE_REMOTE = 1,
  GGPO_PLAYERTYPE_SPECTATOR = 2
} GGPOPlayerType;

typedef struct GGPOPlayer {
  int size; /* sizeof the struct; not read */
  GGPOPlayerType type;
  int player_num; /* from 1; not read for a spectator */
  union {
    struct {
      char unused; /* C has no empty struct */
    } local;
    struct {
      char ip_address[32];
      unsigned short port;
    } remote; /* for a spectator too */
  } u;
} GGPOPlayer;

typedef struct GGPOLocalEndpoint {
  int player_num;
} GGPOLocalEndpoint;

/* ---- Events ---- */

typedef enum {
  /* For each remote player and spectator, these three come in order. */
  GGPO_EVENTCODE_CONNECTED_TO_PEER = 1000,
  GGPO_EVENTCODE_SYNCHRONIZING_WITH_PEER = 1001,
  GGPO_EVENTCODE_SYNCHRONIZED_WITH_PEER = 1002,
  GGPO_EVENTCODE_RUNNING = 1003, /* frames may run from now on */
  GGPO_EVENTCODE_DISCONNECTED_FROM_PEER = 1004,
  GGPO_EVENTCODE_TIMESYNC = 1005, /* the game should wait for `frames_ahead` frames */
  GGPO_EVENTCODE_CONNECTION_INTERRUPTED = 1006,
  GGPO_EVENTCODE_CONNECTION_RESUMED = 1007
} GGPOEventCode;

typedef struct {
  GGPOEventCode code;
  union {
    struct {
      GGPOPlayerHandle player;
    } connected;
    struct {
      GGPOPlayerHandle player;
      int count;
      int total;
    } synchronizing;
    struct {
      GGPOPlayerHandle player;
    } synchronized;
    struct {
      GGPOPlayerHandle player;
    } disconnected;
    struct {
      int frames_ahead;
    } timesync;
    struct {
      GGPOPlayerHandle player;
      int disconnect_timeout; /* the milliseconds that it has left */
    } connection_interrupted;
    struct {
      GGPOPlayerHandle player;
    } connection_resumed;
  } u;
} GGPOEvent;

/* ---- Callbacks ---- */

/* They are copied. `begin_game`, `log_game_state` and `on_event` may be NULL, and for a spectator
 * so may the rest. */
typedef struct {
  /* Called once, as the session starts. */
  bool(__cdecl* begin_game)(const char* game);
  /* Allocates a copy of the state before `frame` runs. Only a sync test reads `*checksum`. */
  bool(__cdecl* save_game_state)(unsigned char** buffer, int* len, int* checksum, int frame);
  /* Starts a rollback. The buffer may be loaded again. */
  bool(__cdecl* load_game_state)(unsigned char* buffer, int len);
  /* Writes a save as text to that file, when a sync test has failed. */
  bool(__cdecl* log_game_state)(char* filename, unsigned char* buffer, int len);
  /* Gets each saved buffer back, once. */
  void(__cdecl* free_buffer)(void* buffer);
  /* Runs one frame of a rollback: ggpo_synchronize_input, the step, and ggpo_advance_frame. */
  bool(__cdecl* advance_frame)(int flags);
  bool(__cdecl* on_event)(GGPOEvent* info);
} GGPOSessionCallbacks;

/* ---- Starting and closing ---- */

/* Each of these three takes 1 to GGPO_MAX_PLAYERS players, with 1 to 64 bytes of input each.
 * `game` is only passed to `begin_game`. On failure `*session` is NULL. */
GGPO_API GGPOErrorCode __cdecl ggpo_start_session(GGPOSession** session, GGPOSessionCallbacks* cb,
                                                  const char* game, int num_players, int input_size,
                                                  unsigned short localport);
/* Watches through one of the players' sessions, which must add this one as a spectator. */
GGPO_API GGPOErrorCode __cdecl ggpo_start_spectating(GGPOSession** session,
                                                     GGPOSessionCallbacks* cb, const char* game,
                                                     int num_players, int input_size,
                                                     unsigned short local_port, const char* host_ip,
                                                     unsigned short host_port);
/* Needs no network. After every `frames` frames (1 to 256) it runs them again and compares the
 * checksums. Once two differ, its calls return GGPO_ERRORCODE_GENERAL_FAILURE. */
GGPO_API GGPOErrorCode __cdecl ggpo_start_synctest(GGPOSession** session, GGPOSessionCallbacks* cb,
                                                   const char* game, int num_players,
                                                   int input_size, int frames);
/* Frees the saves and the port. It tells nobody: to do so, disconnect a local player first. */
GGPO_API GGPOErrorCode __cdecl ggpo_close_session(GGPOSession* session);

/* Add every player, and any spectators before GGPO_EVENTCODE_RUNNING. Players that are given one
 * address share a machine. */
GGPO_API GGPOErrorCode __cdecl ggpo_add_player(GGPOSession* session, GGPOPlayer* player,
                                               GGPOPlayerHandle* handle);
/* Drops that player's machine, or that spectator. A local player parts from all remote ones. */
GGPO_API GGPOErrorCode __cdecl ggpo_disconnect_player(GGPOSession* session,
                                                      GGPOPlayerHandle player);

/* ---- Each frame ---- */

/* Receives, rolls back, sends and raises events. It sleeps for a millisecond if `timeout` is above
 * 0, and never longer. */
GGPO_API GGPOErrorCode __cdecl ggpo_idle(GGPOSession* session, int timeout);
/* Call it for each local player. If it fails, skip the frame. */
GGPO_API GGPOErrorCode __cdecl ggpo_add_local_input(GGPOSession* session, GGPOPlayerHandle player,
                                                    void* values, int size);
/* Writes all players' inputs in order, and zeros to the rest of `size`. Bit n - 1 of
 * `*disconnect_flags`, which may be NULL, says that player n has gone. If it fails, skip the frame.
 */
GGPO_API GGPOErrorCode __cdecl ggpo_synchronize_input(GGPOSession* session, void* values, int size,
                                                      int* disconnect_flags);
/* Call it after each step, in a rollback too. It saves, and outside a rollback it then idles. */
GGPO_API GGPOErrorCode __cdecl ggpo_advance_frame(GGPOSession* session);

/* ---- Settings, which may change at any time ---- */

/* A local player's input takes effect 0 to 255 frames after it is added. */
GGPO_API GGPOErrorCode __cdecl ggpo_set_frame_delay(GGPOSession* session, GGPOPlayerHandle player,
                                                    int frame_delay);
/* Milliseconds of silence after which a machine is dropped: 5000 at first, and 0 for never. A
 * spectator starts with its host's. */
GGPO_API GGPOErrorCode __cdecl ggpo_set_disconnect_timeout(GGPOSession* session, int timeout);
/* The same for GGPO_EVENTCODE_CONNECTION_INTERRUPTED: 750 at first. It needs both to be above 0. */
GGPO_API GGPOErrorCode __cdecl ggpo_set_disconnect_notify_start(GGPOSession* session, int timeout);

/* ---- Diagnostics ---- */

typedef struct GGPONetworkStats {
  struct {
    int send_queue_len; /* frames of input that are not acknowledged */
    int recv_queue_len; /* frames that have run on a guess at that player's input */
    int ping;           /* the round trip, in milliseconds */
    int kbps_sent;      /* kilobits a second with headers, since the first packet */
  } network;
  struct {
    int local_frames_behind; /* negative when this machine is ahead */
    int remote_frames_behind;
  } timesync;
} GGPONetworkStats;

/* All zero for a local player, and for a machine that is not connected. */
GGPO_API GGPOErrorCode __cdecl ggpo_get_network_stats(GGPOSession* session, GGPOPlayerHandle player,
                                                      GGPONetworkStats* stats);

/* As printf, to log-PID.log, if the environment variable `ggpo.log` is 1 or true. A sync test
 * that fails also writes what both runs of that frame logged to the folder synclogs. */
GGPO_API void __cdecl ggpo_log(GGPOSession* session, const char* fmt, ...);
GGPO_API void __cdecl ggpo_logv(GGPOSession* session, const char* fmt, va_list args);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif
