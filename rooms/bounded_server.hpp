// An HTTP server that takes one small, prompt request from each connection.
#pragma once

#include <httplib.h>

#include <array>
#include <cctype>
#include <cstdint>
#include <string>
#include <string_view>

#include "basics.hpp"

namespace retcon::rooms {

// httplib's own limit covers neither headers nor chunks, and its timeout starts anew at each byte.
class BoundedStream : public httplib::Stream {
 public:
  explicit BoundedStream(httplib::Stream& inner) : inner_(inner) {}

  ssize_t read(char* into, size_t size) override {
    if (left_ == 0 || steady_us() > deadline_us_) return -1;
    const ssize_t count = inner_.read(into, std::min(size, left_));
    left_ -= std::max<ssize_t>(count, 0);
    return count > 0 && asks_for_ranges({into, static_cast<std::size_t>(count)}) ? -1 : count;
  }
  ssize_t write(const char* data, size_t size) override { return inner_.write(data, size); }
  [[nodiscard]] bool is_readable() const override { return inner_.is_readable(); }
  [[nodiscard]] bool is_writable() const override { return inner_.is_writable(); }
  void get_remote_ip_and_port(std::string& ip, int& port) const override {
    inner_.get_remote_ip_and_port(ip, port);
  }
  void get_local_ip_and_port(std::string& ip, int& port) const override {
    inner_.get_local_ip_and_port(ip, port);
  }
  [[nodiscard]] socket_t socket() const override { return inner_.socket(); }

 private:
  // They could make a small request repeat its answer many times, even if that is an error.
  bool asks_for_ranges(std::string_view bytes) {
    constexpr std::string_view header = "\nrange:";
    for (const unsigned char byte : bytes) {
      matched_ = std::tolower(byte) == header[matched_] ? matched_ + 1 : byte == '\n' ? 1 : 0;
      if (matched_ < header.size()) continue;
      matched_ = 0;
      return true;
    }
    return false;
  }

  httplib::Stream& inner_;
  std::size_t matched_ = 0;
  std::size_t left_ = 16 << 10;
  std::int64_t deadline_us_ = steady_us() + 5 * us_per_second;
};

class BoundedServer : public httplib::Server {
  bool process_and_close_socket(socket_t connection) override {
    constexpr time_t patience_seconds = 5;
    // A server that is stopping must not wait for each silent connection in its queue.
    const bool served =
        svr_sock_ != INVALID_SOCKET &&
        httplib::detail::process_client_socket(
            connection, patience_seconds, 0, patience_seconds, 0, [&](httplib::Stream& inner) {
              BoundedStream stream(inner);
              bool closed = false;
              const bool answered = process_request(stream, true, closed, {});
              // Closing with a refused body unread would reset the connection, and lose the answer.
              shutdown(connection, SHUT_WR);
              std::array<char, 1024> rest{};
              while (stream.read(rest.data(), rest.size()) > 0) continue;
              return answered;
            });
    close(connection);
    return served;
  }
};

}  // namespace retcon::rooms
