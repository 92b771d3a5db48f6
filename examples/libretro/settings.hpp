// What the command line asks for.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "retcon/impairment.h"

namespace CLI {
class App;
}

namespace frontend {

struct Settings {
  std::string core_path;
  std::string rom_path;
  std::string screenshot_path;

  int players = 2;
  bool share_pad = false;
  int delay_ticks = 0;
  std::int64_t ticks = 0;  // 0: until the user quits
  int tick_rate = 0;       // 0: the core's own

  bool headless = false;
  bool bot = false;
  std::uint64_t seed = 1;

  bool offline = false;
  int machine = 0;
  std::string listen = "127.0.0.1:0";
  std::map<int, std::string> peers;
  retcon_impairment link{};
};

// `settings` is filled in when `app` parses.
void declare_flags(CLI::App& app, Settings& settings);

}  // namespace frontend
