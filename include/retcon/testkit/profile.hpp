// What the deepest rollback costs, in time and in memory.
#pragma once

#include <cstdint>
#include <functional>

#include "retcon/testkit/subject.hpp"

namespace retcon::testkit {

struct ProfileOptions {
  // `automatic` is deepest_rollback_of the match's options, or 8 for a recording.
  int rollback_ticks = automatic;
  double budget_ms = 0;  // 0: the length of a tick
  // The match is played until its worst window repeats, and each window counts with its fastest
  // pass. That leaves out what other processes cost.
  int max_passes = 6;
  std::function<std::int64_t()> now_ns = {};  // empty: the steady clock
  Hooks hooks = {};
};

// One frame's work: a restore, the steps that are run again, a new step, and their saves.
struct RollbackWindow {
  [[nodiscard]] double total_ms() const { return restore_ms + steps_ms + saves_ms; }

  Tick tick = 0;  // the newest that had run before the restore
  double restore_ms = 0;
  double steps_ms = 0;
  double saves_ms = 0;
};

struct Profile {
  [[nodiscard]] bool fits() const { return worst.total_ms() <= budget_ms; }

  int rollback_ticks = 0;
  RollbackWindow worst;
  RollbackWindow median;
  double budget_ms = 0;
  std::int64_t history_bytes = 0;  // for rollbacks of that depth
};

// Times a rollback after each tick of a recording, or of a match from `record_alone`. It fails if
// the game does not repeat that match, as the times would then be of another.
Result<Profile> profile(const Subject& subject, const Recording& recording,
                        const ProfileOptions& options = {});
Result<Profile> profile(const Subject& subject, const Options& match, ProfileOptions options = {});

}  // namespace retcon::testkit
