// A whole room server: a Host with an HTTP API, metrics, logs and Agones. Link retcon::rooms.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "retcon/rooms/host.hpp"

namespace retcon::rooms {

inline constexpr std::size_t min_secret_bytes = 16;

struct AgonesOptions {
  int port = 0;  // of the SDK's REST interface on 127.0.0.1, from AGONES_SDK_HTTP_PORT
  int period_ms = 2000;
};

struct ServiceOptions {
  HostOptions host = HostOptions();             // without `notice`, JSON lines go to stderr
  std::map<std::string, Blueprint> kinds = {};  // the rooms that the API can create
  std::string api_listen = "127.0.0.1:0";
  std::string api_secret = {};  // the bearer token
  int drain_ms = 60'000;        // then the rooms that remain are closed
  std::optional<AgonesOptions> agones = {};
};

// Serves until `should_stop` returns true or Agones is done with the server, then drains. It fails
// only at the start, with a message that begins with the option at fault.
Result<> serve(ServiceOptions options, const std::function<bool()>& should_stop);

}  // namespace retcon::rooms
