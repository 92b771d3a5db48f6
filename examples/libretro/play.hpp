// The two ways to run a console.
#pragma once

#include "console.hpp"
#include "settings.hpp"

namespace frontend {

// With no Retcon at all: the reference that a networked run must agree with.
void play_offline(Console& console, const Settings& settings);

// Returns false after a desync, or if the match neither finished nor was left by choice.
bool play_online(Console& console, const Settings& settings);

}  // namespace frontend
