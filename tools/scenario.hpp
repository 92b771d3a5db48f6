// What a scenario file says.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "retcon/testkit/scenario.hpp"
#include "retcon/world.hpp"
#include "tracks/gunner.hpp"
#include "tracks/tracks.hpp"

namespace retcon::tool {

struct GameKind;
class TomlValue;

// In the order of Mode's values.
inline constexpr std::array<std::string_view, 4> mode_names{"peers", "lockstep", "relay", "server"};

// One player's rows, in ascending order of tick.
struct Script {
  std::vector<Tick> ticks;
  std::vector<std::int64_t> values;  // every input field of the first row, then of the second...
};

struct TracksOptions {
  std::string file;  // as a path from the working directory
  std::optional<std::uint32_t> max_entities;
  tracks::Settings settings;
  bool trace_frames = false;
  std::shared_ptr<const tracks::Recording> recording;  // once it is loaded
};

struct Scenario {
  std::string path;
  const GameKind* game = nullptr;
  testkit::Scenario conditions;
  std::map<int, Script> scripts;                          // by player; a bot plays the others
  std::map<int, std::vector<tracks::PlannedShot>> shots;  // by player
  std::map<MachineId, Tick> bug_at_tick;
  std::optional<Tick> leak_at_tick;
  std::optional<TracksOptions> tracks;
  std::uint64_t game_settings = 0;  // only a recording has any
};

// Each throws UsageError.
Scenario load_scenario(const std::string& path);
Scenario read_scenario(const TomlValue& root, const std::string& path);

// Where the clients run. Only those in the server's process can go by what its files hold.
enum class Clients { here, elsewhere };

// Reads what only the server needs. Throws UsageError.
void load_server_files(Scenario& scenario, Clients clients);

// A failure to create the scenario's match, in the words that the file uses.
[[noreturn]] void refuse(const Scenario& scenario, const Error& error);

// How long a machine waits for the others, given when the last of them can be heard.
int connect_timeout_ms(const testkit::Scenario& conditions);

}  // namespace retcon::tool
