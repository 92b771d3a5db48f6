// The C API. It checks arguments and keeps Asio's exceptions from crossing.
#include <string>

#include "adapter.hpp"
#include "driver/adapter.hpp"
#include "retcon/udp.h"

// NOLINTNEXTLINE(readability-identifier-naming): the C API names it.
struct retcon_udp : retcon::udp::Adapter {
  using Adapter::Adapter;
  retcon_driver* driver = nullptr;
};

namespace {

namespace driving = retcon::driving;

retcon::Result<> open(const std::string& address, retcon_udp*& udp) {
  const auto local = retcon::udp::resolve_local(address);
  if (!local) return tl::make_unexpected(local.error());
  try {
    return driving::drive(std::make_unique<retcon_udp>(*local), udp);
  } catch (const asio::system_error& failure) {
    return driving::refusal("cannot listen on " + address + ": " + failure.code().message(),
                            RETCON_TRANSPORT_FAILED);
  }
}

}  // namespace

retcon_status retcon_udp_open(const char* address, retcon_udp** udp, retcon_error* error) {
  if (udp != nullptr) *udp = nullptr;
  if (address == nullptr || udp == nullptr) {
    return driving::fail(error, "address and udp must not be NULL");
  }
  return driving::guarded(error, [&] { return open(address, *udp); });
}

uint16_t retcon_udp_port(const retcon_udp* udp) { return udp != nullptr ? udp->local().port() : 0; }

retcon_driver* retcon_udp_driver(retcon_udp* udp) { return udp != nullptr ? udp->driver : nullptr; }

retcon_status retcon_udp_add_peer(retcon_udp* udp, retcon_machine machine, const char* address,
                                  retcon_error* error) {
  if (udp == nullptr || address == nullptr) {
    return driving::fail(error, "udp and address must not be NULL");
  }
  return driving::guarded(error, [&] {
    return retcon::udp::resolve_peer(address, udp->local()).and_then([&](const auto& endpoint) {
      return driving::add_peer(udp->driver, machine, retcon::udp::to_address(endpoint));
    });
  });
}
