#pragma once

#include <string>

#include "retcon/rooms/host.hpp"

namespace retcon::rooms {

// In Prometheus's text format.
std::string metrics_text(const Host& host);

}  // namespace retcon::rooms
