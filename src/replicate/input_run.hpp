// A run: consecutive inputs of one player, as a packet carries them.
#pragma once

#include <array>
#include <span>

#include "base/memory.hpp"
#include "replicate/input_codec.hpp"

namespace retcon::core {

// A tick that the reader knows to within this many is sent as its low bits.
inline constexpr int near_bits = 5;
inline constexpr Tick near_ticks = Tick{1} << near_bits;

// Writes `first`, in short if `is_near`, and the inputs from there towards `limit`: as many as fit
// in the packet's room divided by `sharers`, but at least one if there is room at all. Returns the
// first tick left out. A run stops at an absence, and passes over one that it starts in.
Tick write_run(BitWriter& writer, const InputTable& table, int player, Tick first, Tick limit,
               bool is_near, int sharers);

// The runs of one packet, decoded but not yet believed.
class Delivery {
 public:
  // Whose the senders may tell of. That of a player who has ended brings it back.
  enum class Absences : std::uint8_t { none, of_the_playing, of_anyone };

  Delivery(InputTable& table, Absences absences, Memory& memory);
  // Without absences. `scratch` has room for the longest run of each player.
  Delivery(InputTable& table, InputWord* scratch);

  void clear() { count_ = gap_count_ = 0; }
  // At most once per player. Returns the run's first tick.
  Tick read_run(BitReader& reader, int player);
  // The player of the run just read is absent after it.
  void mark_end() { runs_[count_ - 1].ends = true; }
  // Appends what is new to the table. Returns how many inputs were for final ticks.
  std::int64_t apply();

  [[nodiscard]] const InputTable& table() const { return table_; }

 private:
  struct Run {
    InputWord* decoded;
    Tick first;
    Tick end;
    int player;
    bool varies;
    bool ends;
  };

  struct Absence {
    int player;
    Tick end;
  };

  [[gnu::noinline]] Tick read_far_run(BitReader& reader, int player);
  Tick read_among_gaps(BitReader& reader, int player, Tick gap_first);
  // Reads the inputs that follow a header, against those before them in `track`.
  void add_run(BitReader& reader, int player, const InputTrack& track, Tick first, int count,
               bool is_sound);
  [[gnu::noinline]] std::int64_t apply_all();
  std::int64_t apply(const Run& run);
  void append(const Run& run);
  [[gnu::noinline]] void check_ranges(BitReader& reader, const Run& run) const;
  void apply_gaps();

  InputTable& table_;
  Absences absences_;
  int count_ = 0;
  int gap_count_ = 0;
  std::array<Run, RETCON_MAX_PLAYERS> runs_{};
  std::array<Absence, RETCON_MAX_PLAYERS> gaps_{};
};

}  // namespace retcon::core
