// Look-ups for the transports whose libraries have their own sockets, and no use for Asio's types.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "retcon/result.hpp"

namespace retcon::udp {

struct Ipv4 {
  std::string host;  // in digits
  std::uint16_t port = 0;

  bool operator==(const Ipv4&) const = default;
};

Result<Ipv4> resolve_local_ipv4(std::string_view address);
Result<Ipv4> resolve_peer_ipv4(std::string_view address);

}  // namespace retcon::udp
