// The ICE transport for C++. It needs neither exceptions nor RTTI. Link retcon::ice.
#pragma once

#include <optional>
#include <string>

#include "retcon/ice.h"
#include "retcon/transport.hpp"

namespace retcon {

// The C function of the same name in ice.h describes each call.
class Ice : public Driver {
 public:
  enum class Path {
    none = RETCON_ICE_PATH_NONE,
    pending = RETCON_ICE_PATH_PENDING,
    direct = RETCON_ICE_PATH_DIRECT,
    relayed = RETCON_ICE_PATH_RELAYED
  };

  // It fills in `struct_size`.
  static Result<Ice> open(retcon_ice_options options) {
    options.struct_size = sizeof options;
    return detail::produced<retcon_ice*>(retcon_ice_open, &options).map([](retcon_ice* opened) {
      return Ice(opened);
    });
  }

  Result<> add_peer(MachineId machine) {
    return detail::checked(retcon_ice_add_peer, ice_, machine);
  }

  std::optional<std::string> offer(MachineId machine) {
    const char* text = retcon_ice_offer(ice_, machine);
    if (text == nullptr) return std::nullopt;
    return text;
  }

  Result<> accept(MachineId machine, const std::string& their_offer) {
    return detail::checked(retcon_ice_accept, ice_, machine, their_offer.c_str());
  }

  Path path_to(MachineId machine) { return static_cast<Path>(retcon_ice_path_to(ice_, machine)); }

 private:
  explicit Ice(retcon_ice* ice) : Driver(retcon_ice_driver(ice)), ice_(ice) {}

  retcon_ice* ice_;
};

}  // namespace retcon
