#pragma once

#include <string>

#include "retcon/testkit/report.hpp"

namespace retcon::tool {

// For a person: the conditions, then the incidents and every machine's events in order of time.
std::string story_of(const testkit::Scenario& conditions, const testkit::Report& report);

}  // namespace retcon::tool
