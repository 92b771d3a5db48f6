// Sights, shots and receipts as bytes. A sight or a shot stays in that form until it is used, which
// keeps it small and lets a packet carry it unread.
#pragma once

#include <array>
#include <optional>
#include <span>

#include "retcon/hits.h"
#include "view/sight.hpp"
#include "wire/bits.hpp"

namespace retcon::core {

template <std::size_t Capacity>
struct Slip {
  static constexpr int size_bits = width_of(Capacity);
  static constexpr std::size_t capacity = Capacity;

  [[nodiscard]] int bits() const { return size_bits + 8 * size; }
  [[nodiscard]] std::span<const std::uint8_t> data() const { return std::span(bytes).first(size); }

  std::uint8_t size = 0;
  std::array<std::uint8_t, Capacity> bytes;
};
using SightSlip = Slip<110>;
using ShotSlip = Slip<255>;
using ReceiptSlip = Slip<255>;

template <class Stream, class AnySlip>
void describe_slip(Stream& stream, AnySlip& slip) {
  stream.field(slip.size, slip.size_bits);
  stream.require(slip.size <= slip.capacity);
  for (std::size_t i = 0; i < slip.size && i < slip.capacity; ++i) stream.field(slip.bytes[i], 8);
}

// What a client says that it saw, and when by its own clock.
struct Testimony {
  std::int64_t fired_ms = 0;
  Sight sight;
};

// A receipt that answers a shot also acknowledges it.
struct SentReceipt {
  bool answers_shot = false;
  retcon_receipt receipt{};
};

class SlipCodec {
 public:
  // What does not fit is left out, the least important first.
  SightSlip write(const Testimony& testimony);
  ShotSlip write(const Testimony& testimony, const retcon_query& query);
  ReceiptSlip write(const SentReceipt& sent);

  // Each returns false if the bytes are malformed.
  bool read(const SightSlip& slip, Testimony& testimony);
  bool read(const ShotSlip& slip, Testimony& testimony, retcon_query& query);
  bool read(std::span<const std::uint8_t> bytes, SentReceipt& sent);

 private:
  BitWriter write_testimony(const Testimony& testimony);
  template <class AnySlip>
  AnySlip finish(BitWriter& writer);
  BitReader open(std::span<const std::uint8_t> bytes);

  PacketBuffer buffer_{};
};

}  // namespace retcon::core
