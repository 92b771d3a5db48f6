#pragma once

#include <stdexcept>
#include <string>

namespace retcon::tool {

enum ExitStatus { exit_good = 0, exit_bad_match = 1, exit_bad_usage = 2 };

// A bad argument, scenario or output file. It ends the command with exit_bad_usage.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// One that is damaged, of another game or of a newer format. It ends it with exit_bad_match.
class BadRecording : public std::runtime_error {
 public:
  BadRecording(const std::string& path, const std::string& cause)
      : std::runtime_error(path + ": " + cause) {}
};

}  // namespace retcon::tool
