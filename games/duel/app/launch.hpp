// What the command line asks for.
#pragma once

#include <cstdint>
#include <string>
#include <tl/expected.hpp>

#include "duel/duel.hpp"
#include "window/tuning.hpp"

namespace duel {

inline constexpr int exit_failed = 1;
inline constexpr int exit_bad_usage = 2;

struct Launch {
  enum class Role { local, host, join };

  Role role = Role::local;
  std::string listen_address;
  std::string host_address;
  window::Tuning tuning;
  retcon::Tick ticks = 0;
  int rounds_to_win = 0;
  std::uint64_t seed = 1;
  bool bot = false;
  int skill = 2;
  bool headless = false;
  std::string screenshot;

  // Each player is on the machine of the same number.
  [[nodiscard]] int player() const { return role == Role::join ? 1 : 0; }
  [[nodiscard]] retcon::Game<Input> game() const;
  [[nodiscard]] retcon::Options options() const;
};

// After printing help or a complaint, it returns the status to exit with.
tl::expected<Launch, int> parse_command_line(int argc, const char* const* argv);

}  // namespace duel
