#include "socket.hpp"

#include <array>
#include <asio/bind_allocator.hpp>
#include <asio/ip/v6_only.hpp>
#include <cstddef>
#include <cstring>
#include <memory_resource>

#ifdef __linux__
#include <linux/errqueue.h>
#endif

namespace retcon::udp {
namespace {

// Room for a packet to or from every client at once, and for what a frozen machine is sent
// meanwhile. The system may grant less.
constexpr int buffer_bytes = 4 << 20;

}  // namespace

Socket::Socket(const Endpoint& local) : socket_(context_, local.protocol()) {
  if (local.address().is_v6()) socket_.set_option(asio::ip::v6_only(false));
  socket_.set_option(asio::socket_base::receive_buffer_size(buffer_bytes));
  socket_.set_option(asio::socket_base::send_buffer_size(buffer_bytes));
  socket_.non_blocking(true);
  socket_.bind(local);
  local_ = socket_.local_endpoint();
  ask_for_bounces();
}

asio::error_code Socket::send(std::span<const std::uint8_t> datagram, const Endpoint& to) {
  Endpoint target = to;
  if (to.protocol() != local_.protocol()) {
    target.address(asio::ip::make_address_v6(asio::ip::v4_mapped, to.address().to_v4()));
  }
  asio::error_code failed;
  socket_.send_to(asio::buffer(datagram.data(), datagram.size()), target, 0, failed);
  return failed;
}

tl::expected<std::size_t, asio::error_code> Socket::receive(std::span<std::uint8_t> into,
                                                            Endpoint& from) {
  asio::error_code failed;
  const std::size_t size =
      socket_.receive_from(asio::buffer(into.data(), into.size()), from, 0, failed);
  if (failed) return tl::make_unexpected(failed);
  from = unmapped(from);
  return size;
}

bool Socket::wait(std::chrono::steady_clock::time_point deadline) {
  // Asio would otherwise take both operations from the heap, at every tick.
  std::array<std::byte, 1024> arena;
  std::pmr::monotonic_buffer_resource memory(arena.data(), arena.size());
  const std::pmr::polymorphic_allocator<> allocator(&memory);

  bool readable = false;
  timer_.expires_at(deadline);
  timer_.async_wait(asio::bind_allocator(allocator, [&](asio::error_code) { socket_.cancel(); }));
  socket_.async_wait(asio::socket_base::wait_read,
                     asio::bind_allocator(allocator, [&](asio::error_code failed) {
                       readable = !failed;
                       timer_.cancel();
                     }));
  context_.restart();
  context_.run();
  return readable;
}

#ifdef __linux__

// An unconnected socket hears of no ICMP error without this. A dual-stack one needs both options.
void Socket::ask_for_bounces() {
  const auto enable = [&](int level, int name) {
    const int on = 1;
    if (setsockopt(socket_.native_handle(), level, name, &on, sizeof on) != 0) {
      throw asio::system_error(errno, asio::system_category());
    }
  };
  enable(IPPROTO_IP, IP_RECVERR);
  if (local_.address().is_v6()) enable(IPPROTO_IPV6, IPV6_RECVERR);
}

std::optional<Socket::Bounce> Socket::take_bounce() {
  Endpoint destination;
  // The one control message holds the error, then the address of whoever raised it.
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(sock_extended_err) + sizeof(sockaddr_in6))>
      control{};
  msghdr message{};
  message.msg_name = destination.data();
  message.msg_namelen = static_cast<socklen_t>(destination.capacity());
  message.msg_control = control.data();
  message.msg_controllen = control.size();
  if (recvmsg(socket_.native_handle(), &message, MSG_ERRQUEUE) < 0) return std::nullopt;

  sock_extended_err error{};
  std::memcpy(&error, CMSG_DATA(reinterpret_cast<cmsghdr*>(control.data())), sizeof error);
  return Bounce{unmapped(destination), {static_cast<int>(error.ee_errno), asio::system_category()}};
}

#else

void Socket::ask_for_bounces() {}
std::optional<Socket::Bounce> Socket::take_bounce() { return std::nullopt; }

#endif

}  // namespace retcon::udp
