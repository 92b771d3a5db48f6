#include "scenario.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <limits>
#include <set>
#include <utility>

#include "errors.hpp"
#include "games.hpp"
#include "retcon/testkit/report.hpp"
#include "toml_value.hpp"

namespace retcon::tool {
namespace {

using testkit::Incident;

constexpr int format_version = 1;
constexpr Tick max_ticks = 10'000'000;
constexpr Tick max_named_tick = 2 * RETCON_MAX_TICK;
constexpr int max_delay_ms = 60'000;
constexpr int max_bytes_per_second = 1'000'000'000;
constexpr double max_kbps = 1e12;
constexpr double min_precision = 1e-9;
constexpr double max_metres = 1e6;
constexpr std::int64_t max_integer = std::numeric_limits<std::int64_t>::max();

template <class Names>
[[noreturn]] void refuse_choice(const TomlValue& value, const Names& names) {
  value.fail(
      fmt::format("must be one of {}, not \"{:.40}\"", fmt::join(names, ", "), value.text()));
}

// `names` are in the order of the enum's values.
template <class Enum, std::size_t Count>
Enum read_choice(const TomlValue& value, const std::array<std::string_view, Count>& names) {
  const auto found = std::ranges::find(names, value.text());
  if (found == names.end()) refuse_choice(value, names);
  return static_cast<Enum>(found - names.begin());
}

void check_version(const TomlValue& root) {
  const auto version = root.find("version");
  if (!version || version->integer(1, max_integer) <= format_version) return;
  version->fail(fmt::format("the scenario is of a newer format; this retcon reads version {}",
                            format_version));
}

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

void require_server_mode(const TomlValue& value, const Options& options) {
  if (options.mode != Mode::server) value.fail("is for mode = \"server\"");
}

int read_ticks_or_auto(const TomlValue& value, int most) {
  if (!value.is_text()) return value.small_integer(0, most);
  if (value.text() != "auto") value.fail("must be a number of ticks, or \"auto\"");
  return automatic;
}

int read_input_delay(const TomlValue& value) {
  return read_ticks_or_auto(value, RETCON_MAX_INPUT_DELAY_TICKS);
}

void read_integer(const TomlValue& table, std::string_view key, int& into, int low, int high) {
  if (const auto value = table.find(key)) into = value->small_integer(low, high);
}

void read_server_option(const TomlValue& table, std::string_view key, Options& options,
                        int Options::*member, int low, int high) {
  if (const auto value = table.find(key)) require_server_mode(*value, options);
  read_integer(table, key, options.*member, low, high);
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

MachineId read_machine_id(const TomlValue& value, const Options& options) {
  if (!value.is_text()) return value.small_integer(0, options.players + options.spectators - 1);
  if (value.text() != "server") value.fail("must be a machine's number, or \"server\"");
  if (options.mode != Mode::relay && options.mode != Mode::server) {
    value.fail("there is a \"server\" only in server or relay mode");
  }
  return server;
}

std::pair<MachineId, MachineId> read_direction(const TomlValue& table, const Options& options) {
  const MachineId from = read_machine_id(table.require("from"), options);
  const MachineId to = read_machine_id(table.require("to"), options);
  if (from == to) table.require("to").fail("must differ from `from`");
  return {from, to};
}

void read_number(const TomlValue& table, std::string_view key, double& into, double low,
                 double high) {
  if (const auto value = table.find(key)) into = value->number(low, high);
}

retcon::Impairment read_link_model(const TomlValue& table, retcon::Impairment link) {
  read_number(table, "rtt_ms", link.rtt_ms, 0, max_delay_ms);
  read_number(table, "jitter_ms", link.jitter_ms, 0, max_delay_ms);
  read_number(table, "loss", link.loss, 0, 1);
  read_number(table, "duplicate", link.duplicate, 0, 1);
  read_number(table, "kbps", link.kbps, 0, max_kbps);
  return link;
}

void read_links(const TomlValue& table, testkit::Scenario& conditions) {
  table.allow_only({"rtt_ms", "jitter_ms", "loss", "duplicate", "kbps", "override"});
  conditions.link = read_link_model(table, {});
  std::set<std::pair<MachineId, MachineId>> seen;
  for (const TomlValue& item : table.list("override")) {
    item.allow_only({"from", "to", "rtt_ms", "jitter_ms", "loss", "duplicate", "kbps"});
    const auto [from, to] = read_direction(item, conditions.options);
    if (!seen.emplace(from, to).second) item.fail("an earlier override has the same from and to");
    conditions.overrides.push_back({from, to, read_link_model(item, conditions.link)});
  }
}

Tick read_fault_tick(const TomlValue& value, const GameKind& game) {
  if (!game.is_mixer) value.fail(fmt::format("is for the mixer games, not for {}", game.name));
  return value.integer(0, max_named_tick);
}

void read_machine(const TomlValue& table, Scenario& scenario) {
  table.allow_only({"id", "clock_rate", "start_ms", "frame_rate", "bug_at_tick"});
  std::vector<testkit::MachineModel>& models = scenario.conditions.machines;
  testkit::MachineModel model;
  model.id = read_machine_id(table.require("id"), scenario.conditions.options);
  if (std::ranges::count(models, model.id, &testkit::MachineModel::id) != 0) {
    table.require("id").fail(testkit::name_of(model.id) + " is listed twice");
  }
  read_number(table, "clock_rate", model.clock_rate, testkit::min_clock_rate,
              testkit::max_clock_rate);
  read_number(table, "start_ms", model.start_ms, 0, testkit::max_absence_ms);
  read_number(table, "frame_rate", model.frame_rate, testkit::min_frame_rate,
              testkit::max_frame_rate);
  models.push_back(model);
  if (const auto tick = table.find("bug_at_tick")) {
    scenario.bug_at_tick[model.id] = read_fault_tick(*tick, *scenario.game);
  }
}

[[noreturn]] void refuse_row_length(const TomlValue& row, const GameKind& game) {
  std::string shape = "tick";
  for (const InputField& field : game.fields) shape += fmt::format(", {}", field.name);
  row.fail(fmt::format("a row for {} is [{}], but this one has {} values", game.name, shape,
                       row.size()));
}

Script read_script(const TomlValue& rows, const GameKind& game) {
  Script script;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const TomlValue row = rows[i];
    if (row.size() != 1 + game.fields.size()) refuse_row_length(row, game);
    const Tick tick = row[0].integer(0, max_named_tick);
    if (i > 0 && tick <= script.ticks.back()) {
      row.fail(fmt::format("ticks must ascend, but {} follows {}", tick, script.ticks.back()));
    }
    script.ticks.push_back(tick);
    for (std::size_t column = 1; const InputField& field : game.fields) {
      script.values.push_back(row[column++].integer(field.low, field.high));
    }
  }
  return script;
}

std::vector<tracks::PlannedShot> read_shots(const TomlValue& rows, const GameKind& game) {
  if (game.name != "tracks") rows.fail(fmt::format("is for tracks, not for {}", game.name));
  std::vector<tracks::PlannedShot> shots;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const TomlValue row = rows[i];
    if (row.size() != 4 && row.size() != 5) {
      row.fail(
          fmt::format("a shot is [at_ms, id, dx, dz] or [at_ms, id, dx, dz, lie_ms], but this one "
                      "has {} values",
                      row.size()));
    }
    constexpr double longest_ms = testkit::max_time_ms;
    shots.push_back({.index = i,
                     .at_ms = row[0].number(0, longest_ms),
                     .id = static_cast<std::uint64_t>(row[1].whole_number(0, tracks::max_id)),
                     .dx = row[2].number(-max_metres, max_metres),
                     .dz = row[3].number(-max_metres, max_metres),
                     .lie_ms = row.size() == 5 ? row[4].number(-longest_ms, longest_ms) : 0});
  }
  return shots;
}

void read_players(const TomlValue& root, Scenario& scenario) {
  std::set<int> seen;
  for (const TomlValue& table : root.list("player")) {
    table.allow_only({"id", "inputs", "shots"});
    const TomlValue id = table.require("id");
    const int player = id.small_integer(0, scenario.conditions.options.players - 1);
    if (!seen.insert(player).second) id.fail(fmt::format("player {} is listed twice", player));
    if (const auto rows = table.find("inputs")) {
      scenario.scripts[player] = read_script(*rows, *scenario.game);
    }
    if (const auto rows = table.find("shots")) {
      scenario.shots[player] = read_shots(*rows, *scenario.game);
    }
  }
}

Incident::Kind read_event_kind(const TomlValue& value) {
  using Kind = Incident::Kind;
  constexpr std::array kinds{Kind::cut,      Kind::heal,   Kind::kill,
                             Kind::leave,    Kind::freeze, Kind::set_input_delay,
                             Kind::set_link, Kind::join,   Kind::rejoin};
  return kinds[read_choice<std::size_t, kinds.size()>(
      value,
      {"cut", "heal", "kill", "leave", "freeze", "set_input_delay", "set_link", "join", "rejoin"})];
}

void read_migration(const TomlValue& value, Scenario& scenario) {
  Options& options = scenario.conditions.options;
  options.host_migration = value.boolean();
  if (!options.host_migration) return;
  if (options.mode != Mode::relay && options.mode != Mode::server)
    value.fail(R"(is for mode = "relay" or "server")");
  if (scenario.game->name == "tracks") value.fail("is not for tracks, whose server has the file");
}

void check_join(const TomlValue& table, Options& options) {
  const TomlValue kind = table.require("do");
  options.state_transfer = true;
  if (const TomlValue machine = table.require("machine"); machine.is_text()) {
    machine.fail(fmt::format("must be a client's number: only a client can {}", kind.text()));
  }
}

retcon::Impairment first_link(const testkit::Scenario& conditions, MachineId from, MachineId to) {
  for (const testkit::LinkOverride& each : conditions.overrides) {
    if (each.from == from && each.to == to) return each.link;
  }
  return conditions.link;
}

void read_link_event(const TomlValue& table, Incident incident, testkit::Scenario& conditions) {
  const auto add = [&](std::pair<MachineId, MachineId> direction) {
    std::tie(incident.machine, incident.to) = direction;
    if (incident.kind == Incident::Kind::set_link) {
      incident.link = read_link_model(table, first_link(conditions, incident.machine, incident.to));
    }
    conditions.incidents.push_back(incident);
  };
  if (table.find("from") || table.find("to")) return add(read_direction(table, conditions.options));
  const std::vector<MachineId> machines = testkit::machines_of(conditions.options);
  for (const MachineId from : machines) {
    for (const MachineId to : machines) {
      const bool linked = conditions.options.mode != Mode::server ||
                          conditions.options.host_migration || from == server || to == server;
      if (from != to && linked) add({from, to});
    }
  }
}

void read_event(const TomlValue& table, testkit::Scenario& conditions) {
  table.allow_only({"at_ms", "do", "from", "to", "machine", "for_ms", "ticks", "rtt_ms",
                    "jitter_ms", "loss", "duplicate", "kbps"});
  Incident incident;
  incident.kind = read_event_kind(table.require("do"));
  incident.at_ms = table.require("at_ms").number(0, testkit::max_time_ms);
  switch (incident.kind) {
    case Incident::Kind::cut:
    case Incident::Kind::heal:
      table.allow_only({"at_ms", "do", "from", "to"});
      return read_link_event(table, incident, conditions);
    case Incident::Kind::set_link:
    case Incident::Kind::set_all_links:
      table.allow_only(
          {"at_ms", "do", "from", "to", "rtt_ms", "jitter_ms", "loss", "duplicate", "kbps"});
      return read_link_event(table, incident, conditions);
    case Incident::Kind::join:
    case Incident::Kind::rejoin:
      check_join(table, conditions.options);
      [[fallthrough]];
    case Incident::Kind::kill:
    case Incident::Kind::leave:
      table.allow_only({"at_ms", "do", "machine"});
      break;
    case Incident::Kind::freeze:
      table.allow_only({"at_ms", "do", "machine", "for_ms"});
      incident.for_ms = table.require("for_ms").number(0, testkit::max_absence_ms);
      break;
    case Incident::Kind::set_input_delay:
      table.allow_only({"at_ms", "do", "machine", "ticks"});
      incident.ticks = read_input_delay(table.require("ticks"));
      break;
  }
  const TomlValue machine = table.require("machine");
  incident.machine = read_machine_id(machine, conditions.options);
  if (incident.kind == Incident::Kind::set_input_delay &&
      testkit::role_of(conditions.options, incident.machine) != testkit::Role::player) {
    machine.fail(testkit::name_of(incident.machine) + " has no player, and so no input delay");
  }
  conditions.incidents.push_back(incident);
}

void read_events(const TomlValue& root, testkit::Scenario& conditions) {
  constexpr std::size_t max_incidents = 100'000;
  for (const TomlValue& table : root.list("event")) {
    read_event(table, conditions);
    if (conditions.incidents.size() > max_incidents) {
      table.fail(fmt::format("too many events: the limit is {}", max_incidents));
    }
  }
  // Each is sound by itself, so this finds only those that contradict each other.
  if (const Result<> valid = testkit::validate(conditions); !valid) {
    const std::string& message = valid.error().message;
    root.require("event").fail(message.substr(message.find('.') + 1));
  }
}

int read_ms(const TomlValue& value) {
  return static_cast<int>(value.whole_number(0, max_delay_ms));
}

void read_display(const TomlValue& table, tracks::Settings& settings) {
  if (const auto display = table.find("display")) {
    const bool extrapolates = read_choice<bool, 2>(*display, {"interpolate", "extrapolate"});
    settings.display = extrapolates ? Display::extrapolate : Display::interpolate;
  }
  if (const auto delay = table.find("interpolation_delay_ms")) {
    if (delay->is_text() && delay->text() != "auto") {
      delay->fail("must be a number of milliseconds, or \"auto\"");
    }
    settings.interpolation_delay_ms = delay->is_text() ? adaptive : read_ms(*delay);
  }
  if (const auto window = table.find("extrapolation_window_ms")) {
    settings.extrapolation_window_ms = read_ms(*window);
  }
}

void read_compensation(const TomlValue& table, int tick_rate, tracks::Settings& settings) {
  if (const auto window = table.find("compensation_window_ms")) {
    settings.compensation_window_ms = read_ms(*window);
    const int most_ms = RETCON_MAX_HISTORY_TICKS * 1000 / tick_rate;
    if (settings.compensation_window_ms > most_ms) {
      window->fail(
          fmt::format("the history holds at most {} ticks, which at this tick_rate is {} ms",
                      int{RETCON_MAX_HISTORY_TICKS}, most_ms));
    }
  }
  read_number(table, "claim_tolerance", settings.claim_tolerance, 0, max_metres);
  read_number(table, "radius", settings.radius, 0, max_metres);
}

TracksOptions read_tracks_options(const TomlValue& table, const Scenario& scenario) {
  table.allow_only({"file", "precision", "snapshot_every", "max_entities", "display",
                    "interpolation_delay_ms", "extrapolation_window_ms", "compensation_window_ms",
                    "claim_tolerance", "radius", "trace_frames"});
  const TomlValue file = table.require("file");
  if (file.text().empty()) file.fail("must name a file");
  TracksOptions options{
      .file = (std::filesystem::path(scenario.path).parent_path() / file.text()).string()};
  tracks::Settings& settings = options.settings;
  read_number(table, "precision", settings.precision, min_precision, tracks::max_coordinate);
  if (const auto most = table.find("max_entities")) {
    settings.max_entities = most->small_integer(1, RETCON_MAX_ENTITIES_PER_TYPE);
    options.max_entities = settings.max_entities;
  }
  read_display(table, settings);
  read_compensation(table, scenario.conditions.options.tick_rate, settings);
  if (const auto frames = table.find("trace_frames")) options.trace_frames = frames->boolean();
  return options;
}

void read_game_options(const TomlValue& table, Scenario& scenario) {
  read_server_option(table, "snapshot_every", scenario.conditions.options,
                     &Options::snapshot_every_ticks, 1, RETCON_MAX_PREDICTION_TICKS);
  if (const auto tick = table.find("leak_at_tick")) {
    scenario.leak_at_tick = read_fault_tick(*tick, *scenario.game);
  }
  if (scenario.game->name == "tracks") {
    scenario.tracks = read_tracks_options(table, scenario);
  } else if (scenario.game->is_mixer) {
    table.allow_only({"snapshot_every", "leak_at_tick"});
  } else {
    table.allow_only({"snapshot_every"});
  }
}

}  // namespace

Scenario load_scenario(const std::string& path) {
  return read_scenario(TomlValue::load(path), path);
}

Scenario read_scenario(const TomlValue& root, const std::string& path) {
  // Before the keys are checked, because a newer format has keys that this one lacks.
  check_version(root);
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

void load_server_files(Scenario& scenario, Clients clients) {
  if (!scenario.tracks) return;
  TracksOptions& given = *scenario.tracks;
  const Options& options = scenario.conditions.options;
  std::uint32_t& capacity = given.settings.max_entities;
  const bool fit_to_file = clients == Clients::here && !given.max_entities;
  Result<tracks::Recording> recording = tracks::read_recording(
      given.file,
      {.start_tick = options.start_tick,
       .ticks = options.ticks,
       .max_entities = fit_to_file ? std::uint32_t{RETCON_MAX_ENTITIES_PER_TYPE} : capacity});
  if (!recording) {
    throw UsageError(fmt::format("{}: options.file: {}", scenario.path, recording.error().message));
  }
  if (fit_to_file) {
    capacity = 1;
    for (const tracks::Line& line : recording->lines) {
      capacity = std::max(capacity, static_cast<std::uint32_t>(line.size()));
    }
  }
  given.recording = std::make_shared<const tracks::Recording>(std::move(*recording));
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

int connect_timeout_ms(const testkit::Scenario& conditions) {
  double latest_ms = 0;
  double fastest_rate = 1;
  for (const testkit::MachineModel& model : conditions.machines) {
    latest_ms = std::max(latest_ms, model.start_ms);
    fastest_rate = std::max(fastest_rate, model.clock_rate);
  }
  for (const Incident& incident : conditions.incidents) {
    const double end_ms = incident.at_ms + incident.for_ms;
    const bool mends = incident.kind == Incident::Kind::heal ||
                       incident.kind == Incident::Kind::set_link ||
                       incident.kind == Incident::Kind::freeze;
    if (mends && end_ms < testkit::max_absence_ms) latest_ms = std::max(latest_ms, end_ms);
  }
  constexpr int least_ms = 15'000;
  const Options& options = conditions.options;
  // The seat of a client that was killed is free only once it has timed out.
  const int patience_ms = options.mode == Mode::server ? least_ms + options.timeout_ms
                                                       : std::max(least_ms, options.timeout_ms);
  const double wait_ms = patience_ms + latest_ms * fastest_rate;
  return static_cast<int>(std::min<double>(wait_ms, RETCON_MAX_TIMEOUT_MS));
}

}  // namespace retcon::tool
