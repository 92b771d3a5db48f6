/* Two machines play through the C headers alone, joined by a queue that delays each datagram. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "retcon/effects.h"
#include "retcon/hits.h"
#include "retcon/requests.h"
#include "retcon/retcon.h"

#define CHECK(condition) check(condition, #condition, __LINE__)

enum { TICKS = 200, DELAY_FRAMES = 4, PACKETS_PER_FRAME = 4 };

typedef struct Input {
  int8_t push;
} Input;

typedef struct Cart {
  int32_t position;
} Cart;

typedef struct Frame {
  int count;
  size_t sizes[PACKETS_PER_FRAME];
  uint8_t bytes[PACKETS_PER_FRAME][RETCON_MAX_DATAGRAM_BYTES];
} Frame;

static void check(bool holds, const char* text, int line) {
  if (holds) return;
  fprintf(stderr, "line %d: %s\n", line, text);
  exit(EXIT_FAILURE);
}

static int8_t push_at(int32_t player, retcon_tick tick) {
  return (int8_t)((tick / 7 + player * 3) % 5 - 1);
}

static void setup(void* context, retcon_world* world, int32_t players) {
  (void)context;
  for (int32_t player = 0; player < players; ++player) {
    CHECK(retcon_world_spawn(world, 0, player) == player);
  }
}

static void sample(void* context, int32_t player, retcon_tick tick, void* input) {
  (void)context;
  ((Input*)input)->push = push_at(player, tick);
}

static void step(void* context, retcon_world* world, retcon_step* inputs) {
  const retcon_entities carts = retcon_world_entities(world, 0);
  ++*(int64_t*)context;
  for (uint32_t i = 0; i < carts.count; ++i) {
    const char* input =
        (const char*)inputs->inputs + carts.slots[i].controller * inputs->input_stride;
    ((Cart*)carts.data)[i].position += ((const Input*)input)->push;
  }
}

static retcon_game describe_game(int64_t* steps) {
  static const retcon_field push = {sizeof push, "push", RETCON_I8, offsetof(Input, push), 1, 0};
  static const retcon_field position = {sizeof position, "position", RETCON_I32, 0, 1, 0};
  static const retcon_entity_type cart = {sizeof cart, "cart", sizeof(Cart), 2, &position, 1};
  const retcon_game game = {.struct_size = sizeof game,
                            .name = "carts",
                            .input_size = sizeof(Input),
                            .input_fields = &push,
                            .input_field_count = 1,
                            .entity_types = &cart,
                            .entity_type_count = 1,
                            .context = steps,
                            .setup = setup,
                            .step = step,
                            .sample = sample};
  return game;
}

static void run_frame(retcon_match* match, retcon_machine other, const Frame* in, Frame* out,
                      int64_t now_us) {
  for (int i = 0; i < in->count; ++i) {
    CHECK(retcon_match_receive(match, other, in->bytes[i], in->sizes[i], now_us).machine == other);
  }
  CHECK(retcon_match_update(match, now_us, NULL) == RETCON_OK);
  out->count = 0;
  for (const retcon_datagram* d = retcon_match_next_datagram(match); d != NULL;
       d = retcon_match_next_datagram(match)) {
    CHECK(d->to == other && out->count < PACKETS_PER_FRAME);
    memcpy(out->bytes[out->count], d->data, d->size);
    out->sizes[out->count++] = d->size;
  }
}

static void check_result(const retcon_match* match, int64_t steps) {
  retcon_stats stats = {.struct_size = sizeof stats};
  retcon_match_stats(match, &stats);
  CHECK(retcon_match_phase(match) == RETCON_PHASE_FINISHED);
  CHECK(stats.confirmed_tick == TICKS - 1 && stats.rollbacks > 0);
  CHECK(steps == TICKS + stats.replayed_ticks);

  const Cart* carts = retcon_world_entities(retcon_match_state(match), 0).data;
  for (int32_t player = 0; player < 2; ++player) {
    int32_t expected = 0;
    for (retcon_tick tick = 0; tick < TICKS; ++tick) expected += push_at(player, tick);
    CHECK(carts[player].position == expected);
  }

  /* A caller built against a shorter struct gets no more than it has room for. */
  stats.struct_size = offsetof(retcon_stats, rollbacks);
  stats.rollbacks = -1;
  retcon_match_stats(match, &stats);
  CHECK(stats.rollbacks == -1);
}

static void check_refusals(retcon_game game, const retcon_options* options) {
  retcon_match* match = NULL;
  retcon_error error;
  CHECK(retcon_match_create(NULL, options, &match, NULL) == RETCON_INVALID_ARGUMENT);
  const retcon_field outside = {sizeof outside, "push", RETCON_I16, 0, 1, 0};
  game.input_fields = &outside;
  CHECK(retcon_match_create(&game, options, &match, &error) == RETCON_INVALID_GAME);
  CHECK(strstr(error.message, "field 'push' of the input reaches past") != NULL && match == NULL);
  CHECK(retcon_match_update(match, 0, &error) == RETCON_INVALID_ARGUMENT);
  retcon_match_destroy(match);
  game.struct_size = 0;
  CHECK(retcon_match_create(&game, options, &match, &error) == RETCON_INVALID_ARGUMENT);
  CHECK(strstr(error.message, "struct_size") != NULL);
}

static void play_among_peers(void) {
  static Frame wires[2][DELAY_FRAMES + 1];
  retcon_match* matches[2];
  int64_t steps[2] = {0, 0};
  retcon_options options;
  retcon_options_init(&options, sizeof options);
  options.ticks = TICKS;
  check_refusals(describe_game(NULL), &options);
  for (options.machine = 0; options.machine < 2; ++options.machine) {
    const retcon_game game = describe_game(&steps[options.machine]);
    CHECK(retcon_match_create(&game, &options, &matches[options.machine], NULL) == RETCON_OK);
  }

  for (int frame = 0; retcon_match_active(matches[0]) || retcon_match_active(matches[1]); ++frame) {
    CHECK(frame < 2 * TICKS);
    for (int id = 0; id < 2; ++id) {
      run_frame(matches[id], 1 - id, &wires[id][(frame + 1) % (DELAY_FRAMES + 1)],
                &wires[1 - id][frame % (DELAY_FRAMES + 1)], frame * INT64_C(16667));
    }
  }
  for (int id = 0; id < 2; ++id) {
    check_result(matches[id], steps[id]);
    retcon_match_destroy(matches[id]);
  }
}

/* ---- A server, and a client that shoots at a duck which flies half a unit in each tick ---- */

enum { FIRING_FRAME = 100, WING = 7, SHOT_TAG = 42 };

typedef struct Duck {
  double position[3];
} Duck;

static void hatch(void* context, retcon_world* world, int32_t players) {
  (void)context;
  (void)players;
  CHECK(retcon_world_spawn(world, 0, RETCON_NO_PLAYER) == 0);
}

static void fly(void* context, retcon_world* world, retcon_step* inputs) {
  (void)context;
  (void)inputs;
  ((Duck*)retcon_world_entities(world, 0).data)->position[0] += 0.5;
}

/* A rotation of all zeros is none. */
static uint32_t shape_duck(void* context, uint32_t type, const void* duck, retcon_shape* shapes) {
  const retcon_shape wing = {
      .kind = RETCON_SHAPE_BOX, .part = WING, .half_size = {0.25, 0.5, 0.25}};
  (void)context;
  CHECK(type == 0 && duck != NULL);
  shapes[0] = wing;
  return 1;
}

/* Asks in each way about what the shooter saw, and notes where the duck was. */
static void judge(void* context, retcon_world* world, const retcon_shot* shot) {
  const retcon_moment seen = {.kind = RETCON_MOMENT_SEEN, .player = shot->player};
  const retcon_moment now = {.kind = RETCON_MOMENT_NOW, .player = shot->player};
  retcon_receipt receipt = {.struct_size = sizeof receipt};
  retcon_world_cast(world, &now, shot->query, &receipt);
  CHECK(receipt.verdict == RETCON_VERDICT_MISS);
  retcon_world_shoot(world, &seen, shot->query, &receipt);
  CHECK(retcon_world_recall(world, &seen, 0, receipt.entity, context, NULL));

  retcon_query blast = *shot->query;
  blast.shape.radius = 9.75;
  CHECK(retcon_world_overlap(world, &seen, &blast, &receipt, 1) == 1);
  CHECK(retcon_world_overlap(world, &now, &blast, &receipt, 1) == 0);

  retcon_projectile stone = {sizeof stone, shot->query->shape.centre, .velocity = {0, -120, 0}};
  retcon_vec3 arc[8];
  CHECK(retcon_world_forecast(world, &seen, &stone, 0, arc, 8, &receipt) == 5);
  retcon_world_fly(world, &now, &stone, 0, &receipt);
  CHECK(receipt.verdict == RETCON_VERDICT_MISS && stone.position.y == arc[0].y && arc[0].y < 8.01);
}

static retcon_match* create_hunt(retcon_machine machine, Duck* recalled) {
  const retcon_field position = {sizeof position,      "position", RETCON_F64, 0, 3,
                                 RETCON_FIELD_POSITION};
  retcon_rules rules;
  retcon_rules_init(&rules, sizeof rules);
  rules.preset = RETCON_PRESET_SHOOTER;
  rules.hit_radius = 1;
  rules.shaped = true;
  const retcon_entity_type duck = {sizeof duck, "duck", sizeof(Duck), 1, &position, 1, &rules};
  retcon_game game = describe_game(NULL);
  game.entity_types = &duck;
  game.context = recalled;
  game.setup = hatch;
  game.step = fly;
  game.shapes = shape_duck;
  game.shot = judge;

  retcon_options options;
  retcon_options_init(&options, sizeof options);
  options.mode = RETCON_MODE_SERVER;
  options.machine = machine;
  options.players = 1;
  options.snapshot_every_ticks = 3;
  retcon_match* match = NULL;
  CHECK(retcon_match_create(&game, &options, &match, NULL) == RETCON_OK);
  return match;
}

/* Returns where the duck is drawn. */
static double fire_at_duck(retcon_match* client) {
  const retcon_entities ducks = retcon_world_entities(retcon_match_view(client), 0);
  const double x = ((const Duck*)ducks.data)->position[0];
  const retcon_view_time time = retcon_match_view_time(client, 0);
  const double error = x - 0.5 * ((double)time.tick + time.fraction);
  CHECK(x > 10 && error > -1e-9 && error < 1e-9);
  retcon_appearance appearance = {.struct_size = sizeof appearance};
  CHECK(retcon_match_appearance(client, ducks.slots[0].entity, &appearance));
  CHECK(appearance.source == RETCON_SOURCE_INTERPOLATED && !appearance.stale);

  retcon_query query = {.struct_size = sizeof query, .shape.centre = {x, 10, 0}, .tag = SHOT_TAG};
  const retcon_shot shot = {.struct_size = sizeof shot, .query = &query};
  CHECK(retcon_match_shoot(client, &shot, NULL) == RETCON_INVALID_ARGUMENT);
  CHECK(retcon_match_shoot(client, NULL, NULL) == RETCON_INVALID_ARGUMENT);
  query.path.y = -20;
  CHECK(retcon_match_shoot(NULL, &shot, NULL) == RETCON_INVALID_ARGUMENT);
  CHECK(retcon_match_shoot(client, &shot, NULL) == RETCON_OK);
  return x;
}

/* A caller built against a shorter receipt gets no more than it has room for. */
static void check_short_receipt(const retcon_world* world) {
  const retcon_moment future = {RETCON_MOMENT_PAST, RETCON_NO_PLAYER, {10 * TICKS, 0}};
  const retcon_query query = {.struct_size = sizeof query, .path = {1, 0, 0}};
  retcon_receipt receipt = {.struct_size = offsetof(retcon_receipt, player), .player = 99};
  retcon_world_cast(world, &future, &query, &receipt);
  CHECK(receipt.refusal == RETCON_REFUSAL_IN_FUTURE && receipt.player == 99);
  CHECK(strlen(retcon_refusal_text(receipt.refusal)) > 0);
}

static void shoot_a_duck(void) {
  static Frame wires[2][DELAY_FRAMES + 1];
  const retcon_machine machines[2] = {RETCON_SERVER, 0};
  Duck recalled = {{0}};
  retcon_match* matches[2] = {create_hunt(RETCON_SERVER, &recalled), create_hunt(0, NULL)};
  int receipts[2] = {0, 0};
  double drawn_x = 0;
  for (int frame = 0; frame < TICKS; ++frame) {
    for (int id = 0; id < 2; ++id) {
      run_frame(matches[id], machines[1 - id], &wires[id][(frame + 1) % (DELAY_FRAMES + 1)],
                &wires[1 - id][frame % (DELAY_FRAMES + 1)], frame * INT64_C(16667));
      for (const retcon_receipt* r; (r = retcon_match_next_receipt(matches[id])) != NULL;) {
        CHECK(r->verdict == RETCON_VERDICT_HIT && r->tag == SHOT_TAG && r->contact.part == WING);
        CHECK(r->tested.position.x == drawn_x && r->present.position.x > drawn_x + 5);
        ++receipts[id];
      }
    }
    if (frame == FIRING_FRAME) drawn_x = fire_at_duck(matches[1]);
  }
  CHECK(receipts[0] == 1 && receipts[1] == 1 && recalled.position[0] == drawn_x);
  check_short_receipt(retcon_match_state(matches[0]));

  retcon_match_set_aids(matches[1], true, false);
  CHECK(retcon_match_update(matches[1], TICKS * INT64_C(16667), NULL) == RETCON_OK);
  const Duck* drawn = retcon_world_entities(retcon_match_view(matches[1]), 0).data;
  const Duck* newest = retcon_world_entities(retcon_match_state(matches[1]), 0).data;
  CHECK(drawn->position[0] == newest->position[0]);
  for (int id = 0; id < 2; ++id) retcon_match_destroy(matches[id]);
}

/* ---- A client that asks for its cart to be pushed, which rings a bell ---- */

enum { ASKING_FRAME = 100, TOO_FAR = 3, COOLDOWN_MS = 500 };

typedef struct Shove {
  int32_t distance;
} Shove;

static void take_requests(void* context, retcon_world* world, retcon_step* inputs) {
  (void)context;
  (void)inputs;
  const retcon_entities carts = retcon_world_entities(world, 0);
  retcon_request* request = NULL;
  for (uint32_t i = 0; (request = retcon_world_request(world, i)) != NULL; ++i) {
    const Shove* shove = request->data;
    CHECK(request->target == carts.slots[0].entity && request->cooldown_ms == COOLDOWN_MS);
    if (shove->distance > 10) {
      request->outcome = RETCON_OUTCOME_REJECTED;
      request->reason = TOO_FAR;
      continue;
    }
    request->outcome = RETCON_OUTCOME_ACCEPTED;
    ((Cart*)carts.data)->position += shove->distance;
    const retcon_cause cause = {request->target, request->player};
    CHECK(retcon_world_emit(world, 0, shove, cause));
    CHECK(!retcon_world_emit(world, 1, shove, cause));
  }
}

static retcon_match* create_yard(retcon_machine machine) {
  const retcon_field distance = {sizeof distance, "distance", RETCON_I32, 0, 1, 0};
  const retcon_effect_type bell = {.struct_size = sizeof bell,
                                   .name = "bell",
                                   .size = sizeof(Shove),
                                   .fields = &distance,
                                   .field_count = 1,
                                   .policy = RETCON_POLICY_RUN_OUT,
                                   .fade_ms = RETCON_AUTO,
                                   .per_tick = RETCON_AUTO};
  const retcon_request_type shove = {.struct_size = sizeof shove,
                                     .name = "shove",
                                     .size = sizeof(Shove),
                                     .fields = &distance,
                                     .field_count = 1,
                                     .cooldown_ms = COOLDOWN_MS,
                                     .timeout_ms = RETCON_AUTO};
  retcon_game game = describe_game(NULL);
  game.step = take_requests;
  game.effect_types = &bell;
  game.effect_type_count = 1;
  game.request_types = &shove;
  game.request_type_count = 1;

  retcon_options options;
  retcon_options_init(&options, sizeof options);
  options.mode = RETCON_MODE_SERVER;
  options.machine = machine;
  options.players = 1;
  retcon_match* match = NULL;
  CHECK(retcon_match_create(&game, &options, &match, NULL) == RETCON_OK);
  return match;
}

static void ask_for_shoves(retcon_match* client, retcon_request_id ids[3]) {
  const retcon_entity cart = retcon_world_entities(retcon_match_state(client), 0).slots[0].entity;
  const Shove shoves[3] = {{11}, {4}, {5}};
  for (int i = 0; i < 3; ++i) {
    CHECK(retcon_match_request(client, 0, 0, &shoves[i], cart, &ids[i], NULL) == RETCON_OK);
    CHECK(retcon_match_answer(client, ids[i])->outcome == RETCON_OUTCOME_PENDING);
  }
  CHECK(retcon_match_request(client, 0, 1, shoves, 0, NULL, NULL) == RETCON_INVALID_ARGUMENT);
  CHECK(retcon_match_request(NULL, 0, 0, shoves, 0, NULL, NULL) == RETCON_INVALID_ARGUMENT);
  retcon_readiness readiness = {.struct_size = sizeof readiness};
  CHECK(retcon_match_readiness(client, 0, 0, &readiness) && readiness.pending == 3);
  CHECK(!retcon_match_readiness(client, 1, 0, &readiness));
}

static void check_answers(retcon_match* client, const retcon_request_id ids[3]) {
  const int32_t reasons[3] = {TOO_FAR, 0, RETCON_REASON_COOLING_DOWN};
  for (int i = 0; i < 3; ++i) {
    const retcon_answer* answer = retcon_match_next_answer(client);
    CHECK(answer != NULL && answer->id == ids[i] && strcmp(answer->name, "shove") == 0);
    CHECK(answer->outcome == (i == 1 ? RETCON_OUTCOME_ACCEPTED : RETCON_OUTCOME_REJECTED));
    CHECK(answer->reason == reasons[i] && (answer->wait_ms > 0) == (i > 0));
    CHECK((strlen(retcon_reason_text(answer->reason)) > 0) == (answer->reason < 0));
  }
  CHECK(retcon_match_next_answer(client) == NULL);
}

static void shove_a_cart(void) {
  static Frame wires[2][DELAY_FRAMES + 1];
  const retcon_machine machines[2] = {RETCON_SERVER, 0};
  retcon_match* matches[2] = {create_yard(RETCON_SERVER), create_yard(0)};
  retcon_request_id ids[3] = {0, 0, 0};
  int frames[2][RETCON_ACTION_CONFIRM + 1] = {{0}}; /* in which each machine was told to do what */
  for (int frame = 0; frame < TICKS; ++frame) {
    for (int id = 0; id < 2; ++id) {
      run_frame(matches[id], machines[1 - id], &wires[id][(frame + 1) % (DELAY_FRAMES + 1)],
                &wires[1 - id][frame % (DELAY_FRAMES + 1)], frame * INT64_C(16667));
      for (const retcon_effect* e; (e = retcon_match_next_effect(matches[id])) != NULL;) {
        CHECK(strcmp(e->name, "bell") == 0 && ((const Shove*)e->data)->distance == 4);
        CHECK(e->cause.player == 0 && frames[id][e->action] == 0);
        frames[id][e->action] = frame;
      }
    }
    if (frame == ASKING_FRAME) ask_for_shoves(matches[1], ids);
  }
  check_answers(matches[1], ids);
  CHECK(frames[1][RETCON_ACTION_START] > ASKING_FRAME);
  CHECK(frames[1][RETCON_ACTION_START] < frames[0][RETCON_ACTION_START]);
  CHECK(frames[0][RETCON_ACTION_CONFIRM] == frames[0][RETCON_ACTION_START]);
  CHECK(frames[1][RETCON_ACTION_CONFIRM] > frames[0][RETCON_ACTION_CONFIRM]);
  for (int id = 0; id < 2; ++id) {
    const Cart* cart = retcon_world_entities(retcon_match_state(matches[id]), 0).data;
    CHECK(cart->position == 4);
    retcon_match_destroy(matches[id]);
  }
}

int main(void) {
  play_among_peers();
  shoot_a_duck();
  shove_a_cart();
  return EXIT_SUCCESS;
}
