/* Plays tanks in the simulator, with a server and four bots. Each machine prints one line of JSON.
 */
#include <inttypes.h>
#include <retcon/effects.h>
#include <retcon/testkit.h>
#include <stdio.h>

#include "tanks.h"

enum { PLAYERS = 4 };

/* What a game would do with its screen: aim, and show what happens. */
typedef struct Crew {
  retcon_match* match;
  int hits, blasts;
  retcon_tick next_shot;
  retcon_vec3 landing;
} Crew;

typedef struct Battle {
  retcon_scenery* ground;
  Crew crews[1 + PLAYERS]; /* the server's first */
} Battle;

static retcon_stats stats_of(const retcon_match* match) {
  retcon_stats stats = {sizeof stats};
  retcon_match_stats(match, &stats);
  return stats;
}

static retcon_status create(void* context, const retcon_options* options, retcon_match** match,
                            retcon_error* error) {
  Battle* battle = context;
  const retcon_status status = create_tanks(battle->ground, options, match, error);
  battle->crews[1 + options->machine].match = *match;
  return status;
}

static void aim(Crew* crew, int32_t player) {
  const retcon_world* view = retcon_match_view(crew->match);
  const Tank* own = tank_of(view, player);
  if (own == NULL || retcon_match_phase(crew->match) != RETCON_PHASE_RUNNING) return;
  crew->landing = landing_point(view, player, own);
  const Tank* target = tank_of(view, (player + 1) % PLAYERS);
  if (target == NULL || stats_of(crew->match).tick < crew->next_shot) return;
  crew->next_shot = stats_of(crew->match).tick + 15;
  const retcon_vec3 from = own->position;
  const retcon_vec3 to = target->position;
  const retcon_query ray = {sizeof ray, .shape = {RETCON_SHAPE_SPHERE, .centre = from},
                            .path = {to.x - from.x, to.y - from.y, to.z - from.z}};
  const retcon_shot shot = {sizeof shot, player, &ray};
  retcon_match_shoot(crew->match, &shot, NULL);
}

static bool after_update(void* context, retcon_match* match) {
  Battle* battle = context;
  int32_t place = 0;
  while (battle->crews[place].match != match) ++place;
  Crew* crew = &battle->crews[place];
  for (const retcon_receipt* receipt; (receipt = retcon_match_next_receipt(match)) != NULL;)
    crew->hits += receipt->verdict == RETCON_VERDICT_HIT;
  for (const retcon_effect* effect; (effect = retcon_match_next_effect(match)) != NULL;)
    crew->blasts += effect->action == RETCON_ACTION_CONFIRM;
  if (place > 0) aim(crew, place - 1);
  return true;
}

static void print(const Crew* crew, retcon_machine machine) {
  const retcon_stats stats = stats_of(crew->match);
  printf("{\"machine\": %d, \"finished\": %s, \"tick\": %" PRId64 ", \"hash\": \"%016" PRIx64
         "\", \"hits\": %d, \"blasts\": %d, \"landing_z\": %.3f}\n",
         machine, retcon_match_phase(crew->match) == RETCON_PHASE_FINISHED ? "true" : "false",
         stats.confirmed_tick, stats.confirmed_hash, crew->hits, crew->blasts, crew->landing.z);
}

int main(void) {
  retcon_options options;
  retcon_options_init(&options, sizeof options);
  options.mode = RETCON_MODE_SERVER;
  options.players = PLAYERS;
  options.tick_rate = TICK_RATE;
  options.ticks = 90;
  Battle battle = {NULL};
  const retcon_subject subject = {sizeof subject, &battle, create, .after_update = after_update};
  const retcon_scenario scenario = {
      sizeof scenario, &options, 1, {.rtt_ms = 100, .jitter_ms = 10, .loss = 0.02}};

  retcon_simulator* simulator = NULL;
  retcon_error error;
  const bool is_good =
      create_ground(&battle.ground, &error) == RETCON_OK &&
      retcon_simulator_create(&scenario, &subject, &simulator, &error) == RETCON_OK &&
      retcon_simulator_run(simulator, &error) == RETCON_OK &&
      retcon_simulator_verdict(simulator, &error) == RETCON_OK;
  for (int place = 0; is_good && place <= PLAYERS; ++place) print(&battle.crews[place], place - 1);
  if (!is_good) fprintf(stderr, "tanks: %s\n", error.message);
  retcon_simulator_destroy(simulator);
  retcon_scenery_destroy(battle.ground);
  return is_good ? 0 : 1;
}
