#pragma once

#include <string>

namespace retcon::tool {

// Runs one benchmark, prints its figures and returns the exit status, or throws UsageError.
int run_bench(const std::string& name, bool json);

// Each returns the exit status.
int bench_effects(bool json);
int bench_history(bool json);
int bench_hits(bool json);
int bench_hits_once(bool json);  // short enough to run under callgrind
int bench_rewind(bool json);

}  // namespace retcon::tool
