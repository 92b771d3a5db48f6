#include "batch_socket.hpp"

#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <system_error>

#include "basics.hpp"

namespace retcon::rooms {
namespace {

// A retcon_address here is a socket address with zeros after it.
static_assert(sizeof(sockaddr_in6) <= sizeof(retcon_address));

struct Headers {
  Headers(std::span<Parcel> parcels, bool whole_buffers) {
    for (std::size_t i = 0; i < parcels.size(); ++i) {
      Parcel& parcel = parcels[i];
      vectors[i] = {parcel.bytes, whole_buffers ? sizeof parcel.bytes : parcel.size};
      messages[i] = {.msg_hdr = {.msg_name = parcel.to.bytes,
                                 .msg_namelen = sizeof(sockaddr_in6),
                                 .msg_iov = &vectors[i],
                                 .msg_iovlen = 1}};
    }
  }

  std::array<iovec, BatchSocket::batch> vectors;
  std::array<mmsghdr, BatchSocket::batch> messages;
};

union SocketAddress {
  sockaddr_in6 v6;
  sockaddr_in v4;
  sockaddr any;
};

SocketAddress socket_address(const Endpoint& local) {
  SocketAddress address{};
  if (local.is_v6()) {
    address.v6 = {.sin6_family = AF_INET6, .sin6_port = htons(local.port)};
    inet_pton(AF_INET6, local.host.c_str(), &address.v6.sin6_addr);
  } else {
    address.v4 = {.sin_family = AF_INET, .sin_port = htons(local.port)};
    inet_pton(AF_INET, local.host.c_str(), &address.v4.sin_addr);
  }
  return address;
}

}  // namespace

Result<std::unique_ptr<BatchSocket>> BatchSocket::open(const Endpoint& local) {
  SocketAddress address = socket_address(local);
  const int descriptor = socket(address.any.sa_family, SOCK_DGRAM | SOCK_CLOEXEC, 0);
  const auto set = [&](int level, int name, const auto& value) {
    return setsockopt(descriptor, level, name, &value, sizeof value) == 0;
  };
  constexpr int buffer_bytes = 8 << 20;  // the system may grant less
  socklen_t size = sizeof address;
  const bool ready = descriptor >= 0 && set(SOL_SOCKET, SO_RCVBUF, buffer_bytes) &&
                     set(SOL_SOCKET, SO_SNDBUF, buffer_bytes) &&
                     set(SOL_SOCKET, SO_RCVTIMEO, timeval{.tv_usec = 100'000}) &&
                     (!local.is_v6() || set(IPPROTO_IPV6, IPV6_V6ONLY, 0)) &&
                     bind(descriptor, &address.any, size) == 0 &&
                     getsockname(descriptor, &address.any, &size) == 0;
  const std::error_code cause(errno, std::system_category());
  std::unique_ptr<BatchSocket> opened(new BatchSocket(descriptor));
  if (!ready) {
    return refusal("cannot bind " + local.text() + ": " + cause.message(), RETCON_TRANSPORT_FAILED);
  }
  opened->port_ = ntohs(local.is_v6() ? address.v6.sin6_port : address.v4.sin_port);
  return opened;
}

BatchSocket::~BatchSocket() {
  if (descriptor_ >= 0) close(descriptor_);
}

std::span<Parcel> BatchSocket::receive(std::span<Parcel, batch> parcels) const {
  for (Parcel& parcel : parcels) parcel.to = {};
  Headers headers(parcels, true);
  const int count = recvmmsg(descriptor_, headers.messages.data(), batch, MSG_WAITFORONE, nullptr);
  for (int i = 0; i < count; ++i) {
    const mmsghdr& message = headers.messages[i];
    parcels[i].size = (message.msg_hdr.msg_flags & MSG_TRUNC) != 0 ? 0 : message.msg_len;
  }
  return parcels.first(std::max(count, 0));
}

BatchSocket::Sent BatchSocket::send(std::span<Parcel> parcels) const {
  Headers headers(parcels, false);
  Sent sent;
  for (std::size_t next = 0; next < parcels.size(); ++sent.calls) {
    const int count = sendmmsg(descriptor_, &headers.messages[next],
                               static_cast<unsigned>(parcels.size() - next), MSG_DONTWAIT);
    for (int i = 0; i < count; ++i) sent.bytes += headers.messages[next + i].msg_len;
    sent.packets += std::max(count, 0);
    // One client's unreachable address must not cost the others their packets.
    next += std::max(count, 1);
  }
  return sent;
}

}  // namespace retcon::rooms
