// The C API. It checks arguments and keeps Asio's exceptions from crossing.
#include <cstdio>
#include <exception>
#include <new>
#include <string>

#include "retcon/udp.h"
#include "transport.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): the C API names it.
struct retcon_udp : retcon::udp::Transport {
  using Transport::Transport;
};

namespace {

using retcon::Error;
using retcon::Result;

retcon_status fail(retcon_error* error, retcon_status status, const char* message) {
  if (error != nullptr) {
    error->status = status;
    std::snprintf(error->message, sizeof error->message, "%s", message);
  }
  return status;
}

template <class Call>
retcon_status guarded(retcon_error* error, Call call) {
  try {
    const Result<> result = call();
    return result ? RETCON_OK : fail(error, result.error().status, result.error().message.c_str());
  } catch (const std::bad_alloc&) {
    return fail(error, RETCON_OUT_OF_MEMORY, "out of memory");
  } catch (const std::exception& exception) {
    return fail(error, RETCON_TRANSPORT_FAILED, exception.what());
  }
}

// For the calls of a frame, which have no status: the match hears of a failure, if there is one.
template <class Call>
void play_on(retcon_match* match, Call call) {
  try {
    call();
  } catch (const std::exception& exception) {
    if (match == nullptr) return;
    retcon_match_report_transport_error(match, RETCON_NO_MACHINE, exception.what());
  }
}

Result<> open(const std::string& address, retcon_udp*& udp) {
  const auto local = retcon::udp::resolve_local(address);
  if (!local) return tl::make_unexpected(local.error());
  try {
    udp = new retcon_udp(*local);
    return {};
  } catch (const asio::system_error& failure) {
    return tl::make_unexpected(Error{
        RETCON_TRANSPORT_FAILED, "cannot listen on " + address + ": " + failure.code().message()});
  }
}

}  // namespace

retcon_status retcon_udp_open(const char* address, retcon_udp** udp, retcon_error* error) {
  if (udp != nullptr) *udp = nullptr;
  if (address == nullptr || udp == nullptr) {
    return fail(error, RETCON_INVALID_ARGUMENT, "address and udp must not be NULL");
  }
  return guarded(error, [&] { return open(address, *udp); });
}

void retcon_udp_close(retcon_udp* udp) { delete udp; }

uint16_t retcon_udp_port(const retcon_udp* udp) { return udp != nullptr ? udp->port() : 0; }

retcon_status retcon_udp_add_peer(retcon_udp* udp, retcon_machine machine, const char* address,
                                  retcon_error* error) {
  if (udp == nullptr || address == nullptr) {
    return fail(error, RETCON_INVALID_ARGUMENT, "udp and address must not be NULL");
  }
  return guarded(error, [&] { return udp->add_peer(machine, address); });
}

retcon_status retcon_udp_impair(retcon_udp* udp, const retcon_impairment* impairment, uint64_t seed,
                                retcon_error* error) {
  if (udp == nullptr || impairment == nullptr) {
    return fail(error, RETCON_INVALID_ARGUMENT, "udp and impairment must not be NULL");
  }
  if (const char* fault = retcon::impairment::find_fault(*impairment)) {
    return fail(error, RETCON_INVALID_ARGUMENT, fault);
  }
  udp->impair(*impairment, seed);
  return RETCON_OK;
}

int64_t retcon_udp_now_us() { return retcon::udp::now_us(); }

retcon_status retcon_udp_update(retcon_udp* udp, retcon_match* match, retcon_error* error) {
  if (udp == nullptr || match == nullptr) {
    return fail(error, RETCON_INVALID_ARGUMENT, "udp and match must not be NULL");
  }
  const int64_t now_us = retcon_udp_now_us();
  retcon_udp_receive(udp, match, now_us);
  const retcon_status status = retcon_match_update(match, now_us, error);
  retcon_udp_send(udp, match);
  return status;
}

void retcon_udp_receive(retcon_udp* udp, retcon_match* match, int64_t now_us) {
  if (udp != nullptr && match != nullptr) udp->receive(match, now_us);
}

void retcon_udp_send(retcon_udp* udp, retcon_match* match) {
  if (udp != nullptr && match != nullptr) play_on(match, [&] { udp->send(match); });
}

void retcon_udp_wait(retcon_udp* udp, const retcon_match* match) {
  if (udp != nullptr && match != nullptr) play_on(nullptr, [&] { udp->wait(match); });
}

void retcon_udp_wait_until(retcon_udp* udp, int64_t deadline_us) {
  if (udp != nullptr) udp->wait_until(deadline_us);
}

void retcon_udp_flush(retcon_udp* udp) {
  if (udp != nullptr) udp->flush();
}
