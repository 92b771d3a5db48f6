// Pairs what one player saw at each pull of the beam's trigger with the receipt that comes later.
#pragma once

#include <array>
#include <deque>
#include <functional>
#include <map>
#include <optional>

#include "arena/arena.hpp"
#include "arena/state.hpp"
#include "retcon/match.hpp"

namespace arena {

struct JudgedShot {
  Sight sight;
  retcon::Receipt expected;  // what the shooter's picture said
  retcon::Receipt receipt;
  std::optional<Tank> seen;  // the receipt's subject, if that picture had it
  double judged_seconds = 0;
  bool too_late = false;  // it was on a tank that had been destroyed by then

  // How far the pose tested is from the pose seen.
  [[nodiscard]] std::optional<double> gap_metres() const {
    if (!seen) return {};
    return retcon::length(receipt.tested.position - spatial(seen->position));
  }
};

struct ShotTally {
  int fired = 0;
  int on_target = 0;  // in the shooter's picture
  int hit = 0;        // of those on target, and on that tank
  int shielded = 0;   // likewise
  int too_late = 0;   // likewise
  int refused = 0;
  double widest_gap_metres = 0;
};

class ShotLog {
 public:
  static constexpr std::size_t kept = 4;

  explicit ShotLog(int player) : player_(player) {}

  // Call it with each input before it is set. It numbers a pull, and notes what `view` shows.
  void note(Input& input, const retcon::View& view);
  // Call it after each update. `overhear` gets every player's receipts.
  void take_receipts(retcon::Match& match, double seconds,
                     const std::function<void(const retcon::Receipt&)>& overhear = {});

  // The newest first.
  [[nodiscard]] const std::deque<JudgedShot>& recent() const { return recent_; }
  [[nodiscard]] const ShotTally& tally() const { return tally_; }

 private:
  struct Pull {
    Sight sight;
    retcon::Receipt expected;
    std::map<retcon::EntityId, Tank> tanks;
  };

  void count(const JudgedShot& shot);

  int player_;
  std::array<Pull, 256> pulls_;  // by Input::beam
  std::uint8_t last_pull_ = 0;
  std::deque<retcon::Receipt> unread_;
  std::deque<JudgedShot> recent_;
  ShotTally tally_;
};

}  // namespace arena
