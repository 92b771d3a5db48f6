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

void retcon_udp_close(retcon_udp* udp) { retcon_driver_destroy(retcon_udp_driver(udp)); }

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

retcon_status retcon_udp_impair(retcon_udp* udp, const retcon_impairment* impairment, uint64_t seed,
                                retcon_error* error) {
  return retcon_driver_impair(retcon_udp_driver(udp), impairment, seed, error);
}

int64_t retcon_udp_now_us() { return retcon_driver_now_us(); }

retcon_status retcon_udp_update(retcon_udp* udp, retcon_match* match, retcon_error* error) {
  return retcon_driver_update(retcon_udp_driver(udp), match, error);
}

void retcon_udp_receive(retcon_udp* udp, retcon_match* match, int64_t now_us) {
  retcon_driver_receive(retcon_udp_driver(udp), match, now_us);
}

void retcon_udp_send(retcon_udp* udp, retcon_match* match) {
  retcon_driver_send(retcon_udp_driver(udp), match);
}

void retcon_udp_wait(retcon_udp* udp, const retcon_match* match) {
  retcon_driver_wait(retcon_udp_driver(udp), match);
}

void retcon_udp_wait_until(retcon_udp* udp, int64_t deadline_us) {
  retcon_driver_wait_until(retcon_udp_driver(udp), deadline_us);
}

void retcon_udp_flush(retcon_udp* udp) { retcon_driver_flush(retcon_udp_driver(udp)); }
