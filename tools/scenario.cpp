#include "scenario.hpp"

#include <fmt/format.h>

#include <limits>

#include "errors.hpp"
#include "games.hpp"
#include "scenario_parts.hpp"

namespace retcon::tool {
namespace {

constexpr int format_version = 1;
constexpr Tick max_ticks = 10'000'000;
constexpr int max_bytes_per_second = 1'000'000'000;
constexpr std::int64_t max_integer = std::numeric_limits<std::int64_t>::max();

const GameKind* read_game(const TomlValue& value) {
  if (const GameKind* game = find_game(value.text())) return game;
  std::vector<std::string_view> names;
  for (const GameKind& game : games()) names.push_back(game.name);
  refuse_choice(value, names);
}

Mode read_mode(const TomlValue& root, const GameKind& game) {
  const auto value = root.find("mode");
  const Mode mode = value ? read_choice<Mode>(*value, mode_names) : Mode::peers;
  if (mode != Mode::server && game.max_peers == 0) {
    value.value_or(root.require("game")).fail(fmt::format("{} needs mode = \"server\"", game.name));
  }
  return mode;
}

Options read_options(const TomlValue& root, const GameKind& game) {
  Options options{.mode = read_mode(root, game)};
  const bool served = options.mode == Mode::server;
  read_integer(root, "players", options.players, 1, served ? game.max_clients : game.max_peers);
  read_integer(root, "spectators", options.spectators, 0,
               served ? RETCON_MAX_CLIENTS - options.players : int{RETCON_MAX_SPECTATORS});
  read_integer(root, "tick_rate", options.tick_rate, 1, RETCON_MAX_TICK_RATE);
  read_integer(root, "timeout_ms", options.timeout_ms, 1, RETCON_MAX_TIMEOUT_MS);
  read_server_option(root, "client_bytes_per_second", options, &Options::client_bytes_per_second, 0,
                     max_bytes_per_second);
  read_server_option(root, "max_predicted_entities", options, &Options::max_predicted_entities, 0,
                     RETCON_MAX_ENTITIES_PER_TYPE);
  if (const auto limit = root.find("max_prediction")) {
    options.max_prediction_ticks = read_ticks_or_auto(*limit, RETCON_MAX_PREDICTION_TICKS);
  }
  options.ticks = root.require("ticks").integer(1, max_ticks);
  if (const auto tick = root.find("start_tick")) {
    options.start_tick = tick->integer(0, RETCON_MAX_TICK);
  }
  if (const auto delay = root.find("input_delay")) {
    options.input_delay_ticks = read_input_delay(*delay);
  }
  if (const auto control = root.find("congestion_control")) {
    options.congestion_control = control->boolean();
  }
  return options;
}

void read_migration(const TomlValue& value, Scenario& scenario) {
  Options& options = scenario.conditions.options;
  options.host_migration = value.boolean();
  if (!options.host_migration) return;
  if (options.mode != Mode::relay && options.mode != Mode::server)
    value.fail(R"(is for mode = "relay" or "server")");
  if (scenario.game->name == "tracks") value.fail("is not for tracks, whose server has the file");
}

}  // namespace

Scenario load_scenario(const std::string& path) {
  return read_scenario(TomlValue::load(path), path);
}

Scenario read_scenario(const TomlValue& root, const std::string& path) {
  root.check_version("the scenario", format_version);
  root.allow_only({"version",
                   "game",
                   "mode",
                   "players",
                   "spectators",
                   "tick_rate",
                   "start_tick",
                   "ticks",
                   "seed",
                   "input_delay",
                   "max_prediction",
                   "timeout_ms",
                   "secure",
                   "host_migration",
                   "link",
                   "machine",
                   "player",
                   "event",
                   "options",
                   "client_bytes_per_second",
                   "max_predicted_entities",
                   "congestion_control"});

  Scenario scenario{.path = path, .game = read_game(root.require("game"))};
  testkit::Scenario& conditions = scenario.conditions;
  conditions.options = read_options(root, *scenario.game);
  if (const auto seed = root.find("seed")) conditions.seed = seed->integer(0, max_integer);
  if (const auto secure = root.find("secure")) conditions.secure = secure->boolean();
  if (const auto value = root.find("host_migration")) read_migration(*value, scenario);
  if (const auto link = root.find("link")) read_links(*link, conditions);
  for (const TomlValue& table : root.list("machine")) read_machine(table, scenario);
  read_players(root, scenario);
  read_events(root, conditions);
  if (const auto options = root.find("options")) read_game_options(*options, scenario);
  if (scenario.game->name == "tracks" && !scenario.tracks) {
    root.require("game").fail("tracks needs options.file, which is missing");
  }
  return scenario;
}

void refuse(const Scenario& scenario, const Error& error) {
  std::string message = error.message;
  for (const std::string key : {"input_delay", "max_prediction", "snapshot_every"}) {
    const std::string member = key + "_ticks";
    for (auto at = message.find(member); at != std::string::npos; at = message.find(member)) {
      message.replace(at, member.size(), key);
    }
  }
  throw UsageError(fmt::format("{}: {}", scenario.path, message));
}

}  // namespace retcon::tool
