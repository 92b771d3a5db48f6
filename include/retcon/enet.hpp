// The ENet transport for C++. It needs neither exceptions nor RTTI. Link retcon::enet.
#pragma once

#include <cstdint>
#include <string>

#include "retcon/enet.h"
#include "retcon/transport.hpp"

namespace retcon {

// The C function of the same name in enet.h describes each call.
class Enet : public Driver {
 public:
  static Result<Enet> open(const std::string& address, int max_peers = 64) {
    return detail::produced<retcon_enet*>(retcon_enet_open, address.c_str(), max_peers)
        .map([](retcon_enet* opened) { return Enet(opened); });
  }

  [[nodiscard]] std::uint16_t port() const { return retcon_enet_port(enet_); }

  Result<> add_peer(MachineId machine, const std::string& address) {
    return detail::checked(retcon_enet_add_peer, enet_, machine, address.c_str());
  }

 private:
  explicit Enet(retcon_enet* enet) : Driver(retcon_enet_driver(enet)), enet_(enet) {}

  retcon_enet* enet_;
};

}  // namespace retcon
