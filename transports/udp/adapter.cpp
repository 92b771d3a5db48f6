#include "adapter.hpp"

#include <chrono>

#include "driver/adapter.hpp"

namespace retcon::udp {
namespace {

// IPv4 is in its mapped form.
struct PackedEndpoint {
  asio::ip::address_v6::bytes_type host;
  std::uint32_t scope;
  std::uint32_t port;
};

Endpoint to_endpoint(const retcon_address& address) {
  const auto packed = driving::from_address<PackedEndpoint>(address);
  return unmapped(
      {asio::ip::address_v6(packed.host, packed.scope), static_cast<std::uint16_t>(packed.port)});
}

}  // namespace

retcon_address to_address(const Endpoint& endpoint) {
  const asio::ip::address host = endpoint.address();
  const asio::ip::address_v6 v6 =
      host.is_v6() ? host.to_v6() : asio::ip::make_address_v6(asio::ip::v4_mapped, host.to_v4());
  return driving::to_address(
      PackedEndpoint{v6.to_bytes(), static_cast<std::uint32_t>(v6.scope_id()), endpoint.port()});
}

Adapter::Adapter(const Endpoint& local) : socket_(local) { bounces_.reserve(RETCON_MAX_CLIENTS); }

const char* Adapter::send(const retcon_address& to, std::span<const std::uint8_t> datagram) {
  const Endpoint endpoint = to_endpoint(to);
  if (endpoint.address().is_v6() && local().address().is_v4()) return "the socket is IPv4";
  if (!socket_.send(datagram, endpoint)) return nullptr;
  // The first failure may be another peer's bounce, which the system reports on the next call.
  collect_bounces();
  const asio::error_code failed = socket_.send(datagram, endpoint);
  return failed ? describe(failed) : nullptr;
}

retcon_incoming_kind Adapter::receive(retcon_incoming& incoming) {
  if (bounces_.empty()) {
    Endpoint sender;
    const auto size = socket_.receive(incoming.bytes, sender);
    if (size) {
      incoming.from = to_address(sender);
      incoming.size = *size;
      return RETCON_INCOMING_DATAGRAM;
    }
    if (size.error() == asio::error::would_block) return RETCON_INCOMING_NOTHING;
    if (!collect_bounces()) {
      incoming.cause = describe(size.error());
      return RETCON_INCOMING_FAILURE;
    }
  }
  incoming.from = to_address(bounces_.back().destination);
  incoming.cause = describe(bounces_.back().cause);
  bounces_.pop_back();
  return RETCON_INCOMING_UNREACHABLE;
}

bool Adapter::wait(std::int64_t timeout_us) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::microseconds(timeout_us);
  // A bounce is no work for the match. If a datagram came too, the next wait ends at once.
  return socket_.wait(deadline) && !collect_bounces();
}

// Returns false if there were none.
bool Adapter::collect_bounces() {
  int count = 0;
  for (; count < RETCON_DRIVER_MAX_READS; ++count) {
    const std::optional<Socket::Bounce> bounce = socket_.take_bounce();
    if (!bounce) break;
    if (bounces_.size() < bounces_.capacity()) bounces_.push_back(*bounce);
  }
  return count > 0;
}

const char* Adapter::describe(asio::error_code cause) {
  // The system's words for these two mislead on a UDP socket.
  if (cause == asio::error::connection_refused) return "port unreachable";
  if (cause == asio::error::would_block) return "the send buffer is full";
  if (cause != described_) {
    description_ = cause.message();
    described_ = cause;
  }
  return description_.c_str();
}

}  // namespace retcon::udp
