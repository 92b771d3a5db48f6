#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "claim.hpp"
#include "retcon/udp.h"

namespace retcon::ggpo {

inline bool is_same(const retcon_address& a, const retcon_address& b) {
  return std::ranges::equal(a.bytes, b.bytes);
}

// A UDP port that, as in GGPO, talks only to the addresses that the game has named.
class Network {
 public:
  // Null if that failed, which has been reported.
  static std::unique_ptr<Network> open(std::uint16_t port);
  // Frees the port. Nothing more is sent or received.
  void close() { udp_.reset(); }

  // Empty if it is no address, which has been reported.
  std::optional<retcon_address> resolve(std::string_view host, std::uint16_t port);
  void admit(const retcon_address& address) { admitted_.push_back({address}); }
  void forget(const retcon_address& address);
  [[nodiscard]] int kilobits_per_second_to(const retcon_address& address);

  // Carries a match.
  [[nodiscard]] retcon_driver* driver() const { return driver_.get(); }
  void sleep_briefly() const;

  // These two are for the driver, and for what must be said outside a match.
  const char* send(const retcon_address& to, std::span<const std::uint8_t> datagram);
  retcon_incoming_kind receive(retcon_incoming& incoming);
  // `receive` keeps back the last from each address.
  std::optional<Claim> take_claim(const retcon_address& from);

 private:
  struct Admitted {
    retcon_address address;
    std::int64_t sent_bytes = 0;
    std::int64_t first_sent_us = 0;
    std::optional<Claim> claim;
  };

  Admitted* find(const retcon_address& address);
  [[nodiscard]] const retcon_transport& socket() const {
    return *retcon_driver_transport(retcon_udp_driver(udp_.get()));
  }
  retcon_status start_driver(retcon_error& error);

  std::vector<Admitted> admitted_;
  std::unique_ptr<retcon_udp, void (*)(retcon_udp*)> udp_{
      nullptr, [](retcon_udp* udp) { retcon_driver_destroy(retcon_udp_driver(udp)); }};
  // The last member, as it sends when it is destroyed.
  std::unique_ptr<retcon_driver, void (*)(retcon_driver*)> driver_{nullptr, retcon_driver_destroy};
};

}  // namespace retcon::ggpo
