// Plain sockets on 127.0.0.1, to see and forge what the transport handles.
#pragma once

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdint>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "retcon/retcon.h"

namespace retcon::udp_test {

using Bytes = std::vector<std::uint8_t>;

class RawSocket {
 public:
  struct Received {
    std::uint16_t from_port = 0;
    Bytes bytes;
  };

  RawSocket() : descriptor_(checked(socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK, 0))) {
    sockaddr_in local = loopback(0);
    socklen_t size = sizeof local;
    checked(bind(descriptor_, generic(local), size));
    checked(getsockname(descriptor_, generic(local), &size));
    address_ = "127.0.0.1:" + std::to_string(ntohs(local.sin_port));
  }
  RawSocket(const RawSocket&) = delete;
  RawSocket& operator=(const RawSocket&) = delete;
  ~RawSocket() { close(descriptor_); }

  [[nodiscard]] const std::string& address() const { return address_; }

  void send(std::uint16_t port, const Bytes& bytes) const {
    sockaddr_in to = loopback(port);
    checked(sendto(descriptor_, bytes.data(), bytes.size(), 0, generic(to), sizeof to));
  }

  [[nodiscard]] std::vector<Received> receive_all() const {
    std::vector<Received> all;
    for (std::array<std::uint8_t, RETCON_MAX_DATAGRAM_BYTES> buffer{};;) {
      sockaddr_in from{};
      socklen_t from_size = sizeof from;
      const ssize_t size =
          recvfrom(descriptor_, buffer.data(), buffer.size(), 0, generic(from), &from_size);
      if (size < 0) return all;
      all.push_back({ntohs(from.sin_port), Bytes(buffer.begin(), buffer.begin() + size)});
    }
  }

 private:
  template <class T>
  static T checked(T result) {
    if (result < 0) throw std::system_error(errno, std::generic_category());
    return result;
  }
  static sockaddr_in loopback(std::uint16_t port) {
    return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  }
  static sockaddr* generic(sockaddr_in& address) { return reinterpret_cast<sockaddr*>(&address); }

  int descriptor_;
  std::string address_;
};

// Stands between two ports, passes their datagrams on and keeps a copy of each.
struct Tap {
  struct Copy {
    std::uint16_t to_port = 0;
    Bytes bytes;
  };

  void forward() {
    for (RawSocket::Received& received : socket.receive_all()) {
      const std::uint16_t to_port = received.from_port == ports[0] ? ports[1] : ports[0];
      socket.send(to_port, received.bytes);
      copies.push_back({to_port, std::move(received.bytes)});
    }
  }

  std::array<std::uint16_t, 2> ports{};
  RawSocket socket = {};
  std::vector<Copy> copies = {};
};

}  // namespace retcon::udp_test
