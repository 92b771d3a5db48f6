// A run: consecutive inputs of one player, as a packet carries them.
#pragma once

#include <array>
#include <span>

#include "base/memory.hpp"
#include "replicate/input_codec.hpp"

namespace retcon::core {

// Writes the inputs from `first` towards `limit`: as many as fit in the packet's room divided by
// `sharers`, but at least one if there is room at all. Returns the first tick left out.
Tick write_run(BitWriter& writer, const InputTable& table, int player, Tick first, Tick limit,
               int sharers);

// The runs of one packet, decoded but not yet believed.
class Delivery {
 public:
  Delivery(InputTable& table, Memory& memory);

  void clear() { count_ = 0; }
  // At most once per player.
  void read_run(BitReader& reader, int player, Tick first);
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

  InputTable& table_;
  int count_ = 0;
  std::array<Run, RETCON_MAX_PLAYERS> runs_{};
};

}  // namespace retcon::core
