/* Plays a whole match in one process, in simulated time, over simulated links that carry the real
 * packets; and finds state that a game does not save. Link retcon::testkit.
 *
 * The same scenario gives the same run. Times are milliseconds since the run began. */
#ifndef RETCON_TESTKIT_H
#define RETCON_TESTKIT_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this header is C99. */
#include "retcon/impairment.h"
#include "retcon/retcon.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A game under test. Each callback but `create` may be NULL. One that returns false stops the run,
 * which then fails with RETCON_STOPPED. */
typedef struct retcon_subject {
  uint32_t struct_size;
  void* context;
  /* Makes one machine's match, as retcon_match_create does. It is called again for each rejoin. A
   * game with regions or opaque state needs a fresh copy of that state each time. */
  retcon_status (*create)(void* context, const retcon_options* options, retcon_match** match,
                          retcon_error* error);
  /* For retcon_check alone: the same, as retcon_match_play does. */
  retcon_status (*play)(void* context, const void* data, size_t size,
                        const retcon_playback_options* options, retcon_match** match,
                        retcon_error* error);
  /* Takes back a match that is no longer needed. Without it, the match is destroyed. */
  void (*release)(void* context, retcon_match* match);
  /* Sets input, in each frame of each machine. It is not called in a playback. */
  bool (*before_update)(void* context, retcon_match* match);
  /* Carries out tasks and looks at the result, in each frame. The simulator takes the events. */
  bool (*after_update)(void* context, retcon_match* match);
} retcon_subject;

/* ---- Scenarios ---- */

/* Replaces the model of one direction. */
typedef struct retcon_link_override {
  uint32_t struct_size;
  retcon_machine from, to;
  retcon_impairment link;
} retcon_link_override;

/* One machine's clock and frames. */
typedef struct retcon_machine_model {
  uint32_t struct_size;
  retcon_machine id;
  double clock_rate; /* 1.01: its clock runs 1% fast; 0 means 1 */
  double start_ms;
  double frame_rate; /* updates per second of its own clock; 0: the tick rate */
} retcon_machine_model;

typedef int32_t retcon_incident_kind;
enum {
  RETCON_INCIDENT_CUT = 0,             /* drops everything that `machine` sends to `to` */
  RETCON_INCIDENT_HEAL = 1,            /* carries it again */
  RETCON_INCIDENT_KILL = 2,            /* `machine` vanishes without a word */
  RETCON_INCIDENT_LEAVE = 3,           /* it leaves in good order */
  RETCON_INCIDENT_FREEZE = 4,          /* it is not updated for `for_ms`, while its packets queue */
  RETCON_INCIDENT_SET_INPUT_DELAY = 5, /* its players' delay becomes `ticks` */
  RETCON_INCIDENT_SET_LINK = 6,        /* what `machine` sends to `to` goes by `link` */
  RETCON_INCIDENT_SET_ALL_LINKS = 7,   /* so does every direction of every link */
  /* It is absent until now. Only in a scenario, and outside server mode with `state_transfer`. */
  RETCON_INCIDENT_JOIN = 8,
  /* It starts afresh with a new match. Outside server mode, that needs `state_transfer`. */
  RETCON_INCIDENT_REJOIN = 9
};

/* Something that happens at `at_ms`. Its kind says which other members count. */
typedef struct retcon_incident {
  uint32_t struct_size;
  double at_ms;
  retcon_incident_kind kind;
  retcon_machine machine, to;
  double for_ms;
  int32_t ticks;
  retcon_impairment link;
} retcon_incident;

/* The conditions that a simulated match is played under. */
typedef struct retcon_scenario {
  uint32_t struct_size;
  /* For every machine. The simulator sets `machine`, `nonce` and, if there are none,
   * `awaited_machines`. */
  const retcon_options* options;
  uint64_t seed;
  retcon_impairment link; /* every direction of every link */
  const retcon_link_override* overrides;
  uint32_t override_count;
  const retcon_machine_model* machines;
  uint32_t machine_count;
  const retcon_incident* incidents;
  uint32_t incident_count;
  bool record; /* keeps each machine's recording, for retcon_simulator_recorded */
  bool secure; /* encrypts all traffic; it needs a build with RETCON_SECURE */
} retcon_scenario;

/* ---- Running one ---- */

typedef struct retcon_simulator retcon_simulator;

/* Copies both, and creates every machine's match. */
retcon_status retcon_simulator_create(const retcon_scenario* scenario,
                                      const retcon_subject* subject, retcon_simulator** simulator,
                                      retcon_error* error);
/* Releases the matches. NULL is allowed. No callback may call this or the next two. */
void retcon_simulator_destroy(retcon_simulator* simulator);

/* Runs until every machine is done, or none has made progress for long. */
retcon_status retcon_simulator_run(retcon_simulator* simulator, retcon_error* error);
/* `*running`, if given, is false once every machine is done. */
retcon_status retcon_simulator_run_until(retcon_simulator* simulator, double ms, bool* running,
                                         retcon_error* error);

/* Adds an incident to a run that is under way. It fails for a join, or one that is not valid. */
retcon_status retcon_simulator_schedule(retcon_simulator* simulator,
                                        const retcon_incident* incident, retcon_error* error);
double retcon_simulator_now_ms(const retcon_simulator* simulator);
/* NULL if there is no such machine. A rejoin replaces it. */
retcon_match* retcon_simulator_match(retcon_simulator* simulator, retcon_machine machine);

/* ---- How it went ---- */

/* RETCON_OK if there was no desync, no machine is unfinished, and those that count each other as
 * present agree. Otherwise RETCON_CHECK_FAILED, with the reason and the seed. */
retcon_status retcon_simulator_verdict(const retcon_simulator* simulator, retcon_error* error);

typedef int32_t retcon_ending;
enum {
  RETCON_ENDING_FINISHED = 0,
  RETCON_ENDING_KILLED = 1,
  RETCON_ENDING_LEFT = 2,
  RETCON_ENDING_DROPPED = 3,
  RETCON_ENDING_UNFINISHED = 4
};

/* How the match went for one machine. */
typedef struct retcon_machine_report {
  uint32_t struct_size;
  retcon_machine id;
  retcon_ending ending;
  double seconds; /* from its start, or its last rejoin, until its match ended */
  uint32_t event_count;
} retcon_machine_report;

/* Count `index` up from 0 until this returns false: players, spectators, then the server. */
bool retcon_simulator_report(const retcon_simulator* simulator, uint32_t index,
                             retcon_machine_report* report);
/* One of that machine's events so far, or NULL past the last. Valid until the next call. */
const retcon_event* retcon_simulator_event(retcon_simulator* simulator, retcon_machine machine,
                                           uint32_t index, double* at_ms);
/* That machine's recording so far, if it makes one. Valid until the run goes on. */
retcon_bytes retcon_simulator_recorded(const retcon_simulator* simulator, retcon_machine machine);

/* ---- Checking a game ---- */

/* Plays `options->ticks` with every player on one machine, and then again under forced rollbacks
 * and in fresh instances. RETCON_CHECK_FAILED says that a step did not repeat, and `difference`,
 * which may be NULL, says where. */
retcon_status retcon_check(const retcon_subject* subject, const retcon_options* options,
                           retcon_difference* difference, retcon_error* error);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif
