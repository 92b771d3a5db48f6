#include "address.hpp"

#include <algorithm>
#include <asio/io_context.hpp>
#include <charconv>
#include <cstdint>
#include <string>
#include <vector>

#include "ipv4.hpp"

namespace retcon::udp {
namespace {

struct HostAndPort {
  std::string host;
  std::uint16_t port = 0;
};

// The cause must still fit in a retcon_error after the address.
constexpr std::size_t max_quoted_bytes = 64;

tl::unexpected<Error> bad_address(std::string_view address, const std::string& cause) {
  const std::string quoted(address.substr(0, max_quoted_bytes));
  return tl::make_unexpected(
      Error{RETCON_INVALID_ARGUMENT, "bad address \"" + quoted + "\": " + cause});
}

Result<HostAndPort> split(std::string_view address) {
  const std::size_t colon = address.rfind(':');
  if (colon == std::string_view::npos || colon == 0 || address.ends_with(']')) {
    return bad_address(address, "expected host:port, as in 127.0.0.1:7000 or [::1]:7000");
  }
  std::string_view host = address.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) {
    host = host.substr(1, host.size() - 2);
    asio::error_code failed;
    asio::ip::make_address_v6(host, failed);
    if (failed) return bad_address(address, "the brackets must hold an IPv6 address");
  } else if (host.find_first_of("[]:") != std::string_view::npos) {
    return bad_address(address, "an IPv6 address goes in brackets, as in [::1]:7000");
  }
  std::uint16_t port = 0;
  const char* const end = address.data() + address.size();
  const auto parsed = std::from_chars(address.data() + colon + 1, end, port);
  if (parsed.ec != std::errc{} || parsed.ptr != end) {
    return bad_address(address, "the port must be a number from 0 to 65535");
  }
  return HostAndPort{std::string(host), port};
}

// Never empty. IPv4 comes first, so that a listener and its peer take one name the same way.
Result<std::vector<Endpoint>> resolve(std::string_view address) {
  const Result<HostAndPort> parts = split(address);
  if (!parts) return tl::make_unexpected(parts.error());

  asio::io_context context;
  asio::ip::udp::resolver resolver(context);
  asio::error_code failed;
  const auto entries = resolver.resolve(parts->host, std::to_string(parts->port),
                                        asio::ip::resolver_base::numeric_service, failed);
  if (entries.empty()) return bad_address(address, "cannot find the host: " + failed.message());

  std::vector<Endpoint> endpoints;
  for (const auto& entry : entries) endpoints.push_back(unmapped(entry.endpoint()));
  std::stable_partition(endpoints.begin(), endpoints.end(),
                        [](const Endpoint& endpoint) { return endpoint.address().is_v4(); });
  return endpoints;
}

Ipv4 to_ipv4(const Endpoint& endpoint) { return {endpoint.address().to_string(), endpoint.port()}; }

bool can_reach(const Endpoint& local, const Endpoint& peer) {
  return local.protocol() == peer.protocol() || local.address() == asio::ip::address_v6::any();
}

}  // namespace

Endpoint unmapped(const Endpoint& endpoint) {
  const asio::ip::address address = endpoint.address();
  if (address.is_v4() || !address.to_v6().is_v4_mapped()) return endpoint;
  return {asio::ip::make_address_v4(asio::ip::v4_mapped, address.to_v6()), endpoint.port()};
}

Result<Endpoint> resolve_local(std::string_view address) {
  const auto endpoints = resolve(address);
  if (!endpoints) return tl::make_unexpected(endpoints.error());
  return endpoints->front();
}

Result<Endpoint> resolve_peer(std::string_view address, const Endpoint& local) {
  const auto endpoints = resolve(address);
  if (!endpoints) return tl::make_unexpected(endpoints.error());
  for (const Endpoint& peer : *endpoints) {
    if (peer.port() == 0) return bad_address(address, "a peer's port cannot be 0");
    if (peer.address().is_unspecified()) {
      return bad_address(address, "a wildcard is for listening, and names no peer");
    }
    if (can_reach(local, peer)) return peer;
  }
  return bad_address(address, local.address().is_v4()
                                  ? "it is IPv6 and the socket is IPv4; [::] serves both"
                                  : "it is IPv4 and the socket is IPv6; [::] serves both");
}

Result<Ipv4> resolve_local_ipv4(std::string_view address) {
  const Result<Endpoint> local = resolve_local(address);
  if (local && !local->address().is_v4()) return bad_address(address, "only IPv4 is supported");
  return local.map(to_ipv4);
}

Result<Ipv4> resolve_peer_ipv4(std::string_view address) {
  const Result<Endpoint> peer = resolve_peer(address, {asio::ip::udp::v6(), 0});
  if (peer && !peer->address().is_v4()) return bad_address(address, "only IPv4 is supported");
  return peer.map(to_ipv4);
}

}  // namespace retcon::udp
