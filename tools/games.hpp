// The games that a scenario can name.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "retcon/match.hpp"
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
  bool has_faults = false;
  // Makes the match of `options.machine`, with its players scripted. The witness must outlive it.
  Result<Match> (*create)(const Scenario& scenario, const Options& options,
                          Witness& witness) = nullptr;
};

std::span<const GameKind> games();

}  // namespace retcon::tool
