#pragma once

#include <string>

namespace retcon::tool {

// Runs one benchmark, prints its figures and returns the exit status, or throws UsageError.
int run_bench(const std::string& name, bool json);

}  // namespace retcon::tool
