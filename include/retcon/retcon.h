/* Retcon's C API, which hits.h, effects.h, requests.h and recording.h add to. The C++ headers are a
 * thin layer over it.
 *
 * State N is the state before the inputs of tick N are applied. Ticks are absolute.
 * A struct that starts with `struct_size` may grow at its end: set that member to its sizeof.
 * In an array of such structs, the first one's `struct_size` is the stride.
 * A NULL handle is refused by each call that returns a status, and is empty to the others.
 * A match belongs to one thread at a time. Matches share nothing. */
#ifndef RETCON_RETCON_H
#define RETCON_RETCON_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this header is C99. */
#include "retcon/address.h"
#include "retcon/collision.h"
#include "retcon/common.h"
#include "retcon/motion.h"
#include "retcon/regions.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Limits ---- */

enum {
  RETCON_MAX_PLAYERS = 16, /* in server mode, on one machine */
  RETCON_MAX_PLAYER_MACHINES = 8,
  RETCON_MAX_SPECTATORS = 32,
  RETCON_MAX_CLIENTS = 1024, /* replaces those three in server mode, for players and machines */
  RETCON_MAX_MIGRATING_MACHINES = 32, /* with players, under host_migration; 63 with spectators */
  RETCON_MAX_TICK_RATE = 1000,
  RETCON_MAX_INPUT_BYTES = 64,
  RETCON_MAX_CLIENT_INPUT_BYTES = 128, /* of all the players on one client of a server */
  RETCON_MAX_INPUT_DELAY_TICKS = 255,
  RETCON_MAX_PREDICTION_TICKS = 256,
  RETCON_MAX_SPECTATOR_BACKLOG_TICKS = 1 << 20,
  RETCON_MAX_TIMEOUT_MS = 24 * 60 * 60 * 1000,
  RETCON_MAX_NAME_BYTES = 63,
  RETCON_MAX_FIELDS = 256,
  RETCON_MAX_ENTITY_TYPES = 64,
  RETCON_MAX_ENTITIES_PER_TYPE = 1 << 20,
  RETCON_MAX_REGIONS = 64,
  RETCON_MAX_STATE_BYTES = 1 << 28, /* entities, regions and the opaque save together */
  RETCON_MAX_DATAGRAM_BYTES = 1200,
  RETCON_MAX_REPLICATED_ENTITY_BYTES = 900, /* one entity's fields, as encoded */
  RETCON_MAX_HISTORY_TICKS = 1 << 12,
  RETCON_MAX_MESSAGE_BUFFER_BYTES = 1 << 22,
  RETCON_MAX_SHAPES = 32, /* of one entity */
  RETCON_MAX_SHOTS_PER_SECOND = 10000
};
#define RETCON_MAX_TICK (INT64_C(1) << 53) /* for `start_tick`, and for `ticks` */

typedef int64_t retcon_tick;

/* A time between two states. */
typedef struct retcon_view_time {
  retcon_tick tick;
  double fraction; /* at least 0, and below 1 */
} retcon_view_time;

/* Machines with players are 0..n-1, and spectators follow. */
typedef int32_t retcon_machine;
enum { RETCON_SERVER = -1, RETCON_NO_MACHINE = -2 };
enum { RETCON_NO_PLAYER = -1 };
/* In place of a setting: Retcon chooses. */
enum { RETCON_AUTO = -1 };
/* In place of an interpolation delay: one that follows the link. */
enum { RETCON_ADAPTIVE = -2 };

/* ---- Entities ---- */

typedef struct retcon_world retcon_world;

/* Type, slot and generation, so the id of a despawned entity finds nothing. Never 0. */
typedef uint64_t retcon_entity;

typedef struct retcon_slot {
  retcon_entity entity; /* 0 while the slot is free */
  int16_t controller;   /* a player, or RETCON_NO_PLAYER */
  bool delegated;       /* its controller is its authority */
  uint8_t handovers;    /* how often those two have changed, modulo 16 */
  uint32_t generation;
} retcon_slot;

/* The entities of one type: slot i holds its struct at `data + i * size`. */
typedef struct retcon_entities {
  const retcon_slot* slots;
  void* data; /* writable only in `setup` and in a step */
  uint32_t count;
} retcon_entities;

/* `type` indexes retcon_game.entity_types. An unknown type has no entities. */
retcon_entities retcon_world_entities(const retcon_world* world, uint32_t type);
/* Returns the entity's slot among those of `type`, or -1 if it is gone or of another type. */
int32_t retcon_world_find(const retcon_world* world, uint32_t type, retcon_entity entity);
/* Adds a zeroed entity in the lowest free slot. Returns that slot, or -1 when the type is full or
 * there is no such player. */
int32_t retcon_world_spawn(retcon_world* world, uint32_t type, int32_t controller);
/* Returns false if the entity was already gone. */
bool retcon_world_despawn(retcon_world* world, retcon_entity entity);
/* Gives an entity to a player, or to none. With `delegated`, that player's machine also decides its
 * predicted fields, until the player leaves. Returns false if the entity is gone, there is no such
 * player, or its type cannot be delegated. */
bool retcon_world_set_controller(retcon_world* world, retcon_entity entity, int32_t controller,
                                 bool delegated);

/* ---- Declaring a game ---- */

typedef int32_t retcon_scalar;
enum {
  RETCON_BOOL = 1,
  RETCON_I8 = 2,
  RETCON_U8 = 3,
  RETCON_I16 = 4,
  RETCON_U16 = 5,
  RETCON_I32 = 6,
  RETCON_U32 = 7,
  RETCON_I64 = 8,
  RETCON_U64 = 9,
  RETCON_F32 = 10,
  RETCON_F64 = 11
};

/* A field that is neither predicted nor authoritative is predicted if its type is. */
enum {
  RETCON_FIELD_MOMENTARY = 1,     /* an input that means "just now": no guess repeats it */
  RETCON_FIELD_PREDICTED = 2,     /* a client steps it ahead of the server */
  RETCON_FIELD_AUTHORITATIVE = 4, /* a client sees it as last received */
  /* Never sent to another client, where it reads as zero. A view has it as last received, unless it
     is predicted. */
  RETCON_FIELD_CONTROLLER_ONLY = 8,
  RETCON_FIELD_POSITION = 16, /* 1 to 3 numbers that place the entity; smooth and rewindable */
  /* A quaternion or an angle that turns it; likewise. An angle is about z if the position has two
     numbers, and about y if not. */
  RETCON_FIELD_ORIENTATION = 32,
  RETCON_FIELD_SMOOTH = 64, /* a view blends it; any other field changes in one step */
  RETCON_FIELD_REWINDABLE =
      128, /* a hit test sees it as the shooter did, and the others as they are */
  RETCON_FIELD_TELEPORTS = 256, /* a counter: nothing glides across a change of it */
  RETCON_FIELD_LIFE = 512,      /* the same, and a shot at one life cannot touch the next */
  RETCON_FIELD_SHIELD = 1024,   /* while it is not zero now, the entity blocks shots */
  RETCON_FIELD_EVASION = 2048,  /* while it is not zero now, shots pass through */
  RETCON_FIELD_TRIGGER = 4096,  /* an input that, while not zero, says what its player sees */
  /* Authoritative, and never blended or delayed. On a client, all such fields of all entities are
     of one state of the server's, as are the existence and controllers of those entities. */
  RETCON_FIELD_CONSENSUS = 8192,
  RETCON_FIELD_INCIDENTAL = 16384 /* of an effect, which is the same effect whatever this holds */
};

typedef int32_t retcon_field_kind;
enum {
  RETCON_KIND_NUMBERS = 0,    /* a number, bool or enum, or a vector or array of them */
  RETCON_KIND_ANGLE = 1,      /* floats in radians, kept within +-pi */
  RETCON_KIND_QUATERNION = 2, /* four floats x, y, z, w, kept at unit length with w >= 0 */
  RETCON_KIND_REFERENCE = 3,  /* retcon_entity */
  RETCON_KIND_TEXT = 4,       /* bytes up to a zero, which the last always is */
  RETCON_KIND_BYTES = 5
};

typedef struct retcon_field {
  uint32_t struct_size;
  const char* name;
  retcon_scalar scalar;
  uint32_t offset;
  uint32_t count; /* scalars in a row; 0 means 1 */
  uint32_t flags;
  retcon_field_kind kind;
  /* After each step, in every mode, a value is clamped to its range and rounded to its precision,
   * so all machines step from the numbers that are sent. */
  double low, high; /* both 0: no range */
  /* The grid of a float; 0 keeps every bit. For an angle or a quaternion, the largest error in
   * radians; 0 is a quarter of a degree. */
  double precision;
  double tolerance;      /* 0: the type's for floats, and none for the rest */
  double snap_threshold; /* likewise */
  /* NULL, or the name of the field that this one changes, per second. A view then follows a curve
   * through that field's snapshots. A quaternion's rate is three numbers, in world space. */
  const char* rate_of;
} retcon_field;

typedef int32_t retcon_preset;
enum {
  RETCON_PRESET_ARCADE = 0,   /* predicts its own, and smooths the others */
  RETCON_PRESET_SHOOTER = 1,  /* the same, and compensates for 1.5 s */
  RETCON_PRESET_OBSERVER = 2, /* predicts nothing, and smooths */
  RETCON_PRESET_NONE = 3      /* shows what the server sent */
};

typedef int32_t retcon_prediction;
enum { RETCON_PREDICT_NONE = 0, RETCON_PREDICT_OWN = 1, RETCON_PREDICT_ALL = 2 };

typedef int32_t retcon_display;
enum { RETCON_DISPLAY_AS_SENT = 0, RETCON_DISPLAY_INTERPOLATE = 1, RETCON_DISPLAY_EXTRAPOLATE = 2 };

/* How a server and its clients treat one entity type. A number that is RETCON_AUTO follows from the
 * preset and the match's options. */
typedef struct retcon_rules {
  uint32_t struct_size;
  retcon_preset preset;
  retcon_prediction prediction; /* which entities a client steps */
  int32_t prediction_ticks;     /* this far past the server's state, the type holds still */
  int32_t history_ticks;        /* how far it can be rewound */
  double tolerance;             /* a float field predicted this closely causes no replay */
  double snap_threshold;        /* a larger correction is a snap */

  /* Of those that a client does not step. RETCON_DISPLAY_AS_SENT blends none, in any mode. */
  retcon_display display;
  int32_t interpolation_delay_ms;  /* behind the arriving snapshots, or RETCON_ADAPTIVE */
  int32_t extrapolation_window_ms; /* this far past its last snapshot, an entity freezes */
  int32_t compensation_window_ms;  /* an older view time is refused; 0: tested as it is now */

  /* A client predicts the spawns and despawns of those that it controls. The type's capacity is
   * then for each player, with as many again for RETCON_NO_PLAYER. */
  bool predicted_spawns;
  bool delegable;        /* a client may be made the authority of one */
  bool filtered;         /* retcon_game.visible is asked about each */
  double visible_within; /* of an entity that the client controls; 0: at any distance */
  double priority;       /* scales its errors when a byte budget is shared out */

  int32_t extrapolation_order; /* 0 holds a value, 1 follows velocity, 2 acceleration too */
  int32_t fade_ms;             /* in which a correction falls to 1/e on screen; 0: at once */
  bool constrained;            /* retcon_game.constrain is called */

  /* All its hit shapes are within this of its position; 0: nothing hits it. Unless it is `shaped`,
   * it is that sphere. */
  double hit_radius;
  bool shaped;            /* retcon_game.shapes is asked */
  bool obstacle;          /* it blocks shots, and projectiles bounce off it */
  double claim_tolerance; /* a pose claimed further than this from the truth is replaced by it */
  int32_t max_rewind_ms;  /* an older view, in the window, is judged this far back */
} retcon_rules;

/* Fills in the defaults. Pass `sizeof *rules`. */
void retcon_rules_init(retcon_rules* rules, size_t struct_size);

/* The whole struct rolls back. Only its declared fields are hashed and sent. */
typedef struct retcon_entity_type {
  uint32_t struct_size;
  const char* name;
  uint32_t size; /* sizeof the struct, which is aligned to at most 64 bytes */
  uint32_t capacity;
  const retcon_field* fields;
  uint32_t field_count;
  const retcon_rules* rules; /* NULL: the defaults */
} retcon_entity_type;

/* One tick's inputs. It is the same on a first run and on a replay, unless a guess was wrong.
 * A client knows another player's input only if that player controls an entity that all predict. */
typedef struct retcon_step {
  retcon_tick tick;
  const void* inputs; /* player p's is at `inputs + p * input_stride`; zero while absent */
  const bool* present;
  const bool* was_present; /* in the tick before; nobody was before the first */
  uint32_t input_stride;
  int32_t players;
  bool ends_match; /* the step sets this to make its tick the last, once that tick is final */
} retcon_step;

/* One opaque save. The game writes up to `capacity` bytes at `data` and sets `size`; or it points
 * `data` at memory of its own, which comes back through `release`. */
typedef struct retcon_save {
  void* data;
  size_t size;
  size_t capacity;
} retcon_save;

typedef struct retcon_shot retcon_shot;
typedef struct retcon_effect_type retcon_effect_type;
typedef struct retcon_request_type retcon_request_type;

/* Everything here is copied at creation, apart from `context` and the regions' memory.
 * Each callback may be NULL, must not unwind, and must not update or destroy its match. */
typedef struct retcon_game {
  uint32_t struct_size;
  const char* name;
  uint32_t version;  /* machines refuse each other unless this is equal, ... */
  uint64_t settings; /* ... and this: a number for the map, the rules, or a hash of them */

  uint32_t input_size; /* sizeof the input struct; undeclared bytes reach the step as zero */
  const retcon_field* input_fields;
  uint32_t input_field_count;

  const retcon_entity_type* entity_types;
  uint32_t entity_type_count;
  const retcon_region* regions;
  uint32_t region_count;
  bool opaque;            /* there is state that only the game can save and load */
  size_t opaque_capacity; /* bytes reserved for each such save; 0 if the game allocates them */

  void* context;
  /* Spawns the first entities, during creation. */
  void (*setup)(void* context, retcon_world* world, int32_t players);
  /* Without it, the game carries out retcon_match_next_task's tasks in its own loop. */
  void (*step)(void* context, retcon_world* world, retcon_step* step);
  void (*save)(void* context, retcon_save* save);
  void (*load)(void* context, const void* data, size_t size);
  void (*release)(void* context, void* data);
  /* Hashes the present state of the local regions and of the opaque state, after each step.
   * Without it, the bytes of the opaque saves are hashed. */
  uint64_t (*hash)(void* context);
  /* Fills in (from zero) what a local player holds at `tick`. Replaces retcon_match_set_input. */
  void (*sample)(void* context, int32_t player, retcon_tick tick, void* input);
  /* Improves a guess. `input` starts as the last one known, `age_ticks` older than `tick`,
   * without its momentary fields. */
  void (*guess)(void* context, int32_t player, retcon_tick tick, int32_t age_ticks, void* input);
  /* Called once per tick, in order, when it is final, with the entities and hash after it. In
   * server mode, only on the server. */
  void (*confirmed)(void* context, const retcon_world* world, const retcon_step* step,
                    uint64_t hash);
  /* Called on a client for each packet of a snapshot. `world` holds just the entities whose state
   * `tick` it has brought, changed or not. Ticks may come out of order. */
  void (*received)(void* context, const retcon_world* world, retcon_tick tick);
  /* Asked on the server, for each snapshot, whether `player` may know of the entity in `slot` of a
   * filtered type. A spectator is RETCON_NO_PLAYER. A client always knows what it controls. */
  bool (*visible)(void* context, const retcon_world* world, int32_t player, uint32_t type,
                  uint32_t slot);
  /* Keeps a guessed pose out of walls. `drawn` has been extrapolated from `known`, or moved from it
   * by a fading correction. It must depend on those two alone: the server repeats it for a shot. */
  void (*constrain)(void* context, uint32_t type, const void* known, void* drawn);
  /* Writes up to RETCON_MAX_SHAPES, relative to the entity's position and orientation, and returns
   * how many. */
  uint32_t (*shapes)(void* context, uint32_t type, const void* entity, retcon_shape* shapes);
  retcon_collider collider;
  /* Called on the server, just before a step, for each shot from retcon_match_shoot that is not
   * refused. It judges it with retcon_world_shoot and may change the world. Without it, each is
   * judged as it came. */
  void (*shot)(void* context, retcon_world* world, const retcon_shot* shot);

  const retcon_effect_type* effect_types;
  uint32_t effect_type_count;
  const retcon_request_type* request_types;
  uint32_t request_type_count;
  /* That the authority takes from one player, and at once after a pause. 0: 20. */
  int32_t requests_per_second;
  /* Called on a machine that takes over as the server, before its first step, with all that the
   * clients knew. It puts back what none of them was sent. */
  void (*inherit)(void* context, retcon_world* world, retcon_tick tick);
} retcon_game;

/* ---- Options ---- */

typedef int32_t retcon_mode;
enum {
  RETCON_MODE_PEERS = 0,    /* every machine talks to every other, and guesses late inputs */
  RETCON_MODE_LOCKSTEP = 1, /* the same without guessing */
  RETCON_MODE_RELAY = 2,    /* rollback through RETCON_SERVER, which orders and forwards inputs */
  RETCON_MODE_SERVER = 3    /* RETCON_SERVER decides the state, and its clients predict it */
};

typedef struct retcon_options {
  uint32_t struct_size;
  retcon_machine machine; /* this one: it decides the role */

  /* The handshake requires these to be equal on all machines. */
  retcon_mode mode;
  int32_t players;
  /* One per player; NULL puts player p on machine p. A listen server's are on RETCON_SERVER. */
  const retcon_machine* player_machines;
  int32_t tick_rate;
  retcon_tick start_tick;
  retcon_tick ticks; /* 0: until a step ends the match */

  int32_t spectators;              /* seats */
  int32_t spectator_backlog_ticks; /* how late a spectator may be before it is dropped */
  int32_t input_delay_ticks;       /* for each local player, or RETCON_AUTO */
  int32_t max_prediction_ticks;    /* RETCON_AUTO: 8, or in server mode enough for a 500 ms trip */
  int32_t max_steps_per_update;    /* a longer replay is spread; 0 fits the deepest one */
  int32_t timeout_ms;              /* silence after which a machine counts as gone */
  int32_t connect_timeout_ms;      /* how long to wait for the others; 0: for ever */
  /* Mixed with the time of the first update to tell this match from earlier ones. Set it to a
   * random number if the clock starts again with each match. */
  uint64_t nonce;
  retcon_allocator allocator; /* all NULL: malloc and free */

  /* Server mode only. The first two must be equal on all machines. */
  int32_t snapshot_every_ticks;
  int32_t message_buffer_bytes; /* for each link, direction and delivery; the largest message */
  /* The server starts once these are connected. Any client may join or leave after that.
   * With `state_transfer` it is for the other modes too, where none means all. */
  const retcon_machine* awaited_machines;
  int32_t awaited_machine_count;
  int32_t client_bytes_per_second; /* to each client, with 28 for each packet's headers; 0: any */
  int32_t max_predicted_entities;  /* on one client, which shows the rest as received */
  /* Of retcon_match_shoot, that the server takes from one player in any 980 ms: a second on a slow
   * clock. */
  int32_t shots_per_second;

  /* In every mode. */
  int32_t max_effects; /* that this machine keeps track of; RETCON_AUTO: 1,024, and 32 a player */
  /* Sends less over a link that cannot carry it all. A server needs the memory of a budget for it.
   */
  bool congestion_control;
  /* Of final states, kept to name the field of a desync. RETCON_AUTO: for 256 ticks, but from 64
   * KiB to 16 MiB. 0: a desync names only its tick. */
  int32_t desync_trail_bytes;

  /* Memory for the newest part of a recording, which grows to fit two key frames. 0: none is made.
   * A relay and a server's clients make none, and ignore all four of these. */
  int32_t record_bytes;
  int32_t key_frame_ticks; /* RETCON_AUTO: 5 s; 0: playback can only start from the first tick */
  bool record_changes; /* of each tick's state, beside its inputs and hash: they name the field */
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

/* ---- Running a match ---- */

typedef struct retcon_match retcon_match;

/* Reserves all the memory that the match will ever use. On failure `*match` is NULL. */
retcon_status retcon_match_create(const retcon_game* game, const retcon_options* options,
                                  retcon_match** match, retcon_error* error);
void retcon_match_destroy(retcon_match* match);

/* Sets what a local player holds. A momentary field is kept until one tick has sampled it. */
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
  retcon_step* step;
  bool replay; /* this tick has run before, so its picture and sound can be skipped */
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

/* For transports: raises RETCON_EVENT_TRANSPORT_ERROR, at most once a second. Play goes on. */
void retcon_match_report_transport_error(retcon_match* match, retcon_machine machine,
                                         const char* message);

/* For transports, with `host_migration`. A host passes on the addresses that it is told, so that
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
  RETCON_RELIABLE = 0,  /* once, and in order with the other reliable ones */
  RETCON_UNRELIABLE = 1 /* whole or not at all, at most once, in any order */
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

/* ---- Watching a match ---- */

typedef int32_t retcon_phase;
enum {
  RETCON_PHASE_CONNECTING = 0,
  RETCON_PHASE_RUNNING = 1,
  RETCON_PHASE_FINISHED = 2, /* the last tick is final, and compared with all who remain */
  RETCON_PHASE_LEFT = 3,
  RETCON_PHASE_DROPPED = 4, /* the match goes on without this machine, or its source has gone */
  RETCON_PHASE_FAILED = 5   /* the handshake, a save or the game failed */
};

retcon_phase retcon_match_phase(const retcon_match* match);
/* True until the match is over and the others have all that they need from this machine. */
bool retcon_match_active(const retcon_match* match);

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
  retcon_tick tick;     /* whose step made them */
  retcon_entity entity; /* or 0 */
  char entity_type[RETCON_MAX_NAME_BYTES + 1];
  char field[RETCON_MAX_NAME_BYTES + 1]; /* or the region's name */
  uint32_t index;                        /* of the number in a vector or array */
  uint64_t first_byte, end_byte;         /* in a region: the first difference is within these */
  char ours[40], theirs[40];             /* the two values, as text */
  char message[RETCON_MAX_TEXT_BYTES];
} retcon_difference;

typedef int32_t retcon_event_kind;
enum {
  RETCON_EVENT_STARTED = 1,
  RETCON_EVENT_ENDED = 2,         /* `value` is the phase, and `message` the cause */
  RETCON_EVENT_LEFT = 3,          /* `tick` is the first without `player` */
  RETCON_EVENT_WAITING = 4,       /* `tick` has waited a tenth of a second for `player` */
  RETCON_EVENT_DESYNC = 5,        /* `tick` is the first whose step differed on `machine` */
  RETCON_EVENT_INPUT_DELAY = 6,   /* `player` now has a delay of `value` ticks */
  RETCON_EVENT_REPLAY_SPREAD = 7, /* replaying `value` steps takes several updates */
  RETCON_EVENT_REFUSED = 8,       /* `message` says how `machine` differs */
  RETCON_EVENT_TRANSPORT_ERROR = 9,
  RETCON_EVENT_SPECTATOR_JOINED = 10,
  RETCON_EVENT_SPECTATOR_LEFT = 11,
  RETCON_EVENT_UNCOMPARED = 12,   /* `machine` went at the very end, unchecked from `tick` on */
  RETCON_EVENT_OUT_OF_RANGE = 13, /* `field` of `entity` was `size`; once a second for a field */
  /* These seven are of server mode. */
  RETCON_EVENT_JOINED = 14,    /* `tick` is the first with `player` */
  RETCON_EVENT_CORRECTED = 15, /* `field` of `entity` was mispredicted by `size` in state `tick` */
  RETCON_EVENT_SNAPPED = 16,   /* the same, by more than its snap threshold */
  RETCON_EVENT_PAUSED = 17,    /* prediction is at its limit, and waits for the server */
  RETCON_EVENT_RESUMED = 18,
  RETCON_EVENT_SKIPPED = 19, /* this client fell behind, and made no input for `value` ticks */
  RETCON_EVENT_CAPPED = 20,  /* `value` entities are now past `max_predicted_entities` */
  /* These five are of every mode. */
  RETCON_EVENT_CONGESTED = 21, /* the link with `machine`, in either direction */
  RETCON_EVENT_RELIEVED = 22,
  RETCON_EVENT_EFFECTS_LOST = 23, /* `message` says why; once, until the game next takes effects */
  RETCON_EVENT_HISTORY_SHALLOW = 24, /* the region `field` has changed by more than was declared */
  RETCON_EVENT_RECORDING_LOST = 25,  /* `message` says why it stops here */
  /* State `tick` is now that of `machine`. The ticks from there on are confirmed, even if they
     were. */
  RETCON_EVENT_STATE_TAKEN = 26,
  RETCON_EVENT_STATE_NOT_TAKEN = 27,
  RETCON_EVENT_HOST_LOST = 28,   /* `machine` has gone, and play waits while another is chosen */
  RETCON_EVENT_HOST_CHANGED = 29 /* `machine`, which may be this one, hosts from `tick` on */
};

/* Owned by the match, and valid until the next event is taken. */
typedef struct retcon_event {
  retcon_event_kind kind;
  retcon_tick tick;
  int32_t player;         /* or RETCON_NO_PLAYER */
  retcon_machine machine; /* or RETCON_NO_MACHINE */
  int64_t value;
  retcon_entity entity;    /* or 0 */
  const char* entity_type; /* these two last as long as the match, and may be empty */
  const char* field;
  double size;                         /* in the field's own unit */
  char message[RETCON_MAX_TEXT_BYTES]; /* a sentence for a log */
  /* Of a desync, and NULL otherwise. It lasts as long as the match, or until a playback seeks. */
  const retcon_difference* difference;
} retcon_event;

/* Returns the oldest event, or NULL. The newest 128 are kept, and one more for each player. */
const retcon_event* retcon_match_next_event(retcon_match* match);

typedef struct retcon_stats {
  uint32_t struct_size;
  retcon_tick tick;           /* the next to run for the first time */
  retcon_tick confirmed_tick; /* the last that is final; start_tick - 1 at first */
  uint64_t
      confirmed_hash; /* of the state after it; 0 on a relay; in server mode, of what all may see */
  bool view_held;     /* a replay is part-way: do not draw regions or opaque state */
  int64_t rollbacks;
  int64_t resimulated_ticks;
  int32_t deepest_rollback_ticks;
  int32_t last_rollback_ticks; /* in the latest update; 0 if it had none */
  int64_t stalled_ticks;       /* time spent waiting for input */
  int64_t sent_bytes;
  int64_t sent_packets;
  int32_t largest_packet_bytes;
  int64_t received_bytes;
  int64_t received_packets;
  int64_t invalid_packets;  /* dropped: malformed, truncated or stray */
  int64_t repeated_packets; /* dropped: seen before */
  int64_t ignored_inputs;   /* received for ticks that were already final */
  int64_t lost_events;
  int64_t memory_bytes;

  /* On a client. */
  int64_t corrections;      /* states that proved a prediction wrong */
  float input_margin_ticks; /* how long its inputs have waited on the server, on average */
  bool paused;
  int32_t predicted_entities;
  int32_t capped_entities;
  /* On a server. */
  int64_t late_inputs;     /* replaced by a guess */
  int64_t rejected_inputs; /* for an absurd tick, or changes to what the client does not own */
  int64_t limited_packets; /* dropped: past one client's allowance */
  int64_t sent_blocks;     /* of up to 64 entities; those at rest are not counted */
  int64_t encoded_blocks;  /* fewer, where clients share */
  int64_t refused_shots;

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

/* Set `struct_size` in each of these structs before the call. */
void retcon_match_stats(const retcon_match* match, retcon_stats* stats);

typedef struct retcon_link_stats {
  uint32_t struct_size;
  bool connected;
  int32_t rtt_us;    /* includes the wait for an update at each end */
  int32_t jitter_us; /* the round trip's mean deviation */
  float loss;        /* the recent share of that machine's packets that did not arrive */
  bool congested;    /* in either direction */
  /* These two are of what this machine sends. Bytes count 28 for each packet's headers. */
  int32_t allowed_bytes_per_second; /* 0 unless that direction is congested, or is tested for it */
  int32_t queue_delay_us;
  int32_t silence_ms;           /* since that machine was last heard; 0 unless `connected` */
  int32_t unacknowledged_ticks; /* of the inputs for it; 0 in server mode, or unless `connected` */
} retcon_link_stats;

/* Fails if this machine has no link to `machine`. */
retcon_status retcon_match_link_stats(const retcon_match* match, retcon_machine machine,
                                      retcon_link_stats* stats, retcon_error* error);

/* Whether any of this machine's links is. */
bool retcon_match_congested(const retcon_match* match);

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

retcon_status retcon_match_player_stats(const retcon_match* match, int32_t player,
                                        retcon_player_stats* stats, retcon_error* error);

/* What went wrong with one field, over all entities of its type. */
typedef struct retcon_field_stats {
  uint32_t struct_size;
  const char* entity_type; /* these two last as long as the match */
  const char* field;       /* empty for mispredicted spawns and despawns */
  int64_t corrections;
  int64_t snaps; /* those of the corrections that were past the threshold */
  double total_error;
  double largest_error;
  int64_t out_of_range;
  int64_t sent_bytes; /* on a server: its share of the snapshots */
} retcon_field_stats;

/* Count `index` up from 0 until this returns false. */
bool retcon_match_field_stats(const retcon_match* match, uint32_t index, retcon_field_stats* stats);

/* A type's rules in this match, with nothing left as RETCON_AUTO. False if there is no such type.
 */
bool retcon_match_rules(const retcon_match* match, uint32_t type, retcon_rules* rules);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif
