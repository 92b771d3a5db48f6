// Seeds that once found a bug are kept in tests, so anything new must draw from a stream of its
// own.
#include <algorithm>
#include <initializer_list>
#include <utility>

#include "playback.hpp"
#include "retcon/random.hpp"
#include "retcon/testkit/soak.hpp"

namespace retcon::testkit {
namespace {

using Kind = Incident::Kind;

// By then a match has nearly always begun.
constexpr double first_trouble_ms = 2500;

class Dice : public Random {
 public:
  using Random::Random;

  int number(int low, int high) { return static_cast<int>(between(low, high)); }

  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[between(0, std::ssize(choices) - 1)];
  }
};

bool is_hosted(const Options& options) {
  return options.mode == Mode::relay || options.mode == Mode::server;
}

Options draw_options(Dice& dice, const Variety& variety) {
  Options options{.tick_rate = variety.tick_rate};
  options.mode = variety.modes[dice.between(0, std::ssize(variety.modes) - 1)];
  options.players =
      std::clamp(dice.pick({2, 3, 3, 4, 5}), variety.min_players, variety.max_players);
  options.spectators = dice.number(0, 2);
  options.ticks = dice.between(200, 400) * options.tick_rate / 60;
  options.input_delay_ticks = dice.pick({0, 2, 6, automatic});
  options.max_prediction_ticks = dice.pick({1, 8, 8, 40});
  options.max_steps_per_update = dice.pick({0, 0, 2, 5});
  options.timeout_ms = dice.pick({1000, 2000});
  return options;
}

MachineModel draw_model(Dice& dice, MachineId id) {
  return {.id = id,
          .clock_rate = 0.99 + dice.unit() * 0.02,
          .start_ms = dice.unit() * 300,
          .frame_rate = dice.pick({30.0, 60.0, 60.0, 144.0})};
}

void add_incident(Dice& dice, Scenario& scenario) {
  const Options& options = scenario.options;
  const MachineId machine = dice.number(0, options.players + options.spectators - 1);
  const MachineId player = dice.number(0, options.players - 1);
  const MachineId other = is_hosted(options) ? server : player;
  const double at_ms = first_trouble_ms + dice.unit() * 5000;
  const double length_ms = dice.unit() * 2 * options.timeout_ms;
  auto& incidents = scenario.incidents;
  const Kind kind = dice.pick({Kind::cut, Kind::cut, Kind::cut, Kind::kill, Kind::leave,
                               Kind::freeze, Kind::set_input_delay});
  if (kind == Kind::cut && machine != other) {
    Incident cut{.at_ms = at_ms, .kind = kind, .machine = machine, .to = other};
    if (dice.chance(0.5)) std::swap(cut.machine, cut.to);
    incidents.push_back(cut);
    if (dice.chance(0.5)) incidents.push_back({at_ms + length_ms, Kind::heal, cut.machine, cut.to});
  } else if (kind == Kind::freeze) {
    incidents.push_back(
        {.at_ms = at_ms, .kind = kind, .machine = machine, .for_ms = length_ms + 1});
  } else if (kind == Kind::set_input_delay) {
    incidents.push_back(
        {.at_ms = at_ms, .kind = kind, .machine = player, .ticks = dice.number(0, 12)});
  } else if (kind != Kind::cut) {
    incidents.push_back({.at_ms = at_ms, .kind = kind, .machine = machine});
  }
}

// One machine may come late, and some go and come back.
void add_returns(Dice dice, Scenario& scenario) {
  Options& options = scenario.options;
  options.state_transfer = options.mode != Mode::server;
  options.ticks += 500 * options.tick_rate / 60;
  options.connect_timeout_ms = 15000;
  options.spectator_backlog_ticks = dice.pick({30, 7000});
  const int machines = options.players + options.spectators;
  const MachineId late = dice.number(1, 2 * machines);
  std::erase_if(scenario.incidents,
                [=](const Incident& incident) { return incident.machine == late; });
  if (late < machines) {
    scenario.incidents.push_back(
        {.at_ms = dice.unit() * (first_trouble_ms - 100), .kind = Kind::join, .machine = late});
  }
  for (int count = dice.number(1, 4); count > 0; --count) {
    const Incident gone{.at_ms = first_trouble_ms + dice.unit() * 8000,
                        .kind = dice.pick({Kind::kill, Kind::leave}),
                        .machine = dice.number(0, machines - 1)};
    scenario.incidents.push_back(gone);
    scenario.incidents.push_back({gone.at_ms + dice.unit() * 3000, Kind::rejoin, gone.machine});
  }
}

void vary_server(Dice dice, Scenario& scenario) {
  Options& options = scenario.options;
  options.snapshot_every_ticks = dice.pick({1, 1, 2, 3});
  options.max_prediction_ticks = dice.pick({automatic, automatic, 6, 60});
  options.client_bytes_per_second = dice.pick({0, 0, 4000});
  scenario.machines.push_back(draw_model(dice, server));
}

// Of the relay or server.
void add_host_trouble(Dice dice, Scenario& scenario) {
  if (!dice.chance(0.2)) return;
  scenario.incidents.push_back({.at_ms = first_trouble_ms + dice.unit() * 5000,
                                .kind = Kind::freeze,
                                .machine = server,
                                .for_ms = 1 + dice.unit() * 1.5 * scenario.options.timeout_ms});
}

// The host goes, at times with a player, while others cannot hear each other or go soon after.
void add_migration(Dice dice, Scenario& scenario) {
  Options& options = scenario.options;
  options.host_migration = true;
  options.ticks += 200 * options.tick_rate / 60;
  auto& incidents = scenario.incidents;
  const double at_ms = first_trouble_ms + dice.unit() * 4000;
  const auto any_player = [&] { return dice.number(0, options.players - 1); };
  if (dice.chance(0.9))
    incidents.push_back({at_ms, dice.pick({Kind::kill, Kind::kill, Kind::leave}), server});
  if (dice.chance(0.3)) incidents.push_back({at_ms, Kind::kill, any_player()});
  if (dice.chance(0.3)) {
    incidents.push_back({at_ms + dice.unit() * 2 * options.timeout_ms,
                         dice.pick({Kind::kill, Kind::leave}), any_player()});
  }
  if (const MachineId from = any_player(), to = any_player(); from != to && dice.chance(0.25))
    incidents.push_back({at_ms + dice.unit() * 2 * options.timeout_ms, Kind::cut, from, to});
}

}  // namespace

Result<Scenario> random_scenario(std::uint64_t seed, const Variety& variety) {
  if (variety.modes.empty()) return refusal("modes must name at least one mode");
  if (variety.min_players < 1 || variety.min_players > variety.max_players) {
    return refusal("min_players must be from 1 to max_players");
  }
  Dice dice(seed);
  Scenario scenario{.options = draw_options(dice, variety), .seed = seed};
  const Options& options = scenario.options;
  if (const Result<> valid = validate(scenario); !valid) return tl::make_unexpected(valid.error());
  scenario.link = {.rtt_ms = dice.unit() * 200,
                   .jitter_ms = dice.unit() * 40,
                   .loss = dice.pick({0.0, 0.05, 0.25}),
                   .duplicate = dice.pick({0.0, 0.1})};
  for (MachineId id = 0; id < options.players + options.spectators; ++id) {
    scenario.machines.push_back(draw_model(dice, id));
  }
  for (int count = dice.number(0, 5); count > 0; --count) add_incident(dice, scenario);

  if (Dice(seed, 2).chance(variety.rejoin_share)) add_returns(Dice(seed, 1), scenario);
  scenario.secure = Dice(seed, 3).chance(variety.secure_share);
  if (options.mode == Mode::server) vary_server(Dice(seed, 4), scenario);
  if (is_hosted(options)) add_host_trouble(Dice(seed, 5), scenario);
  if (is_hosted(options) && Dice(seed, 6).chance(variety.migration_share))
    add_migration(Dice(seed, 7), scenario);
  return scenario;
}

}  // namespace retcon::testkit
