/* Callers whose structs are smaller than the library's, or larger. */
#include <retcon/secure.h>
#include <retcon/testkit.h>
#include <retcon/udp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) check(condition, #condition, __LINE__)
#define END_OF(value, member) (uint32_t)((char*)(&(value).member + 1) - (char*)&(value))

enum { UNTOUCHED = 0xA5, TICKS = 30 };

/* For each size up to the whole, `call` fills `out` that far and no further. */
#define FILLS(type, call)                                        \
  for (uint32_t size = 4; size <= sizeof(type) + 8; size += 4) { \
    type room[2];                                                \
    type(*out) = memset(room, UNTOUCHED, sizeof room);           \
    out->struct_size = size;                                     \
    call;                                                        \
    CHECK(out->struct_size == size);                             \
    CHECK(is_untouched(room, size, sizeof room));                \
    CHECK(size < sizeof(type) || !is_untouched(room, 4, size));  \
  }

/* It is taken if it reaches the end of `last`, which was the last in its first release. */
#define NEEDS(value, last, is_taken)             \
  (value).struct_size = END_OF(value, last) - 1; \
  CHECK(!(is_taken));                            \
  (value).struct_size = END_OF(value, last);     \
  CHECK(is_taken);                               \
  (value).struct_size = sizeof(value)

static void check(bool holds, const char* text, int line) {
  if (holds) return;
  fprintf(stderr, "line %d: %s\n", line, text);
  exit(EXIT_FAILURE);
}

static bool is_untouched(const void* bytes, size_t from, size_t to) {
  while (from < to && ((const uint8_t*)bytes)[from] == UNTOUCHED) ++from;
  return from >= to;
}

static void setup(void* context, retcon_world* world, int32_t players) {
  (void)context;
  (void)players;
  retcon_world_spawn(world, 0, RETCON_NO_PLAYER);
}

static void step(void* context, retcon_world* world, retcon_step* tick) {
  (void)context;
  (void)world;
  (void)tick;
}

static uint8_t ground[16];
static retcon_field push = {sizeof push, "push", RETCON_I8};
static retcon_field place = {sizeof place, "place", RETCON_F64, 0, 3, RETCON_FIELD_POSITION};
static retcon_rules rules;
static retcon_entity_type ball = {sizeof ball, "ball", sizeof(retcon_vec3), 1, &place, 1, &rules};
static retcon_region region = {sizeof region, "ground", ground, sizeof ground};
static retcon_effect_type bell = {sizeof bell, "bell", 1, .per_tick = 1};
static retcon_request_type ask = {sizeof ask, "ask", 1, .timeout_ms = 100};
static retcon_game game = {sizeof game,
                           "sizes",
                           .input_size = 2,
                           .input_fields = &push,
                           .input_field_count = 1,
                           .entity_types = &ball,
                           .entity_type_count = 1,
                           .regions = &region,
                           .region_count = 1,
                           .setup = setup,
                           .step = step,
                           .effect_types = &bell,
                           .effect_type_count = 1,
                           .request_types = &ask,
                           .request_type_count = 1};
static retcon_options options;
static retcon_error error;

static retcon_status create(void* context, const retcon_options* seated, retcon_match** match,
                            retcon_error* why) {
  (void)context;
  return retcon_match_create(&game, seated, match, why);
}

static bool creates(void) {
  retcon_match* match = NULL;
  const retcon_status status = create(NULL, &options, &match, &error);
  retcon_match_destroy(match);
  return status == RETCON_OK;
}

static void declare(void) {
  FILLS(retcon_rules, retcon_rules_init(out, size));
  FILLS(retcon_options, retcon_options_init(out, size));
  NEEDS(game, inherit, creates());
  NEEDS(options, host_migration, creates());
  NEEDS(push, rate_of, creates());
  NEEDS(rules, max_rewind_ms, creates());
  NEEDS(ball, rules, creates());
  NEEDS(region, change_bytes_per_tick, creates());
  NEEDS(bell, flags, creates());
  NEEDS(ask, flags, creates());

  /* The second is found by the caller's stride, and is then seen to overlap the first. */
  struct {
    retcon_field known;
    uint64_t later;
  } newer[2] = {{{sizeof newer[0], "a", RETCON_I8}}, {{sizeof newer[0], "b", RETCON_I8, 1}}};
  game.input_fields = &newer[0].known;
  game.input_field_count = 2;
  CHECK(creates());
  newer[1].known.offset = 0;
  CHECK(!creates() && strstr(error.message, "'b' of the input overlaps 'a'") != NULL);
  game.input_fields = &push;
  game.input_field_count = 1;
}

static void test_hits(retcon_match* match) {
  const retcon_world* world = retcon_match_state(match);
  const retcon_moment now = {RETCON_MOMENT_NOW, RETCON_NO_PLAYER};
  retcon_query query = {sizeof query, .shape.centre = {0, 0.5, 0}, .path = {0, -1, 0}};
  retcon_projectile stone = {sizeof stone, {0, 9, 0}, {60, 0, 0}};
  retcon_receipt got = {sizeof got};
  FILLS(retcon_receipt, retcon_world_cast(world, &now, &query, out));
  FILLS(retcon_receipt, CHECK(retcon_world_overlap(world, &now, &query, out, 1) == 1));
  NEEDS(query, tag, (retcon_world_cast(world, &now, &query, &got), got.entity != 0));
  NEEDS(stone, velocity_precision,
        (retcon_world_fly(world, &now, &stone, 0, &got), got.verdict == RETCON_VERDICT_MISS));
  CHECK(stone.position.x > 0.99 && stone.position.x < 1.01);

  retcon_world_cast(world, &now, &query, NULL);
  retcon_world_cast(world, NULL, &query, &got);
  CHECK(got.refusal == RETCON_REFUSAL_BAD_QUERY);
  query.skip = 2 * RETCON_SKIP_TARGETS;
  got.refusal = RETCON_REFUSAL_NONE;
  retcon_world_cast(world, &now, &query, &got);
  CHECK(got.refusal == RETCON_REFUSAL_BAD_QUERY);

  /* Peers cannot shoot, but are told so only once the shot can be read. */
  retcon_shot shot = {sizeof shot, 0, &query};
  NEEDS(shot, earlier_ms, retcon_match_shoot(match, &shot, NULL) == RETCON_NOT_ALLOWED);
  NEEDS(query, tag, retcon_match_shoot(match, &shot, NULL) == RETCON_NOT_ALLOWED);
}

static void watch(retcon_match* match) {
  const retcon_entity entity = retcon_world_entities(retcon_match_view(match), 0).slots[0].entity;
  FILLS(retcon_stats, retcon_match_stats(match, out));
  FILLS(retcon_link_stats, retcon_match_link_stats(match, 1, out, NULL));
  FILLS(retcon_player_stats, retcon_match_player_stats(match, 0, out, NULL));
  FILLS(retcon_field_stats, retcon_match_field_stats(match, 0, out));
  FILLS(retcon_rules, retcon_match_rules(match, 0, out));
  FILLS(retcon_appearance, retcon_match_appearance(match, entity, out));
  FILLS(retcon_readiness, retcon_match_readiness(match, 0, 0, out));
}

static bool plays_back(retcon_bytes bytes, const retcon_playback_options* how) {
  retcon_match* match = NULL;
  const retcon_status status = retcon_match_play(&game, bytes.data, bytes.size, how, &match, NULL);
  retcon_match_destroy(match);
  return status == RETCON_OK;
}

static void read_recording(retcon_bytes bytes) {
  retcon_recording* recording = NULL;
  CHECK(retcon_recording_open(bytes.data, bytes.size, NULL, &recording, NULL) == RETCON_OK);
  FILLS(retcon_recording_info, retcon_recording_describe(recording, out));
  FILLS(retcon_difference, retcon_recording_compare(recording, recording, out, NULL));
  retcon_recording_close(recording);
  retcon_playback_options how = {sizeof how};
  NEEDS(how, activity, plays_back(bytes, &how));
}

static bool simulates(const retcon_scenario* scenario, const retcon_subject* subject) {
  retcon_simulator* simulator = NULL;
  const retcon_status status = retcon_simulator_create(scenario, subject, &simulator, NULL);
  retcon_simulator_destroy(simulator);
  return status == RETCON_OK;
}

static void simulate(void) {
  retcon_subject subject = {sizeof subject, NULL, create};
  retcon_link_override slow = {sizeof slow, 0, 1, {20}};
  retcon_machine_model model = {sizeof model, 1};
  retcon_incident heal = {sizeof heal, 10, RETCON_INCIDENT_HEAL, 0, 1};
  retcon_scenario scenario = {sizeof scenario, &options, 1,     {0}, &slow, 1,
                              &model,          1,        &heal, 1,   true};
  NEEDS(subject, after_update, simulates(&scenario, &subject));
  NEEDS(scenario, secure, simulates(&scenario, &subject));
  NEEDS(slow, link, simulates(&scenario, &subject));
  NEEDS(model, frame_rate, simulates(&scenario, &subject));
  NEEDS(heal, link, simulates(&scenario, &subject));
  scenario.link.reserved[2] = 1;
  CHECK(!simulates(&scenario, &subject));
  scenario.link.reserved[2] = 0;

  retcon_simulator* simulator = NULL;
  CHECK(retcon_simulator_create(&scenario, &subject, &simulator, NULL) == RETCON_OK);
  NEEDS(heal, link, retcon_simulator_schedule(simulator, &heal, NULL) == RETCON_OK);
  CHECK(retcon_simulator_run(simulator, NULL) == RETCON_OK);
  FILLS(retcon_machine_report, retcon_simulator_report(simulator, 0, out));
  watch(retcon_simulator_match(simulator, 0));
  test_hits(retcon_simulator_match(simulator, 0));
  read_recording(retcon_simulator_recorded(simulator, 0));
  retcon_simulator_destroy(simulator);
}

static bool drives(const retcon_transport* transport) {
  retcon_driver* driver = NULL;
  const retcon_status status = retcon_driver_create(transport, &driver, NULL);
  retcon_driver_destroy(driver);
  return status == RETCON_OK;
}

static bool guards(const retcon_gate_options* how) {
  retcon_gate* gate = NULL;
  const retcon_status status = retcon_gate_create(how, &gate, NULL);
  retcon_gate_destroy(gate);
  return status == RETCON_OK;
}

static void carry(void) {
  retcon_udp* udp = NULL;
  CHECK(retcon_udp_open("127.0.0.1:0", &udp, NULL) == RETCON_OK);
  FILLS(retcon_traffic, retcon_driver_traffic(retcon_udp_driver(udp), out));
  retcon_transport borrowed = *retcon_driver_transport(retcon_udp_driver(udp));
  borrowed.close = NULL;
  NEEDS(borrowed, shares_addresses, drives(&borrowed));
  retcon_driver_destroy(retcon_udp_driver(udp));
  retcon_gate_options how = {sizeof how, 1};
  NEEDS(how, insecure_seed, guards(&how));
}

static void help(void) {
  retcon_extrapolation how;
  retcon_extrapolator extrapolator;
  FILLS(retcon_extrapolation, retcon_extrapolation_init(out, size));
  retcon_extrapolation_init(&how, sizeof how);
  CHECK(how.order == 1 && how.window_ms == 250 && how.fade_ms == 75);
  NEEDS(how, context, retcon_extrapolator_init(&extrapolator, &how, NULL) == RETCON_OK);

  static uint8_t memory[RETCON_HEAP_MIN_BYTES + RETCON_HEAP_ALIGNMENT];
  uint8_t* aligned = memory + RETCON_HEAP_ALIGNMENT - (uintptr_t)memory % RETCON_HEAP_ALIGNMENT;
  retcon_heap* heap = NULL;
  CHECK(retcon_heap_create(aligned, RETCON_HEAP_MIN_BYTES, &heap, NULL) == RETCON_OK);
  FILLS(retcon_heap_stats, retcon_heap_describe(heap, out));
}

int main(void) {
  retcon_rules_init(&rules, sizeof rules);
  rules.hit_radius = 1;
  retcon_options_init(&options, sizeof options);
  options.ticks = TICKS;
  declare();
  simulate();
  carry();
  help();
  return EXIT_SUCCESS;
}
