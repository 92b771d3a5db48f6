// What the machines of a run have confirmed.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "retcon/match.hpp"
#include "trace.hpp"
#include "tracks_machine.hpp"

namespace retcon::tool {

// How often the game was told to do each.
struct EffectCounts {
  void add(Action action) {
    ++(action == Action::start ? started : action == Action::cancel ? cancelled : confirmed);
  }

  std::int64_t started = 0;
  std::int64_t cancelled = 0;
  std::int64_t confirmed = 0;
};

struct Witness {
  std::uint64_t state = 0;         // after the last tick that is final
  bool has_many_mixers = false;    // one for each player
  std::optional<Tick> mixer_tick;  // on a client, the snapshot that `state` is from
  std::vector<FieldStats> fields;  // valid as long as the match
  EffectCounts effects;
  std::optional<Trace> trace;
  std::unique_ptr<TracksMachine> tracks;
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

}  // namespace retcon::tool
