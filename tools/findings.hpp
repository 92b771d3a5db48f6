// What `check` and `replay` print. Each returns the exit status.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "errors.hpp"
#include "retcon/testkit/check.hpp"
#include "retcon/testkit/profile.hpp"
#include "retcon/testkit/report.hpp"

namespace retcon::tool {

// Of two runs that should be the same.
struct Comparison {
  Tick tick = 0;
  std::uint64_t state = 0;                    // after that tick, if they agree
  std::optional<Difference> difference = {};  // if not
  std::string summary = {};                   // likewise
  bool cut_off = false;
};

Comparison comparison_of(const testkit::CheckReport& report, std::uint64_t state);

ExitStatus print_comparison(const Comparison& comparison, bool json);
ExitStatus print_check(const testkit::CheckReport& report, std::uint64_t state,
                       const Result<testkit::Profile>& profile, bool json);
ExitStatus print_info(const Recording& recording, std::span<const testkit::LoggedEvent> desyncs,
                      bool json);

}  // namespace retcon::tool
