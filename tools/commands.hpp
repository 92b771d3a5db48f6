// Each command prints its report and returns the exit status, or throws UsageError.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "errors.hpp"

namespace retcon::tool {

struct RunArguments {
  std::string scenario;
  std::optional<std::uint64_t> seed;
  std::optional<std::string> trace_directory;
  bool json = false;
};

struct PlayArguments {
  std::string machine;
  std::string listen;
  std::vector<std::string> peers;  // each MACHINE=ADDRESS
  std::optional<double> wait_seconds;
};

ExitStatus sim(const RunArguments& arguments);
ExitStatus play(const RunArguments& arguments, const PlayArguments& network);

}  // namespace retcon::tool
