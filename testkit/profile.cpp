#include "retcon/testkit/profile.hpp"

#include <algorithm>
#include <chrono>
#include <utility>
#include <vector>

#include "playback.hpp"

namespace retcon::testkit {
namespace {

std::int64_t steady_ns() {
  const auto since = std::chrono::steady_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::nanoseconds>(since).count();
}

// Adds up each activity's time. A restore, which may be told in parts, begins a new window.
class WindowTimer {
 public:
  explicit WindowTimer(const ProfileOptions& options)
      : now_ns_(options.now_ns ? options.now_ns : steady_ns) {}

  void change_to(Activity activity) {
    const double ms = static_cast<double>(now_ns_() - since_ns_) / 1e6;
    if (!windows_.empty()) {
      if (activity_ == Activity::restore) windows_.back().restore_ms += ms;
      if (activity_ == Activity::step) windows_.back().steps_ms += ms;
      if (activity_ == Activity::save) windows_.back().saves_ms += ms;
    }
    if (activity == Activity::restore && std::exchange(has_stepped_, false))
      windows_.emplace_back();
    if (activity == Activity::step) has_stepped_ = true;
    activity_ = activity;
    since_ns_ = now_ns_();
  }

  // The newest of the windows that have begun since the last call is of that tick.
  void label(Tick tick) {
    for (; labelled_ < windows_.size(); ++labelled_) {
      windows_[labelled_].tick = tick - static_cast<Tick>(windows_.size() - 1 - labelled_);
    }
  }

  std::vector<RollbackWindow> take() { return std::move(windows_); }

 private:
  std::function<std::int64_t()> now_ns_;
  std::int64_t since_ns_ = 0;
  Activity activity_ = Activity::other;
  bool has_stepped_ = false;
  std::vector<RollbackWindow> windows_;
  std::size_t labelled_ = 0;
};

Result<std::vector<RollbackWindow>> time_windows(const Subject& subject, const Recording& recording,
                                                 const ProfileOptions& options, Profile& profile) {
  WindowTimer timer(options);
  PlaybackOptions forced;
  forced.min_rollback_ticks = forced.max_rollback_ticks = profile.rollback_ticks;
  forced.activity = [&](Activity activity) { timer.change_to(activity); };
  Result<Match> match = subject.play(recording, forced);
  if (!match) return tl::make_unexpected(match.error());
  Playback playback(std::move(*match), recording, options.hooks);
  while (!playback.over()) {
    if (const Result<> ran = playback.update(); !ran) return tl::make_unexpected(ran.error());
    timer.label(playback.stats().tick - 1);
    if (options.hooks.progress) options.hooks.progress("profiling", playback.share_done());
  }
  if (playback.difference()) {
    return refusal(std::string("the game fails `check`: ") + playback.difference()->message);
  }
  profile.history_bytes = playback.stats().history_bytes;
  return timer.take();
}

bool is_cheaper(const RollbackWindow& a, const RollbackWindow& b) {
  return a.total_ms() < b.total_ms();
}

}  // namespace

Result<Profile> profile(const Subject& subject, const Recording& recording,
                        const ProfileOptions& options) {
  const Result<int> depth = rollback_depth("rollback_ticks", options.rollback_ticks);
  if (!depth) return tl::make_unexpected(depth.error());
  if (options.max_passes < 1) return refusal("max_passes must be at least 1");
  if (!(options.budget_ms >= 0)) return refusal("budget_ms must not be negative");
  const double tick_ms = 1000.0 / recording.info().tick_rate;
  Profile profile{.rollback_ticks = *depth,
                  .budget_ms = options.budget_ms > 0 ? options.budget_ms : tick_ms};

  std::vector<RollbackWindow> fastest;
  for (int pass = 0; pass < options.max_passes; ++pass) {
    auto windows = time_windows(subject, recording, options, profile);
    if (!windows) return tl::make_unexpected(windows.error());
    if (windows->empty()) {
      return refusal("the match is too short for a rollback of " + std::to_string(*depth) +
                     " ticks");
    }
    for (std::size_t i = 0; i < std::min(fastest.size(), windows->size()); ++i) {
      (*windows)[i] = std::min((*windows)[i], fastest[i], is_cheaper);
    }
    fastest = std::move(*windows);
    const RollbackWindow before =
        std::exchange(profile.worst, *std::ranges::max_element(fastest, is_cheaper));
    const bool is_repeated =
        profile.worst.tick == before.tick && profile.worst.total_ms() >= 0.8 * before.total_ms();
    if (pass > 0 && is_repeated) break;
  }
  const auto middle = fastest.begin() + std::ssize(fastest) / 2;
  std::ranges::nth_element(fastest, middle, is_cheaper);
  profile.median = *middle;
  return profile;
}

Result<Profile> profile(const Subject& subject, const Options& match, ProfileOptions options) {
  if (options.rollback_ticks == automatic) options.rollback_ticks = deepest_rollback_of(match);
  return record_alone(subject, match, options.hooks).and_then([&](const Recording& recording) {
    return profile(subject, recording, options);
  });
}

}  // namespace retcon::testkit
