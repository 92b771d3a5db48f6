// The games that a scenario can name.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "retcon/match.hpp"
#include "retcon/rooms/blueprint.hpp"
#include "retcon/testkit/report.hpp"
#include "retcon/testkit/subject.hpp"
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
  // Makes the match of `options.machine`, with its players scripted. The other two must outlive it.
  Result<Match> (*create)(const Scenario& scenario, const Options& options,
                          Witness& witness) = nullptr;
  // The game of a machine without faults that holds every player. The scenario must outlive it.
  testkit::Subject (*subject)(const Scenario& scenario) = nullptr;
  // Its server or relay, for any number of rooms. The scenario must outlive it.
  rooms::Blueprint (*blueprint)(const Scenario& scenario) = nullptr;
};

std::span<const GameKind> games();
// Null if there is none of that name.
const GameKind* find_game(std::string_view name);

// A report's `state`, of a playback.
std::uint64_t played_state(const GameKind& game, const Match& match);

// What a game's loop does after each update: it takes all that the match has for it, and draws.
void after_update(const GameKind& game, Match& match, Witness& witness, double now_ms);

// Adds what no callback tells, once the run is over.
void conclude(const Scenario& scenario, const Match& match, testkit::MachineReport& machine,
              Witness& witness);

// The state that a client must have when it finishes with this server.
std::uint64_t state_due(const Scenario& scenario, const Match& host, MachineId client);

}  // namespace retcon::tool
