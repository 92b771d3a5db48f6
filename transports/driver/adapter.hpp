// What the transports that come with Retcon share. Each is a class with send, receive and wait.
#pragma once

#include <cstdint>
#include <cstring>
#include <exception>
#include <memory>
#include <span>
#include <type_traits>

#include "guarded.hpp"
#include "retcon/transport.h"

namespace retcon::driving {

template <class T>
retcon_address to_address(const T& value) {
  static_assert(std::has_unique_object_representations_v<T> && sizeof(T) <= sizeof(retcon_address));
  retcon_address address{};
  std::memcpy(address.bytes, &value, sizeof value);
  return address;
}

template <class T>
T from_address(const retcon_address& address) {
  T value{};
  std::memcpy(&value, address.bytes, sizeof value);
  return value;
}

// Calls the adapter, or returns `otherwise` if it throws. In play only allocation can.
template <class T, class Call>
T unless_thrown(T otherwise, Call call) {
  try {
    return call();
  } catch (const std::exception&) {
    return otherwise;
  }
}

template <class Adapter>
concept SharesAddresses = requires {
  Adapter::shares_addresses;
};

// Gives `adapter` to a new driver, which it names in its member `driver`.
template <class Adapter>
Result<> drive(std::unique_ptr<Adapter> adapter, Adapter*& handle) {
  const retcon_transport transport{
      .struct_size = sizeof transport,
      .context = adapter.get(),
      .send = [](void* self, const retcon_address* to, const void* data,
                 std::size_t size) -> const char* {
        if (size > RETCON_MAX_DATAGRAM_BYTES) return "the datagram is over 1200 bytes";
        const std::span datagram(static_cast<const std::uint8_t*>(data), size);
        return unless_thrown("out of memory",
                             [&] { return static_cast<Adapter*>(self)->send(*to, datagram); });
      },
      .receive =
          [](void* self, retcon_incoming* incoming) {
            return unless_thrown<retcon_incoming_kind>(RETCON_INCOMING_NOTHING, [&] {
              return static_cast<Adapter*>(self)->receive(*incoming);
            });
          },
      .wait =
          [](void* self, std::int64_t timeout_us) {
            return unless_thrown(true,
                                 [&] { return static_cast<Adapter*>(self)->wait(timeout_us); });
          },
      .close = [](void* self) { delete static_cast<Adapter*>(self); },
      .shares_addresses = SharesAddresses<Adapter>};
  Result<> created = detail::checked(retcon_driver_create, &transport, &adapter->driver);
  if (created) handle = adapter.release();
  return created;
}

inline Result<> add_peer(retcon_driver* driver, retcon_machine machine,
                         const retcon_address& address) {
  return detail::checked(retcon_driver_add_peer, driver, machine, &address);
}

}  // namespace retcon::driving
