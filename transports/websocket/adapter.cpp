#include "adapter.hpp"

#include <algorithm>

#include "driver/adapter.hpp"

namespace retcon::websocket {
namespace {

constexpr std::size_t max_queued_messages = 64;
constexpr std::int64_t dial_every_us = 250'000;
// The library's own descriptors, and connections that have yet to ask for a WebSocket.
constexpr unsigned spare_descriptors = 32;

}  // namespace

Adapter::~Adapter() {
  if (context_ != nullptr) lws_context_destroy(context_);
}

bool Adapter::start(const std::optional<udp::Ipv4>& local, int max_peers) {
  max_peers_ = max_peers;
  // The first protocol serves those who name none, as a browser does by default.
  protocols_[0] = {.name = "retcon", .callback = call_back};
  // By default it writes to the game's stderr.
  lws_set_log_level(0, nullptr);

  lws_context_creation_info info{};
  info.port = local ? local->port : CONTEXT_PORT_NO_LISTEN;
  if (local && local->host != "0.0.0.0") {
    interface_ = local->host;
    info.iface = interface_.c_str();
  }
  info.protocols = protocols_.data();
  info.user = this;
  info.options = LWS_SERVER_OPTION_EXPLICIT_VHOSTS | LWS_SERVER_OPTION_DISABLE_IPV6 |
                 LWS_SERVER_OPTION_FAIL_UPON_UNABLE_TO_BIND;
  info.fd_limit_per_thread = max_peers + spare_descriptors;
  info.http_proxy_address = "";  // or it would dial the host in $http_proxy instead
  context_ = lws_create_context(&info);
  if (context_ != nullptr) vhost_ = lws_create_vhost(context_, &info);
  if (vhost_ == nullptr) return false;
  if (local) port_ = static_cast<std::uint16_t>(lws_get_vhost_listen_port(vhost_));
  return !local || port_ != 0;
}

retcon_address Adapter::allow_dialling(const udp::Ipv4& peer) {
  for (const auto& [number, connection] : connections_) {
    if (connection.dialled == peer) return driving::to_address(number);
  }
  Connection& connection = add_connection();
  connection.dialled = peer;
  return driving::to_address(connection.number);
}

const char* Adapter::send(const retcon_address& to, std::span<const std::uint8_t> datagram) {
  const auto found = connections_.find(driving::from_address<std::uint64_t>(to));
  if (found == connections_.end()) return nullptr;
  Connection& connection = found->second;
  const char* failure = nullptr;
  if (!connection.open) {
    if (connection.socket == nullptr) dial(connection);
  } else if (connection.outbox.size() == max_queued_messages) {
    failure = "the send queue is full";
  } else {
    std::vector<std::uint8_t> message(LWS_PRE + datagram.size());
    std::copy(datagram.begin(), datagram.end(), message.begin() + LWS_PRE);
    connection.outbox.push_back(std::move(message));
    lws_callback_on_writable(connection.socket);
  }
  serve_without_waiting();
  return failure;
}

retcon_incoming_kind Adapter::receive(retcon_incoming& incoming) {
  if (inbox_.empty()) serve_without_waiting();
  return inbox_.take(incoming);
}

bool Adapter::wait(std::int64_t timeout_us) {
  if (inbox_.has_datagram()) return true;
  // lws_service takes no timeout, but returns for a timer. It rounds down to milliseconds.
  Alarm alarm{.context = context_};
  const auto ring = [](lws_sorted_usec_list_t* entry) {
    lws_cancel_service(reinterpret_cast<Alarm*>(entry)->context);
  };
  lws_sul_schedule(context_, 0, &alarm.entry, ring, timeout_us + 999);
  lws_service(context_, 0);
  lws_sul_cancel(&alarm.entry);
  return inbox_.has_datagram();
}

int Adapter::call_back(lws* socket, lws_callback_reasons reason, void* user, void* data,
                       std::size_t size) {
  const auto self = [&] {
    return static_cast<Adapter*>(lws_context_user(lws_get_context(socket)));
  };
  const auto with_connection = [&](auto handle) {
    auto* connection = static_cast<Connection*>(lws_get_opaque_user_data(socket));
    const auto call = [&] { return connection != nullptr && handle(*connection); };
    return driving::unless_thrown(false, call) ? 0 : -1;
  };
  switch (reason) {
    case LWS_CALLBACK_ESTABLISHED:
      return driving::unless_thrown(false, [&] { return self()->on_accepted(socket); }) ? 0 : -1;
    case LWS_CALLBACK_CLIENT_ESTABLISHED:
      return with_connection([&](Connection& connection) { return connection.open = true; });
    case LWS_CALLBACK_RECEIVE:
    case LWS_CALLBACK_CLIENT_RECEIVE:
      return with_connection([&](Connection& connection) {
        return self()->on_data(connection, {static_cast<const std::uint8_t*>(data), size});
      });
    case LWS_CALLBACK_SERVER_WRITEABLE:
    case LWS_CALLBACK_CLIENT_WRITEABLE:
      return with_connection(on_writable);
    case LWS_CALLBACK_CLIENT_CONNECTION_ERROR:
    case LWS_CALLBACK_CLIENT_CLOSED:
    case LWS_CALLBACK_CLOSED:
    case LWS_CALLBACK_WSI_DESTROY:
      with_connection([&](Connection& connection) {
        lws_set_opaque_user_data(socket, nullptr);
        self()->on_closed(connection);
        return true;
      });
      return 0;
    default:
      return lws_callback_http_dummy(socket, reason, user, data, size);
  }
}

bool Adapter::on_accepted(lws* socket) {
  if (connections_.size() >= max_peers_) return false;
  Connection& connection = add_connection();
  connection.socket = socket;
  connection.open = true;
  lws_set_opaque_user_data(socket, &connection);
  return true;
}

bool Adapter::on_data(Connection& connection, std::span<const std::uint8_t> data) {
  if (lws_frame_is_binary(connection.socket) == 0) return false;
  std::vector<std::uint8_t>& message = connection.partial;
  if (message.size() + data.size() > RETCON_MAX_DATAGRAM_BYTES) return false;
  message.insert(message.end(), data.begin(), data.end());
  if (lws_is_final_fragment(connection.socket) != 0) {
    inbox_.add_datagram(driving::to_address(connection.number), message);
    message.clear();
  }
  return true;
}

bool Adapter::on_writable(Connection& connection) {
  if (connection.outbox.empty()) return true;
  std::vector<std::uint8_t>& message = connection.outbox.front();
  const int written = lws_write(connection.socket, message.data() + LWS_PRE,
                                message.size() - LWS_PRE, LWS_WRITE_BINARY);
  connection.outbox.pop_front();
  if (!connection.outbox.empty()) lws_callback_on_writable(connection.socket);
  return written >= 0;
}

void Adapter::on_closed(Connection& connection) {
  const std::uint64_t number = connection.number;
  inbox_.add_unreachable(driving::to_address(number),
                         connection.open ? "the connection has closed" : "cannot connect");
  connection.socket = nullptr;
  connection.open = false;
  connection.partial.clear();
  connection.outbox.clear();
  if (!connection.dialled) connections_.erase(number);
}

Adapter::Connection& Adapter::add_connection() {
  Connection& connection = connections_[++last_number_];
  connection.number = last_number_;
  return connection;
}

void Adapter::dial(Connection& connection) {
  const std::int64_t now_us = retcon_driver_now_us();
  if (!connection.dialled || now_us < connection.next_dial_us) return;
  connection.next_dial_us = now_us + dial_every_us;
  lws_client_connect_info info{};
  info.context = context_;
  info.vhost = vhost_;
  info.address = info.host = connection.dialled->host.c_str();
  info.port = connection.dialled->port;
  info.path = "/";
  info.local_protocol_name = protocols_[0].name;
  info.ssl_connection = LCCSCF_HTTP_NO_FOLLOW_REDIRECT;
  info.opaque_user_data = &connection;
  connection.socket = lws_client_connect_via_info(&info);
}

}  // namespace retcon::websocket
