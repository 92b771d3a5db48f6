#include "bounded_server.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>

#include <algorithm>
#include <string_view>
#include <vector>

namespace retcon::rooms {
namespace {

constexpr std::size_t most_connections = 256;
// Far fewer, so that a crowd cannot push out a connection before it has been read.
constexpr int accepts_per_round = 16;
constexpr int answering_threads = 4;
constexpr int round_ms = 200;

class TextStream : public httplib::Stream {
 public:
  TextStream(std::string_view in, std::string& out) : in_(in), out_(out) {}

  ssize_t read(char* into, size_t size) override {
    const std::size_t count = in_.copy(into, size);
    in_.remove_prefix(count);
    return static_cast<ssize_t>(count);
  }
  ssize_t write(const char* data, size_t size) override {
    out_.append(data, size);
    return static_cast<ssize_t>(size);
  }
  [[nodiscard]] bool is_readable() const override { return true; }
  [[nodiscard]] bool is_writable() const override { return true; }
  void get_remote_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  void get_local_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  [[nodiscard]] socket_t socket() const override { return INVALID_SOCKET; }

 private:
  std::string_view in_;
  std::string& out_;
};

}  // namespace

BoundedServer::BoundedServer() : bell_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  set_payload_max_length(Connection::most_body_bytes);
}

BoundedServer::~BoundedServer() {
  close(bell_);
  close(svr_sock_);
}

void BoundedServer::run() {
  // httplib asks for a backlog of five.
  ::listen(svr_sock_, SOMAXCONN);
  fcntl(svr_sock_, F_SETFL, O_NONBLOCK);
  httplib::ThreadPool pool(answering_threads);
  std::vector<pollfd> polled;
  while (!halted_) {
    polled.assign({{bell_, POLLIN}, {svr_sock_, POLLIN}});
    for (const Connection& connection : connections_) polled.push_back(connection.wanted());
    poll(polled.data(), polled.size(), round_ms);
    eventfd_t rings = 0;
    eventfd_read(bell_, &rings);
    auto result = polled.begin() + 2;
    for (Connection& connection : connections_) {
      if ((result++)->revents == 0 || !connection.move_bytes()) continue;
      pool.enqueue([this, &connection] { answer(connection); });
    }
    connections_.remove_if([](const Connection& connection) { return connection.over(); });
    if (polled[1].revents != 0) accept_some();
  }
  pool.shutdown();
}

void BoundedServer::halt() {
  halted_ = true;
  eventfd_write(bell_, 1);
}

void BoundedServer::accept_some() {
  for (int i = 0; i < accepts_per_round; ++i) {
    const int accepted = accept4(svr_sock_, nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK);
    if (accepted >= 0) {
      connections_.emplace_back(accepted);
      if (connections_.size() > most_connections) drop_oldest();
      continue;
    }
    // Without a descriptor to spare, the listener stays readable.
    if (errno != EAGAIN && !(errno == EMFILE && drop_oldest())) poll(nullptr, 0, 10);
    return;
  }
}

bool BoundedServer::drop_oldest() {
  const auto oldest = std::ranges::find(connections_, false, &Connection::awaits_answer);
  if (oldest == connections_.end()) return false;
  connections_.erase(oldest);
  return true;
}

void BoundedServer::answer(Connection& connection) {
  std::string text;
  TextStream stream(connection.request(), text);
  bool closed = false;
  process_request(stream, true, closed, {});
  connection.answer(std::move(text));
  eventfd_write(bell_, 1);
}

}  // namespace retcon::rooms
