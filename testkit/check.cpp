#include "retcon/testkit/check.hpp"

#include <algorithm>
#include <limits>
#include <optional>
#include <vector>

#include "playback.hpp"

namespace retcon::testkit {
namespace {

constexpr std::int64_t most_fresh_instances = 64;

// One playback, in an instance of its own.
struct Pass {
  CheckStage stage = CheckStage::rerun;
  PlaybackOptions playback = {};
  std::optional<Tick> from = {};
  Tick until = std::numeric_limits<Tick>::max();
};

const char* label_of(CheckStage stage) {
  switch (stage) {
    case CheckStage::rerun:
      return "re-running";
    case CheckStage::rollbacks:
      return "rollbacks";
    case CheckStage::lone_rollback:
      return "lone rollbacks";
    case CheckStage::fresh_instance:
      break;
  }
  return "fresh instances";
}

std::string circumstances_of(const Pass& pass) {
  switch (pass.stage) {
    case CheckStage::rerun:
      return "with nothing rolled back";
    case CheckStage::rollbacks:
      return "under forced rollbacks";
    case CheckStage::lone_rollback:
      return "with one rollback in " + std::to_string(pass.playback.rollback_every_ticks) +
             " ticks";
    case CheckStage::fresh_instance:
      break;
  }
  return "in a fresh instance, from the last key frame up to tick " + std::to_string(*pass.from);
}

Pass rolling_back(CheckStage stage, int least_ticks, int most_ticks, int every_ticks) {
  Pass pass{.stage = stage};
  pass.playback.min_rollback_ticks = least_ticks;
  pass.playback.max_rollback_ticks = most_ticks;
  pass.playback.rollback_every_ticks = every_ticks;
  return pass;
}

std::vector<Pass> plan_passes(const RecordingInfo& info, int deepest, int follow_ticks) {
  const Tick ticks = info.end_tick - info.first_tick;
  std::vector<Pass> passes(1);
  passes.push_back(
      rolling_back(CheckStage::rollbacks, 1, std::min(deepest, usual_rollback_ticks), 1));
  // All depths at each tick would cost the square of the deepest. This still covers every tick.
  if (deepest > usual_rollback_ticks) {
    passes.push_back(
        rolling_back(CheckStage::rollbacks, usual_rollback_ticks + 1, deepest, deepest));
  }
  // Frequent restores can hide a fault that needs time, by starting its wait again.
  const auto quiet_ticks = static_cast<int>(std::clamp<Tick>(ticks / 2, 1, follow_ticks));
  const int lone_depth = std::min({deepest, usual_rollback_ticks, quiet_ticks});
  passes.push_back(rolling_back(CheckStage::lone_rollback, lone_depth, lone_depth, quiet_ticks));

  const std::int64_t instances = std::min({info.key_frames, most_fresh_instances, ticks});
  for (std::int64_t i = 1; i <= instances; ++i) {
    const Tick from = info.first_tick + std::min(i * ticks / instances, ticks - 1);
    const Tick until = from + std::max<Tick>(follow_ticks, ticks / instances);
    passes.push_back({.stage = CheckStage::fresh_instance, .from = from, .until = until});
  }
  return passes;
}

// Runs passes, and keeps the earliest difference that any shows.
class Checker {
 public:
  Checker(const Subject& subject, const Recording& recording, const Hooks& hooks)
      : subject_(subject), recording_(recording), hooks_(hooks) {
    report_.ok = true;
    report_.tick = recording.info().end_tick - 1;
  }

  Result<CheckReport> run(const std::vector<Pass>& passes) {
    for (const Pass& pass : passes) {
      if (const Result<> ran = run(pass); !ran) return tl::make_unexpected(ran.error());
    }
    return report_;
  }

 private:
  Result<> run(const Pass& pass) {
    Result<Match> match = subject_.play(recording_, pass.playback);
    if (!match) return tl::make_unexpected(match.error());
    Playback playback(std::move(*match), recording_, hooks_);
    Result<> result = playback.match().set_speed(std::numeric_limits<double>::infinity());
    if (result && pass.from) result = playback.match().seek(*pass.from);
    // A tick's fault may show only when a later one is rolled back.
    const Tick until =
        report_.ok ? pass.until
                   : std::min(pass.until, report_.tick + pass.playback.max_rollback_ticks + 1);
    while (result) {
      result = playback.update();
      if (hooks_.progress) hooks_.progress(label_of(pass.stage), playback.share_done());
      if (playback.over() || (!playback.stats().seeking && playback.stats().tick >= until)) break;
    }
    note(pass, playback);
    return result;
  }

  void note(const Pass& pass, const Playback& playback) {
    const Stats& stats = playback.stats();
    if (pass.stage == CheckStage::rerun) report_.hash = stats.confirmed_hash;
    if (pass.stage == CheckStage::fresh_instance) ++report_.fresh_instances;
    report_.rollbacks += stats.rollbacks;
    report_.deepest_rollback_ticks =
        std::max(report_.deepest_rollback_ticks, stats.deepest_rollback_ticks);

    const std::optional<Difference>& found = playback.difference();
    if (!found || (!report_.ok && report_.tick <= found->tick)) return;
    report_.ok = false;
    report_.tick = found->tick;
    report_.difference = *found;
    report_.stage = pass.stage;
    report_.problem = found->message + (" (" + circumstances_of(pass) + ")");
  }

  const Subject& subject_;
  const Recording& recording_;
  const Hooks& hooks_;
  CheckReport report_;
};

}  // namespace

Result<CheckReport> check(const Subject& subject, const Options& match, CheckOptions options) {
  int& deepest = options.deepest_rollback_ticks;
  if (deepest == automatic) deepest = deepest_rollback_of(match);
  return record_alone(subject, match, options.hooks).and_then([&](const Recording& recording) {
    return check(subject, recording, options);
  });
}

Result<CheckReport> check(const Subject& subject, const Recording& recording,
                          const CheckOptions& options) {
  const Result<int> deepest =
      rollback_depth("deepest_rollback_ticks", options.deepest_rollback_ticks);
  if (!deepest) return tl::make_unexpected(deepest.error());
  if (options.follow_ticks < 1) return refusal("follow_ticks must be at least 1");
  const RecordingInfo info = recording.info();
  if (info.end_tick == info.first_tick) return refusal("the recording has no ticks to check");
  Result<CheckReport> report = Checker(subject, recording, options.hooks)
                                   .run(plan_passes(info, *deepest, options.follow_ticks));
  if (report) report->in_place_only = info.key_frames == 0;
  return report;
}

Result<CheckReport> verify(const Subject& subject, const Recording& recording, const Hooks& hooks) {
  return Checker(subject, recording, hooks).run(std::vector<Pass>(1));
}

}  // namespace retcon::testkit
