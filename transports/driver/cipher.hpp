// What a driver needs of encryption. It is abstract so that the driver links without libsodium.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "retcon/address.h"
#include "retcon/result.hpp"

namespace retcon::driving {

// Both point into whoever made it, and last until their next call.
struct Packet {
  const retcon_address* to;
  std::span<const std::uint8_t> bytes;
};

class Cipher {
 public:
  struct Opened {
    retcon_machine machine = RETCON_NO_MACHINE;
    // For the match. If it is empty, `machine` has proved that it is at the sender's address.
    std::span<const std::uint8_t> datagram;
    std::optional<Packet> reply;
    bool refused = false;
    bool expired = false;  // the token that opened its session has
  };

  virtual ~Cipher() = default;

  virtual Result<> connect(retcon_machine machine, const retcon_address& address) = 0;
  virtual void set_time(std::int64_t match_now_us) = 0;
  virtual std::optional<Packet> seal(retcon_machine to, std::span<const std::uint8_t> datagram) = 0;
  virtual Opened open(const retcon_address& from, std::span<const std::uint8_t> packet) = 0;
  [[nodiscard]] virtual std::size_t added_bytes() const = 0;
};

}  // namespace retcon::driving
