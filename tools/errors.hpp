#pragma once

#include <stdexcept>

namespace retcon::tool {

enum ExitStatus { exit_good = 0, exit_bad_match = 1, exit_bad_usage = 2 };

// A bad argument, scenario or output file. It ends the command with exit_bad_usage.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace retcon::tool
