// Random matches with random faults. RETCON_CHAOS_SEEDS=first-last runs others.
#include <cstdlib>
#include <cstring>
#include <string>

#include "trial.hpp"

namespace retcon::test {
namespace {

template <class T>
T pick(Random& random, std::initializer_list<T> choices) {
  return choices.begin()[random.between(0, std::ssize(choices) - 1)];
}

int number(Random& random, int low, int high) {
  return static_cast<int>(random.between(low, high));
}

void add_incident(Random& random, Scenario& scenario) {
  const Options& options = scenario.options;
  const MachineId client = number(random, 0, options.players + options.spectators - 1);
  const double at_ms = 2000 + random.unit() * 3000;
  const double length_ms = 1 + random.unit() * 2 * options.timeout_ms;
  auto& incidents = scenario.incidents;
  const Kind kind = pick(
      random, {Kind::cut, Kind::cut, Kind::kill, Kind::leave, Kind::freeze, Kind::set_input_delay});
  if (kind == Kind::cut) {
    Incident cut{at_ms, kind, client, server};
    if (random.chance(0.5)) std::swap(cut.machine, cut.to);
    incidents.push_back(cut);
    incidents.push_back({at_ms + length_ms, Kind::heal, cut.machine, cut.to});
  } else if (kind == Kind::freeze) {
    const MachineId machine = random.chance(0.3) ? server : client;
    incidents.push_back({.at_ms = at_ms, .kind = kind, .machine = machine, .for_ms = length_ms});
  } else if (kind == Kind::set_input_delay) {
    const MachineId machine = client % options.players;
    incidents.push_back(
        {.at_ms = at_ms, .kind = kind, .machine = machine, .ticks = number(random, 0, 12)});
  } else {
    incidents.push_back({at_ms, kind, client});
    if (random.chance(0.7)) incidents.push_back({at_ms + length_ms / 2, Kind::rejoin, client});
  }
}

Scenario random_scenario(std::uint64_t seed) {
  Random random(seed);
  Scenario scenario{.seed = seed};
  Options& options = scenario.options;
  options.mode = Mode::server;
  options.players = pick(random, {1, 2, 3, 5});
  options.spectators = number(random, 0, 1);
  options.tick_rate = pick(random, {20, 30, 60});
  options.start_tick = pick(random, {Tick{0}, Tick{65500}, Tick{1} << 40});
  options.ticks = random.between(4 * options.tick_rate, 7 * options.tick_rate);
  options.snapshot_every_ticks = pick(random, {1, 1, 2, 3});
  options.input_delay_ticks = pick(random, {0, 0, 3, automatic});
  options.max_prediction_ticks = pick(random, {automatic, automatic, 6, 60});
  options.max_steps_per_update = pick(random, {0, 0, 5});
  options.max_predicted_entities = pick(random, {256, 256, 2});
  options.client_bytes_per_second = pick(random, {0, 0, 4000});
  options.timeout_ms = pick(random, {1000, 2000});
  options.connect_timeout_ms = 5000;
  scenario.link = {.rtt_ms = random.unit() * 250,
                   .jitter_ms = random.unit() * 40,
                   .loss = pick(random, {0.0, 0.05, 0.25}),
                   .duplicate = pick(random, {0.0, 0.1})};
  for (MachineId id = server; id < options.players + options.spectators; ++id) {
    scenario.machines.push_back({.id = id,
                                 .clock_rate = 0.99 + random.unit() * 0.02,
                                 .start_ms = random.unit() * 300,
                                 .frame_rate = pick(random, {0.0, 0.0, 30.0, 100.0})});
    if (id != server && random.chance(0.3)) {
      scenario.incidents.push_back({random.unit() * 1900, Kind::join, id});
    }
  }
  for (int count = number(random, 0, 5); count > 0; --count) add_incident(random, scenario);
  return scenario;
}

// What no client can foresee: shoves, and props that come, go and change hands.
void meddle(World& world, Step<Pad>& step, Random& random) {
  for (auto tank : world.each<Tank>()) {
    if (random.chance(0.03)) tank->x += random.unit() * 4 - 2;
  }
  if (random.chance(0.1)) world.spawn(Prop{});
  for (auto prop : world.each<Prop>()) {
    const int player = number(random, 0, step.players() - 1);
    if (random.chance(0.02)) world.set_controller(prop.id(), player);
    if (random.chance(0.02) && step.present(player)) world.delegate(prop.id(), player);
    if (random.chance(0.02)) world.despawn(prop.id());
  }
}

// The server numbers its messages to each client, who must get them without a gap.
class Counting {
 public:
  void on_frame(MachineId id, Match& match, int clients) {
    if (match.phase() == Phase::connecting) expected_.erase(id);
    while (const auto message = match.next_message()) {
      int got = 0;
      ASSERT_EQ(message->data.size(), sizeof got);
      std::memcpy(&got, message->data.data(), sizeof got);
      ASSERT_EQ(got, expected_.try_emplace(id, got).first->second++) << "on machine " << id;
    }
    for (MachineId to = 0; id == server && to < clients; ++to) {
      if (match.send(to, std::as_bytes(std::span(&next_[to], 1)))) ++next_[to];
    }
  }

 private:
  std::map<MachineId, int> next_;
  std::map<MachineId, int> expected_;
};

void expect_no_invented_shots(Trial& trial) {
  for (const auto& [player, held] : trial.sampled) {
    int unanswered = 0;
    for (const auto& [tick, used] : trial.inputs) {
      // An input delay only puts a shot off further.
      if (held.contains(tick) && held.at(tick).fire) ++unanswered;
      if (used[player] && used[player]->fire) --unanswered;
      ASSERT_GE(unanswered, 0) << "player " << player << " at tick " << tick;
    }
  }
}

void check(std::uint64_t seed) {
  SCOPED_TRACE("replay with RETCON_CHAOS_SEEDS=" + std::to_string(seed) + "-" +
               std::to_string(seed));
  Trial trial(random_scenario(seed));
  const Options& options = trial.scenario.options;
  const int clients = options.players + options.spectators;
  Random random(seed, 1);
  trial.switches.has_ball = random.chance(0.5);
  trial.switches.has_shells = true;
  trial.switches.tank.prediction = pick(random, {Predict::own, Predict::own, Predict::all});
  trial.script = [](int player, Tick tick) {
    return Pad{bot_input(player, tick).throttle, Random(tick, player).chance(0.1)};
  };
  trial.on_server = [&](World& world, Step<Pad>& step) { meddle(world, step, random); };
  Counting counting;
  trial.on_frame = [&](MachineId id, Match& match) { counting.on_frame(id, match, clients); };
  trial.sim().run();

  ASSERT_EQ(trial.ending(server), Ending::finished);
  EXPECT_EQ(std::ssize(trial.inputs), options.ticks);
  expect_no_invented_shots(trial);
  const auto& incidents = trial.scenario.incidents;
  for (MachineId id = 0; id < clients; ++id) {
    SCOPED_TRACE(testing::Message() << "machine " << id);
    EXPECT_FALSE(trial.match(id).active() && trial.ending(id) != Ending::killed);
    const bool troubled = std::ranges::any_of(incidents, [id](const Incident& incident) {
      if (incident.kind == Kind::join || incident.kind == Kind::set_input_delay) return false;
      return incident.machine == id || incident.machine == server;
    });
    if (!troubled || trial.ending(id) == Ending::finished) trial.expect_agreement(id);
  }
}

TEST(ServerChaos, NobodyHangsAndEveryClientThatFinishesHoldsTheServersState) {
  const char* chosen = std::getenv("RETCON_CHAOS_SEEDS");
  const std::string range = chosen != nullptr ? chosen : "1-60";
  const std::uint64_t last = std::stoull(range.substr(range.find('-') + 1));
  for (std::uint64_t seed = std::stoull(range); seed <= last; ++seed) check(seed);
}

}  // namespace
}  // namespace retcon::test
