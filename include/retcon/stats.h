/* Counts of how a match is going. Set `struct_size` in each struct before the call. */
#ifndef RETCON_STATS_H
#define RETCON_STATS_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this header is C99. */
#include "retcon/match.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Counts are totals since the match was created. */
typedef struct retcon_stats {
  uint32_t struct_size;
  retcon_tick tick;           /* the next to run for the first time */
  retcon_tick confirmed_tick; /* the last that is final; start_tick - 1 at first */
  /* Of the state after that tick; 0 on a relay; in server mode, of what all may see. */
  uint64_t confirmed_hash;
  bool view_held; /* a replay is part-way: do not draw regions or opaque state */
  int64_t rollbacks;
  int64_t replayed_ticks; /* steps that were run again */
  int32_t deepest_rollback_ticks;
  int32_t last_rollback_ticks; /* in the latest update; 0 if it had none */
  int64_t stalled_ticks;       /* time spent waiting for input */
  int64_t sent_bytes;          /* of datagrams, before any encryption or header */
  int64_t sent_packets;
  int32_t largest_packet_bytes; /* of those sent */
  int64_t received_bytes;
  int64_t received_packets;
  int64_t invalid_packets;  /* dropped: malformed, truncated or stray */
  int64_t repeated_packets; /* dropped: seen before */
  int64_t ignored_inputs;   /* received for ticks that were already final */
  int64_t lost_events;      /* that the game did not take in time */
  int64_t memory_bytes;     /* all that the match has reserved */

  int64_t corrections;        /* on a client: states that proved a prediction wrong */
  float input_margin_ticks;   /* on a client: how long its inputs wait on the server, on average */
  bool paused;                /* on a client: prediction is at its limit */
  int32_t predicted_entities; /* on a client: those that it steps */
  int32_t capped_entities;    /* on a client: those past `max_predicted_entities` */

  int64_t late_inputs;     /* on a server: replaced by a guess */
  int64_t rejected_inputs; /* on a server: for an absurd tick, or of what the client does not own */
  int64_t limited_packets; /* on a server: dropped, as past one client's allowance */
  int64_t sent_blocks;     /* on a server: of up to 64 entities; those at rest are not counted */
  int64_t encoded_blocks;  /* on a server: fewer than were sent, where clients share */
  int64_t refused_shots;   /* on a server */

  int64_t lost_receipts;   /* that nobody took, or that found no room on their way to a client */
  float adaptive_delay_ms; /* on a client: what RETCON_ADAPTIVE is now */

  int64_t lost_effects;       /* that found no room: in their tick, here, or on their way here */
  int64_t withheld_effects;   /* on a server: decoration that a congested client was not sent */
  int64_t limited_requests;   /* on a server: rejected as too frequent */
  retcon_tick consensus_tick; /* the state that the consensus fields are of */
  int64_t history_bytes;      /* the part of `memory_bytes` that holds earlier states */
  bool seeking;               /* a playback is on its way to another tick */
  retcon_machine host;        /* that does the work of RETCON_SERVER; among peers, none */
} retcon_stats;

/* Leaves `stats` alone if the match is NULL. */
void retcon_match_stats(const retcon_match* match, retcon_stats* stats);

/* Of the link with one other machine. */
typedef struct retcon_link_stats {
  uint32_t struct_size;
  bool connected;
  int32_t rtt_us;    /* includes the wait for an update at each end */
  int32_t jitter_us; /* the round trip's mean deviation */
  float loss;        /* the recent share of that machine's packets that did not arrive */
  bool congested;    /* in either direction */
  /* That this machine may send, with 28 for each packet's headers. 0 unless that direction is
   * congested, or is tested for it. */
  int32_t allowed_bytes_per_second;
  int32_t queue_delay_us;       /* above the usual, of what this machine sends */
  int32_t silence_ms;           /* since that machine was last heard; 0 unless `connected` */
  int32_t unacknowledged_ticks; /* of the inputs for it; 0 in server mode, or unless `connected` */
} retcon_link_stats;

/* Fails if this machine has no link to `machine`. */
retcon_status retcon_match_link_stats(const retcon_match* match, retcon_machine machine,
                                      retcon_link_stats* stats, retcon_error* error);

/* Whether any of this machine's links is congested. */
bool retcon_match_congested(const retcon_match* match);

/* Of one player's inputs, as this machine has them. */
typedef struct retcon_player_stats {
  uint32_t struct_size;
  retcon_machine machine;
  bool present;              /* false once its last tick is agreed */
  bool awaited;              /* the match is waiting for its input right now */
  retcon_tick input_tick;    /* the first tick whose input is not here yet */
  int32_t input_delay_ticks; /* local players only */
  float lead_ticks;          /* how far this machine runs ahead of that player's */
  int64_t late_inputs;       /* on a server */
} retcon_player_stats;

/* Fails if there is no such player. */
retcon_status retcon_match_player_stats(const retcon_match* match, int32_t player,
                                        retcon_player_stats* stats, retcon_error* error);

/* What went wrong with one field, over all entities of its type. */
typedef struct retcon_field_stats {
  uint32_t struct_size;
  const char* entity_type; /* lasts as long as the match */
  const char* field;       /* likewise; empty for mispredicted spawns and despawns */
  int64_t corrections;
  int64_t snaps;      /* those of the corrections that were past the threshold */
  double total_error; /* in the field's own unit */
  double largest_error;
  int64_t out_of_range; /* values that were clamped */
  int64_t sent_bytes;   /* on a server: its share of the snapshots */
} retcon_field_stats;

/* Count `index` up from 0 until this returns false. */
bool retcon_match_field_stats(const retcon_match* match, uint32_t index, retcon_field_stats* stats);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif
