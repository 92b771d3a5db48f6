// Joins a transport to a match. transport.h describes each call.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>

#include "address_book.hpp"
#include "cipher.hpp"
#include "failure_log.hpp"
#include "impairment/bottleneck.hpp"
#include "impairment/delay_line.hpp"
#include "retcon/transport.h"

namespace retcon::driving {

std::int64_t now_us();

class Driver {
 public:
  explicit Driver(const retcon_transport& transport) : transport_(transport) {}
  Driver(const Driver&) = delete;
  Driver& operator=(const Driver&) = delete;
  ~Driver();

  [[nodiscard]] const retcon_transport& transport() const { return transport_; }
  [[nodiscard]] const AddressBook& addresses() const { return addresses_; }
  [[nodiscard]] const retcon_traffic& traffic() const { return traffic_; }

  Result<> add_peer(retcon_machine machine, const retcon_address& address);
  Result<> encrypt(std::unique_ptr<Cipher> cipher);
  void impair(const retcon_impairment& impairment, std::uint64_t seed);

  void receive(retcon_match* match, std::int64_t match_now_us);
  void send(retcon_match* match);

  void wait(const retcon_match* match);
  void wait_until(std::int64_t deadline_us);
  void flush();

 private:
  void forget_last_match_if_new(const retcon_match* match);
  void take(retcon_match* match, const retcon_incoming& incoming, std::int64_t match_now_us);
  void take_sealed(retcon_match* match, const retcon_address& sender,
                   std::span<const std::uint8_t> packet, std::int64_t match_now_us);
  retcon_arrival hand_over(retcon_match* match, const retcon_address& sender,
                           std::span<const std::uint8_t> datagram, std::int64_t match_now_us);
  void tell_address(retcon_match* match, retcon_machine machine) const;
  void ask_address(const retcon_match* match, retcon_machine machine);
  void hold(retcon_machine machine, std::span<const std::uint8_t> datagram);
  void release_held(std::int64_t due_us);
  void transmit(retcon_machine machine, std::span<const std::uint8_t> datagram);
  const char* put_on_wire(const Packet& packet);

  retcon_transport transport_;
  std::unique_ptr<Cipher> cipher_;
  AddressBook addresses_;
  FailureLog failures_;
  retcon_traffic traffic_{};

  retcon_impairment impairment_{};
  std::uint64_t seed_ = 0;
  retcon::Random random_{seed_};
  std::map<retcon_machine, impairment::Bottleneck> bottlenecks_;
  impairment::DelayLine held_;
};

}  // namespace retcon::driving

// NOLINTNEXTLINE(readability-identifier-naming): the C API names it.
struct retcon_driver : retcon::driving::Driver {
  using Driver::Driver;
};
