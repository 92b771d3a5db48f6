// The two ways to run a console.
#pragma once

#include "console.hpp"
#include "settings.hpp"

namespace frontend {

// With no Retcon at all: the reference that a networked run must agree with.
void play_offline(Console& console, const Settings& settings);

struct Ending {
  bool played = true;  // at least one tick
  bool ok = true;      // no desync, and the match finished or was left by choice
};

Ending play_online(Console& console, const Settings& settings);

}  // namespace frontend
