// The games that a scenario can name.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "retcon/match.hpp"
#include "retcon/testkit/report.hpp"
#include "scenario.hpp"
#include "witness.hpp"

namespace retcon::tool {

struct InputField {
  std::string_view name;
  std::int64_t low;
  std::int64_t high;
};

struct GameKind {
  std::string_view name;
  std::span<const InputField> fields = {};
  int max_peers = RETCON_MAX_PLAYER_MACHINES;  // 0: it is played only on a server
  int max_clients = RETCON_MAX_CLIENTS;        // with a player
  bool is_mixer = false;
  // Makes the match of `options.machine`, with its players scripted. The witness must outlive it.
  Result<Match> (*create)(const Scenario& scenario, const Options& options,
                          Witness& witness) = nullptr;
};

std::span<const GameKind> games();

// What a game's loop does after each update: it takes all that the match has for it, and draws.
void after_update(const GameKind& game, Match& match, Witness& witness, double now_ms);

// Adds what no callback tells, once the run is over.
void conclude(const Scenario& scenario, const Match& match, testkit::MachineReport& machine,
              Witness& witness);

// The state that a client must have when it finishes with this server.
std::uint64_t state_due(const Scenario& scenario, const Match& host, MachineId client);

}  // namespace retcon::tool
