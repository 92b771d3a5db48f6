#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <span>
#include <utility>

#include "base/memory.hpp"
#include "base/types.hpp"
#include "schema/input_layout.hpp"
#include "schema/schema.hpp"

namespace retcon::core {

// One player's part of an InputTable.
class alignas(64) InputTrack {
 public:
  static constexpr int max_quiet_ticks = 255;

  // The rows before tick 0 read as zero for as long as tick 0 is held.
  [[nodiscard]] InputWord* at(Tick tick) const {
    return reinterpret_cast<InputWord*>(rows_ + (tick & tick_mask_) * row_bytes_);
  }
  // The first tick whose input has not arrived.
  [[nodiscard]] Tick frontier() const { return frontier_; }
  // The player is absent from its frontier on.
  [[nodiscard]] bool ended() const { return ended_; }
  // The last tick up to `tick` whose input differs from the one before it. If that is further back
  // than max_quiet_ticks, the tick that far back.
  [[nodiscard]] Tick last_change(Tick tick) const { return tick - quiet_[tick & tick_mask_]; }

  // Whether any input from `first` up to `end`, at most max_quiet_ticks, is such a change.
  [[nodiscard]] bool varies(Tick first, Tick end) const { return last_change(end - 1) >= first; }

  // Past the frontier, this is a guess unless the player has ended.
  [[nodiscard]] bool is_present(Tick tick) const {
    return (tick < frontier_ || !ended_) && gap_at(std::min(tick, frontier_ - 1)) == nullptr;
  }
  // The tick after the last for which there is an input.
  [[nodiscard]] Tick present_end() const { return is_in_gap() ? gaps_[0].first : frontier_; }
  // The end of the newest absence that the frontier has passed, or -1.
  [[nodiscard]] Tick last_return() const { return gaps_[0].end; }
  [[nodiscard]] bool is_in_gap() const { return gaps_[0].end == frontier_; }

  // Ticks before the frontier in which the player is absent. Their inputs are zero.
  struct Gap {
    Tick first = -1;
    Tick end = -1;
  };
  // Null if there is none.
  [[nodiscard]] const Gap* gap_at(Tick tick) const {
    for (const Gap& gap : gaps_) {
      if (tick >= gap.end) break;
      if (tick >= gap.first) return &gap;
    }
    return nullptr;
  }
  // The first that starts after `tick`, or one that starts at `never`.
  [[nodiscard]] Gap next_gap(Tick tick) const;
  // Stands for a track that has nothing but zeros before `frontier`.
  static InputTrack blank(InputValue& zeros, Tick frontier);

 private:
  friend class InputTable;

  std::byte* rows_ = nullptr;
  std::uint8_t* quiet_ = nullptr;
  Tick row_bytes_ = 0;
  Tick tick_mask_ = 0;
  Tick frontier_ = 0;
  bool ended_ = false;
  std::array<Gap, 8> gaps_;  // the newest first
  Tick forgotten_ = 0;       // the end of the newest that has made room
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
  // In rows that it shares with others, of capacity_for(0) ticks. Nothing can be sent from it, as
  // its players all note their changes in the same `quiet` bytes.
  struct Shared {
    InputWord* rows;
    Tick row_words;
    std::uint8_t* quiet;
  };
  InputTable(const InputLayout& layout, int players, Shared shared);
  static constexpr Tick capacity_for(Tick backlog_ticks) {
    return static_cast<Tick>(std::bit_ceil<std::uint64_t>(max_ahead_ticks + backlog_ticks + 2));
  }

  [[nodiscard]] const InputLayout& layout() const { return layout_; }
  [[nodiscard]] int players() const { return players_; }
  [[nodiscard]] Tick capacity_ticks() const { return capacity_ticks_; }

  // Whether that is within the game's ranges, as whatever an honest machine sends is.
  [[nodiscard]] bool admits(const InputWord* input) const;
  [[nodiscard]] bool has_ranges() const { return !ranged_.empty(); }
  void set_ranges(const Schema::Type& input) {
    if (input.settles) ranged_ = input.fields;
  }

  // The players' inputs for one tick lie side by side.
  [[nodiscard]] const InputTrack& track(int player) const { return tracks_[player]; }
  [[nodiscard]] std::span<const InputTrack> tracks() const {
    return {tracks_.data(), static_cast<std::size_t>(players_)};
  }
  [[nodiscard]] Tick frontier(int player) const { return tracks_[player].frontier(); }
  // The first tick for which some input is missing.
  [[nodiscard]] Tick complete() const { return complete_; }

  // Adds an input, whose undeclared bytes are zero, at a frontier that is before limit().
  void append(int player, const InputWord* input);

  // Moves a frontier on to `tick`, however far. The rows that it passes hold `filler`.
  void skip_to(int player, Tick tick, const InputWord* filler);
  // Back to how it was created, for a table in which no player has ended.
  void clear();

  // The player is absent from its frontier up to `end`, which is within limit(), and may then come
  // back. It does nothing unless `can_excuse`.
  void excuse(int player, Tick end);
  // A gap is at least two ticks, so that the input after it is coded against zeros.
  [[nodiscard]] bool can_excuse(int player, Tick end) const;
  // Its next input ends an absence that was guessed to last.
  void note_return(int player) { doubt(frontier(player)); }
  // Whether any player has ever been absent.
  [[nodiscard]] bool has_absences() const { return has_absences_; }
  // The players who have been let in again since the last call.
  IdSet take_returned() { return std::exchange(returned_, {}); }

  // Starts afresh at `tick`. Then begin each player with one of the next two.
  void restart(Tick tick);
  void begin_after(int player, const std::array<InputValue, 2>& last_inputs);
  void begin_ended(int player, Tick present_end, Tick frontier);
  // No tick from `tick` on is complete, as another machine may yet bring a player into it.
  void set_ceiling(Tick tick) {
    ceiling_ = tick;
    if (!playing_.empty()) find_complete();
  }

  // For a new relay, which has every input before `tick`. Forgets the rest, but of the `kept`
  // players. Each player is absent from its entry in `ends`, which is `never` or not past `tick`.
  void cut(Tick tick, std::span<const Tick> ends, IdSet kept);
  // From a table of the same shape.
  void copy(const InputTable& other);

  // The player is absent from `tick` on, which is not past its frontier, nor final unless it was
  // absent anyway.
  void end(int player, Tick tick);
  [[nodiscard]] IdSet ended() const { return ended_; }
  [[nodiscard]] IdSet playing() const { return playing_; }

  // Ticks before `tick` are final, so the oldest rows may be reused.
  void set_final(Tick tick) { final_ = tick; }
  [[nodiscard]] Tick final() const { return final_; }
  [[nodiscard]] Tick limit() const { return final_ + max_ahead_ticks; }
  // Whether inputs from `tick` on can still be coded, which takes the two before them.
  [[nodiscard]] bool holds(Tick tick) const {
    return tick - 2 >= limit() - capacity_ticks_ && tick >= floor_;
  }
  // The first tick whose input it takes to send that player from `tick` on, or -1 if that is lost.
  [[nodiscard]] Tick first_needed(int player, Tick tick) const {
    const InputTrack& track = tracks_[player];
    if (tick < track.forgotten_) return -1;
    const InputTrack::Gap* gap = track.gap_at(tick);
    return gap != nullptr ? gap->end : tick;
  }

  // The live state was stepped with the rows before `tick`.
  void set_stepped(Tick tick) { stepped_ = tick; }
  // The earliest of those rows that proved wrong, or `never`.
  [[nodiscard]] Tick first_wrong() const { return first_wrong_; }
  void clear_first_wrong() { first_wrong_ = never; }

 private:
  void find_complete();
  void doubt(Tick tick) {
    if (tick < stepped_) first_wrong_ = std::min(first_wrong_, tick);
  }

  const InputLayout& layout_;
  int players_;
  Tick capacity_ticks_;
  IdSet playing_;
  IdSet ended_;
  IdSet returned_;
  bool has_absences_ = false;
  Tick floor_ = 0;
  Tick ceiling_ = never;
  Tick complete_ = 0;
  Tick final_ = 0;
  Tick stepped_ = 0;
  Tick first_wrong_ = never;
  std::array<InputTrack, RETCON_MAX_PLAYERS> tracks_{};
  std::span<const Schema::Field> ranged_;
};

}  // namespace retcon::core
