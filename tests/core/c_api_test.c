/* Two machines play through the C header alone, joined by a queue that delays each datagram. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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
  CHECK(steps == TICKS + stats.resimulated_ticks);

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

int main(void) {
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
  return EXIT_SUCCESS;
}
