#pragma once

#include <array>
#include <span>

#include "replicate/input_run.hpp"

namespace retcon::core {

// Carries players' inputs over one link, each in one direction. Each packet repeats all that is
// unacknowledged, oldest first, so a lost packet costs no round trip.
class InputStreams {
 public:
  // Only a relay or a spectator's source may say that a player has ended.
  enum class Ends : std::uint8_t { neither, sent, received };

  void route(IdSet outgoing, IdSet incoming, Ends ends);

  // The other end has all that this one sends, up to `tick`.
  void resume_at(Tick tick) {
    for (Stream& stream : std::span(outgoing_).first(shape_.outgoing)) stream.acked = tick;
    for (Stream& stream : std::span(incoming_).first(shape_.incoming)) stream.acked = 0;
  }

  // Sends nothing of `horizon` or later, which must never move back.
  void write(BitWriter& writer, const InputTable& table, Tick horizon) const;
  // Only for the newest packet so far: ticks are cut short on that understanding.
  void read(BitReader& reader, Delivery& delivery);
  // Believes the acknowledgements that were last read.
  void accept();

  // The first tick of which the other end lacks some input.
  [[nodiscard]] Tick delivered(const InputTable& table) const;
  // While this machine is joining, the other end acknowledges the ticks that it is absent from.
  void set_joining(bool joining) { is_joining_ = joining; }
  [[nodiscard]] Tick furthest_ack() const;
  // The most ticks of one player's input that the other end has not acknowledged.
  [[nodiscard]] Tick unacknowledged(const InputTable& table) const;
  // Grows whenever there is something new to send.
  [[nodiscard]] Tick volume(const InputTable& table) const;

 private:
  struct Stream {
    // The newest acknowledgement that the stream's sender is known to have. Its end counts as one
    // more tick.
    Tick acked;
    Tick heard;
    int player;
  };

  struct Shape {
    bool operator==(const Shape&) const = default;

    std::size_t outgoing;
    std::size_t incoming;
    Ends ends;
  };
  // Between two peers with a player each. The same code is compiled once more for this shape and a
  // near acknowledgement, which need no loop and put each field at a known bit.
  static constexpr Shape pair{1, 1, Ends::neither};

  void write_as(const Shape& shape, BitWriter& writer, const InputTable& table, Tick horizon) const;
  void read_as(const Shape& shape, BitReader& reader, Delivery& delivery);
  void accept_as(const Shape& shape);
  [[gnu::noinline]] void write_any(BitWriter& writer, const InputTable& table, Tick horizon) const;
  [[gnu::noinline]] void read_any(BitReader& reader, Delivery& delivery);

  [[nodiscard]] std::span<const Stream> outgoing() const {
    return {outgoing_.data(), shape_.outgoing};
  }

  Shape shape_{};
  bool is_pair_ = false;
  bool is_joining_ = false;
  std::array<Stream, RETCON_MAX_PLAYERS> outgoing_{};
  std::array<Stream, RETCON_MAX_PLAYERS> incoming_{};
};

}  // namespace retcon::core
