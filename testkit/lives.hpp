// What each match of a soak made final, and whether they agree.
#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "retcon/testkit/report.hpp"
#include "retcon/testkit/subject.hpp"

namespace retcon::testkit {

// One match of one machine. A rejoin begins another.
struct Life {
  MachineId machine = 0;
  bool is_rejoin = false;
  bool admitted = false;
  // If every awaited machine restarts, they begin a second match, with other inputs.
  bool began_anew = false;
  bool may_be_in_second_match = false;
  bool killed = false;
  bool finished = false;
  // Consecutive ticks. Each state that it takes from another machine may begin a new stretch.
  std::vector<std::vector<Confirmation>> stretches = {};
};

using Lives = std::deque<Life>;

// As in Confirmation::present.
std::uint64_t players_at(const Options& options, MachineId machine);

std::optional<std::string> compare_lives(const Lives& lives, const Report& report,
                                         const Options& options);

}  // namespace retcon::testkit
