// A program written against Retcon 1.0, which every 1.x must build and pass. Never edit it.
//
// version_1 SAMPLES              checks the API, and the stored files in that folder
// version_1 SAMPLES --record     wrote those recordings
#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

#include "gallery.hpp"
#include "retcon/fixed.hpp"
#include "retcon/retcon.hpp"
#include "retcon/rooms.hpp"
#include "retcon/secure.hpp"
#include "retcon/testkit/bot.hpp"
#include "retcon/testkit/check.hpp"
#include "retcon/testkit/profile.hpp"
#include "retcon/testkit/simulator.hpp"
#include "retcon/testkit/soak.hpp"
#include "retcon/udp_match.hpp"

namespace {

using namespace gallery;
using retcon::Match;
using retcon::Mode;
using retcon::Vec3;
namespace testkit = retcon::testkit;

const char* context = "";

void expect(bool holds, const char* what, int line) {
  if (holds) return;
  std::printf("%s, line %d: %s\n", context, line, what);
  std::exit(1);
}
#define EXPECT(...) expect(static_cast<bool>(__VA_ARGS__), #__VA_ARGS__, __LINE__)

template <class T>
T must(retcon::Result<T> result) {
  expect(result.has_value(), result ? "" : result.error().message.c_str(), 0);
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}

bool near(double value, double wanted) { return std::fabs(value - wanted) < 0.002; }

std::vector<std::byte> read_file(const std::string& path) {
  std::vector<std::byte> bytes(1 << 20);
  std::FILE* file = std::fopen(path.c_str(), "rb");
  EXPECT(file != nullptr);
  bytes.resize(std::fread(bytes.data(), 1, bytes.size(), file));
  std::fclose(file);
  return bytes;
}

void write_file(const std::string& path, std::span<const std::byte> bytes) {
  std::FILE* file = std::fopen(path.c_str(), "wb");
  EXPECT(file != nullptr && std::fwrite(bytes.data(), bytes.size(), 1, file) == 1);
  std::fclose(file);
}

struct NamedMode {
  const char* name;
  Mode mode;
};
constexpr std::array<NamedMode, 4> modes{{{"peers", Mode::peers},
                                          {"lockstep", Mode::lockstep},
                                          {"relay", Mode::relay},
                                          {"server", Mode::server}}};

// Fires three times at the duck as it is drawn, and asks twice for what it can afford once.
struct Player {
  void act(Match& match, int player) {
    const retcon::Tick tick = match.stats().tick;
    const auto duck = match.view().first<Duck>();
    Input input{.walk = static_cast<std::int8_t>(tick / 20 % 3 - 1), .stick = 0.3F};
    if (duck && fired < 3 && tick >= 90 + 25 * fired + 10 * player) {
      ++fired;
      input.fire = true;
      input.aim = duck->position + Vec3{0, 10, 0};
    }
    must(match.set_input(input));
    if (tick < 30 || asked == 2 || !match.readiness<Buy>().ready()) return;
    ++asked;
    EXPECT(match.answer(must(match.request(Buy{60})))->outcome == retcon::Outcome::pending);
  }

  void look(Match& match, int player) {
    while (const auto effect = match.next_effect()) {
      EXPECT(effect->name == "bang" && effect->as<Bang>() != nullptr);
      bangs += effect->action == retcon::Action::confirm ? 1 : 0;
    }
    while (const auto answer = match.next_answer()) {
      EXPECT(answer->as<Buy>()->price == 60);
      bought += answer->accepted() ? 1 : 0;
      refused += answer->outcome == retcon::Outcome::rejected && answer->reason == too_dear ? 1 : 0;
    }
    while (const auto receipt = match.next_receipt()) {
      hits += receipt->player == player && receipt->hit() ? 1 : 0;
    }
  }

  int fired = 0, asked = 0, bangs = 0, bought = 0, refused = 0, hits = 0;
};

constexpr retcon::Tick match_ticks = 240;

testkit::Simulator simulate(const testkit::Scenario& scenario) {
  return must(testkit::Simulator::create(scenario, [](const retcon::Options& options) {
    return Match::create(make_game(), options);
  }));
}

// What every whole match of two such players ends with.
void expect_last_state(const retcon::View& state) {
  const auto duck = state.first<Duck>();
  EXPECT(near(duck->position.x, 12) && duck->wounds == 6);
  EXPECT(std::string(duck->name.data()) == "Daf");
  EXPECT(duck->shot_by == state.controlled_by<Hunter>(1).id());
  for (const auto hunter : state.each<Hunter>()) EXPECT(hunter->coins == 40);
  EXPECT(state.controlled_by<Hunter>(0)->lean == 0.25F);
}

void plays_in_the_simulator(const NamedMode& named, const std::string& record_in) {
  context = named.name;
  testkit::Scenario scenario{.seed = 5, .link = {.rtt_ms = 100, .jitter_ms = 10, .loss = 0.03}};
  scenario.options = {.mode = named.mode,
                      .players = 2,
                      .ticks = match_ticks,
                      .spectators = 1,
                      .input_delay_ticks = named.mode == Mode::lockstep ? 4 : 1,
                      .key_frame_ticks = 60,
                      .record_notes = "kept"};
  scenario.record = true;
  scenario.secure = named.mode == Mode::relay;
  testkit::Simulator simulator = simulate(scenario);
  std::array<Player, 2> players;
  simulator.before_update([&](retcon::MachineId machine, Match& match) {
    if (machine != 0 && machine != 1) return;
    if (match.phase() == retcon::Phase::running) players[machine].act(match, machine);
  });
  simulator.after_update([&](retcon::MachineId machine, Match& match) {
    if (machine == 0 || machine == 1) players[machine].look(match, machine);
  });
  const testkit::Report report = simulator.run();
  expect(report.ok, report.problem.c_str(), __LINE__);
  for (const testkit::MachineReport& machine : report.machines) {
    EXPECT(machine.ending == testkit::Ending::finished && machine.stats.sent_bytes > 0);
  }
  for (const Player& player : players) {
    EXPECT(player.hits == 3 && player.bangs == 6 && player.bought == 1 && player.refused == 1);
  }
  const retcon::Stats stats = simulator.match(0)->stats();
  EXPECT(stats.confirmed_tick == match_ticks - 1);
  if (named.mode != Mode::server)
    EXPECT((stats.replayed_ticks > 0) == (named.mode != Mode::lockstep));
  expect_last_state(simulator.match(0)->state());

  const retcon::MachineId recorder = named.mode == Mode::server ? retcon::server : 0;
  EXPECT(must(simulator.recording(recorder)).info().end_tick == match_ticks);
  if (record_in.empty()) return;
  write_file(record_in + "/gallery-" + named.name + ".rec", simulator.recorded(recorder));
  if (named.mode != Mode::server) return;
  write_file(record_in + "/gallery-clip.rec",
             must(simulator.match(recorder)->clip(70, retcon::Clip::bare)));
}

// Returns how many desyncs it raised.
int play_to_the_end(Match& playback) {
  must(playback.set_speed(INFINITY));
  int desyncs = 0;
  for (std::int64_t now_us = 0; playback.active() && now_us < 1'000'000; now_us += 1000) {
    must(playback.update(now_us));
    for (const retcon::Event& event : playback.events()) {
      desyncs += event.kind == retcon::EventKind::desync ? 1 : 0;
    }
  }
  EXPECT(playback.phase() == retcon::Phase::finished);
  return desyncs;
}

void opens_a_stored_recording(const NamedMode& named, const std::string& samples) {
  context = named.name;
  auto recording =
      must(retcon::Recording::open(read_file(samples + "/gallery-" + named.name + ".rec")));
  const retcon::RecordingInfo info = recording.info();
  EXPECT(info.format_version == 1 && std::string(info.game) == "gallery" && info.game_version == 3);
  EXPECT(info.game_settings == 77 && std::string(info.notes) == "kept" && !info.cut_off);
  EXPECT(Mode{info.mode} == named.mode && info.players == 2 && info.tick_rate == 60);
  EXPECT(info.first_tick == 0 && info.end_tick == match_ticks && info.key_frames == 3);
  std::int64_t sent_bytes = 0;
  int events = 0;
  must(recording.read_log(
      [&](const retcon::Figure& figure) {
        sent_bytes += figure.kind == RETCON_FIGURE_SENT_BYTES ? figure.value : 0;
      },
      [&](const retcon::Event& /*event*/) { ++events; }));
  EXPECT(sent_bytes > 1000 && events > 0);
  EXPECT(must(recording.compare(recording)).kind == RETCON_DIFFERS_NOWHERE);

  const auto ledger = std::make_shared<Ledger>();
  Match playback = must(Match::play(make_game(ledger), recording, {.max_rollback_ticks = 2}));
  EXPECT(play_to_the_end(playback) == 0 && ledger->shots == 6);
  expect_last_state(playback.state());

  // A new instance has only the key frame to go by.
  const auto fresh = std::make_shared<Ledger>();
  Match seeker = must(Match::play(make_game(fresh), recording));
  must(seeker.seek(200));
  must(seeker.seek_by(-10));
  must(seeker.update(0));
  EXPECT(near(seeker.state().first<Duck>()->position.x, 9.5) && fresh->shots == 6);
  EXPECT(fresh->steps_by_tick[189] == 1 && fresh->steps_by_tick[190] == 0);

  const auto altered = make_game().step([](retcon::World&, retcon::Step<Input>&) {});
  const testkit::CheckReport verdict = must(testkit::verify(altered, recording));
  EXPECT(!verdict.ok && verdict.tick == 0);
}

void opens_a_stored_clip(const std::string& samples) {
  context = "clip";
  const auto clip = must(retcon::Recording::open(read_file(samples + "/gallery-clip.rec")));
  EXPECT(clip.info().first_tick == 60 && !clip.info().has_changes);
  Match playback = must(Match::play(make_game(), clip));
  must(playback.set_viewer(0, 200));
  EXPECT(play_to_the_end(playback) == 0);
  expect_last_state(playback.state());
}

void predicts_draws_and_shoots_on_a_client() {
  context = "client";
  testkit::Scenario scenario{.link = {.rtt_ms = 100}};
  scenario.options = {.mode = Mode::server, .players = 2, .snapshot_every_ticks = 3};
  scenario.machines = {{.id = 0, .frame_rate = 144}};
  testkit::Simulator simulator = simulate(scenario);
  Match& server = *simulator.match(retcon::server);
  Match& client = *simulator.match(0);
  must(client.set_input(Input{.walk = 1}));
  simulator.after_update([](retcon::MachineId, Match& match) { (void)match.view(); });
  simulator.run_until(2500);

  const auto x_of = [](const retcon::View& view) {
    return view.controlled_by<Hunter>(0)->position.x;
  };
  EXPECT(x_of(client.state()) > x_of(server.state()));
  EXPECT(x_of(server.state()) > x_of(simulator.match(1)->view()));
  const auto duck = client.view().first<Duck>();
  const retcon::ViewTime time = client.view_time<Duck>();
  EXPECT(near(duck->position.x, (static_cast<double>(time.tick) + time.fraction) * 0.05));
  const retcon::Appearance look = *client.appearance(duck.id());
  EXPECT(look.source == retcon::Source::interpolated && look.motion.valid && !look.stale);
  EXPECT(client.rules<Duck>()->compensation_window_ms == 1500 && !client.congested());
  EXPECT(client.link_stats(retcon::server)->rtt_us >= 100'000 && server.player_stats(1)->present);
  EXPECT(!client.field_stats().empty());

  const Vec3 drawn = duck->position;
  must(client.shoot(retcon::ray(drawn + Vec3{0.499, 10, 0}, {0, -20, 0}, 9)));
  must(client.send(retcon::server, std::as_bytes(std::span("hello"))));
  EXPECT(client.kick(1).error().status == RETCON_NOT_ALLOWED);
  must(server.set_budget(0, 20'000));
  must(server.kick(1));
  simulator.run_until(3500);
  const retcon::Receipt receipt = *client.next_receipt();
  EXPECT(receipt.hit() && receipt.tag == 9 && receipt.tested.position == drawn);
  EXPECT(receipt.rewound_ms > 150 && client.state().first<Duck>()->wounds == 1);
  const retcon::Message message = *server.next_message();
  EXPECT(message.from == 0 && message.data.size() == 6);
  EXPECT(simulator.match(1)->phase() == retcon::Phase::dropped);
  EXPECT(!client.state().controlled_by<Hunter>(1));
}

struct Flat {
  float x, y;
};
struct Cart {
  Flat position;
};
struct Secret {
  int number;
};

void hands_over_and_hides_entities() {
  context = "control";
  retcon::Game<Input> game;
  game.input(retcon::field("stick", &Input::stick).axis());
  game.entity<Cart>("cart", 1, {.delegable = true},
                    retcon::field("position", &Cart::position).position().range(-9, 9));
  game.entity<Secret>("secret", 1, retcon::field("number", &Secret::number));
  game.visible<Secret>(
      [](const retcon::View&, int player, auto /*secret*/) { return player == 1; });
  game.setup([](retcon::World& world) { world.spawn(Cart{}); });
  game.step([](retcon::World& world, retcon::Step<Input>& step) {
    step.vacate<Cart>(world);
    if (step.tick() != 10) return;
    world.delegate(world.first<Cart>(), 0);
    world.spawn(Secret{12});
  });
  auto simulator = must(testkit::Simulator::create(
      {.options = {.mode = Mode::server}, .link = {.rtt_ms = 60}}, game));
  Match& owner = *simulator.match(0);
  const Match& other = *simulator.match(1);
  simulator.run_until(1500);
  owner.edit<Cart>(owner.state().first<Cart>().id())->position = {2, 3};
  simulator.run_until(2000);
  EXPECT(other.state().first<Cart>()->position.y == 3 && other.state().first<Cart>().delegated());
  EXPECT(other.state().first<Secret>()->number == 12 && !owner.state().first<Secret>());
  owner.leave();
  simulator.run_until(3000);
  EXPECT(other.state().first<Cart>().controller() == retcon::no_player);
}

void survives_a_crash_and_a_lost_relay() {
  context = "incidents";
  using Kind = testkit::Incident::Kind;
  testkit::Scenario scenario{.link = {.rtt_ms = 40}};
  scenario.options = {.mode = Mode::relay, .players = 3, .ticks = 600, .timeout_ms = 500};
  scenario.options.state_transfer = scenario.options.host_migration = true;
  scenario.incidents = {{.at_ms = 1000, .kind = Kind::kill, .machine = 2},
                        {.at_ms = 2000, .kind = Kind::rejoin, .machine = 2},
                        {.at_ms = 6000, .kind = Kind::kill, .machine = retcon::server}};
  testkit::Simulator simulator = simulate(scenario);
  EXPECT(simulator.run().ok && simulator.match(0)->state().controlled_by<Hunter>(2));
  std::map<retcon::EventKind, int> heard;
  for (const testkit::LoggedEvent& event : simulator.events(0)) ++heard[event.kind];
  EXPECT(heard[retcon::EventKind::left] == 1 && heard[retcon::EventKind::joined] == 1);
  EXPECT(heard[retcon::EventKind::host_changed] == 1 && simulator.match(0)->stats().host >= 0);
}

void checks_profiles_and_soaks() {
  context = "testkit";
  const auto with_bots = [] {
    return make_game().sample([](int player, retcon::Tick tick) {
      return Input{.walk =
                       static_cast<std::int8_t>(testkit::Bot(1, player).at(tick).between(-1, 1))};
    });
  };
  EXPECT(must(testkit::check(with_bots, {.ticks = 40})).ok);
  EXPECT(must(testkit::profile(with_bots, {.ticks = 20}, {.max_passes = 1})).rollback_ticks == 8);
  const auto scenario =
      must(testkit::random_scenario(1, {.modes = {Mode::peers}, .max_players = 2}));
  const testkit::SoakReport soaked = must(testkit::soak(with_bots, scenario));
  EXPECT(soaked.fault == testkit::Fault::none && soaked.tally.matches == 1);

  const auto leaky = [] {
    return make_game().step([steps = 0](retcon::World& world, retcon::Step<Input>&) mutable {
      world.first<Duck>()->wounds = ++steps;
    });
  };
  const testkit::CheckReport leak = must(testkit::check(leaky, {.ticks = 40}));
  EXPECT(!leak.ok && std::string(leak.difference.field) == "wounds");
}

void runs_tasks_on_its_own_clock() {
  context = "tasks";
  retcon::Game<Input> game;
  game.input(retcon::field("walk", &Input::walk));
  game.opaque(sizeof(int));
  EXPECT(Match::create(game, {.tick_rate = 0}).error().status == RETCON_INVALID_OPTIONS);
  Match match = must(Match::create(game, {.player_machines = {0, 0}, .ticks = 10}));
  int walked = 0;
  for (std::int64_t now_us = 0; match.active() && now_us < 9'000'000; now_us += 20'000) {
    must(match.set_input(1, Input{.walk = 2}));
    must(match.update(now_us));
    while (const auto task = match.next_task()) {
      if (task->kind() == retcon::Task::Kind::step) walked += task->step<Input>().input(1).walk;
      if (task->kind() != retcon::Task::Kind::save) continue;
      std::memcpy(task->save().data, &walked, sizeof walked);
      task->save().size = sizeof walked;
    }
  }
  EXPECT(walked == 20 && match.phase() == retcon::Phase::finished);
}

void plays_over_encrypted_udp() {
  context = "udp";
  const retcon::Key key = must(retcon::generate_key());
  Match host = must(Match::create(make_game(), {.machine = 0, .tick_rate = 300, .ticks = 30}));
  Match guest = must(Match::create(make_game(), {.machine = 1, .tick_rate = 300, .ticks = 30}));
  auto host_udp = must(retcon::Udp::open("127.0.0.1:0"));
  auto guest_udp = must(retcon::Udp::open("127.0.0.1:0"));
  must(host_udp.use_shared_key(key, 0));
  must(guest_udp.use_shared_key(key, 1));
  must(guest_udp.add_peer(0, "127.0.0.1:" + std::to_string(host_udp.port())));
  must(guest_udp.impair({.rtt_ms = 4, .loss = 0.05}));
  must(guest.set_input(Input{.walk = 1}));
  while (host.active() || guest.active()) {
    must(host_udp.update(host));
    must(guest_udp.update(guest));
    guest_udp.wait_until(retcon::Udp::now_us() + 1000);
  }
  EXPECT(host.phase() == retcon::Phase::finished && guest.phase() == retcon::Phase::finished);
  EXPECT(host.stats().confirmed_hash == guest.stats().confirmed_hash);
  EXPECT(near(host.state().controlled_by<Hunter>(1)->position.x, 30 * 0.125));
  EXPECT(guest_udp.traffic().sent_packets > 0);
}

void joins_a_room_by_token() {
  context = "rooms";
  const retcon::Key key = must(retcon::generate_key());
  const retcon::Options options{.mode = Mode::server, .players = 1};
  auto host = must(retcon::rooms::Host::open({.key = key, .threads = 1}));
  const retcon::rooms::Blueprint blueprint([] { return make_game(); }, options);
  const retcon::rooms::RoomInfo room = must(host.create(blueprint, "gallery"));
  const retcon::Token token = must(retcon::issue_token(
      key, {.room = room.id, .machine = 0, .issued_unix_s = 1, .expires_unix_s = 1LL << 40}));
  EXPECT(must(retcon::read_token(token)).room == room.id);

  auto client =
      must(retcon::connect(make_game(), options, {"127.0.0.1:" + std::to_string(host.port())}));
  must(client.udp().use_token(token));
  while (client.next_frame() && !client.state().controlled_by<Hunter>(0)) must(client.update());
  EXPECT(client.phase() == retcon::Phase::running && host.rooms().at(0).kind == "gallery");
  EXPECT(host.stats().rooms_created == 1 && host.close(room.id));
}

void has_helpers_that_need_no_match() {
  context = "helpers";
  EXPECT(retcon::Random(0).next() == 0xE220A8397B1DCDAF);  // SplitMix64's first
  EXPECT(sqrt(retcon::Fixed::of(6.25)) == retcon::Fixed::of(2.5));
  EXPECT(retcon::lerp({0, 0, 0}, {4, 0, 0}, 0.25) == Vec3{1, 0, 0});
  auto extrapolator = must(retcon::Extrapolator::create({.order = 1}));
  must(extrapolator.observe({.position = {0, 0, 0}, .velocity = {10, 0, 0}}, 0, 0));
  EXPECT(near(extrapolator.at(100'000).position.x, 1) && extrapolator.at(900'000).stale);
  const auto curve =
      must(retcon::Curve::create({{0, {0, 0, 0}}, {2, {8, 0, 0}}}, retcon::Boundary::loop));
  EXPECT(near(must(curve.at(2.5)).x, 2));
  auto heap = must(retcon::Heap::create(1 << 16));
  EXPECT(heap.free(heap.make<int>(3)) && heap.stats().blocks == 0);

  auto game = make_game();
  game.map(must(retcon::Scenery::create(std::array{retcon::box({0, -1, 0}, {99, 1, 99})})));
  const Match match = must(Match::create(game, {}));
  std::array<Vec3, 200> points{};
  const retcon::Forecast fall =
      match.view().now().forecast({.position = {9, 2, 0}, .gravity = {0, -10, 0}}, points);
  EXPECT(fall.end.verdict == retcon::Verdict::blocked && near(fall.points.back().y, 0));
  EXPECT(match.view().now().overlap(retcon::sphere({0, 0, 5}, 1), [](const retcon::Receipt&) {}) ==
         1);
}

}  // namespace

int main(int argc, char** argv) {
  EXPECT(argc > 1);
  const std::string samples = argv[1];
  for (const NamedMode& mode : modes) {
    plays_in_the_simulator(mode, argc > 2 ? samples : "");
    opens_a_stored_recording(mode, samples);
  }
  opens_a_stored_clip(samples);
  predicts_draws_and_shoots_on_a_client();
  hands_over_and_hides_entities();
  survives_a_crash_and_a_lost_relay();
  checks_profiles_and_soaks();
  runs_tasks_on_its_own_clock();
  plays_over_encrypted_udp();
  joins_a_room_by_token();
  has_helpers_that_need_no_match();
  std::puts("All of version 1 holds.");
}
