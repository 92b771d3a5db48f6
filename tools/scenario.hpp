// What a scenario file says.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "retcon/testkit/scenario.hpp"
#include "retcon/world.hpp"

namespace retcon::tool {

struct GameKind;

// One player's rows, in ascending order of tick.
struct Script {
  std::vector<Tick> ticks;
  std::vector<std::int64_t> values;  // every input field of the first row, then of the second...
};

struct Scenario {
  std::string path;
  const GameKind* game = nullptr;
  testkit::Scenario conditions;
  std::map<int, Script> scripts;  // by player; a bot plays the others
  std::map<MachineId, Tick> bug_at_tick;
  std::optional<Tick> leak_at_tick;
};

// Throws UsageError.
Scenario load_scenario(const std::string& path);

// A failure to create the scenario's match, in the words that the file uses.
[[noreturn]] void refuse(const Scenario& scenario, const Error& error);

// How long a machine waits for the others, given when the last of them can be heard.
int connect_timeout_ms(const testkit::Scenario& conditions);

}  // namespace retcon::tool
