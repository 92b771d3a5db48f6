#include "recording_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <string_view>
#include <vector>

#include "errors.hpp"
#include "file.hpp"
#include "games.hpp"
#include "output.hpp"
#include "toml_value.hpp"

namespace retcon::tool {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t max_recording_bytes = std::uintmax_t{1} << 31;
// A game's own program may have written other notes.
constexpr std::string_view notes_heading = "# retcon scenario\n";

std::vector<std::byte> read_whole(const std::string& path) {
  const auto unreadable = [&](std::string_view cause) {
    return UsageError(fmt::format("{}: cannot be read: {}", path, cause));
  };
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (error) throw unreadable(error.message());
  // A pipe or a device may never end.
  if (!fs::is_regular_file(status)) throw unreadable("it is not a regular file");
  const std::uintmax_t size = fs::file_size(path, error);
  if (error) throw unreadable(error.message());
  if (size > max_recording_bytes) throw BadRecording(path, "it is larger than the limit of 2 GiB");

  const File file(std::fopen(path.c_str(), "rb"));
  if (!file) throw unreadable(std::strerror(errno));
  std::vector<std::byte> bytes(size);
  if (size > 0) bytes.resize(std::fread(bytes.data(), 1, bytes.size(), file.get()));
  if (std::ferror(file.get()) != 0) throw unreadable(std::strerror(errno));
  return bytes;
}

std::string tracks_notes(const TracksOptions& options) {
  const tracks::Settings& settings = options.settings;
  const int delay_ms = settings.interpolation_delay_ms;
  return fmt::format(
      "options.file = {}\noptions.max_entities = {}\noptions.precision = {}\n"
      "options.display = \"{}\"\noptions.interpolation_delay_ms = {}\n"
      "options.extrapolation_window_ms = {}\noptions.compensation_window_ms = {}\n"
      "options.claim_tolerance = {}\noptions.radius = {}\n",
      TomlValue::quote(fs::absolute(options.file).string()), settings.max_entities,
      settings.precision, settings.display == Display::extrapolate ? "extrapolate" : "interpolate",
      delay_ms == adaptive ? "\"auto\"" : std::to_string(delay_ms),
      settings.extrapolation_window_ms, settings.compensation_window_ms, settings.claim_tolerance,
      settings.radius);
}

// Those of /proc, some of which never end, have no size.
bool is_plain_file(const fs::path& path) {
  std::error_code error;
  return fs::is_regular_file(path, error) && fs::file_size(path, error) > 0 && !error;
}

}  // namespace

Recording open_recording(const std::string& path) {
  Result<Recording> recording = Recording::open(read_whole(path));
  if (!recording) throw BadRecording(path, recording.error().message);
  if (const RecordingInfo info = recording->info(); info.cut_off) {
    complain(fmt::format(
        "{}: cut off, as by a crash: it is read up to its last whole block, before tick {}", path,
        info.end_tick));
  }
  return std::move(*recording);
}

std::string notes_of(const Scenario& scenario) {
  const Options& options = scenario.conditions.options;
  std::string notes = fmt::format(
      "{}game = \"{}\"\nmode = \"{}\"\nplayers = {}\ntick_rate = {}\nstart_tick = {}\nticks = {}\n",
      notes_heading, scenario.game->name, mode_names.at(static_cast<std::size_t>(options.mode)),
      options.players, options.tick_rate, options.start_tick, options.ticks);
  if (scenario.leak_at_tick) {
    notes += fmt::format("options.leak_at_tick = {}\n", *scenario.leak_at_tick);
  }
  return scenario.tracks ? notes + tracks_notes(*scenario.tracks) : notes;
}

Scenario scenario_of(const Recording& recording, const std::string& path) {
  const RecordingInfo info = recording.info();
  const GameKind* game = find_game(info.game);
  if (game == nullptr) {
    throw BadRecording(path,
                       fmt::format("it is of another game, \"{}\", which only that game's own "
                                   "program can run",
                                   info.game));
  }
  Scenario scenario{.game = game};
  if (std::string_view(info.notes).starts_with(notes_heading)) {
    try {
      scenario = read_scenario(TomlValue::parse("its notes", info.notes), path);
    } catch (const UsageError& error) {
      throw BadRecording(path, error.what());
    }
  }
  if (scenario.game != game) throw BadRecording(path, "its notes are of another game");
  if (game->name == "tracks" && !scenario.tracks) {
    throw BadRecording(path, "it has no notes that give the options of tracks");
  }
  scenario.path = path;
  scenario.conditions.options.mode = Mode{info.mode};
  scenario.game_settings = info.game_settings;
  return scenario;
}

void load_noted_files(Scenario& scenario, const std::optional<std::string>& given) {
  if (!scenario.tracks) {
    if (given) throw UsageError(fmt::format("--tracks: {} is not of tracks", scenario.path));
    return;
  }
  std::string& file = scenario.tracks->file;
  const fs::path beside = fs::path(scenario.path).parent_path() / fs::path(file).filename();
  if (given) {
    file = *given;
  } else if (!is_plain_file(file)) {
    if (!is_plain_file(beside)) {
      throw UsageError(
          fmt::format("{}: its tracks are neither at {} nor at {}: name them with --tracks",
                      scenario.path, file, beside.string()));
    }
    file = beside.string();
  }
  load_server_files(scenario, Clients::elsewhere);
}

}  // namespace retcon::tool
