#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "retcon/testkit/subject.hpp"

namespace retcon::testkit {

inline constexpr int usual_rollback_ticks = 8;

inline auto refusal(std::string message) {
  return tl::make_unexpected(Error{RETCON_INVALID_ARGUMENT, std::move(message)});
}

// Gives the depth that a user's setting stands for.
inline Result<int> rollback_depth(const char* name, int ticks) {
  if (ticks == automatic) return usual_rollback_ticks;
  if (ticks >= 1 && ticks <= RETCON_MAX_PREDICTION_TICKS) return ticks;
  return refusal(std::string(name) + " must be from 1 to " +
                 std::to_string(RETCON_MAX_PREDICTION_TICKS) + ", not " + std::to_string(ticks));
}

// Updates a match from Match::play, a tick's time apart, and keeps its first difference.
class Playback {
 public:
  Playback(Match match, const Recording& recording, const Hooks& hooks)
      : match_(std::move(match)), info_(recording.info()), hooks_(hooks) {}

  Match& match() { return match_; }
  [[nodiscard]] const Stats& stats() const { return stats_; }
  [[nodiscard]] const std::optional<Difference>& difference() const { return difference_; }
  [[nodiscard]] bool over() const { return difference_ || match_.phase() == Phase::finished; }

  [[nodiscard]] double share_done() const {
    if (info_.end_tick == info_.first_tick) return 1;
    return static_cast<double>(stats_.tick - info_.first_tick) /
           static_cast<double>(info_.end_tick - info_.first_tick);
  }

  Result<> update() {
    Result<> result = match_.update(now_us_);
    if (!result) return result;
    now_us_ += 1'000'000 / info_.tick_rate;
    if (hooks_.after_update) hooks_.after_update(match_);
    while (match_.next_effect()) continue;
    for (const Event& event : match_.events()) {
      if (event.difference != nullptr && !difference_) difference_ = *event.difference;
      if (event.kind == EventKind::ended && event.value != RETCON_PHASE_FINISHED) {
        result = refusal(std::string(event.message));
      }
    }
    stats_ = match_.stats();
    return result;
  }

 private:
  Match match_;
  RecordingInfo info_;
  const Hooks& hooks_;
  std::int64_t now_us_ = 0;
  Stats stats_{};
  std::optional<Difference> difference_;
};

}  // namespace retcon::testkit
