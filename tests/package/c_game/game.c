/* Plays one match between two sockets, and prints each machine's total. */
#include <stdio.h>
#include <stdlib.h>

#include "retcon/retcon.h"
#include "retcon/udp.h"

static retcon_error error;

static void must(retcon_status status) {
  if (status == RETCON_OK) return;
  fprintf(stderr, "%s\n", error.message);
  exit(1);
}

static void sample(void* total, int32_t player, retcon_tick tick, void* points) {
  (void)total;
  (void)player;
  *(uint8_t*)points = (uint8_t)tick;
}

static void step(void* total, retcon_world* world, retcon_step* tick) {
  (void)world;
  const uint8_t* points = tick->inputs;
  *(int*)total += points[0] + points[tick->input_stride];
}

static retcon_match* create_match(retcon_machine machine, int* total) {
  const retcon_field points = {sizeof points, "points", RETCON_U8};
  const retcon_region region = {sizeof region, "total", total, sizeof *total};
  const retcon_game game = {.struct_size = sizeof game,
                            .name = "game",
                            .input_size = 1,
                            .input_fields = &points,
                            .input_field_count = 1,
                            .regions = &region,
                            .region_count = 1,
                            .context = total,
                            .step = step,
                            .sample = sample};
  retcon_options options;
  retcon_options_init(&options, sizeof options);
  options.machine = machine;
  options.tick_rate = 500;
  options.ticks = 100;
  retcon_match* match;
  must(retcon_match_create(&game, &options, &match, &error));
  return match;
}

int main(void) {
  int totals[2] = {0, 0};
  retcon_match* matches[2];
  retcon_udp* sockets[2];
  for (int i = 0; i < 2; ++i) {
    matches[i] = create_match(i, &totals[i]);
    must(retcon_udp_open("127.0.0.1:0", &sockets[i], &error));
  }
  char address[32];
  snprintf(address, sizeof address, "127.0.0.1:%d", retcon_udp_port(sockets[0]));
  must(retcon_udp_add_peer(sockets[1], 0, address, &error));

  while (retcon_match_active(matches[0]) || retcon_match_active(matches[1])) {
    for (int i = 0; i < 2; ++i)
      must(retcon_driver_update(retcon_udp_driver(sockets[i]), matches[i], &error));
    retcon_driver_wait_until(retcon_udp_driver(sockets[0]), retcon_driver_now_us() + 1000);
  }
  printf("udp %d %d\n", totals[0], totals[1]);
  for (int i = 0; i < 2; ++i) {
    retcon_driver_destroy(retcon_udp_driver(sockets[i]));
    retcon_match_destroy(matches[i]);
  }
  return 0;
}
