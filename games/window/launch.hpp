// What the command line asks for, in any game.
#pragma once

#include <cstdint>
#include <string>

#include "retcon/options.hpp"
#include "retcon/testkit/scenario.hpp"
#include "retcon/world.hpp"
#include "window/tuning.hpp"

namespace window {

inline constexpr int exit_failed = 1;
inline constexpr int exit_bad_usage = 2;

struct Launch {
  enum class Role { local, host, join, serve };

  Role role = Role::local;
  std::string listen_address;
  std::string host_address;
  Tuning tuning;
  retcon::Tick ticks = 0;
  std::uint64_t seed = 1;
  bool bot = false;
  int skill = 2;
  int frames_per_second = 60;
  bool headless = false;
  bool mute = false;
  std::string screenshot;
  std::string record;  // these two are paths
  std::string replay;

  // Those that follow from the flags above. The game adds the rest.
  [[nodiscard]] retcon::Options options() const {
    return {.ticks = ticks,
            .input_delay_ticks = tuning.input_delay(),
            // A person can close the window when tired of waiting.
            .connect_timeout_ms = headless ? retcon::Options{}.connect_timeout_ms : 0,
            .record_bytes = record.empty() ? 0 : 1 << 20};
  }
};

// The player on this machine, or no_player on a dedicated server.
inline int local_player(const retcon::Options& options) {
  for (int player = 0; player < options.players; ++player) {
    if (retcon::testkit::machine_of_player(options, player) == options.machine) return player;
  }
  return retcon::no_player;
}

// The machine that the others join.
inline retcon::MachineId host_machine(const retcon::Options& options) {
  return options.mode == retcon::Mode::server ? retcon::server : 0;
}

}  // namespace window
