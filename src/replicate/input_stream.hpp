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
    for (Stream& stream : std::span(streams_.data(), count_))
      stream.acked = stream.heard = stream.sharers > 0 ? tick : 0;
  }

  // Sends nothing of `horizon` or later, which must never move back.
  void write(BitWriter& writer, const InputTable& table, Tick horizon) const;
  // Only for the newest packet so far: ticks are cut short on that understanding.
  void read(BitReader& reader, Delivery& delivery);
  // Believes the acknowledgements that were last read.
  void accept() {
    for (Stream& stream : std::span(streams_.data(), count_)) stream.acked = stream.heard;
  }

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
    std::uint8_t sharers;  // outgoing streams from this one on; 0 if this one is incoming
    bool can_end;
  };

  [[gnu::noinline]] static void write_with_end(BitWriter& writer, const InputTable& table,
                                               const Stream& stream, Tick horizon);

  [[nodiscard]] std::span<const Stream> streams() const { return {streams_.data(), count_}; }

  std::size_t count_ = 0;
  bool is_joining_ = false;
  std::array<Stream, RETCON_MAX_PLAYERS> streams_{};
};

}  // namespace retcon::core
