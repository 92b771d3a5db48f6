#pragma once

#include <algorithm>
#include <array>

#include "base/memory.hpp"
#include "base/types.hpp"
#include "schema/input_layout.hpp"

namespace retcon::core {

// One player's part of an InputTable.
class alignas(64) InputTrack {
 public:
  static constexpr int max_quiet_ticks = 255;

  // The rows before tick 0 read as zero for as long as tick 0 is held.
  [[nodiscard]] InputWord* at(Tick tick) const { return rows_ + (tick & tick_mask_) * row_words_; }
  // The first tick whose input has not arrived.
  [[nodiscard]] Tick frontier() const { return frontier_; }
  // The player is absent from its frontier on.
  [[nodiscard]] bool ended() const { return ended_; }
  // The last tick up to `tick` whose input differs from the one before it. If that is further back
  // than max_quiet_ticks, the tick that far back.
  [[nodiscard]] Tick last_change(Tick tick) const { return tick - quiet_[tick & tick_mask_]; }

 private:
  friend class InputTable;

  InputWord* rows_ = nullptr;
  std::uint8_t* quiet_ = nullptr;
  Tick row_words_ = 0;
  Tick tick_mask_ = 0;
  Tick frontier_ = 0;
  bool ended_ = false;
};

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
  [[nodiscard]] Tick capacity_ticks() const { return capacity_ticks_; }

  // The players' inputs for one tick lie side by side.
  [[nodiscard]] const InputTrack& track(int player) const { return tracks_[player]; }
  [[nodiscard]] Tick frontier(int player) const { return tracks_[player].frontier(); }
  // The first tick for which some input is missing.
  [[nodiscard]] Tick complete() const { return complete_; }

  // Adds an input, whose undeclared bytes are zero, at a frontier that is before limit().
  void append(int player, const InputWord* input);

  // Moves a frontier on to `tick`, however far. The rows that it passes hold `filler`.
  void skip_to(int player, Tick tick, const InputWord* filler);
  // Back to how it was created, for a table in which no player has ended.
  void clear();

  // The player is absent from `tick` on, which is not final and not past its frontier.
  void end(int player, Tick tick);
  [[nodiscard]] IdSet ended() const { return ended_; }
  [[nodiscard]] IdSet playing() const { return playing_; }

  // Ticks before `tick` are final, so the oldest rows may be reused.
  void set_final(Tick tick) { final_ = tick; }
  [[nodiscard]] Tick final() const { return final_; }
  [[nodiscard]] Tick limit() const { return final_ + max_ahead_ticks; }
  // Whether inputs from `tick` on can still be coded, which takes the two before them.
  [[nodiscard]] bool holds(Tick tick) const { return tick - 2 >= limit() - capacity_ticks_; }

  // The live state was stepped with the rows before `tick`.
  void set_stepped(Tick tick) { stepped_ = tick; }
  // The earliest of those rows that proved wrong, or `never`.
  [[nodiscard]] Tick first_wrong() const { return first_wrong_; }
  void clear_first_wrong() { first_wrong_ = never; }

 private:
  void find_complete();

  const InputLayout& layout_;
  int players_;
  Tick capacity_ticks_;
  IdSet playing_;
  IdSet ended_;
  Tick complete_ = 0;
  Tick final_ = 0;
  Tick stepped_ = 0;
  Tick first_wrong_ = never;
  std::array<InputTrack, RETCON_MAX_PLAYERS> tracks_{};
};

}  // namespace retcon::core
