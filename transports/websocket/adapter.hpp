// WebSocket connections, accepted or dialled, as a transport. An address is a connection's number.
#pragma once

#include <libwebsockets.h>

#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "driver/inbox.hpp"
#include "udp/ipv4.hpp"

namespace retcon::websocket {

class Adapter {
 public:
  Adapter() = default;
  Adapter(const Adapter&) = delete;
  Adapter& operator=(const Adapter&) = delete;
  ~Adapter();

  // Without an address it only dials. Returns false if it cannot listen.
  bool start(const std::optional<udp::Ipv4>& local, int max_peers);
  [[nodiscard]] std::uint16_t port() const { return port_; }
  retcon_address allow_dialling(const udp::Ipv4& peer);

  const char* send(const retcon_address& to, std::span<const std::uint8_t> datagram);
  retcon_incoming_kind receive(retcon_incoming& incoming);
  bool wait(std::int64_t timeout_us);

 private:
  struct Connection {
    std::uint64_t number = 0;
    std::optional<udp::Ipv4> dialled;  // such a one keeps its number while it is closed
    std::int64_t next_dial_us = 0;
    lws* socket = nullptr;
    bool open = false;
    std::vector<std::uint8_t> partial;
    std::deque<std::vector<std::uint8_t>> outbox;  // each starts with LWS_PRE spare bytes
  };
  struct Alarm {
    lws_sorted_usec_list_t entry;
    lws_context* context;
  };

  static int call_back(lws* socket, lws_callback_reasons reason, void* user, void* data,
                       std::size_t size);
  // Each returns false to close the connection.
  bool on_accepted(lws* socket);
  bool on_data(Connection& connection, std::span<const std::uint8_t> data);
  static bool on_writable(Connection& connection);
  void on_closed(Connection& connection);

  Connection& add_connection();
  void dial(Connection& connection);
  void serve_without_waiting() { lws_service(context_, -1); }

  std::array<lws_protocols, 2> protocols_{};
  std::string interface_;
  lws_context* context_ = nullptr;
  lws_vhost* vhost_ = nullptr;
  std::uint16_t port_ = 0;
  std::size_t max_peers_ = 0;
  std::map<std::uint64_t, Connection> connections_;
  std::uint64_t last_number_ = 0;
  driving::Inbox inbox_;
};

}  // namespace retcon::websocket
