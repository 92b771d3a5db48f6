/* What a step works on: the entities, and one tick's inputs. */
#ifndef RETCON_WORLD_H
#define RETCON_WORLD_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this header is C99. */
#include "retcon/common.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The entities of one state. A match lends it to a callback for that call, or to its caller until
 * the next update. */
typedef struct retcon_world retcon_world;

/* Type, slot and generation, so the id of a despawned entity finds nothing. Never 0. */
typedef uint64_t retcon_entity;

/* Which entity is in one place of its type, and who controls it. */
typedef struct retcon_slot {
  retcon_entity entity; /* 0 while the slot is free */
  int16_t controller;   /* a player, or RETCON_NO_PLAYER */
  bool delegated;       /* its controller is its authority */
  uint8_t handovers;    /* Retcon's own */
  uint32_t generation;  /* Retcon's own */
} retcon_slot;

/* The entities of one type: slot i holds its struct at `data + i * size`. */
typedef struct retcon_entities {
  const retcon_slot* slots;
  void* data;     /* writable only in a callback whose world is not const */
  uint32_t count; /* of slots, some of which may be free */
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

/* One tick's inputs. It is the same on a first run and on a replay, unless a guess was wrong.
 * A client knows another player's input only if that player controls an entity that all predict. */
typedef struct retcon_step {
  retcon_tick tick;
  const void* inputs;      /* player p's is at `inputs + p * input_stride`; zero while absent */
  const bool* present;     /* one for each player */
  const bool* was_present; /* in the tick before; nobody was before the first */
  uint32_t input_stride;   /* in bytes */
  int32_t players;         /* present or not */
  bool ends_match; /* the step sets this to make its tick the last, once that tick is final */
} retcon_step;

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif
