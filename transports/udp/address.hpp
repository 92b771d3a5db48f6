// Turns "host:port" into an endpoint. An IPv4 endpoint is never in its v4-mapped form here.
#pragma once

#include <asio/ip/udp.hpp>
#include <string_view>

#include "retcon/result.hpp"

namespace retcon::udp {

using Endpoint = asio::ip::udp::endpoint;

Endpoint unmapped(const Endpoint& endpoint);

Result<Endpoint> resolve_local(std::string_view address);
// Picks an endpoint that a socket bound to `local` can reach.
Result<Endpoint> resolve_peer(std::string_view address, const Endpoint& local);

}  // namespace retcon::udp
