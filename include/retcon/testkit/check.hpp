// Finds state that is not saved, and steps that do not repeat, on one machine.
#pragma once

#include <cstdint>
#include <string>

#include "retcon/testkit/subject.hpp"

namespace retcon::testkit {

struct CheckOptions {
  // `automatic` is deepest_rollback_of the match's options, or 8 for a recording.
  int deepest_rollback_ticks = automatic;
  // How long a restored state is played on, for a fault that takes time to show.
  int follow_ticks = 300;
  Hooks hooks = {};
};

// In the order in which they are tried.
enum class CheckStage {
  rerun,          // the same inputs again, with nothing restored
  rollbacks,      // of every depth
  lone_rollback,  // one, and then none for `follow_ticks`
  fresh_instance  // a key frame is loaded into a new instance, which plays on
};

struct CheckReport {
  bool ok = false;
  std::string problem;  // why not, as a sentence
  // The last tick if all agrees, and otherwise the first whose step differed in any stage.
  Tick tick = 0;
  std::uint64_t hash = 0;                // if all agrees: of the state after that tick
  Difference difference = {};            // if not: `theirs` is what the recording has
  CheckStage stage = CheckStage::rerun;  // the first that showed it

  int deepest_rollback_ticks = 0;
  std::int64_t rollbacks = 0;
  int fresh_instances = 0;
  bool in_place_only = false;  // the recording has no key frames, as with a Region::local
};

// These fail only if the game cannot be run at all. A difference is in the report.

// Records a match with `record_alone`, and checks that.
Result<CheckReport> check(const Subject& subject, const Options& match, CheckOptions options = {});
// Goes through every stage with the inputs of a recording, which may be of a real match.
Result<CheckReport> check(const Subject& subject, const Recording& recording,
                          const CheckOptions& options = {});
// The first stage alone.
Result<CheckReport> verify(const Subject& subject, const Recording& recording,
                           const Hooks& hooks = {});

}  // namespace retcon::testkit
