// Carries one client's inputs to the server, and the server's word on how early they came.
//
// As between peers, each packet repeats all that is unacknowledged. But a server does not wait, so
// a client may start anywhere and skip what has become too old to use.
#pragma once

#include <array>

#include "base/prefetch.hpp"
#include "pacing/steering.hpp"
#include "replicate/input_run.hpp"
#include "timeline/guesser.hpp"

namespace retcon::core {

class InputSender {
 public:
  explicit InputSender(const InputTable& table) : table_(table) {}

  // Gives up on all before `tick`.
  void start_from(int track, Tick tick) { floors_[track] = std::max(floors_[track], tick); }
  [[nodiscard]] Tick first_unacked(int track) const {
    return std::max(acked_[track], floors_[track]);
  }
  [[nodiscard]] bool has_unacked() const;
  // The share of this client's packets that the server has lately missed, if that is much.
  [[nodiscard]] float loss() const { return loss_; }

  // With `may_skip`, inputs that outgrow the packet give up their oldest and not their newest.
  void write(BitWriter& writer, bool may_skip);
  // With this much room, `write` has enough for each player's newest input.
  [[nodiscard]] int least_room_bits() const {
    return 8 * (200 + table_.players() * (10 + 4 * static_cast<int>(table_.layout().size_bytes())));
  }
  void read_report(BitReader& reader, Tick server_tick, Steering& steering);

 private:
  // Returns the first tick left out.
  Tick write_track(BitWriter& writer, int track) const;
  void read_brief_report(BitReader& reader, Tick server_tick, Steering& steering);
  // Returns whether they are all that is unacknowledged.
  bool write_repeats(BitWriter& writer) const;

  const InputTable& table_;
  std::array<Tick, RETCON_MAX_PLAYERS> acked_{};
  std::array<Tick, RETCON_MAX_PLAYERS> floors_{};
  float loss_ = 0;
};

class InputIntake {
 public:
  // The inputs of all a server's clients. Those of one tick lie side by side, and so take few lines
  // of the cache.
  class Store {
   public:
    Store(const InputLayout& layout, int players, Memory& memory);
    // Inputs for that tick will soon come.
    void expect(Tick tick) const;

   private:
    friend class InputIntake;

    const InputLayout& layout_;
    Tick row_words_;
    Tick taken_words_ = 0;
    std::span<InputWord> rows_;
    std::span<std::uint8_t> unused_;
    std::span<InputWord> decoded_;
  };

  // A tap that is late by up to `grace_ticks` still takes effect, in the next tick.
  InputIntake(Store& store, int players, Tick grace_ticks, Memory& memory);
  InputIntake(const InputIntake&) = delete;
  void clear();

  // A packet is about to be read.
  void expect_packet() const { prefetch(this, 5 * Memory::alignment); }
  // They end the packet. `tick` is the server's next. Returns false, having failed the reader, if
  // the inputs are for a time that no honest client could have reached. Margins count only while
  // `running`.
  bool read(BitReader& reader, Tick tick, bool running);
  void write_report(BitWriter& writer, Tick tick, float loss);

  // Whether the player's own input for `tick` is here.
  [[nodiscard]] bool has(int track, Tick tick) const {
    const Gap& gap = tracks_[track].gap;
    return tick < table_.frontier(track) &&
           (tick >= gaps_end_ || tick < gap.first || tick >= gap.end);
  }
  [[nodiscard]] Tick frontier(int track) const { return table_.frontier(track); }
  // The first tick for which some player's input is missing.
  [[nodiscard]] Tick frontier() const { return table_.complete(); }
  // Writes that input, or else a guess.
  void take(int track, int player, Tick tick, const Guesser& guesser, InputWord* row);

 private:
  static constexpr int max_margins = 16;

  // Ticks that the client skipped.
  struct Gap {
    Tick first = 0;
    Tick end = 0;
  };

  struct Track {
    InputValue late_taps{};
    InputValue late_shot{};  // the newest of those inputs that taps a trigger, or zero
    Gap gap;
  };

  // Returns false, having changed nothing, unless repeats are all that is new.
  bool take_repeats(BitReader reader, Tick tick, bool running);
  [[gnu::noinline]] bool read_runs(BitReader& reader, Tick tick, bool running);
  bool read_restart(BitReader& reader, int track, Tick tick);
  [[gnu::noinline]] void write_full_report(BitWriter& writer, Tick tick, float loss);
  void note_margin(Tick ticks);
  [[gnu::noinline]] void keep_late_taps(int track, Tick first, Tick tick);
  [[gnu::noinline]] void add_late_taps(int track, InputWord* row);

  // Of the inputs just before the frontier that have not been reported on.
  int margin_count_ = 0;
  std::array<std::int16_t, max_margins> margins_{};
  // These two spare most ticks a look at `tracks_`.
  Tick gaps_end_ = 0;
  IdSet tapped_late_;
  InputTable table_;
  InputWord* decoded_;
  std::span<Track> tracks_;
  Tick grace_ticks_;
};

}  // namespace retcon::core
