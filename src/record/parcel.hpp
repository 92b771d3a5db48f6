// A compressed state on its way from one machine to another, a piece to a packet.
#pragma once

#include "record/press.hpp"
#include "replicate/errand.hpp"

namespace retcon::core {

class ParcelSender {
 public:
  ParcelSender(std::uint64_t max_raw_bytes, Memory& memory) : press_(max_raw_bytes, memory) {}

  void pack(Bytes raw);
  void hear(const Errand& call);
  // The lacking pieces take turns. Returns false if there is none.
  bool write(Errand& errand);

 private:
  Press press_;
  Bytes packed_;
  std::int64_t raw_bytes_ = 0;
  std::int64_t first_lacking_ = 0;
  std::uint32_t held_ = 0;
  std::int64_t next_ = 0;
};

class ParcelReceiver {
 public:
  ParcelReceiver(std::uint64_t max_raw_bytes, Memory& memory)
      : unpress_(memory),
        packed_(memory.take<std::uint8_t>(Press::max_packed_bytes(max_raw_bytes))) {}

  void clear() { packed_bytes_ = first_lacking_ = held_ = 0; }
  // Returns whether it was new.
  bool hear(const Errand& piece);
  void write(Errand& call) const;
  [[nodiscard]] bool has_all() const {
    return packed_bytes_ > 0 && first_lacking_ * Errand::piece_bytes >= packed_bytes_;
  }
  // The reader has failed if the pieces make no sense.
  [[nodiscard]] ByteReader unpack(std::span<std::uint8_t> room) const;

 private:
  Unpress unpress_;
  std::span<std::uint8_t> packed_;
  std::int64_t raw_bytes_ = 0;
  std::int64_t packed_bytes_ = 0;
  std::int64_t first_lacking_ = 0;
  std::uint32_t held_ = 0;
};

}  // namespace retcon::core
