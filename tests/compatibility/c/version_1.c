/* A program written against Retcon 1.0, which every 1.x must build and pass. Never edit it.
 * Its argument is the folder of the stored files. */
#include <math.h>
#include <stdio.h>

#include "gallery.h"
#include "retcon/heap.h"
#include "retcon/recording.h"
#include "retcon/secure.h"
#include "retcon/testkit.h"
#include "retcon/udp.h"

static const char* context = "";
static retcon_error error;

static void expect(bool holds, const char* what, int line) {
  if (holds) return;
  printf("%s, line %d: %s (last error: %s)\n", context, line, what, error.message);
  exit(1);
}
#define EXPECT(...) expect(__VA_ARGS__, #__VA_ARGS__, __LINE__)
#define MUST(call) expect((call) == RETCON_OK, #call, __LINE__)

static bool near(double value, double wanted) { return fabs(value - wanted) < 0.002; }

enum { MATCH_TICKS = 240, MODES = 4 };
static const char* const mode_names[MODES] = {"peers", "lockstep", "relay", "server"};
static const retcon_mode modes[MODES] = {RETCON_MODE_PEERS, RETCON_MODE_LOCKSTEP, RETCON_MODE_RELAY,
                                         RETCON_MODE_SERVER};

/* The bytes last until the next call. */
static retcon_bytes read_sample(const char* folder, const char* name) {
  static uint8_t bytes[1 << 20];
  char path[4096];
  snprintf(path, sizeof path, "%s/%s", folder, name);
  FILE* file = fopen(path, "rb");
  EXPECT(file != NULL);
  const size_t size = fread(bytes, 1, sizeof bytes, file);
  fclose(file);
  return (retcon_bytes){bytes, size};
}

static retcon_options options_for(retcon_mode mode, retcon_tick ticks) {
  retcon_options options;
  retcon_options_init(&options, sizeof options);
  options.mode = mode;
  options.ticks = ticks;
  return options;
}

static retcon_stats stats_of(const retcon_match* match) {
  retcon_stats stats = {.struct_size = sizeof stats};
  retcon_match_stats(match, &stats);
  return stats;
}

/* One instance of the game. Its player fires three times at the duck as it is drawn, and asks twice
 * for what it can afford once. */
typedef struct Seat {
  Ledger ledger;
  retcon_match* match;
  retcon_machine machine;
  int fired, asked, bangs, bought, refused, hits;
} Seat;

static Seat seats[4];

static Seat* seat_of(const retcon_match* match) {
  for (size_t i = 0; i < COUNT(seats); ++i) {
    if (seats[i].match == match) return &seats[i];
  }
  expect(false, "a seat for each match", __LINE__);
  return NULL;
}

static retcon_status create(void* unused, const retcon_options* options, retcon_match** match,
                            retcon_error* failure) {
  (void)unused;
  Seat* seat = seat_of(NULL);
  *seat = (Seat){.machine = options->machine};
  const retcon_game game = make_game(&seat->ledger);
  const retcon_status status = retcon_match_create(&game, options, match, failure);
  seat->match = *match;
  return status;
}

static retcon_status play(void* unused, const void* data, size_t size,
                          const retcon_playback_options* options, retcon_match** match,
                          retcon_error* failure) {
  (void)unused;
  Seat* seat = seat_of(NULL);
  const retcon_game game = make_game(&seat->ledger);
  const retcon_status status = retcon_match_play(&game, data, size, options, match, failure);
  seat->match = *match;
  return status;
}

static void release(void* unused, retcon_match* match) {
  (void)unused;
  seat_of(match)->match = NULL;
  retcon_match_destroy(match);
}

static bool act(void* unused, retcon_match* match) {
  (void)unused;
  Seat* seat = seat_of(match);
  const int32_t player = seat->machine;
  if (player < 0 || retcon_match_phase(match) != RETCON_PHASE_RUNNING) return true;
  const retcon_tick tick = stats_of(match).tick;
  Input input = {.walk = (int8_t)(tick / 20 % 3 - 1), .stick = 0.3F};
  const retcon_vec3 drawn = duck_of(retcon_match_view(match))->position;
  if (seat->fired < 3 && tick >= 90 + 25 * seat->fired + 10 * player) {
    ++seat->fired;
    input.fire = true;
    input.aim = (retcon_vec3){drawn.x, 10, drawn.z};
  }
  MUST(retcon_match_set_input(match, player, &input, sizeof input, &error));
  retcon_readiness readiness = {.struct_size = sizeof readiness};
  EXPECT(retcon_match_readiness(match, player, 0, &readiness));
  if (tick < 30 || seat->asked == 2 || readiness.pending > 0 || readiness.wait_ms > 0) return true;
  ++seat->asked;
  retcon_request_id id = 0;
  MUST(retcon_match_request(match, player, 0, &(Buy){60}, 0, &id, &error));
  EXPECT(retcon_match_answer(match, id)->outcome == RETCON_OUTCOME_PENDING);
  return true;
}

static bool look(void* unused, retcon_match* match) {
  (void)unused;
  Seat* seat = seat_of(match);
  for (const retcon_effect* effect; (effect = retcon_match_next_effect(match)) != NULL;) {
    EXPECT(strcmp(effect->name, "bang") == 0 && effect->policy == RETCON_POLICY_CANCELLABLE);
    seat->bangs += effect->action == RETCON_ACTION_CONFIRM;
  }
  for (const retcon_answer* answer; (answer = retcon_match_next_answer(match)) != NULL;) {
    seat->bought += answer->outcome == RETCON_OUTCOME_ACCEPTED;
    seat->refused += answer->outcome == RETCON_OUTCOME_REJECTED && answer->reason == TOO_DEAR;
  }
  for (const retcon_receipt* receipt; (receipt = retcon_match_next_receipt(match)) != NULL;) {
    seat->hits += receipt->player == seat->machine && receipt->verdict == RETCON_VERDICT_HIT;
  }
  return true;
}

static const retcon_subject idle_subject = {
    .struct_size = sizeof idle_subject, .create = create, .play = play, .release = release};

/* What every whole match of two such players ends with. */
static void expect_last_state(const retcon_world* state) {
  retcon_entity id = 0;
  EXPECT(hunter_of(state, 0, &id)->coins == 40 && hunter_of(state, 0, &id)->lean == 0.25F);
  EXPECT(hunter_of(state, 1, &id)->coins == 40 && duck_of(state)->shot_by == id);
  EXPECT(near(duck_of(state)->position.x, 12) && duck_of(state)->wounds == 6);
  EXPECT(strcmp(duck_of(state)->name, "Daf") == 0);
}

static void plays_in_the_simulator(retcon_mode mode) {
  retcon_options options = options_for(mode, MATCH_TICKS);
  options.input_delay_ticks = mode == RETCON_MODE_LOCKSTEP ? 4 : 1;
  const retcon_incident freeze = {.struct_size = sizeof freeze,
                                  .at_ms = 600,
                                  .kind = RETCON_INCIDENT_FREEZE,
                                  .machine = 1,
                                  .for_ms = 50};
  const retcon_scenario scenario = {.struct_size = sizeof scenario,
                                    .options = &options,
                                    .seed = 5,
                                    .link = {.rtt_ms = 100, .jitter_ms = 10, .loss = 0.03},
                                    .incidents = &freeze,
                                    .incident_count = 1,
                                    .record = true};
  retcon_subject subject = idle_subject;
  subject.before_update = act;
  subject.after_update = look;
  retcon_simulator* simulator = NULL;
  MUST(retcon_simulator_create(&scenario, &subject, &simulator, &error));
  MUST(retcon_simulator_run(simulator, &error));
  MUST(retcon_simulator_verdict(simulator, &error));
  for (retcon_machine machine = 0; machine < 2; ++machine) {
    const retcon_match* match = retcon_simulator_match(simulator, machine);
    const Seat* seat = seat_of(match);
    EXPECT(seat->hits == 3 && seat->bangs == 6 && seat->bought == 1 && seat->refused == 1);
    EXPECT(stats_of(match).confirmed_tick == MATCH_TICKS - 1);
    expect_last_state(retcon_match_state(match));
    retcon_machine_report report = {.struct_size = sizeof report};
    EXPECT(retcon_simulator_report(simulator, (uint32_t)machine, &report));
    EXPECT(report.id == machine && report.ending == RETCON_ENDING_FINISHED);
  }
  EXPECT(retcon_simulator_recorded(simulator, mode == RETCON_MODE_SERVER ? RETCON_SERVER : 0).size >
         0);
  retcon_simulator_destroy(simulator);
}

static void count_figure(void* count, const retcon_figure* figure) {
  *(int*)count += figure->kind == RETCON_FIGURE_SENT_BYTES;
}

static void opens_a_stored_recording(retcon_mode mode, retcon_bytes file) {
  retcon_recording* recording = NULL;
  MUST(retcon_recording_open(file.data, file.size, NULL, &recording, &error));
  retcon_recording_info info = {.struct_size = sizeof info};
  retcon_recording_describe(recording, &info);
  EXPECT(info.format_version == 1 && info.mode == mode && info.end_tick == MATCH_TICKS);
  int figures = 0;
  MUST(retcon_recording_read_log(recording, &figures, count_figure, NULL, &error));
  EXPECT(figures >= 3);
  retcon_recording_close(recording);
  EXPECT(retcon_recording_open("not a recording", 15, NULL, &recording, NULL) ==
         RETCON_BAD_RECORDING);

  retcon_match* playback = NULL;
  MUST(play(NULL, file.data, file.size, NULL, &playback, &error));
  MUST(retcon_match_set_speed(playback, INFINITY, &error));
  for (int64_t now_us = 0; retcon_match_active(playback) && now_us < 1000000; now_us += 1000) {
    MUST(retcon_match_update(playback, now_us, &error));
    for (const retcon_event* event; (event = retcon_match_next_event(playback)) != NULL;) {
      expect(event->kind != RETCON_EVENT_DESYNC, event->message, __LINE__);
    }
  }
  expect_last_state(retcon_match_state(playback));
  MUST(retcon_match_seek(playback, 80, &error));
  MUST(retcon_match_update(playback, 1000000, &error));
  EXPECT(near(duck_of(retcon_match_state(playback))->position.x, 4));
  EXPECT(seat_of(playback)->ledger.shots == 0 && seat_of(playback)->ledger.steps_by_tick[80] == 0);
  release(NULL, playback);
}

static void predicts_draws_and_shoots_on_a_client(void) {
  context = "client";
  retcon_options options = options_for(RETCON_MODE_SERVER, 0);
  options.snapshot_every_ticks = 3;
  const retcon_scenario scenario = {
      .struct_size = sizeof scenario, .options = &options, .seed = 1, .link = {.rtt_ms = 100}};
  retcon_simulator* simulator = NULL;
  MUST(retcon_simulator_create(&scenario, &idle_subject, &simulator, &error));
  retcon_match* server = retcon_simulator_match(simulator, RETCON_SERVER);
  retcon_match* client = retcon_simulator_match(simulator, 0);
  MUST(retcon_match_set_input(client, 0, &(Input){.walk = 1}, sizeof(Input), &error));
  MUST(retcon_simulator_run_until(simulator, 2500, NULL, &error));

  retcon_entity id = 0;
  const double predicted = hunter_of(retcon_match_state(client), 0, &id)->position.x;
  EXPECT(predicted > hunter_of(retcon_match_state(server), 0, &id)->position.x);
  const retcon_vec3 drawn = duck_of(retcon_match_view(client))->position;
  const retcon_view_time time = retcon_match_view_time(client, DUCK);
  EXPECT(near(drawn.x, ((double)time.tick + time.fraction) * 0.05));
  retcon_appearance appearance = {.struct_size = sizeof appearance};
  id = retcon_world_entities(retcon_match_view(client), DUCK).slots[0].entity;
  EXPECT(retcon_match_appearance(client, id, &appearance));
  EXPECT(appearance.source == RETCON_SOURCE_INTERPOLATED);
  retcon_link_stats link = {.struct_size = sizeof link};
  MUST(retcon_match_link_stats(client, RETCON_SERVER, &link, &error));
  EXPECT(link.connected && link.rtt_us >= 100000);

  const retcon_query query = ray_down((retcon_vec3){drawn.x + 0.499, 10, drawn.z}, 9);
  const retcon_shot shot = {.struct_size = sizeof shot, .player = 0, .query = &query};
  MUST(retcon_match_shoot(client, &shot, &error));
  MUST(retcon_match_send(client, RETCON_SERVER, "hello", 6, RETCON_DELIVERY_RELIABLE, &error));
  EXPECT(retcon_match_kick(client, 1, NULL) == RETCON_NOT_ALLOWED);
  retcon_match_leave(retcon_simulator_match(simulator, 1));
  MUST(retcon_simulator_run_until(simulator, 3500, NULL, &error));
  const retcon_receipt* receipt = retcon_match_next_receipt(client);
  EXPECT(receipt != NULL && receipt->verdict == RETCON_VERDICT_HIT && receipt->tag == 9);
  EXPECT(receipt->tested.position.x == drawn.x && receipt->rewound_ms > 150);
  const retcon_message* message = retcon_match_next_message(server);
  EXPECT(message != NULL && message->from == 0 && strcmp((const char*)message->data, "hello") == 0);
  EXPECT(hunter_of(retcon_match_state(client), 1, &id) == NULL);
  retcon_simulator_destroy(simulator);
}

static void plays_over_encrypted_udp(void) {
  context = "udp";
  retcon_key key;
  MUST(retcon_key_generate(&key, &error));
  retcon_options options = options_for(RETCON_MODE_PEERS, 30);
  options.tick_rate = 300;
  retcon_match* matches[2];
  retcon_udp* sockets[2];
  for (int i = 0; i < 2; ++i) {
    options.machine = i;
    MUST(create(NULL, &options, &matches[i], &error));
    MUST(retcon_udp_open("127.0.0.1:0", &sockets[i], &error));
    MUST(retcon_driver_use_shared_key(retcon_udp_driver(sockets[i]), &key, i, &error));
  }
  char address[32];
  snprintf(address, sizeof address, "127.0.0.1:%d", retcon_udp_port(sockets[0]));
  MUST(retcon_udp_add_peer(sockets[1], 0, address, &error));
  MUST(retcon_match_set_input(matches[1], 1, &(Input){.walk = 1}, sizeof(Input), &error));
  while (retcon_match_active(matches[0]) || retcon_match_active(matches[1])) {
    for (int i = 0; i < 2; ++i)
      MUST(retcon_driver_update(retcon_udp_driver(sockets[i]), matches[i], &error));
    retcon_driver_wait_until(retcon_udp_driver(sockets[0]), retcon_driver_now_us() + 1000);
  }
  EXPECT(stats_of(matches[0]).confirmed_hash == stats_of(matches[1]).confirmed_hash);
  for (int i = 0; i < 2; ++i) {
    retcon_entity id = 0;
    EXPECT(retcon_match_phase(matches[i]) == RETCON_PHASE_FINISHED);
    EXPECT(near(hunter_of(retcon_match_state(matches[i]), 1, &id)->position.x, 30 * 0.125));
    retcon_driver_destroy(retcon_udp_driver(sockets[i]));
    release(NULL, matches[i]);
  }
}

/* Carries the datagrams itself. */
static void plays_without_a_driver(void) {
  context = "own sockets";
  retcon_options options = options_for(RETCON_MODE_PEERS, 20);
  retcon_match* matches[2];
  for (options.machine = 0; options.machine < 2; ++options.machine)
    MUST(create(NULL, &options, &matches[options.machine], &error));
  for (int64_t now_us = 0; now_us < 3000000; now_us += 16667) {
    for (int i = 0; i < 2; ++i) {
      MUST(retcon_match_update(matches[i], now_us, &error));
      for (const retcon_datagram* sent; (sent = retcon_match_next_datagram(matches[i])) != NULL;)
        retcon_match_receive(matches[sent->to], i, sent->data, sent->size, now_us);
    }
  }
  for (int i = 0; i < 2; ++i) {
    EXPECT(retcon_match_phase(matches[i]) == RETCON_PHASE_FINISHED);
    release(NULL, matches[i]);
  }
}

static void opens_its_seat_with_a_stored_token(const char* samples) {
  context = "token";
  retcon_key key;
  retcon_token token;
  memcpy(&key, read_sample(samples, "sample.key").data, sizeof key);
  memcpy(&token, read_sample(samples, "version-1.token").data, sizeof token);
  retcon_claims claims;
  MUST(retcon_token_read(&token, &claims, &error));
  EXPECT(claims.room == 42 && claims.machine == 3 && claims.user == 1001);

  retcon_gate_options options = {.struct_size = sizeof options, .max_sessions = 1};
  retcon_gate *client = NULL, *server = NULL;
  MUST(retcon_gate_create(&options, &client, &error));
  options.token_key = &key;
  MUST(retcon_gate_create(&options, &server, &error));
  const retcon_address at_server = {{1}}, at_client = {{2}};
  retcon_session session = 0;
  MUST(retcon_gate_connect(client, RETCON_SERVER, &at_server, &token, &session, &error));
  bool is_heard = false;
  for (int64_t now_us = 0; now_us < 1000000 && !is_heard; now_us += 100000) {
    retcon_packet packet;
    const retcon_packet* sent =
        retcon_gate_seal(client, session, "hi", 2, now_us, &packet) ? &packet : NULL;
    while (sent != NULL) {
      const retcon_gate_arrival* got = retcon_gate_receive(
          server, &at_client, sent->bytes, sent->size, now_us, claims.issued_unix_s);
      is_heard = got->verdict == RETCON_GATE_DATAGRAM && got->user == 1001 && got->size == 2;
      sent = got->reply;
      if (sent == NULL) break;
      sent = retcon_gate_receive(client, &at_server, sent->bytes, sent->size, now_us, 0)->reply;
    }
  }
  EXPECT(is_heard && retcon_gate_find(server, 42, 3) != 0);
  retcon_gate_destroy(client);
  retcon_gate_destroy(server);
}

static void checks_a_game_and_has_helpers(void) {
  context = "helpers";
  EXPECT(RETCON_VERSION_MAJOR == 1 && strncmp(retcon_version(), "1.", 2) == 0);
  retcon_options options = options_for(RETCON_MODE_PEERS, 40);
  MUST(retcon_check(&idle_subject, &options, NULL, &error));
  options.tick_rate = 0;
  retcon_match* match = NULL;
  EXPECT(create(NULL, &options, &match, &error) == RETCON_INVALID_OPTIONS && match == NULL);
  EXPECT(error.status == RETCON_INVALID_OPTIONS && strstr(error.message, "tick_rate") != NULL);

  retcon_random random = 0;
  EXPECT(retcon_random_next(&random) == UINT64_C(0xE220A8397B1DCDAF)); /* SplitMix64's first */
  EXPECT(retcon_lerp((retcon_vec3){0, 0, 0}, (retcon_vec3){4, 0, 0}, 0.25).x == 1);
  retcon_extrapolation rules;
  retcon_extrapolation_init(&rules, sizeof rules);
  retcon_extrapolator extrapolator;
  MUST(retcon_extrapolator_init(&extrapolator, &rules, &error));
  const retcon_kinematics truth = {.velocity = {10, 0, 0}};
  MUST(retcon_extrapolator_observe(&extrapolator, &truth, 0, 0, NULL, &error));
  EXPECT(near(retcon_extrapolator_at(&extrapolator, 100000).position.x, 1));

  const retcon_shape wall = {.kind = RETCON_SHAPE_BOX, .part = 5, .half_size = {1, 1, 1}};
  const retcon_query down = ray_down((retcon_vec3){0, 11, 0}, 0);
  retcon_contact contact;
  EXPECT(retcon_shape_cast(&down.shape, &down.path, &wall, &contact));
  EXPECT(contact.part == 5 && near(contact.share, 0.5));

  static char memory[RETCON_HEAP_MIN_BYTES + RETCON_HEAP_ALIGNMENT];
  char* aligned = memory + (0 - (uintptr_t)memory) % RETCON_HEAP_ALIGNMENT;
  retcon_heap* heap = NULL;
  MUST(retcon_heap_create(aligned, RETCON_HEAP_MIN_BYTES, &heap, &error));
  void* block = retcon_heap_allocate(heap, 100, 0);
  EXPECT(block != NULL && retcon_heap_free(heap, block) && !retcon_heap_free(heap, block));
}

int main(int argc, char** argv) {
  EXPECT(argc == 2);
  for (int i = 0; i < MODES; ++i) {
    context = mode_names[i];
    char name[32];
    snprintf(name, sizeof name, "gallery-%s.rec", context);
    plays_in_the_simulator(modes[i]);
    opens_a_stored_recording(modes[i], read_sample(argv[1], name));
  }
  predicts_draws_and_shoots_on_a_client();
  plays_over_encrypted_udp();
  plays_without_a_driver();
  opens_its_seat_with_a_stored_token(argv[1]);
  checks_a_game_and_has_helpers();
  puts("All of version 1 holds.");
  return 0;
}
