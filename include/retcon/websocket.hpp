// The WebSocket transport for C++. It needs neither exceptions nor RTTI. Link retcon::websocket.
#pragma once

#include <cstdint>
#include <string>

#include "retcon/transport.hpp"
#include "retcon/websocket.h"

namespace retcon {

// The C function of the same name in websocket.h describes each call.
class WebSocket : public Driver {
 public:
  static Result<WebSocket> open(const std::string& address, int max_peers = 64) {
    return detail::produced<retcon_websocket*>(retcon_websocket_open, address.c_str(), max_peers)
        .map([](retcon_websocket* opened) { return WebSocket(opened); });
  }

  [[nodiscard]] std::uint16_t port() const { return retcon_websocket_port(websocket_); }

  Result<> add_peer(MachineId machine, const std::string& address) {
    return detail::checked(retcon_websocket_add_peer, websocket_, machine, address.c_str());
  }

 private:
  explicit WebSocket(retcon_websocket* websocket)
      : Driver(retcon_websocket_driver(websocket)), websocket_(websocket) {}

  retcon_websocket* websocket_;
};

}  // namespace retcon
