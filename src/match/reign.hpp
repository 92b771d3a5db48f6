// What the roles and an election tell each other when a host goes.
#pragma once

#include <array>

#include "base/hash.hpp"
#include "base/types.hpp"

namespace retcon::core {

// One host's time in office.
struct Reign {
  // Tells it from every other reign of the match, even from a rival's with the same parent.
  [[nodiscard]] std::int64_t lineage() const {
    if (host == RETCON_SERVER) return 1;
    return static_cast<std::int64_t>(hash_value(tick, hash_value(host, parent)) >> 16) + 2;
  }

  std::int64_t parent = 0;  // the lineage of the one before
  Machine host = RETCON_SERVER;
  retcon_tick tick = 0;  // its first
  IdSet members;         // the machines with players that it waits for
  // Of a relay: from when each player is absent, or `never`.
  std::array<Tick, RETCON_MAX_PLAYERS> ends{};
};

// What a machine that has lost its host brings to the choice of the next.
struct Candidacy {
  bool stands = false;
  retcon_tick tick = 0;  // from which it could host
  Tick merit = 0;        // the heir has the most
  IdSet present;         // machines, as far as it knows
  IdSet dropped;         // those that it has played on without, and so could not follow
};

}  // namespace retcon::core
