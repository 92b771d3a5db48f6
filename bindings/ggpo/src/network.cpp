#include "network.hpp"

#include <cstdlib>
#include <string>
#include <utility>

#include "log.hpp"

namespace retcon::ggpo {
namespace {

constexpr int header_bytes = 28;  // of IPv4 and UDP

std::string address_text(std::string_view host, std::uint16_t port) {
  const bool is_v6 = host.find(':') != std::string_view::npos;
  return std::string(is_v6 ? "[" : "").append(host).append(is_v6 ? "]:" : ":") +
         std::to_string(port);
}

// GGPO's setting for tests: each packet waits from two thirds of it to all of it.
retcon_impairment wanted_impairment() {
  const char* setting = std::getenv("ggpo.network.delay");
  const double delay_ms = setting != nullptr ? std::atoi(setting) : 0;
  return {.rtt_ms = 2 * delay_ms * 5 / 6, .jitter_ms = delay_ms / 6};
}

}  // namespace

std::unique_ptr<Network> Network::open(std::uint16_t port) {
  const char* host = std::getenv("RETCON_GGPO_BIND");
  const std::string address = address_text(host != nullptr ? host : "0.0.0.0", port);
  auto network = std::make_unique<Network>();
  retcon_error error{};
  retcon_udp* udp = nullptr;
  retcon_udp_open(address.c_str(), &udp, &error);
  network->udp_.reset(udp);
  if (udp != nullptr && network->start_driver(error) == RETCON_OK) return network;
  report(error.message);
  return nullptr;
}

retcon_status Network::start_driver(retcon_error& error) {
  const retcon_transport transport{
      .struct_size = sizeof transport,
      .context = this,
      .send =
          [](void* self, const retcon_address* to, const void* data, std::size_t size) {
            return static_cast<Network*>(self)->send(
                *to, {static_cast<const std::uint8_t*>(data), size});
          },
      .receive =
          [](void* self, retcon_incoming* incoming) {
            return static_cast<Network*>(self)->receive(*incoming);
          }};
  retcon_driver* driver = nullptr;
  const retcon_status status = retcon_driver_create(&transport, &driver, &error);
  driver_.reset(driver);
  const retcon_impairment impairment = wanted_impairment();
  return status == RETCON_OK ? retcon_driver_impair(driver, &impairment, 0, &error) : status;
}

// The socket's own driver carries no match, and serves only to read addresses.
std::optional<retcon_address> Network::resolve(std::string_view host, std::uint16_t port) {
  retcon_error error{};
  retcon_address address{};
  if (retcon_udp_add_peer(udp_.get(), 0, address_text(host, port).c_str(), &error) == RETCON_OK &&
      retcon_driver_address(retcon_udp_driver(udp_.get()), 0, &address))
    return address;
  report(error.message);
  return {};
}

void Network::forget(const retcon_address& address) {
  std::erase_if(admitted_, [&](const Admitted& one) { return is_same(one.address, address); });
}

int Network::kilobits_per_second_to(const retcon_address& address) {
  const Admitted* peer = find(address);
  if (peer == nullptr) return 0;
  // The first few packets would otherwise read as a huge rate.
  const std::int64_t elapsed_us =
      std::max<std::int64_t>(retcon_driver_now_us() - peer->first_sent_us, 1'000'000);
  return static_cast<int>((peer->sent_bytes * 8000 + elapsed_us / 2) / elapsed_us);
}

void Network::sleep_briefly() const {
  retcon_driver_wait_until(driver(), retcon_driver_now_us() + 1000);
}

const char* Network::send(const retcon_address& to, std::span<const std::uint8_t> datagram) {
  Admitted* peer = find(to);
  if (peer == nullptr || !udp_) return nullptr;
  if (peer->sent_bytes == 0) peer->first_sent_us = retcon_driver_now_us();
  peer->sent_bytes += std::ssize(datagram) + header_bytes;
  return socket().send(socket().context, &to, datagram.data(), datagram.size());
}

retcon_incoming_kind Network::receive(retcon_incoming& incoming) {
  for (int reads = 0; udp_ && reads < RETCON_DRIVER_MAX_READS; ++reads) {
    const retcon_incoming_kind kind = socket().receive(socket().context, &incoming);
    if (kind != RETCON_INCOMING_DATAGRAM) return kind;
    Admitted* sender = find(incoming.from);
    if (sender == nullptr) continue;
    const std::optional<Claim> claim = Claim::read({incoming.bytes, incoming.size});
    if (!claim) return kind;
    sender->claim = claim;
  }
  return RETCON_INCOMING_NOTHING;
}

std::optional<Claim> Network::take_claim(const retcon_address& from) {
  Admitted* sender = find(from);
  return sender != nullptr ? std::exchange(sender->claim, {}) : std::nullopt;
}

Network::Admitted* Network::find(const retcon_address& address) {
  const auto found = std::ranges::find_if(
      admitted_, [&](const Admitted& one) { return is_same(one.address, address); });
  return found != admitted_.end() ? &*found : nullptr;
}

}  // namespace retcon::ggpo
