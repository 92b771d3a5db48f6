/* Declares a game: its input, its state, the rules for each type, and its callbacks. */
#ifndef RETCON_GAME_H
#define RETCON_GAME_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this header is C99. */
#include "retcon/collision.h"
#include "retcon/regions.h"
#include "retcon/world.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
  RETCON_MAX_INPUT_BYTES = 64,         /* of its struct */
  RETCON_MAX_CLIENT_INPUT_BYTES = 128, /* of all the players on one client of a server */
  RETCON_MAX_FIELDS = 256,             /* of one struct */
  RETCON_MAX_ENTITY_TYPES = 64,
  RETCON_MAX_ENTITIES_PER_TYPE = 1 << 20,
  RETCON_MAX_REGIONS = 64,
  RETCON_MAX_STATE_BYTES = 1 << 28,         /* entities, regions and the opaque save together */
  RETCON_MAX_REPLICATED_ENTITY_BYTES = 900, /* one entity's fields, as encoded */
  RETCON_MAX_HISTORY_TICKS = 1 << 12,
  RETCON_MAX_SHAPES = 32 /* of one entity */
};

/* ---- Fields ---- */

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
  /* A quaternion or an angle that turns the entity; smooth and rewindable. An angle is about z if
     the position has two numbers, and about y if not. */
  RETCON_FIELD_ORIENTATION = 32,
  RETCON_FIELD_SMOOTH = 64, /* a view blends it; any other field changes in one step */
  /* A hit test sees it as the shooter did, and the other fields as they are. */
  RETCON_FIELD_REWINDABLE = 128,
  RETCON_FIELD_TELEPORTS = 256, /* a counter: nothing glides across a change of it */
  RETCON_FIELD_LIFE = 512,      /* such a counter, and a shot at one life cannot touch the next */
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

/* One member of an input, an entity, an effect or a request. */
typedef struct retcon_field {
  uint32_t struct_size;
  const char* name;
  retcon_scalar scalar;
  uint32_t offset; /* in bytes, from the start of its struct */
  uint32_t count;  /* scalars in a row; 0 means 1 */
  uint32_t flags;  /* RETCON_FIELD_* */
  retcon_field_kind kind;
  /* After each step, in every mode, a value is clamped to its range and rounded to its precision,
   * so all machines step from the numbers that are sent. Both 0: no range. */
  double low, high;
  /* The grid of a float; 0 keeps every bit. For an angle or a quaternion, the largest error in
   * radians; 0 is a quarter of a degree. */
  double precision;
  double tolerance;      /* 0: the type's for floats, and none for the rest */
  double snap_threshold; /* 0: the type's for floats, and none for the rest */
  /* NULL, or the name of the field that this one changes, per second. A view then follows a curve
   * through that field's snapshots. A quaternion's rate is three numbers, in world space. */
  const char* rate_of;
} retcon_field;

/* ---- Entity types ---- */

typedef int32_t retcon_preset;
enum {
  RETCON_PRESET_ARCADE = 0,   /* a client predicts its own, and smooths the others */
  RETCON_PRESET_SHOOTER = 1,  /* as arcade, and hit tests compensate for 1.5 s */
  RETCON_PRESET_OBSERVER = 2, /* a client predicts nothing, and smooths */
  RETCON_PRESET_NONE = 3      /* a client shows what the server sent */
};

typedef int32_t retcon_prediction;
enum { RETCON_PREDICT_NONE = 0, RETCON_PREDICT_OWN = 1, RETCON_PREDICT_ALL = 2 };

typedef int32_t retcon_display;
enum { RETCON_DISPLAY_AS_SENT = 0, RETCON_DISPLAY_INTERPOLATE = 1, RETCON_DISPLAY_EXTRAPOLATE = 2 };

/* In place of an interpolation delay: one that follows the link. */
enum { RETCON_ADAPTIVE = -2 };

/* How a server and its clients treat one entity type. Start it with retcon_rules_init. A number
 * that is RETCON_AUTO follows from the preset and the match's options. */
typedef struct retcon_rules {
  uint32_t struct_size;
  retcon_preset preset;
  retcon_prediction prediction; /* which entities a client steps */
  int32_t prediction_ticks;     /* this far past the server's state, the type holds still */
  int32_t history_ticks;        /* how far it can be rewound */
  double tolerance;      /* a float field predicted this closely causes no replay; RETCON_AUTO: 0 */
  double snap_threshold; /* a larger correction is a snap; RETCON_AUTO: 2 */

  /* Of those that a client does not step. RETCON_DISPLAY_AS_SENT blends none, in any mode. */
  retcon_display display;
  /* Behind the arriving snapshots, or RETCON_ADAPTIVE; RETCON_AUTO: 100. */
  int32_t interpolation_delay_ms;
  /* This far past its last snapshot, an entity freezes; RETCON_AUTO: 250. */
  int32_t extrapolation_window_ms;
  int32_t compensation_window_ms; /* an older view time is refused; 0: tested as it is now */

  /* A client predicts the spawns and despawns of those that it controls. The type's capacity is
   * then for each player, with as many again for RETCON_NO_PLAYER. */
  bool predicted_spawns;
  bool delegable;        /* a client may be made the authority of one */
  bool filtered;         /* retcon_game.visible is asked about each */
  double visible_within; /* of an entity that the client controls; 0: at any distance */
  double priority;       /* scales its errors when a byte budget is shared out; 1 at first */

  /* 0 holds a value, 1 follows velocity, 2 acceleration too; RETCON_AUTO: 1. */
  int32_t extrapolation_order;
  int32_t fade_ms;  /* in which a correction falls to 1/e on screen; 0: at once; RETCON_AUTO: 75 */
  bool constrained; /* retcon_game.constrain is called */

  /* All its hit shapes are within this of its position; 0: nothing hits it. Unless it is `shaped`,
   * it is that sphere. */
  double hit_radius;
  bool shaped;   /* retcon_game.shapes is asked */
  bool obstacle; /* it blocks shots, and projectiles bounce off it */
  /* A pose claimed further than this from the truth is replaced by it; RETCON_AUTO: 1. */
  double claim_tolerance;
  int32_t max_rewind_ms; /* an older view, in the window, is judged this far back */
} retcon_rules;

/* Fills in the defaults. Pass `sizeof *rules`. */
void retcon_rules_init(retcon_rules* rules, size_t struct_size);

/* The whole struct rolls back. Only its declared fields are hashed and sent. */
typedef struct retcon_entity_type {
  uint32_t struct_size;
  const char* name;
  uint32_t size;     /* sizeof the struct, which is aligned to at most 64 bytes */
  uint32_t capacity; /* how many there may be at once */
  const retcon_field* fields;
  uint32_t field_count;
  const retcon_rules* rules; /* NULL: the defaults */
} retcon_entity_type;

/* ---- Games ---- */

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
  uint32_t version;  /* machines refuse each other unless this and the name are equal */
  uint64_t settings; /* a number for the map, the rules, or a hash of them; it must be equal too */

  uint32_t input_size; /* sizeof the input struct; undeclared bytes reach the step as zero */
  const retcon_field* input_fields;
  uint32_t input_field_count;

  const retcon_entity_type* entity_types;
  uint32_t entity_type_count;
  const retcon_region* regions;
  uint32_t region_count;
  bool opaque;            /* there is state that only the game can save and load */
  size_t opaque_capacity; /* bytes reserved for each such save; 0 if the game allocates them */

  void* context; /* passed to each callback but those of `collider` */
  /* Spawns the first entities, during creation. */
  void (*setup)(void* context, retcon_world* world, int32_t players);
  /* Without it, the game carries out retcon_match_next_task's tasks in its own loop. */
  void (*step)(void* context, retcon_world* world, retcon_step* step);
  /* Writes the opaque state. A save whose size is not set fails the match. */
  void (*save)(void* context, retcon_save* save);
  /* Puts back the opaque state of an earlier save. */
  void (*load)(void* context, const void* data, size_t size);
  /* Takes back a save whose memory the game allocated. */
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
  retcon_collider collider; /* all NULL: the built-in shapes, and no map */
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

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif
