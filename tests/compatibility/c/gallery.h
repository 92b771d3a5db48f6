/* The game of ../cpp/gallery.hpp, in C. Written against Retcon 1.0: never edit it. */
#ifndef GALLERY_H
#define GALLERY_H

#include <stdlib.h>
#include <string.h>

#include "retcon/effects.h"
#include "retcon/hits.h"
#include "retcon/portable.h"
#include "retcon/requests.h"
#include "retcon/retcon.h"

typedef struct Input {
  int8_t walk;
  float stick;
  bool fire;
  retcon_vec3 aim;
} Input;

typedef struct Hunter {
  retcon_vec3 position;
  float lean;
  int32_t coins;
  uint8_t shots;
} Hunter;

typedef struct Duck {
  retcon_vec3 position, velocity;
  retcon_quat rotation;
  double heading;
  int32_t wounds;
  retcon_entity shot_by;
  char name[8];
  retcon_random luck;
} Duck;

typedef struct Bang {
  int32_t shot;
  float x;
} Bang;

typedef struct Buy {
  int32_t price;
} Buy;

enum { HUNTER, DUCK };
enum { TOO_DEAR = 7 };

/* What lies outside the entities, of which each match has its own. */
typedef struct Ledger {
  uint32_t steps_by_tick[256]; /* a region */
  retcon_changes changes;
  uint64_t shots; /* an opaque save */
  retcon_region region;
} Ledger;

static Duck* duck_of(const retcon_world* world) { return retcon_world_entities(world, DUCK).data; }

/* NULL, and an id of 0, if that player has none. */
static Hunter* hunter_of(const retcon_world* world, int32_t player, retcon_entity* id) {
  const retcon_entities all = retcon_world_entities(world, HUNTER);
  for (uint32_t slot = 0; slot < all.count; ++slot) {
    *id = all.slots[slot].entity;
    if (*id != 0 && all.slots[slot].controller == player) return (Hunter*)all.data + slot;
  }
  *id = 0;
  return NULL;
}

static retcon_query ray_down(retcon_vec3 from, uint64_t tag) {
  return (retcon_query){.struct_size = sizeof(retcon_query),
                        .shape = {.kind = RETCON_SHAPE_SPHERE, .centre = from},
                        .path = {0, -20, 0},
                        .tag = tag};
}

static void wound(retcon_world* world, int32_t player, const retcon_query* query) {
  const retcon_moment seen = {.kind = RETCON_MOMENT_SEEN, .player = player};
  retcon_receipt receipt = {.struct_size = sizeof receipt};
  retcon_world_shoot(world, &seen, query, &receipt);
  if (receipt.verdict != RETCON_VERDICT_HIT) return;
  if (retcon_world_find(world, DUCK, receipt.entity) < 0) return;
  ++duck_of(world)->wounds;
  hunter_of(world, player, &duck_of(world)->shot_by);
}

static void move_hunters(Ledger* ledger, retcon_world* world, const retcon_step* step) {
  const retcon_entities all = retcon_world_entities(world, HUNTER);
  for (uint32_t slot = 0; slot < all.count; ++slot) {
    if (all.slots[slot].entity == 0) continue;
    const int32_t player = all.slots[slot].controller;
    Hunter* hunter = (Hunter*)all.data + slot;
    Input input;
    memcpy(&input, (const char*)step->inputs + player * step->input_stride, sizeof input);
    hunter->position.x += input.walk * 0.125;
    hunter->lean = input.stick;
    if (!input.fire) continue;
    ++ledger->shots;
    const Bang bang = {++hunter->shots, (float)hunter->position.x};
    retcon_world_emit(world, 0, &bang, (retcon_cause){all.slots[slot].entity, RETCON_NO_PLAYER});
    const retcon_query query = ray_down(input.aim, 0);
    wound(world, player, &query);
  }
}

static void play_tick(void* context, retcon_world* world, retcon_step* step) {
  Ledger* ledger = context;
  uint32_t* steps = &ledger->steps_by_tick[step->tick % 256];
  retcon_changes_tell(&ledger->changes, steps, sizeof *steps);
  ++*steps;
  retcon_entity id = 0;
  for (int32_t player = 0; player < step->players; ++player) {
    if (step->present[player] && !step->was_present[player]) {
      const int32_t slot = retcon_world_spawn(world, HUNTER, player);
      if (slot >= 0) ((Hunter*)retcon_world_entities(world, HUNTER).data)[slot].coins = 100;
    } else if (!step->present[player] && step->was_present[player]) {
      hunter_of(world, player, &id);
      retcon_world_despawn(world, id);
    }
  }
  move_hunters(ledger, world, step);
  retcon_request* request = NULL;
  for (uint32_t i = 0; (request = retcon_world_request(world, i)) != NULL; ++i) {
    Hunter* hunter = hunter_of(world, request->player, &id);
    const Buy* buy = request->data;
    if (hunter == NULL || hunter->coins < buy->price) {
      request->outcome = RETCON_OUTCOME_REJECTED;
      request->reason = TOO_DEAR;
      continue;
    }
    hunter->coins -= buy->price;
    request->outcome = RETCON_OUTCOME_ACCEPTED;
  }
  Duck* duck = duck_of(world);
  duck->position.x += duck->velocity.x / 60;
  duck->heading = retcon_atan2(retcon_random_unit(&duck->luck), 1);
  duck->rotation = (retcon_quat){0, retcon_sin(duck->position.x), 0, retcon_cos(duck->position.x)};
}

static void set_up(void* context, retcon_world* world, int32_t players) {
  (void)context, (void)players;
  retcon_world_spawn(world, DUCK, RETCON_NO_PLAYER);
  *duck_of(world) = (Duck){.position = {0, 0, 5}, .velocity = {3, 0, 0}, .name = "Daf", .luck = 42};
}

static void save_shots(void* context, retcon_save* save) {
  memcpy(save->data, &((Ledger*)context)->shots, sizeof(uint64_t));
  save->size = sizeof(uint64_t);
}

static void load_shots(void* context, const void* data, size_t size) {
  memcpy(&((Ledger*)context)->shots, data, size);
}

static void judge(void* context, retcon_world* world, const retcon_shot* shot) {
  (void)context;
  wound(world, shot->player, shot->query);
}

#define FIELD(type, member, scalar_type, scalars)                                \
  .struct_size = sizeof(retcon_field), .name = #member, .scalar = (scalar_type), \
  .offset = offsetof(type, member), .count = (scalars)
#define COUNT(array) (sizeof(array) / sizeof *(array))

static const retcon_field input_fields[] = {
    {FIELD(Input, walk, RETCON_I8, 1), .low = -1, .high = 1},
    {FIELD(Input, stick, RETCON_F32, 1), .low = -1, .high = 1, .precision = 0.25},
    {FIELD(Input, fire, RETCON_BOOL, 1), .flags = RETCON_FIELD_MOMENTARY | RETCON_FIELD_TRIGGER},
    {FIELD(Input, aim, RETCON_F64, 3)}};
static const retcon_field hunter_fields[] = {
    {FIELD(Hunter, position, RETCON_F64, 3),
     .flags = RETCON_FIELD_PREDICTED | RETCON_FIELD_POSITION, .precision = 0.001},
    {FIELD(Hunter, lean, RETCON_F32, 1), .flags = RETCON_FIELD_SMOOTH},
    {FIELD(Hunter, coins, RETCON_I32, 1), .flags = RETCON_FIELD_CONSENSUS, .high = 100},
    {FIELD(Hunter, shots, RETCON_U8, 1), .flags = RETCON_FIELD_CONTROLLER_ONLY}};
static const retcon_field duck_fields[] = {
    {FIELD(Duck, position, RETCON_F64, 3), .flags = RETCON_FIELD_POSITION, .precision = 0.001},
    {FIELD(Duck, velocity, RETCON_F64, 3), .precision = 0.001, .rate_of = "position"},
    {FIELD(Duck, rotation, RETCON_F64, 4), .flags = RETCON_FIELD_ORIENTATION,
     .kind = RETCON_KIND_QUATERNION},
    {FIELD(Duck, heading, RETCON_F64, 1), .kind = RETCON_KIND_ANGLE},
    {FIELD(Duck, wounds, RETCON_I32, 1), .flags = RETCON_FIELD_AUTHORITATIVE},
    {FIELD(Duck, shot_by, RETCON_U64, 1), .flags = RETCON_FIELD_AUTHORITATIVE,
     .kind = RETCON_KIND_REFERENCE},
    {FIELD(Duck, name, RETCON_U8, 8), .flags = RETCON_FIELD_AUTHORITATIVE,
     .kind = RETCON_KIND_TEXT},
    {FIELD(Duck, luck, RETCON_U64, 1)}};
static const retcon_field bang_fields[] = {
    {FIELD(Bang, shot, RETCON_I32, 1)},
    {FIELD(Bang, x, RETCON_F32, 1), .flags = RETCON_FIELD_INCIDENTAL}};
static const retcon_field buy_fields[] = {
    {FIELD(Buy, price, RETCON_I32, 1), .low = 1, .high = 100}};

#define TYPE(kind, title, type, its_fields)                                                   \
  .struct_size = sizeof(kind), .name = (title), .size = sizeof(type), .fields = (its_fields), \
  .field_count = COUNT(its_fields)

static retcon_rules duck_rules;
static const retcon_entity_type entity_types[] = {
    {TYPE(retcon_entity_type, "hunter", Hunter, hunter_fields), .capacity = 4},
    {TYPE(retcon_entity_type, "duck", Duck, duck_fields), .capacity = 2, .rules = &duck_rules}};
static const retcon_effect_type bang_type = {TYPE(retcon_effect_type, "bang", Bang, bang_fields),
                                             .slack_ticks = 6, .fade_ms = RETCON_AUTO,
                                             .per_tick = RETCON_AUTO};
static const retcon_request_type buy_type = {TYPE(retcon_request_type, "buy", Buy, buy_fields),
                                             .cooldown_ms = 200, .timeout_ms = RETCON_AUTO};

/* Starts `ledger` afresh, for one match. */
static retcon_game make_game(Ledger* ledger) {
  retcon_rules_init(&duck_rules, sizeof duck_rules);
  duck_rules.preset = RETCON_PRESET_SHOOTER;
  duck_rules.hit_radius = 0.5;
  *ledger = (Ledger){.region = {.struct_size = sizeof(retcon_region),
                                .name = "steps",
                                .data = ledger->steps_by_tick,
                                .size = sizeof ledger->steps_by_tick,
                                .changes = &ledger->changes}};
  return (retcon_game){.struct_size = sizeof(retcon_game),
                       .name = "gallery",
                       .version = 3,
                       .settings = 77,
                       .input_size = sizeof(Input),
                       .input_fields = input_fields,
                       .input_field_count = COUNT(input_fields),
                       .entity_types = entity_types,
                       .entity_type_count = COUNT(entity_types),
                       .regions = &ledger->region,
                       .region_count = 1,
                       .opaque = true,
                       .opaque_capacity = sizeof ledger->shots,
                       .context = ledger,
                       .setup = set_up,
                       .step = play_tick,
                       .save = save_shots,
                       .load = load_shots,
                       .shot = judge,
                       .effect_types = &bang_type,
                       .effect_type_count = 1,
                       .request_types = &buy_type,
                       .request_type_count = 1};
}

#endif
