#pragma once

#include <array>
#include <cstdint>

#include "base/types.hpp"
#include "wire/bits.hpp"

namespace retcon::core {

// Numbers and tags the packets exchanged with one machine, and measures round trip and loss.
class Link {
 public:
  static constexpr int tag_bytes = 3;
  // What is left of a datagram once there is room for the tag, or for a cipher's in its place.
  static constexpr int max_body_bytes = RETCON_MAX_DATAGRAM_BYTES - 32;

  enum class Arrival : std::uint8_t { invalid, repeated, overtaken, newest };

  // Lets the other end time one of its packets.
  struct Echo {
    static constexpr int sequence_bits = 12;
    static constexpr Micros hold_unit_us = 100;
    std::uint32_t sequence = 0;
    std::int64_t hold = 0;
  };

  void set_nonces(std::uint64_t ours, std::uint64_t theirs);

  // Writes the next packet's number.
  void begin_packet(BitWriter& writer, Micros now_us);
  // The same, in a form that can still be read after hundreds of later packets.
  void begin_burst_packet(BitWriter& writer, Micros now_us);
  [[nodiscard]] std::int64_t sent() const { return sent_; }
  // Appends the tag, and returns the datagram's size.
  int seal(PacketBuffer& packet, int body_bytes) const;

  // Checks a packet, whose body `reader` covers, and changes nothing until `accept`.
  Arrival open(BitReader& reader, const PacketBuffer& packet, int body_bytes,
               std::int64_t& sequence) const;
  void accept(std::int64_t sequence, Micros now_us);

  [[nodiscard]] bool has_echo() const { return newest_ > echo_sent_; }
  Echo take_echo(Micros now_us);
  void hear_echo(const Echo& echo, Micros now_us);

  [[nodiscard]] bool measured() const { return samples_ > 0; }
  [[nodiscard]] Micros rtt_us() const { return rtt_us_; }
  [[nodiscard]] Micros jitter_us() const { return jitter_us_; }
  [[nodiscard]] float loss() const;

 private:
  [[gnu::noinline]] Arrival open_burst_packet(BitReader& reader, const PacketBuffer& packet,
                                              int body_bytes, std::uint64_t first_byte,
                                              std::int64_t& sequence) const;
  [[nodiscard]] Arrival classify(const PacketBuffer& packet, int body_bytes,
                                 std::int64_t sequence) const;
  void add_sample(Micros rtt_us);

  std::uint64_t send_key_ = 0;
  std::uint64_t receive_key_ = 0;
  std::int64_t sent_ = 0;
  std::int64_t known_received_ = 0;  // the newest of ours that was echoed

  std::int64_t newest_ = 0;
  std::uint64_t seen_ = 1;  // bit n: packet newest_ - n has arrived; there is no packet 0
  Micros newest_at_us_ = 0;
  std::int64_t echo_sent_ = 0;
  std::int64_t recent_expected_ = 0;
  std::int64_t recent_received_ = 0;

  int samples_ = 0;
  Micros rtt_us_ = 0;
  Micros jitter_us_ = 0;
  std::array<std::uint32_t, 1024> sent_at_us_{};  // wraps, as only differences matter
};

template <class Stream, class Echo>
void describe_echo(Stream& stream, Echo& echo) {
  stream.field(echo.sequence, Link::Echo::sequence_bits);
  stream.number(echo.hold);
  stream.require(echo.hold < std::int64_t{1} << 40);
}

}  // namespace retcon::core
