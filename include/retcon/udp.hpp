// The UDP transport for C++. It needs neither exceptions nor RTTI. Link retcon::udp.
#pragma once

#include <cstdint>
#include <string>

#include "retcon/transport.hpp"
#include "retcon/udp.h"

namespace retcon {

// One socket and its driver. The C function of the same name in udp.h describes each call.
class Udp : public Driver {
 public:
  static Result<Udp> open(const std::string& address) {
    return detail::produced<retcon_udp*>(retcon_udp_open, address.c_str())
        .map([](retcon_udp* opened) { return Udp(opened); });
  }

  [[nodiscard]] std::uint16_t port() const { return retcon_udp_port(handle()); }

  Result<> add_peer(MachineId machine, const std::string& address) {
    return detail::checked(retcon_udp_add_peer, handle(), machine, address.c_str());
  }

  // For the C API. The Udp keeps ownership.
  [[nodiscard]] retcon_udp* handle() const { return udp_; }

 private:
  explicit Udp(retcon_udp* udp) : Driver(retcon_udp_driver(udp)), udp_(udp) {}

  retcon_udp* udp_;
};

}  // namespace retcon
