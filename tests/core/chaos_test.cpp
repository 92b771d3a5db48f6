// Random matches with random faults. RETCON_CHAOS_SEEDS=first-last runs others.
#include <cstdlib>
#include <set>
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
  const MachineId machine = number(random, 0, options.players + options.spectators - 1);
  const MachineId player = number(random, 0, options.players - 1);
  const MachineId other = options.mode == Mode::relay ? server : player;
  const double at_ms = 2500 + random.unit() * 5000;
  const double length_ms = random.unit() * 2 * options.timeout_ms;
  auto& incidents = scenario.incidents;
  const Kind kind = pick(random, {Kind::cut, Kind::cut, Kind::cut, Kind::kill, Kind::leave,
                                  Kind::freeze, Kind::set_input_delay});
  if (kind == Kind::cut && machine != other) {
    Incident cut{.at_ms = at_ms, .kind = kind, .machine = machine, .to = other};
    if (random.chance(0.5)) std::swap(cut.machine, cut.to);
    incidents.push_back(cut);
    if (random.chance(0.5))
      incidents.push_back({at_ms + length_ms, Kind::heal, cut.machine, cut.to});
  } else if (kind == Kind::freeze) {
    incidents.push_back(
        {.at_ms = at_ms, .kind = kind, .machine = machine, .for_ms = length_ms + 1});
  } else if (kind == Kind::set_input_delay) {
    incidents.push_back(
        {.at_ms = at_ms, .kind = kind, .machine = player, .ticks = number(random, 0, 12)});
  } else if (kind != Kind::cut) {
    incidents.push_back({.at_ms = at_ms, .kind = kind, .machine = machine});
  }
}

Scenario random_scenario(std::uint64_t seed) {
  Random random(seed);
  Scenario scenario{.seed = seed};
  Options& options = scenario.options;
  options.mode = pick(random, {Mode::peers, Mode::peers, Mode::lockstep, Mode::relay});
  options.players = pick(random, {2, 3, 3, 4, 5});
  options.spectators = number(random, 0, 2);
  options.ticks = random.between(200, 400);
  options.input_delay_ticks = pick(random, {0, 2, 6, automatic});
  options.max_prediction_ticks = pick(random, {1, 8, 8, 40});
  options.max_steps_per_update = pick(random, {0, 0, 2, 5});
  options.timeout_ms = pick(random, {1000, 2000});
  scenario.link = {.rtt_ms = random.unit() * 200,
                   .jitter_ms = random.unit() * 40,
                   .loss = pick(random, {0.0, 0.05, 0.25}),
                   .duplicate = pick(random, {0.0, 0.1})};
  for (MachineId id = 0; id < options.players + options.spectators; ++id) {
    scenario.machines.push_back({.id = id,
                                 .clock_rate = 0.99 + random.unit() * 0.02,
                                 .start_ms = random.unit() * 300,
                                 .frame_rate = pick(random, {30.0, 60.0, 60.0, 144.0})});
  }
  for (int count = number(random, 0, 5); count > 0; --count) add_incident(random, scenario);
  return scenario;
}

// A spectator's match is that of some player, whatever became of either.
void expect_a_players_match(Trial& trial, MachineId spectator) {
  const auto& watched = trial.finals[spectator];
  bool found = false;
  for (MachineId id = 0; id < trial.scenario.options.players; ++id) {
    const auto& played = trial.finals[id];
    const std::size_t shared = std::min(watched.size(), played.size());
    // A relay can be ahead of every player.
    const bool covers = shared == watched.size() || trial.scenario.options.mode == Mode::relay;
    found =
        found || (covers && std::equal(watched.begin(), watched.begin() + shared, played.begin()));
  }
  EXPECT_TRUE(found) << "spectator " << spectator;
}

void check(std::uint64_t seed) {
  Trial trial(random_scenario(seed));
  const int players = trial.scenario.options.players;
  const Report report = trial.run();
  std::set<MachineId> finished;
  for (const MachineReport& machine : report.machines) {
    EXPECT_NE(machine.outcome, Outcome::unfinished) << "machine " << machine.id;
    EXPECT_TRUE(trial.events(machine.id, EventKind::desync).empty()) << "machine " << machine.id;
    EXPECT_LE(machine.stats.deepest_rollback_ticks, trial.scenario.options.max_prediction_ticks);
    if (machine.id >= players) expect_a_players_match(trial, machine.id);
    if (machine.outcome == Outcome::finished && machine.id != server) finished.insert(machine.id);
  }
  for (const MachineId a : finished) {
    for (const MachineId b : finished) {
      if (a >= b || b >= players || trial.leavers(a).contains(b) || trial.leavers(b).contains(a))
        continue;
      EXPECT_TRUE(trial.finals[a] == trial.finals[b]) << "machines " << a << " and " << b;
    }
  }
  EXPECT_TRUE(report.ok || finished.empty() || *finished.begin() >= players) << report.problem;
}

// Those who are killed or leave mostly come back, and some machines come late.
Scenario revolving_scenario(std::uint64_t seed) {
  Scenario scenario = random_scenario(seed);
  Random random(seed, 1);
  Options& options = scenario.options;
  options.state_transfer = true;
  options.ticks += 500;
  options.connect_timeout_ms = 15000;
  options.spectator_backlog_ticks = pick(random, {30, 7000});
  const int machines = options.players + options.spectators;
  const MachineId late = number(random, 1, 2 * machines);
  std::erase_if(scenario.incidents,
                [=](const Incident& incident) { return incident.machine == late; });
  if (late < machines)
    scenario.incidents.push_back(
        {.at_ms = random.unit() * 2400, .kind = Kind::join, .machine = late});
  for (int count = number(random, 1, 4); count > 0; --count) {
    const Incident gone{.at_ms = 2500 + random.unit() * 8000,
                        .kind = pick(random, {Kind::kill, Kind::leave}),
                        .machine = number(random, 0, machines - 1)};
    scenario.incidents.push_back(gone);
    scenario.incidents.push_back({gone.at_ms + random.unit() * 3000, Kind::rejoin, gone.machine});
  }
  return scenario;
}

void check_revolving(std::uint64_t seed) {
  Trial trial(revolving_scenario(seed));
  const Report report = trial.run();
  EXPECT_FALSE(trial.sim().run_until(trial.sim().now_ms())) << "some machine hangs";
  const int players = trial.scenario.options.players;
  for (const MachineReport& machine : report.machines) {
    SCOPED_TRACE(testing::Message() << "machine " << machine.id);
    EXPECT_TRUE(trial.events(machine.id, EventKind::desync).empty());
    if (machine.outcome != Outcome::finished || machine.id == server || machine.id >= players)
      continue;
    const FinalTick& last = trial.finals[machine.id].back();
    for (MachineId other = 0; other < players; ++other) {
      if (!last.inputs[other] || report.machines[other].outcome != Outcome::finished) continue;
      const FinalTick& theirs = trial.finals[other].back();
      // Two that part after their last inputs may have lost a third at different ticks.
      const bool parted = !trial.events(machine.id, EventKind::uncompared).empty() ||
                          !trial.events(other, EventKind::uncompared).empty();
      EXPECT_TRUE(last == theirs || !theirs.inputs[machine.id] || parted)
          << "and machine " << other;
    }
  }
}

void check_each_seed(const std::string& usual_range, void (*check_one)(std::uint64_t)) {
  const char* chosen = std::getenv("RETCON_CHAOS_SEEDS");
  const std::string range = chosen != nullptr ? chosen : usual_range;
  const std::uint64_t last = std::stoull(range.substr(range.find('-') + 1));
  for (std::uint64_t seed = std::stoull(range); seed <= last; ++seed) {
    SCOPED_TRACE("replay with RETCON_CHAOS_SEEDS=" + std::to_string(seed) + "-" +
                 std::to_string(seed));
    check_one(seed);
  }
}

TEST(Chaos, NobodyHangsAndThoseWhoKeepEachOtherAgree) { check_each_seed("1-150", check); }

TEST(Chaos, TheSameHoldsWhenMachinesComeBack) { check_each_seed("1-40", check_revolving); }

// An end that a return overtakes, a parting inside a promise, a restart in the countdown, a relay
// that empties under a latecomer, and guesses past a promise.
TEST(Chaos, AndInTheRareCasesThatALongRunFound) {
  for (const std::uint64_t seed : {1135, 2296, 3112, 3288, 3892}) {
    SCOPED_TRACE(seed);
    check_revolving(seed);
  }
}

}  // namespace
}  // namespace retcon::test
