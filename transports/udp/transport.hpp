// Joins a socket to a match. udp.h describes each call.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string_view>

#include "address_book.hpp"
#include "failure_log.hpp"
#include "impairment/bottleneck.hpp"
#include "impairment/delay_line.hpp"
#include "socket.hpp"

namespace retcon::udp {

std::int64_t now_us();

class Transport {
 public:
  explicit Transport(const Endpoint& local) : socket_(local) {}
  Transport(const Transport&) = delete;
  Transport& operator=(const Transport&) = delete;
  ~Transport();

  [[nodiscard]] std::uint16_t port() const { return socket_.local().port(); }
  Result<> add_peer(retcon_machine machine, std::string_view address);
  void impair(const retcon_impairment& impairment, std::uint64_t seed);

  void receive(retcon_match* match, std::int64_t match_now_us);
  void send(retcon_match* match);

  void wait(const retcon_match* match);
  void wait_until(std::int64_t deadline_us);
  void flush();

 private:
  void forget_last_match_if_new(const retcon_match* match);
  retcon_arrival hand_over(retcon_match* match, const Endpoint& sender,
                           std::span<const std::uint8_t> datagram, std::int64_t match_now_us);
  void hold(retcon_machine machine, std::span<const std::uint8_t> datagram);
  void release_held(std::int64_t due_us);
  void transmit(retcon_machine machine, std::span<const std::uint8_t> datagram);
  bool collect_bounces();

  Socket socket_;
  AddressBook addresses_;
  FailureLog failures_;

  retcon_impairment impairment_{};
  std::uint64_t seed_ = 0;
  testkit::Random random_{seed_};
  std::map<retcon_machine, impairment::Bottleneck> bottlenecks_;
  impairment::DelayLine held_;
};

}  // namespace retcon::udp
