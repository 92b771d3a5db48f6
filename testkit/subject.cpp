#include "retcon/testkit/subject.hpp"

#include <algorithm>

#include "playback.hpp"
#include "retcon/testkit/simulator.hpp"

namespace retcon::testkit {
namespace {

constexpr Tick most_key_frames = 64;
constexpr Tick least_key_frame_ticks = 30;

Options seated_together(Options options) {
  const bool served = options.mode == Mode::server;
  if (!served) options.mode = Mode::lockstep;
  options.spectators = 0;
  options.awaited_machines.clear();
  options.player_machines.clear();
  for (int player = 0; player < std::min<int>(options.players, RETCON_MAX_CLIENTS); ++player) {
    const bool fits = player < RETCON_MAX_PLAYERS;
    options.player_machines.push_back(!served ? 0 : fits ? server : player - RETCON_MAX_PLAYERS);
  }
  if (options.key_frame_ticks == automatic) {
    options.key_frame_ticks = static_cast<int>(
        std::clamp<Tick>(options.ticks / most_key_frames + 1, least_key_frame_ticks, 1 << 20));
  }
  return options;
}

}  // namespace

Result<Recording> record_alone(const Subject& subject, const Options& options, const Hooks& hooks) {
  if (options.ticks <= 0) return refusal("options.ticks must say how long to play");
  const MachineId recorder = options.mode == Mode::server ? server : 0;
  Result<Simulator> simulator =
      Simulator::create({.options = seated_together(options), .record = true},
                        [&](const Options& seated) { return subject.create(seated); });
  if (!simulator) return tl::make_unexpected(simulator.error());
  simulator->before_update([&](MachineId /*id*/, Match& match) {
    if (hooks.before_update) hooks.before_update(match);
  });
  simulator->after_update([&](MachineId id, Match& match) {
    if (hooks.after_update) hooks.after_update(match);
    while (match.next_effect()) continue;
    while (match.next_answer()) continue;
    if (!hooks.progress || id != recorder) return;
    hooks.progress("recording", static_cast<double>(match.stats().tick - options.start_tick) /
                                    static_cast<double>(options.ticks));
  });
  if (const Report report = simulator->run(); !report.ok) return refusal(report.problem);
  for (const LoggedEvent& event : simulator->events(recorder)) {
    if (event.kind == EventKind::recording_lost) return refusal(event.message);
  }
  return simulator->recording(recorder);
}

int deepest_rollback_of(const Options& options) {
  if (options.max_prediction_ticks > 0) return options.max_prediction_ticks;
  if (options.mode != Mode::server) return usual_rollback_ticks;
  // Half a second, the wait for a snapshot, and a client's margin.
  return std::min<int>(options.tick_rate / 2 + options.snapshot_every_ticks + 4,
                       RETCON_MAX_PREDICTION_TICKS);
}

}  // namespace retcon::testkit
