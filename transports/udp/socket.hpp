// A bound, non-blocking UDP socket. Nothing here knows about matches.
#pragma once

#include <asio/io_context.hpp>
#include <asio/steady_timer.hpp>
#include <chrono>
#include <cstdint>
#include <optional>
#include <span>

#include "address.hpp"

namespace retcon::udp {

class Socket {
 public:
  // The network's answer to an earlier datagram, such as "port unreachable".
  struct Bounce {
    Endpoint destination;
    asio::error_code cause;
  };

  // Throws asio::system_error.
  explicit Socket(const Endpoint& local);

  [[nodiscard]] const Endpoint& local() const { return local_; }

  // While a bounce waits to be taken, these two may fail with its cause, whoever it is about.
  asio::error_code send(std::span<const std::uint8_t> datagram, const Endpoint& to);
  tl::expected<std::size_t, asio::error_code> receive(std::span<std::uint8_t> into, Endpoint& from);

  // Linux only: elsewhere there are none.
  std::optional<Bounce> take_bounce();

  // Returns true if a datagram or a bounce came before the deadline.
  bool wait(std::chrono::steady_clock::time_point deadline);

 private:
  void ask_for_bounces();

  asio::io_context context_{ASIO_CONCURRENCY_HINT_1};
  asio::ip::udp::socket socket_;
  asio::steady_timer timer_{context_};
  Endpoint local_;
};

}  // namespace retcon::udp
