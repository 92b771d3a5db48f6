// The commands that run a game again from its inputs, or compare two such runs.
#include <fmt/format.h>

#include <string>
#include <vector>

#include "commands.hpp"
#include "findings.hpp"
#include "games.hpp"
#include "output.hpp"
#include "progress.hpp"
#include "recording_file.hpp"

namespace retcon::tool {
namespace {

// Leaves in `state` what the last playback to reach its end had then.
testkit::Hooks hooks_for(const GameKind& game, std::uint64_t& state, Progress& progress) {
  testkit::Hooks hooks;
  hooks.after_update = [&](Match& match) {
    if (match.phase() == Phase::finished) state = played_state(game, match);
  };
  if (progress.visible()) {
    hooks.progress = [&](std::string_view stage, double share) { progress.show(stage, share); };
  }
  return hooks;
}

void require_ticks(const Recording& recording, const std::string& path) {
  const RecordingInfo info = recording.info();
  if (info.end_tick == info.first_tick) throw BadRecording(path, "it has no ticks");
}

// A recording has the hash of each state, but a mixer's value takes a playback.
std::uint64_t state_after(const Difference& agreed, const Recording& recording,
                          const std::string& path, Progress& progress) {
  const GameKind* game = find_game(recording.info().game);
  if (game == nullptr || !game->is_mixer) return std::stoull(agreed.ours, nullptr, 16);
  const Scenario scenario = scenario_of(recording, path);
  const auto require = [&](const auto& result) {
    if (!result) throw BadRecording(path, result.error().message);
  };
  Result<Match> match = game->subject(scenario).play(recording, {});
  require(match);
  require(match->set_speed(0));
  require(match->seek(agreed.tick + 1));
  do {
    require(match->update(0));
    progress.show("comparing",
                  static_cast<double>(match->stats().tick - recording.info().first_tick) /
                      static_cast<double>(agreed.tick + 1 - recording.info().first_tick));
  } while (match->stats().seeking);
  return played_state(*game, *match);
}

}  // namespace

ExitStatus check(const RunArguments& arguments) {
  Scenario scenario = load_scenario(arguments.scenario);
  scenario.conditions.seed = arguments.seed.value_or(scenario.conditions.seed);
  load_server_files(scenario, Clients::here);
  const Options& options = scenario.conditions.options;
  const testkit::Subject subject = scenario.game->subject(scenario);
  const int depth = testkit::deepest_rollback_of(options);

  Progress progress;
  std::uint64_t state = 0;
  const testkit::Hooks hooks = hooks_for(*scenario.game, state, progress);
  const Result<Recording> recording =
      testkit::record_alone(subject, options, {.progress = hooks.progress});
  if (!recording) refuse(scenario, recording.error());
  const auto report =
      testkit::check(subject, *recording, {.deepest_rollback_ticks = depth, .hooks = hooks});
  if (!report) refuse(scenario, report.error());

  const double frame_rate = testkit::model_of(scenario.conditions, 0).frame_rate;
  Result<testkit::Profile> profile;
  if (report->ok) {
    profile = testkit::profile(subject, *recording,
                               {.rollback_ticks = depth,
                                .budget_ms = 1000 / frame_rate,
                                .hooks = {.progress = hooks.progress}});
  }
  progress.clear();
  return print_check(*report, state, profile, arguments.json);
}

ExitStatus replay_verify(const ReplayArguments& arguments) {
  const Recording recording = open_recording(arguments.file);
  Scenario scenario = scenario_of(recording, arguments.file);
  require_ticks(recording, arguments.file);
  load_noted_files(scenario, arguments.tracks);

  Progress progress;
  std::uint64_t state = 0;
  const auto report = testkit::verify(scenario.game->subject(scenario), recording,
                                      hooks_for(*scenario.game, state, progress));
  progress.clear();
  if (!report) throw BadRecording(arguments.file, report.error().message);
  Comparison comparison = comparison_of(*report, state);
  comparison.cut_off = recording.info().cut_off;
  return print_comparison(comparison, arguments.json);
}

ExitStatus replay_diff(const ReplayArguments& arguments) {
  Recording a = open_recording(arguments.file);
  Recording b = open_recording(arguments.other_file);
  Progress progress;
  progress.show("comparing", 0);
  const Result<Difference> found = a.compare(b);
  if (!found) {
    throw BadRecording(arguments.file + " and " + arguments.other_file, found.error().message);
  }
  Comparison comparison{.tick = found->tick, .cut_off = a.info().cut_off || b.info().cut_off};
  if (found->kind == RETCON_DIFFERS_NOWHERE) {
    comparison.state = state_after(*found, a, arguments.file, progress);
  } else {
    comparison.difference = *found;
    comparison.summary = found->message;
  }
  progress.clear();
  return print_comparison(comparison, arguments.json);
}

ExitStatus replay_info(const ReplayArguments& arguments) {
  Recording recording = open_recording(arguments.file);
  std::vector<testkit::LoggedEvent> desyncs;
  const Result<> read = recording.read_log({}, [&](const Event& event) {
    constexpr std::size_t most = RETCON_MAX_PLAYER_MACHINES + RETCON_MAX_SPECTATORS;
    if (event.kind != EventKind::desync || desyncs.size() == most) return;
    desyncs.push_back(
        {.tick = event.tick, .machine = event.machine, .message = std::string(event.message)});
  });
  if (!read) throw BadRecording(arguments.file, read.error().message);
  return print_info(recording, desyncs, arguments.json);
}

}  // namespace retcon::tool
