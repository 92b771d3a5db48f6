// The C API. It checks arguments and keeps exceptions from crossing.
#include <string>

#include "adapter.hpp"
#include "driver/adapter.hpp"
#include "retcon/websocket.h"

// NOLINTNEXTLINE(readability-identifier-naming): the C API names it.
struct retcon_websocket : retcon::websocket::Adapter {
  retcon_driver* driver = nullptr;
};

retcon_status retcon_websocket_open(const char* address, int32_t max_peers,
                                    retcon_websocket** websocket, retcon_error* error) {
  using namespace retcon::driving;
  if (websocket != nullptr) *websocket = nullptr;
  if (address == nullptr || websocket == nullptr) {
    return fail(error, "address and websocket must not be NULL");
  }
  if (max_peers < 1 || max_peers > RETCON_MAX_CLIENTS) {
    return fail(error, "max_peers must be from 1 to 1024");
  }
  return guarded(error, [&]() -> retcon::Result<> {
    std::optional<retcon::udp::Ipv4> local;
    if (*address != '\0') {
      const auto resolved = retcon::udp::resolve_local_ipv4(address);
      if (!resolved) return tl::make_unexpected(resolved.error());
      local = *resolved;
    }
    auto adapter = std::make_unique<retcon_websocket>();
    if (adapter->start(local, max_peers)) return drive(std::move(adapter), *websocket);
    return refusal(
        local ? "cannot listen on " + std::string(address) : "cannot start libwebsockets",
        RETCON_TRANSPORT_FAILED);
  });
}

retcon_driver* retcon_websocket_driver(retcon_websocket* websocket) {
  return websocket != nullptr ? websocket->driver : nullptr;
}

uint16_t retcon_websocket_port(const retcon_websocket* websocket) {
  return websocket != nullptr ? websocket->port() : 0;
}

retcon_status retcon_websocket_add_peer(retcon_websocket* websocket, retcon_machine machine,
                                        const char* address, retcon_error* error) {
  using namespace retcon::driving;
  if (websocket == nullptr || address == nullptr) {
    return fail(error, "websocket and address must not be NULL");
  }
  return guarded(error, [&] {
    return retcon::udp::resolve_peer_ipv4(address).and_then([&](const retcon::udp::Ipv4& peer) {
      return add_peer(websocket->driver, machine, websocket->allow_dialling(peer));
    });
  });
}
