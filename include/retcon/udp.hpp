// The UDP transport for C++. It needs neither exceptions nor RTTI. Link retcon::udp.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "retcon/match.hpp"
#include "retcon/result.hpp"
#include "retcon/udp.h"

namespace retcon {

// One socket. The C function of the same name in udp.h describes each call.
class Udp {
 public:
  static Result<Udp> open(const std::string& address) {
    retcon_udp* udp = nullptr;
    const Result<> opened = detail::checked(
        [&](retcon_error* error) { return retcon_udp_open(address.c_str(), &udp, error); });
    if (!opened) return tl::make_unexpected(opened.error());
    return Udp(udp);
  }

  static std::int64_t now_us() { return retcon_udp_now_us(); }

  [[nodiscard]] std::uint16_t port() const { return retcon_udp_port(handle()); }

  Result<> add_peer(MachineId machine, const std::string& address) {
    return detail::checked([&](retcon_error* error) {
      return retcon_udp_add_peer(handle(), machine, address.c_str(), error);
    });
  }

  Result<> impair(const retcon_impairment& impairment, std::uint64_t seed = 1) {
    return detail::checked(
        [&](retcon_error* error) { return retcon_udp_impair(handle(), &impairment, seed, error); });
  }

  Result<> update(Match& match) {
    return detail::checked(
        [&](retcon_error* error) { return retcon_udp_update(handle(), match.handle(), error); });
  }

  void receive(Match& match, std::int64_t at_us = now_us()) {
    retcon_udp_receive(handle(), match.handle(), at_us);
  }
  void send(Match& match) { retcon_udp_send(handle(), match.handle()); }

  void wait(const Match& match) { retcon_udp_wait(handle(), match.handle()); }
  void wait_until(std::int64_t deadline_us) { retcon_udp_wait_until(handle(), deadline_us); }
  void flush() { retcon_udp_flush(handle()); }

  // For the C API. The Udp keeps ownership.
  [[nodiscard]] retcon_udp* handle() const { return udp_.get(); }

 private:
  struct Close {
    void operator()(retcon_udp* udp) const { retcon_udp_close(udp); }
  };

  explicit Udp(retcon_udp* udp) : udp_(udp) {}

  std::unique_ptr<retcon_udp, Close> udp_;
};

}  // namespace retcon
