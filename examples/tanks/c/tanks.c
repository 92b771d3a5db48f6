#include "tanks.h"

#include <retcon/effects.h>

#define GRID 0.001

typedef struct Input {
  int8_t right, forward;
  bool lob;
} Input;

typedef struct Shell {
  retcon_vec3 position, velocity;
} Shell;

Tank* tank_of(const retcon_world* world, int32_t player) {
  const retcon_entities tanks = retcon_world_entities(world, TANK);
  for (uint32_t slot = 0; slot < tanks.count; ++slot) {
    if (tanks.slots[slot].entity != 0 && tanks.slots[slot].controller == player)
      return (Tank*)tanks.data + slot;
  }
  return NULL;
}

static retcon_projectile projectile_of(Shell shell) {
  return (retcon_projectile){sizeof(retcon_projectile),
                             shell.position,
                             shell.velocity,
                             {0, -10, 0},
                             0.25,
                             .position_precision = GRID,
                             .velocity_precision = GRID};
}

static Shell lobbed_from(const Tank* tank) {
  return (Shell){{tank->position.x, tank->position.y + 2, tank->position.z}, {0, 5, 8}};
}

retcon_vec3 landing_point(const retcon_world* view, int32_t player, const Tank* tank) {
  const retcon_moment now = {RETCON_MOMENT_NOW, player};
  const retcon_projectile shell = projectile_of(lobbed_from(tank));
  retcon_vec3 arc[90];
  retcon_receipt end = {sizeof end};
  const uint32_t points = retcon_world_forecast(view, &now, &shell, 0, arc, 90, &end);
  return points > 0 ? arc[points - 1] : shell.position;
}

static void damage(retcon_world* world, retcon_entity id, int32_t points) {
  const int32_t slot = retcon_world_find(world, TANK, id);
  if (slot < 0) return;
  Tank* tank = (Tank*)retcon_world_entities(world, TANK).data + slot;
  tank->hp = tank->hp > points ? tank->hp - points : 0;
}

static void judge(void* context, retcon_world* world, const retcon_shot* shot) {
  (void)context;
  const retcon_moment seen = {RETCON_MOMENT_SEEN, shot->player};
  retcon_receipt receipt = {sizeof receipt};
  retcon_world_shoot(world, &seen, shot->query, &receipt);
  if (receipt.verdict == RETCON_VERDICT_HIT) damage(world, receipt.entity, 5);
}

static void seat_players(retcon_world* world, const retcon_step* tick) {
  for (int32_t player = 0; player < tick->players; ++player) {
    if (!tick->present[player] || tick->was_present[player]) continue;
    const int32_t slot = retcon_world_spawn(world, TANK, player);
    if (slot >= 0)
      ((Tank*)retcon_world_entities(world, TANK).data)[slot] =
          (Tank){{0, 1, 10.0 * player}, .hp = 100};
  }
  const retcon_entities tanks = retcon_world_entities(world, TANK);
  for (uint32_t slot = 0; slot < tanks.count; ++slot) {
    const retcon_slot held = tanks.slots[slot];
    if (held.entity != 0 && tick->was_present[held.controller] && !tick->present[held.controller])
      retcon_world_despawn(world, held.entity);
  }
}

static void fly_shells(retcon_world* world) {
  const retcon_entities shells = retcon_world_entities(world, SHELL);
  for (uint32_t slot = 0; slot < shells.count; ++slot) {
    const retcon_slot held = shells.slots[slot];
    if (held.entity == 0) continue;
    Shell* shell = (Shell*)shells.data + slot;
    const retcon_moment now = {RETCON_MOMENT_NOW, held.controller};
    retcon_projectile flown = projectile_of(*shell);
    retcon_receipt receipt = {sizeof receipt};
    retcon_world_fly(world, &now, &flown, 0, &receipt);
    *shell = (Shell){flown.position, flown.velocity};
    if (receipt.verdict == RETCON_VERDICT_MISS) continue;
    damage(world, receipt.entity, 20);
    retcon_world_emit(world, 0, &flown.position, (retcon_cause){0, held.controller});
    retcon_world_despawn(world, held.entity);
  }
}

static void step(void* context, retcon_world* world, retcon_step* tick) {
  (void)context;
  seat_players(world, tick);
  fly_shells(world);
  const retcon_entities tanks = retcon_world_entities(world, TANK);
  for (uint32_t slot = 0; slot < tanks.count; ++slot) {
    if (tanks.slots[slot].entity == 0) continue;
    const int32_t player = tanks.slots[slot].controller;
    const Input* input =
        (const Input*)((const char*)tick->inputs + (size_t)player * tick->input_stride);
    Tank* tank = (Tank*)tanks.data + slot;
    const int32_t shell = input->lob ? retcon_world_spawn(world, SHELL, player) : -1;
    if (shell >= 0) ((Shell*)retcon_world_entities(world, SHELL).data)[shell] = lobbed_from(tank);
    tank->velocity.x = tank->velocity.x * 0.9 + input->right * 0.5;
    tank->velocity.z = tank->velocity.z * 0.9 + input->forward * 0.5;
    tank->position.x += tank->velocity.x * (1.0 / TICK_RATE);
    tank->position.z += tank->velocity.z * (1.0 / TICK_RATE);
  }
}

static void bot(void* context, int32_t player, retcon_tick tick, void* input) {
  (void)context;
  *(Input*)input = (Input){(int8_t)((tick / 15 + player) % 3 - 1),
                           (int8_t)((tick / 20 + player) % 3 - 1), tick % 20 == player};
}

static bool touch_ground(void* ground, const retcon_shape* moving, const retcon_vec3* path,
                         retcon_contact* contact) {
  return retcon_scenery_cast(ground, moving, path, contact);
}

retcon_status create_ground(retcon_scenery** ground, retcon_error* error) {
  const retcon_shape slab = {RETCON_SHAPE_BOX, .centre = {0, -1, 0}, .half_size = {1000, 1, 1000}};
  return retcon_scenery_create(&slab, 1, NULL, ground, error);
}

#define FIELD(type, member, scalar) sizeof(retcon_field), #member, scalar, offsetof(type, member)

static const retcon_field tank_fields[] = {
    {FIELD(Tank, position, RETCON_F64), 3, RETCON_FIELD_PREDICTED | RETCON_FIELD_POSITION,
     .precision = GRID},
    {FIELD(Tank, velocity, RETCON_F64), 3, RETCON_FIELD_PREDICTED, .precision = GRID},
    {FIELD(Tank, hp, RETCON_I32), 1, RETCON_FIELD_AUTHORITATIVE, .high = 100}};

static const retcon_field shell_fields[] = {
    {FIELD(Shell, position, RETCON_F64), 3, RETCON_FIELD_POSITION, .precision = GRID},
    {FIELD(Shell, velocity, RETCON_F64), 3, .precision = GRID}};

static const retcon_field input_fields[] = {
    {FIELD(Input, right, RETCON_I8), .low = -1, .high = 1},
    {FIELD(Input, forward, RETCON_I8), .low = -1, .high = 1},
    {FIELD(Input, lob, RETCON_BOOL), .flags = RETCON_FIELD_MOMENTARY}};

static const retcon_field blast_field = {
    sizeof blast_field, "at", RETCON_F64, 0, 3, RETCON_FIELD_INCIDENTAL, .precision = GRID};

retcon_status create_tanks(retcon_scenery* ground, const retcon_options* options,
                           retcon_match** match, retcon_error* error) {
  retcon_rules tank;
  retcon_rules_init(&tank, sizeof tank);
  retcon_rules shell = tank;
  shell.predicted_spawns = true;
  tank.preset = RETCON_PRESET_SHOOTER;
  tank.prediction_ticks = 8;
  tank.history_ticks = 64;
  tank.hit_radius = 1;
  const retcon_entity_type types[] = {
      [TANK] = {sizeof(retcon_entity_type), "tank", sizeof(Tank), 8, tank_fields, 3, &tank},
      [SHELL] = {sizeof(retcon_entity_type), "shell", sizeof(Shell), 4, shell_fields, 2, &shell}};
  const retcon_effect_type blast = {sizeof blast,
                                    "blast",
                                    sizeof(retcon_vec3),
                                    &blast_field,
                                    1,
                                    RETCON_POLICY_CANCELLABLE,
                                    .fade_ms = RETCON_AUTO,
                                    .per_tick = RETCON_AUTO};
  const retcon_game game = {sizeof game,
                            "tanks",
                            .input_size = sizeof(Input),
                            .input_fields = input_fields,
                            .input_field_count = 3,
                            .entity_types = types,
                            .entity_type_count = 2,
                            .step = step,
                            .sample = bot,
                            .collider = {ground, .map = touch_ground},
                            .shot = judge,
                            .effect_types = &blast,
                            .effect_type_count = 1};
  return retcon_match_create(&game, options, match, error);
}
