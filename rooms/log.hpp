#pragma once

#include <functional>

#include "retcon/rooms/host.hpp"

namespace retcon::rooms {

using Log = std::function<void(const Notice&)>;

// Writes one JSON object a line to stderr, from a thread of its own. If that falls far behind, the
// oldest lines are lost: no room waits for a log.
Log json_log();

}  // namespace retcon::rooms
