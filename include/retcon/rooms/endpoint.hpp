// Where a room server listens.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "retcon/result.hpp"

namespace retcon::rooms {

struct Endpoint {
  // Takes "127.0.0.1:7000" or "[::1]:7000". A name could stand for more than was meant.
  static Result<Endpoint> parse(std::string_view text);

  [[nodiscard]] bool is_v6() const { return host.find(':') != std::string::npos; }
  [[nodiscard]] bool is_loopback() const { return host.starts_with("127.") || host == "::1"; }
  [[nodiscard]] std::string text() const {
    return (is_v6() ? "[" + host + "]:" : host + ":") + std::to_string(port);
  }

  std::string host;  // in its shortest form
  std::uint16_t port = 0;
};

}  // namespace retcon::rooms
