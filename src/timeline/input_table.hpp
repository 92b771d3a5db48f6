#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "base/memory.hpp"
#include "base/types.hpp"
#include "schema/input_layout.hpp"

namespace retcon::core {

// Every player's inputs, in a ring of ticks. Each player's arrive in order and without gaps.
// Past those, a row holds the guess that was last stepped with, so the truth is compared in place.
class InputTable {
 public:
  // No machine gets this far past another's final tick, at the largest delay and prediction.
  static constexpr Tick max_ahead_ticks =
      2 * (RETCON_MAX_INPUT_DELAY_TICKS + RETCON_MAX_PREDICTION_TICKS + 1);

  // Keeps at least `backlog_ticks` of final ticks, and always as many as a peer can lack.
  InputTable(const InputLayout& layout, int players, Tick backlog_ticks, Memory& memory);

  [[nodiscard]] const InputLayout& layout() const { return layout_; }
  [[nodiscard]] int players() const { return players_; }
  [[nodiscard]] Tick capacity_ticks() const { return tick_mask_ + 1; }

  // The rows before tick 0 read as zero for as long as tick 0 is held.
  [[nodiscard]] InputWord* at(Tick tick, int player) const {
    return rows_.data() + (tick & tick_mask_) * row_words_ + player * layout_.words();
  }

  // The first tick whose input has not arrived.
  [[nodiscard]] Tick frontier(int player) const { return streams_[player].frontier; }
  // The newest tick whose input differs from the one before it, or -1.
  [[nodiscard]] Tick last_change(int player) const { return streams_[player].last_change; }
  // The first tick for which some input is missing.
  [[nodiscard]] Tick complete() const { return complete_; }

  // Adds the input at the frontier. It is ignored if the ring has no room, and is then sent again.
  void append(int player, const InputWord* input);

  // The player is absent from its frontier on.
  void end(int player);
  [[nodiscard]] IdSet ended() const { return ended_; }
  [[nodiscard]] IdSet playing() const { return IdSet::below(players_) - ended_; }

  // Ticks before `tick` are final, so the oldest rows may be reused.
  void set_final(Tick tick) { final_ = tick; }
  [[nodiscard]] Tick final() const { return final_; }
  // Whether inputs from `tick` on can still be coded, which takes the two before them.
  [[nodiscard]] bool holds(Tick tick) const {
    return tick - 2 >= final_ + max_ahead_ticks - capacity_ticks();
  }

  // The live state was stepped with the rows before `tick`.
  void set_stepped(Tick tick) { stepped_ = tick; }
  // The earliest of those rows that proved wrong, or `never`.
  [[nodiscard]] Tick first_wrong() const { return first_wrong_; }
  void clear_first_wrong() { first_wrong_ = never; }

 private:
  struct Stream {
    Tick frontier = 0;
    Tick last_change = -1;
  };

  void find_complete();

  const InputLayout& layout_;
  int players_;
  Tick row_words_;
  Tick tick_mask_;
  std::span<InputWord> rows_;
  IdSet ended_;
  Tick complete_ = 0;
  Tick final_ = 0;
  Tick stepped_ = 0;
  Tick first_wrong_ = never;
  std::array<Stream, RETCON_MAX_PLAYERS> streams_{};
};

}  // namespace retcon::core
