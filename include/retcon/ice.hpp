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
    none = RETCON_ICE_NONE,
    pending = RETCON_ICE_PENDING,
    direct = RETCON_ICE_DIRECT,
    relayed = RETCON_ICE_RELAYED
  };

  // It fills in `struct_size`.
  static Result<Ice> open(retcon_ice_options options) {
    options.struct_size = sizeof options;
    retcon_ice* ice = nullptr;
    const Result<> opened = detail::checked(
        [&](retcon_error* error) { return retcon_ice_open(&options, &ice, error); });
    if (!opened) return tl::make_unexpected(opened.error());
    return Ice(ice);
  }

  Result<> add_peer(MachineId machine) {
    return detail::checked(
        [&](retcon_error* error) { return retcon_ice_add_peer(ice_, machine, error); });
  }

  std::optional<std::string> offer(MachineId machine) {
    const char* text = retcon_ice_offer(ice_, machine);
    if (text == nullptr) return std::nullopt;
    return text;
  }

  Result<> accept(MachineId machine, const std::string& their_offer) {
    return detail::checked([&](retcon_error* error) {
      return retcon_ice_accept(ice_, machine, their_offer.c_str(), error);
    });
  }

  Path path_to(MachineId machine) { return static_cast<Path>(retcon_ice_path_to(ice_, machine)); }

 private:
  explicit Ice(retcon_ice* ice) : Driver(retcon_ice_driver(ice)), ice_(ice) {}

  retcon_ice* ice_;
};

}  // namespace retcon
