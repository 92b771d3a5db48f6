#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "window/launch.hpp"

namespace window {

struct NumberFlag {
  const char* name;
  const char* help;
  int* value;  // holds the default
  int lowest;
  int highest;
};

struct Switch {
  const char* name;
  const char* help;
  bool* value;
};

// What one game adds to the command line that all share.
struct Usage {
  const char* program;
  const char* description;
  const char* default_address;
  int top_skill;
  bool has_server = false;  // so there is a `serve` command
  std::vector<NumberFlag> numbers = {};
  std::vector<Switch> switches = {};
  // Says what is wrong with the flags taken together, or nothing.
  std::function<std::string()> fault = {};
};

// `launch` holds the defaults. After printing help or a complaint, it returns the status to exit
// with.
std::optional<int> parse_command_line(int argc, const char* const* argv, const Usage& usage,
                                      Launch& launch);

}  // namespace window
