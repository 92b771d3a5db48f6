// An ENet host as a transport.
#include "retcon/enet.h"

#include <enet/enet.h>

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "driver/adapter.hpp"
#include "driver/inbox.hpp"
#include "udp/ipv4.hpp"

namespace retcon::enet {
namespace {

struct DestroyHost {
  void operator()(ENetHost* host) const {
    for (ENetPeer& peer : std::span(host->peers, host->peerCount))
      enet_peer_disconnect_now(&peer, 0);
    enet_host_destroy(host);
    enet_deinitialize();
  }
};

// An ENetAddress has padding, so its bytes cannot be compared.
std::uint64_t key_of(const ENetAddress& address) {
  return std::uint64_t{address.host} << 16 | address.port;
}

ENetAddress to_enet(const udp::Ipv4& ipv4) {
  ENetAddress address{.port = ipv4.port};
  enet_address_set_host_ip(&address, ipv4.host.c_str());
  return address;
}

}  // namespace

class Adapter {
 public:
  explicit Adapter(ENetHost* host) : host_(host) {
    // Both are 32 MiB by default, and any peer could make the host allocate that.
    host->maximumPacketSize = RETCON_MAX_DATAGRAM_BYTES;
    host->maximumWaitingData = 256 << 10;
  }

  [[nodiscard]] std::uint16_t port() const { return host_->address.port; }

  retcon_address allow_dialling(const ENetAddress& address) {
    if (find_dialled(key_of(address)) == nullptr) dialled_.push_back(address);
    return driving::to_address(key_of(address));
  }

  const char* send(const retcon_address& to, std::span<const std::uint8_t> datagram) {
    const auto key = driving::from_address<std::uint64_t>(to);
    ENetPeer* peer = find_peer(key);
    if (peer == nullptr) return dial(key);
    if (peer->state != ENET_PEER_STATE_CONNECTED) return nullptr;
    ENetPacket* packet =
        enet_packet_create(datagram.data(), datagram.size(), ENET_PACKET_FLAG_UNSEQUENCED);
    if (packet == nullptr) return "out of memory";
    if (enet_peer_send(peer, 0, packet) != 0) {
      enet_packet_destroy(packet);
      return "ENet refused the packet";
    }
    enet_host_flush(host_.get());
    return nullptr;
  }

  retcon_incoming_kind receive(retcon_incoming& incoming) {
    for (int events = 0; inbox_.empty() && events < RETCON_DRIVER_MAX_READS; ++events) {
      if (!serve(0)) break;
    }
    return inbox_.take(incoming);
  }

  bool wait(std::int64_t timeout_us) {
    if (!inbox_.has_datagram()) serve(static_cast<enet_uint32>((timeout_us + 999) / 1000));
    return inbox_.has_datagram();
  }

 private:
  // Takes one event, if there is one. ENet also fails for a stranger's oversized datagram, so its
  // failures are no news.
  bool serve(enet_uint32 timeout_ms) {
    ENetEvent event{};
    if (enet_host_service(host_.get(), &event, timeout_ms) <= 0) return false;
    const retcon_address from = driving::to_address(key_of(event.peer->address));
    if (event.type == ENET_EVENT_TYPE_RECEIVE) {
      inbox_.add_datagram(from, {event.packet->data, event.packet->dataLength});
      enet_packet_destroy(event.packet);
    } else if (event.type == ENET_EVENT_TYPE_DISCONNECT) {
      inbox_.add_unreachable(from, "the connection has closed");
    } else {
      // ENet would drop packets when the round trip grows. The match has its own control.
      enet_peer_throttle_configure(event.peer, ENET_PEER_PACKET_THROTTLE_INTERVAL,
                                   ENET_PEER_PACKET_THROTTLE_SCALE, 0);
    }
    return true;
  }

  // An address may have several connections: if both ends dialled, or until a dead one times out.
  [[nodiscard]] ENetPeer* find_peer(std::uint64_t key) const {
    const auto rank = [&](const ENetPeer& peer) {
      const enet_uint32 silence_ms = host_->serviceTime - peer.lastReceiveTime;
      return std::pair(peer.state != ENET_PEER_STATE_CONNECTED, silence_ms);
    };
    ENetPeer* best = nullptr;
    for (ENetPeer& peer : std::span(host_->peers, host_->peerCount)) {
      if (peer.state == ENET_PEER_STATE_DISCONNECTED || key_of(peer.address) != key) continue;
      if (best == nullptr || rank(peer) < rank(*best)) best = &peer;
    }
    return best;
  }

  [[nodiscard]] const ENetAddress* find_dialled(std::uint64_t key) const {
    const auto found = std::find_if(dialled_.begin(), dialled_.end(),
                                    [&](const ENetAddress& each) { return key_of(each) == key; });
    return found != dialled_.end() ? &*found : nullptr;
  }

  const char* dial(std::uint64_t key) {
    const ENetAddress* address = find_dialled(key);
    if (address == nullptr) return nullptr;  // it dialled this host, and may again
    ENetPeer* peer = enet_host_connect(host_.get(), address, 1, 0);
    if (peer == nullptr) return "all of max_peers are in use";
    // Each retry waits twice as long, so start afresh rather than keep a late peer waiting.
    enet_peer_timeout(peer, 0, 0, 5000);
    enet_host_flush(host_.get());
    return nullptr;
  }

  std::unique_ptr<ENetHost, DestroyHost> host_;
  std::vector<ENetAddress> dialled_;
  driving::Inbox inbox_;
};

}  // namespace retcon::enet

// NOLINTNEXTLINE(readability-identifier-naming): the C API names it.
struct retcon_enet : retcon::enet::Adapter {
  using Adapter::Adapter;
  retcon_driver* driver = nullptr;
};

retcon_status retcon_enet_open(const char* address, int32_t max_peers, retcon_enet** enet,
                               retcon_error* error) {
  using namespace retcon::driving;
  if (enet != nullptr) *enet = nullptr;
  if (address == nullptr || enet == nullptr)
    return fail(error, "address and enet must not be NULL");
  if (max_peers < 1 || max_peers > RETCON_MAX_CLIENTS) {
    return fail(error, "max_peers must be from 1 to 1024");
  }
  return guarded(error, [&]() -> retcon::Result<> {
    const auto local = retcon::udp::resolve_local_ipv4(address).map(retcon::enet::to_enet);
    if (!local) return tl::make_unexpected(local.error());
    if (enet_initialize() != 0) return refusal("cannot start ENet", RETCON_TRANSPORT_FAILED);
    ENetHost* host = enet_host_create(&*local, max_peers, 1, 0, 0);
    if (host != nullptr) return drive(std::make_unique<retcon_enet>(host), *enet);
    enet_deinitialize();
    return refusal("cannot listen on " + std::string(address), RETCON_TRANSPORT_FAILED);
  });
}

retcon_driver* retcon_enet_driver(retcon_enet* enet) {
  return enet != nullptr ? enet->driver : nullptr;
}

uint16_t retcon_enet_port(const retcon_enet* enet) { return enet != nullptr ? enet->port() : 0; }

retcon_status retcon_enet_add_peer(retcon_enet* enet, retcon_machine machine, const char* address,
                                   retcon_error* error) {
  using namespace retcon::driving;
  if (enet == nullptr || address == nullptr)
    return fail(error, "enet and address must not be NULL");
  return guarded(error, [&] {
    return retcon::udp::resolve_peer_ipv4(address).and_then([&](const retcon::udp::Ipv4& peer) {
      return add_peer(enet->driver, machine, enet->allow_dialling(retcon::enet::to_enet(peer)));
    });
  });
}
