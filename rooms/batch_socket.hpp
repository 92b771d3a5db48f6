// A UDP socket that moves many datagrams in one call, and that threads may share.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "retcon/rooms/endpoint.hpp"
#include "retcon/secure.h"

namespace retcon::rooms {

using Parcel = retcon_packet;  // of one that arrives, `to` is where it came from

class BatchSocket {
 public:
  static constexpr std::size_t batch = 64;

  struct Sent {
    std::int64_t packets = 0;
    std::int64_t bytes = 0;
    std::int64_t calls = 0;
  };

  static Result<std::unique_ptr<BatchSocket>> open(const Endpoint& local);
  BatchSocket(const BatchSocket&) = delete;
  BatchSocket& operator=(const BatchSocket&) = delete;
  ~BatchSocket();

  [[nodiscard]] std::uint16_t port() const { return port_; }

  // Waits up to a tenth of a second for the first, and returns those that it has filled. One that
  // was too large is left empty.
  [[nodiscard]] std::span<Parcel> receive(std::span<Parcel, batch> parcels) const;
  // At most a batch. It never blocks: what the system refuses is lost.
  [[nodiscard]] Sent send(std::span<Parcel> parcels) const;

 private:
  explicit BatchSocket(int descriptor) : descriptor_(descriptor) {}

  int descriptor_;
  std::uint16_t port_ = 0;
};

}  // namespace retcon::rooms
