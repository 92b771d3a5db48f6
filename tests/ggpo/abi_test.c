/* The numbers that are built into a game which was compiled against GGPO's own header. */
#define _POSIX_C_SOURCE 200112L
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

#include "ggponet.h"

struct Fact {
  const char* name;
  long actual, expected;
};
#define FACT(actual, expected) \
  { #actual, (long)(actual), (long)(expected) }
#define CALLBACK_AT(name, place) FACT(offsetof(GGPOSessionCallbacks, name), (place) * sizeof(void*))

static const struct Fact facts[] = {
    FACT(GGPO_MAX_PLAYERS, 4),
    FACT(GGPO_MAX_PREDICTION_FRAMES, 8),
    FACT(GGPO_MAX_SPECTATORS, 32),
    FACT(GGPO_SPECTATOR_INPUT_INTERVAL, 4),
    FACT(GGPO_INVALID_HANDLE, -1),

    FACT(sizeof(GGPOErrorCode), 4),
    FACT(GGPO_OK, 0),
    FACT(GGPO_ERRORCODE_SUCCESS, 0),
    FACT(GGPO_ERRORCODE_GENERAL_FAILURE, -1),
    FACT(GGPO_ERRORCODE_INVALID_SESSION, 1),
    FACT(GGPO_ERRORCODE_INVALID_PLAYER_HANDLE, 2),
    FACT(GGPO_ERRORCODE_PLAYER_OUT_OF_RANGE, 3),
    FACT(GGPO_ERRORCODE_PREDICTION_THRESHOLD, 4),
    FACT(GGPO_ERRORCODE_UNSUPPORTED, 5),
    FACT(GGPO_ERRORCODE_NOT_SYNCHRONIZED, 6),
    FACT(GGPO_ERRORCODE_IN_ROLLBACK, 7),
    FACT(GGPO_ERRORCODE_INPUT_DROPPED, 8),
    FACT(GGPO_ERRORCODE_PLAYER_DISCONNECTED, 9),
    FACT(GGPO_ERRORCODE_TOO_MANY_SPECTATORS, 10),
    FACT(GGPO_ERRORCODE_INVALID_REQUEST, 11),

    FACT(GGPO_PLAYERTYPE_LOCAL, 0),
    FACT(GGPO_PLAYERTYPE_REMOTE, 1),
    FACT(GGPO_PLAYERTYPE_SPECTATOR, 2),
    FACT(sizeof(GGPOPlayer), 48),
    FACT(offsetof(GGPOPlayer, type), 4),
    FACT(offsetof(GGPOPlayer, player_num), 8),
    FACT(offsetof(GGPOPlayer, u.remote.ip_address), 12),
    FACT(offsetof(GGPOPlayer, u.remote.port), 44),
    FACT(sizeof(GGPOLocalEndpoint), 4),

    FACT(GGPO_EVENTCODE_CONNECTED_TO_PEER, 1000),
    FACT(GGPO_EVENTCODE_SYNCHRONIZING_WITH_PEER, 1001),
    FACT(GGPO_EVENTCODE_SYNCHRONIZED_WITH_PEER, 1002),
    FACT(GGPO_EVENTCODE_RUNNING, 1003),
    FACT(GGPO_EVENTCODE_DISCONNECTED_FROM_PEER, 1004),
    FACT(GGPO_EVENTCODE_TIMESYNC, 1005),
    FACT(GGPO_EVENTCODE_CONNECTION_INTERRUPTED, 1006),
    FACT(GGPO_EVENTCODE_CONNECTION_RESUMED, 1007),
    FACT(sizeof(GGPOEvent), 16),
    FACT(offsetof(GGPOEvent, u.connected.player), 4),
    FACT(offsetof(GGPOEvent, u.synchronizing.count), 8),
    FACT(offsetof(GGPOEvent, u.synchronizing.total), 12),
    FACT(offsetof(GGPOEvent, u.connection_interrupted.disconnect_timeout), 8),

    FACT(sizeof(GGPOSessionCallbacks), 7 * sizeof(void*)),
    CALLBACK_AT(begin_game, 0),
    CALLBACK_AT(save_game_state, 1),
    CALLBACK_AT(load_game_state, 2),
    CALLBACK_AT(log_game_state, 3),
    CALLBACK_AT(free_buffer, 4),
    CALLBACK_AT(advance_frame, 5),
    CALLBACK_AT(on_event, 6),

    FACT(sizeof(GGPONetworkStats), 24),
    FACT(offsetof(GGPONetworkStats, network.recv_queue_len), 4),
    FACT(offsetof(GGPONetworkStats, network.ping), 8),
    FACT(offsetof(GGPONetworkStats, network.kbps_sent), 12),
    FACT(offsetof(GGPONetworkStats, timesync.local_frames_behind), 16),
    FACT(offsetof(GGPONetworkStats, timesync.remote_frames_behind), 20),
};

int main(void) {
  int faults = 0;
  for (size_t i = 0; i < sizeof facts / sizeof facts[0]; ++i) {
    if (facts[i].actual == facts[i].expected) continue;
    printf("%s is %ld, not %ld\n", facts[i].name, facts[i].actual, facts[i].expected);
    ++faults;
  }

  /* Only C can name a type that the enum does not have. */
  GGPOSessionCallbacks none = {0};
  GGPOSession* session = NULL;
  GGPOPlayer stranger = {.size = sizeof stranger, .type = (GGPOPlayerType)77, .player_num = 1};
  if (setenv("RETCON_GGPO_BIND", "127.0.0.1", 1) != 0 ||
      ggpo_start_spectating(&session, &none, "", 2, 1, 0, "127.0.0.1", 1) != GGPO_OK ||
      ggpo_add_player(session, &stranger, NULL) != GGPO_ERRORCODE_INVALID_REQUEST ||
      ggpo_close_session(session) != GGPO_OK) {
    puts("an unknown type of player was not refused");
    ++faults;
  }
  return faults == 0 ? 0 : 1;
}
