// What the machines of a run have confirmed.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "retcon/match.hpp"
#include "retcon/testkit/report.hpp"
#include "trace.hpp"

namespace retcon::tool {

struct Witness {
  std::uint64_t state = 0;  // after the last tick that is final
  // In server mode a mixer's state is the XOR of these, one for each player. A player's client
  // fills in only its own. Empty in any other match.
  std::vector<std::uint64_t> mixers;
  std::optional<Tick> mixers_tick;  // on a client: the state that they are from
  std::vector<FieldStats> fields;   // valid as long as the match
  std::optional<Trace> trace;
};

// A relay's stays empty, because it never steps the game.
using Witnesses = std::map<MachineId, Witness>;

inline bool is_relay(const Options& options, MachineId machine) {
  return options.mode == Mode::relay && machine == server;
}

inline void open_traces(Witnesses& witnesses, const Options& options,
                        const std::optional<std::string>& directory, const Trace::Clock& clock) {
  for (auto& [machine, witness] : witnesses) {
    if (directory && !is_relay(options, machine)) witness.trace.emplace(*directory, machine, clock);
  }
}

inline void flush_traces(Witnesses& witnesses) {
  for (auto& [machine, witness] : witnesses) {
    if (witness.trace) witness.trace->flush();
  }
}

// Adds what no callback tells, once the run is over.
inline void conclude(Witness& witness, testkit::MachineReport& machine, const Match& match,
                     const Options& options) {
  if (options.mode != Mode::server) return;
  witness.fields = match.field_stats();
  if (witness.mixers.empty()) witness.state = machine.stats.confirmed_hash;
  // A client that went early may have had only a part of its newest snapshot, without its mixer.
  if (witness.mixers_tick && machine.outcome != testkit::Outcome::finished) {
    machine.stats.confirmed_tick = *witness.mixers_tick - 1;
  }
}

}  // namespace retcon::tool
