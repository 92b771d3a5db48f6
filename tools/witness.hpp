// What the machines of a run have confirmed.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "trace.hpp"

namespace retcon::tool {

struct Witness {
  std::uint64_t state = 0;  // after the last tick that is final
  std::optional<Trace> trace;
};

// A relay's stays empty, because it never steps the game.
using Witnesses = std::map<MachineId, Witness>;

inline void open_traces(Witnesses& witnesses, const std::optional<std::string>& directory,
                        const Trace::Clock& clock) {
  for (auto& [machine, witness] : witnesses) {
    if (directory && machine != server) witness.trace.emplace(*directory, machine, clock);
  }
}

inline void flush_traces(Witnesses& witnesses) {
  for (auto& [machine, witness] : witnesses) {
    if (witness.trace) witness.trace->flush();
  }
}

}  // namespace retcon::tool
