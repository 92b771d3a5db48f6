// Carries players' inputs over one link. Each packet repeats all that is unacknowledged, oldest
// first, so a lost packet costs no round trip.
#pragma once

#include <array>
#include <span>

#include "base/memory.hpp"
#include "replicate/input_codec.hpp"

namespace retcon::core {

// The inputs and acknowledgements of one packet, decoded but not yet believed.
class Delivery {
 public:
  Delivery(InputTable& table, Memory& memory);

  void clear() { players_ = {}; }
  // Reads what write_run wrote.
  void read_run(BitReader& reader, int player, Tick first, bool may_end);
  // Appends what is new to the table. Returns how many inputs were for final ticks.
  std::int64_t apply();

 private:
  friend class InputStreams;

  struct Run {
    Tick first;
    int count;
    bool varies;
    bool ends;
  };

  [[nodiscard]] InputWord* rows(int player) const {
    return rows_.data() + player * max_run_ticks * table_.layout().words();
  }

  InputTable& table_;
  std::span<InputWord> rows_;
  IdSet players_;
  std::array<Run, RETCON_MAX_PLAYERS> runs_{};
  std::array<Tick, RETCON_MAX_PLAYERS> acks_{};
};

// Writes the inputs from `first` towards `limit`: as many as fit in `budget_bits`, but at least
// one if the packet has room. `ends` says that the player is absent from `limit` on.
void write_run(BitWriter& writer, const InputTable& table, int player, Tick first, Tick limit,
               bool ends, int budget_bits);

class InputStreams {
 public:
  // Only a relay or a spectator's source may say that a player has ended.
  enum class Ends : std::uint8_t { neither, sent, received };

  void route(IdSet outgoing, IdSet incoming, Ends ends) {
    outgoing_ = outgoing;
    outgoing_count_ = outgoing.size();
    incoming_ = incoming;
    ends_ = ends;
  }

  // Sends nothing of `horizon` or later, which must never move back.
  void write(BitWriter& writer, const InputTable& table, Tick horizon) const;
  // Only for the newest packet so far: ticks are cut short on that understanding.
  void read(BitReader& reader, Delivery& delivery) const;
  void accept(const Delivery& delivery);

  // The first tick of which the other end lacks some input.
  [[nodiscard]] Tick delivered(const InputTable& table) const;
  // Grows whenever there is something new to send.
  [[nodiscard]] Tick volume(const InputTable& table) const;

 private:
  IdSet outgoing_;
  IdSet incoming_;
  int outgoing_count_ = 0;
  Ends ends_ = Ends::neither;
  // Per player, the newest acknowledgement that the sender is known to have. A stream's end counts
  // as one more tick.
  std::array<Tick, RETCON_MAX_PLAYERS> acked_{};
};

}  // namespace retcon::core
