// The driver for C++. It needs neither exceptions nor RTTI. Link retcon::transport.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "retcon/impairment.hpp"
#include "retcon/match.hpp"
#include "retcon/result.hpp"
#include "retcon/transport.h"

namespace retcon {

// Joins one transport to a match. The C function of the same name in transport.h describes each
// call.
class Driver {
 public:
  // It fills in `struct_size`.
  static Result<Driver> create(retcon_transport transport) {
    transport.struct_size = sizeof transport;
    return detail::produced<retcon_driver*>(retcon_driver_create, &transport)
        .map([](retcon_driver* made) { return Driver(made); });
  }

  static std::int64_t now_us() { return retcon_driver_now_us(); }

  Result<> add_peer(MachineId machine, const retcon_address& address) {
    return detail::checked(retcon_driver_add_peer, driver(), machine, &address);
  }
  [[nodiscard]] std::optional<retcon_address> address(MachineId machine) const {
    retcon_address found{};
    if (!retcon_driver_address(driver(), machine, &found)) return std::nullopt;
    return found;
  }

  Result<> use_shared_key(const retcon_key& key, MachineId machine) {
    return detail::checked(retcon_driver_use_shared_key, driver(), &key, machine);
  }
  Result<> admit_tokens(const retcon_key& key, std::uint64_t room = 0) {
    return detail::checked(retcon_driver_admit_tokens, driver(), &key, room);
  }
  Result<> use_token(const retcon_token& token) {
    return detail::checked(retcon_driver_use_token, driver(), &token);
  }

  Result<> impair(const Impairment& impairment, std::uint64_t seed = 1) {
    return detail::checked(retcon_driver_impair, driver(), &impairment, seed);
  }

  Result<> update(Match& match) {
    return detail::checked(retcon_driver_update, driver(), match.handle());
  }

  void receive(Match& match, std::int64_t at_us = now_us()) {
    retcon_driver_receive(driver(), match.handle(), at_us);
  }
  void send(Match& match) { retcon_driver_send(driver(), match.handle()); }

  void wait(const Match& match) { retcon_driver_wait(driver(), match.handle()); }
  void wait_until(std::int64_t deadline_us) { retcon_driver_wait_until(driver(), deadline_us); }
  void flush() { retcon_driver_flush(driver()); }

  [[nodiscard]] retcon_traffic traffic() const {
    auto counts = detail::sized<retcon_traffic>();
    retcon_driver_traffic(driver(), &counts);
    return counts;
  }
  [[nodiscard]] const retcon_transport& transport() const {
    return *retcon_driver_transport(driver());
  }

  // For the C API. The Driver keeps ownership.
  [[nodiscard]] retcon_driver* driver() const { return driver_.get(); }

 protected:
  explicit Driver(retcon_driver* owned) : driver_(owned) {}

 private:
  struct Destroy {
    void operator()(retcon_driver* owned) const { retcon_driver_destroy(owned); }
  };

  std::unique_ptr<retcon_driver, Destroy> driver_;
};

}  // namespace retcon
