// What a fuzzer is. docs/security.md says how to run them.
#pragma once

#include <fuzzer/FuzzedDataProvider.h>

#include <cstdio>
#include <cstdlib>
#include <functional>
#include <vector>

#include "../tests/forgery.hpp"

namespace retcon::fuzz {

using test::Octets;
// It takes numbers from the end of an input, and runs of bytes from its start.
using Script = FuzzedDataProvider;

struct Target {
  std::function<void(Script&)> run;
  std::vector<Octets> seeds;
};

Target peers_target();
Target server_target();
Target client_target();
Target migration_target();
Target recording_target();
Target gate_target();
Target text_target();

inline void require(bool holds, const char* rule) {
  if (holds) return;
  std::fprintf(stderr, "Broken: %s\n", rule);
  std::abort();
}

// From 0 to `count` - 1.
inline int pick(Script& script, std::size_t count) {
  return script.ConsumeIntegralInRange(0, static_cast<int>(count) - 1);
}

}  // namespace retcon::fuzz
