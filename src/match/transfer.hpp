#pragma once

#include "record/key_frame.hpp"
#include "record/parcel.hpp"
#include "replicate/packet.hpp"
#include "timeline/hash_log.hpp"

namespace retcon::core {

// Gives this machine's final state to one that calls for it, and calls for another's.
class Transfer {
 public:
  // What goes with a state, so that its receiver can go on from there.
  struct Handover {
    struct Track {
      bool ended;
      Tick present_end;  // these two if it has ended
      Tick frontier;
      std::array<InputValue, 2> last_inputs;  // which the next are coded against
    };

    Tick tick;
    std::uint64_t chain;
    std::uint64_t hash;
    Standing standing;
    std::array<Track, RETCON_MAX_PLAYERS> tracks;
  };

  Transfer(const Schema& schema, const Catalogue& catalogue, const Seating& seating,
           const InputTable& inputs, History& history, std::size_t opaque_capacity, Memory& memory);

  // `head` is the newest state that has been made.
  void hear(Machine from, const Errand& errand, Tick head, Micros now_us);
  // It has nothing to write to anyone.
  [[nodiscard]] bool is_idle(Micros now_us) const { return !is_calling() && !is_called(now_us); }
  // For a packet to `to`, or with RETCON_SERVER to anyone. No state after `settled` is given out.
  bool write(Machine to, Tick settled, Micros now_us, Errand& errand);

  // ---- Giving ----
  // A caller waits, and that state would do for it.
  [[nodiscard]] bool wants(Tick tick) const { return tick >= wanted_from_; }
  // For the newest final state. It does nothing while some player is coming or going.
  void capture(const HashLog& hashes, const Standing& standing, bool is_live);

  // ---- Taking ----
  void call(Machine donor, std::uint32_t attempt, Micros now_us);
  void cancel() { donor_ = RETCON_NO_MACHINE; }
  // RETCON_NO_MACHINE unless a state is on its way, or waits to be loaded.
  [[nodiscard]] Machine donor() const { return is_loaded_ ? RETCON_NO_MACHINE : donor_; }
  [[nodiscard]] Micros progress_us() const { return progress_us_; }
  [[nodiscard]] bool has_arrived() const {
    return donor() != RETCON_NO_MACHINE && receiver_.has_all();
  }
  // Returns null if what has arrived makes no sense.
  const Handover* open();
  // Straight after `open`. As read_key_frame.
  const retcon_save* load();
  [[nodiscard]] const Handover& handover() const { return handover_; }

 private:
  template <class Stream>
  void describe(Stream& stream, Handover& handover) const;
  [[nodiscard]] bool is_calling() const {
    return donor_ != RETCON_NO_MACHINE && (owes_call_ || !receiver_.has_all());
  }
  [[nodiscard]] bool is_called(Micros now_us) const;
  void hear_call(Machine from, const Errand& call, Tick head, Micros now_us);

  const Schema& schema_;
  const Seating& seating_;
  const InputTable& inputs_;
  History& history_;
  std::size_t opaque_capacity_;
  Image image_;
  std::span<std::uint8_t> raw_;

  ParcelSender sender_;
  Machine caller_ = RETCON_NO_MACHINE;
  std::uint32_t callers_attempt_ = 0;
  Micros called_us_ = -never;
  Tick wanted_from_ = never;
  Tick captured_ = never;

  ParcelReceiver receiver_;
  Machine donor_ = RETCON_NO_MACHINE;
  std::uint32_t attempt_ = 0;
  Micros progress_us_ = 0;
  bool owes_call_ = false;
  bool is_open_ = false;  // `raw_` holds what has arrived, and not a state to give
  bool is_loaded_ = false;
  bool calls_next_ = false;
  ByteReader opened_;
  Handover handover_{};
};

}  // namespace retcon::core
