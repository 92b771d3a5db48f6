#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "base/types.hpp"
#include "link/ending.hpp"
#include "link/sounding.hpp"
#include "wire/bits.hpp"

namespace retcon::core {

// Numbers and tags the packets exchanged with one machine, and measures round trip and loss.
class Link {
 public:
  static constexpr int tag_bytes = 3;
  static constexpr int header_bytes = 28;  // of IPv4 and UDP
  // What is left of a datagram once there is room for the tag, or for a cipher's in its place.
  static constexpr int max_body_bytes = RETCON_MAX_DATAGRAM_BYTES - 32;

  enum class Arrival : std::uint8_t { invalid, repeated, overtaken, newest };

  // Lets the other end time one of its packets, and see how much of the rest has arrived.
  struct Echo {
    static constexpr int sequence_bits = 12;
    static constexpr Micros hold_unit_us = 100;
    static constexpr int received_bits = 16;
    static constexpr int received_unit_bytes = 8;
    std::uint32_t sequence = 0;
    std::int64_t hold = 0;
    std::uint32_t arrival = 0;   // these two are low bits: of the clock then,
    std::uint32_t received = 0;  // and of all bytes so far, with their headers
    Strain strain = Strain::calm;
  };

  void set_nonces(std::uint64_t ours, std::uint64_t theirs);

  // Writes the next packet's number.
  void begin_packet(BitWriter& writer, Micros now_us);
  // The same, in a form that can still be read after hundreds of later packets.
  void begin_burst_packet(BitWriter& writer, Micros now_us);
  [[nodiscard]] std::int64_t sent() const { return sent_; }
  // Appends the tag, and returns the datagram's size.
  int seal(PacketBuffer& packet, int body_bytes);
  // The same for a body that goes on with an `ending`. Returns the datagram.
  std::span<const std::uint8_t> seal(PacketBuffer& packet, int start_bytes, Ending& ending);

  // Checks a packet, whose body `reader` covers, and changes nothing until `accept`.
  Arrival open(BitReader& reader, const PacketBuffer& packet, int body_bytes,
               std::int64_t& sequence) const;
  // The same, for a packet whose number is known to take one byte.
  static bool is_short(std::uint8_t first_byte) { return (first_byte & 1) != 0; }
  Arrival open_short(BitReader& reader, const PacketBuffer& packet, int body_bytes,
                     std::int64_t& sequence) const;
  void accept(std::int64_t sequence, int size, Micros now_us);

  [[nodiscard]] bool has_echo() const { return newest_ > echo_sent_; }
  // The other end should have one by now, even if no report is due.
  [[nodiscard]] bool owes_echo(Micros now_us) const { return now_us >= echo_due_us_; }
  Echo take_echo(Micros now_us);
  // Returns nothing for an echo that is stale.
  std::optional<Sounding> hear_echo(const Echo& echo, Micros now_us);
  // For the echoes to come.
  void set_strain(Strain strain) { strain_ = strain; }

  [[nodiscard]] bool measured() const { return samples_ > 0; }
  [[nodiscard]] Micros rtt_us() const { return rtt_us_; }
  [[nodiscard]] Micros jitter_us() const { return jitter_us_; }
  [[nodiscard]] float loss() const;

 private:
  // Both wrap, as only differences matter.
  struct Departure {
    std::uint32_t at_us = 0;
    std::uint32_t total_bytes = 0;
  };

  [[nodiscard]] Arrival classify(const PacketBuffer& packet, int body_bytes,
                                 std::int64_t sequence) const;
  void add_sample(Micros rtt_us);
  Departure& departure(std::int64_t sequence) {
    return departures_[static_cast<std::uint64_t>(sequence) % departures_.size()];
  }

  std::uint64_t send_key_ = 0;
  std::uint64_t receive_key_ = 0;
  std::int64_t sent_ = 0;
  std::int64_t known_received_ = 0;  // the newest of ours that was echoed
  std::uint32_t sent_bytes_ = 0;
  Strain strain_ = Strain::calm;

  // As of the last sounding.
  std::int64_t sounded_ = 0;
  Departure sounded_departure_;
  std::uint32_t sounded_received_ = 0;

  std::int64_t newest_ = 0;
  std::uint64_t seen_ = 1;  // bit n: packet newest_ - n has arrived; there is no packet 0
  Micros newest_at_us_ = 0;
  std::uint32_t received_bytes_ = 0;
  std::int64_t echo_sent_ = 0;
  Micros echo_due_us_ = 0;
  int echo_repeats_ = 0;
  bool is_wanted_soon_ = false;
  std::int64_t recent_expected_ = 0;
  std::int64_t recent_received_ = 0;

  int samples_ = 0;
  Micros rtt_us_ = 0;
  Micros jitter_us_ = 0;
  std::array<Departure, 1024> departures_{};
};

template <class Stream, class Echo>
void describe_echo(Stream& stream, Echo& echo) {
  stream.field(echo.sequence, Link::Echo::sequence_bits);
  stream.number(echo.hold);
  stream.field(echo.arrival, Sounding::clock_bits);
  stream.field(echo.received, Link::Echo::received_bits);
  stream.field(echo.strain, 2);
  stream.require(echo.hold < std::int64_t{1} << 40 && echo.strain <= Strain::congested);
}

}  // namespace retcon::core
