// A UDP socket as a transport.
#pragma once

#include <string>
#include <vector>

#include "retcon/transport.h"
#include "socket.hpp"

namespace retcon::udp {

retcon_address to_address(const Endpoint& endpoint);

class Adapter {
 public:
  static constexpr bool shares_addresses = true;

  explicit Adapter(const Endpoint& local);

  [[nodiscard]] const Endpoint& local() const { return socket_.local(); }

  const char* send(const retcon_address& to, std::span<const std::uint8_t> datagram);
  retcon_incoming_kind receive(retcon_incoming& incoming);
  bool wait(std::int64_t timeout_us);

 private:
  bool collect_bounces();
  const char* describe(asio::error_code cause);

  Socket socket_;
  std::vector<Socket::Bounce> bounces_;  // never grows: any more are dropped
  // A dead peer fails in the same way at every tick, which must not allocate each time.
  asio::error_code described_;
  std::string description_;
};

}  // namespace retcon::udp
