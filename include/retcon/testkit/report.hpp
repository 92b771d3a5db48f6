// How a match went, for simulated and real runs alike.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "retcon/match.hpp"

namespace retcon::testkit {

enum class Role { player, spectator, server };
enum class Outcome { finished, killed, left, dropped, unfinished };

struct LoggedEvent {
  double at_ms = 0;
  EventKind kind{};
  Tick tick = 0;
  int player = no_player;
  MachineId machine = no_machine;
  std::int64_t value = 0;
  std::string message;
};

struct MachineReport {
  MachineId id = 0;
  Role role = Role::player;
  Outcome outcome = Outcome::unfinished;
  Stats stats = {};
  double seconds = 0;  // from its start until its match ended
  std::vector<LoggedEvent> events;
};

struct Report {
  // No desync and no unfinished machine, and those that count each other as present agree.
  bool ok = false;
  std::string problem;                  // why not, with the seed that shows it again
  std::vector<MachineReport> machines;  // players, spectators, then the server
};

}  // namespace retcon::testkit
