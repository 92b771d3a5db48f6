/* The game of quickstart.cpp in C99. The two can play each other:
 *   quickstart   0 127.0.0.1:7000 127.0.0.1:7001
 *   quickstart-c 1 127.0.0.1:7001 127.0.0.1:7000 */
#include <inttypes.h>
#include <stdio.h>

#include "retcon/retcon.h"
#include "retcon/udp.h"

typedef struct Input {
  int8_t move;
} Input;

typedef struct Runner {
  int32_t x;
} Runner;

enum { RUNNER_TYPE = 0 };

/* Stands in for a gamepad. */
static Input read_pad(void) { return (Input){(int8_t)(retcon_driver_now_us() / 70000 % 3 - 1)}; }

static void setup(void* context, retcon_world* world, int32_t players) {
  (void)context;
  for (int32_t player = 0; player < players; ++player) {
    retcon_world_spawn(world, RUNNER_TYPE, player);
  }
}

static void step(void* context, retcon_world* world, retcon_step* tick) {
  (void)context;
  const retcon_entities runners = retcon_world_entities(world, RUNNER_TYPE);
  for (uint32_t i = 0; i < runners.count; ++i) {
    if (runners.slots[i].entity == 0) continue;
    const char* input =
        (const char*)tick->inputs + runners.slots[i].controller * tick->input_stride;
    ((Runner*)runners.data)[i].x += ((const Input*)input)->move;
  }
}

static retcon_status create_match(retcon_machine me, retcon_match** match, retcon_error* error) {
  const retcon_field move = {sizeof move, "move", RETCON_I8, offsetof(Input, move), 1, 0};
  const retcon_field x = {sizeof x, "x", RETCON_I32, offsetof(Runner, x), 1, 0};
  const retcon_entity_type runner = {sizeof runner, "runner", sizeof(Runner), 2, &x, 1};
  const retcon_game game = {.struct_size = sizeof game,
                            .name = "race",
                            .input_size = sizeof(Input),
                            .input_fields = &move,
                            .input_field_count = 1,
                            .entity_types = &runner,
                            .entity_type_count = 1,
                            .setup = setup,
                            .step = step};
  retcon_options options;
  retcon_options_init(&options, sizeof options);
  options.machine = me;
  options.ticks = 180;
  return retcon_match_create(&game, &options, match, error);
}

static bool play(retcon_machine me, retcon_match* match, retcon_driver* driver) {
  while (retcon_match_active(match)) {
    const Input input = read_pad();
    retcon_match_set_input(match, me, &input, sizeof input, NULL);
    retcon_driver_update(driver, match, NULL);
    for (const retcon_event* event; (event = retcon_match_next_event(match));) puts(event->message);
    retcon_driver_wait(driver, match); /* a real game draws retcon_match_view(match) here */
  }

  const retcon_entities runners = retcon_world_entities(retcon_match_view(match), RUNNER_TYPE);
  for (uint32_t i = 0; i < runners.count; ++i) {
    if (runners.slots[i].entity == 0) continue;
    printf("runner %" PRId32 " is at %" PRId32 "\n", runners.slots[i].controller,
           ((const Runner*)runners.data)[i].x);
  }
  retcon_stats stats = {.struct_size = sizeof stats};
  retcon_match_stats(match, &stats);
  printf("state %016" PRIx64 "\n", stats.confirmed_hash);
  return retcon_match_phase(match) == RETCON_PHASE_FINISHED;
}

int main(int argc, char** argv) {
  if (argc != 4) {
    fputs("usage: quickstart-c 0|1 MY_ADDRESS THEIR_ADDRESS\n", stderr);
    return 1;
  }
  const retcon_machine me = argv[1][0] - '0';
  retcon_match* match = NULL;
  retcon_udp* udp = NULL;
  retcon_error error;
  const bool ready = create_match(me, &match, &error) == RETCON_OK &&
                     retcon_udp_open(argv[2], &udp, &error) == RETCON_OK &&
                     retcon_udp_add_peer(udp, 1 - me, argv[3], &error) == RETCON_OK;
  if (!ready) fprintf(stderr, "%s\n", error.message);
  const bool finished = ready && play(me, match, retcon_udp_driver(udp));
  retcon_driver_destroy(retcon_udp_driver(udp));
  retcon_match_destroy(match);
  return finished ? 0 : 1;
}
