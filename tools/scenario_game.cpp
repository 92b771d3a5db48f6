// What a scenario tells its game: each player's inputs and shots, and the game's own options.
#include <filesystem>
#include <set>
#include <utility>

#include "errors.hpp"
#include "scenario_parts.hpp"

namespace retcon::tool {
namespace {

constexpr double min_precision = 1e-9;
constexpr double max_metres = 1e6;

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

}  // namespace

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

}  // namespace retcon::tool
