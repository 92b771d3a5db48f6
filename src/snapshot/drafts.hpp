#pragma once

#include <array>
#include <optional>
#include <span>

#include "snapshot/captures.hpp"
#include "snapshot/variants.hpp"

namespace retcon::core {

// One block's columns, predicted for all its entities at once. Whichever of them a client is shown,
// their residues need only be picked out.
struct Draft {
  struct Lane {
    SlotMask changed;               // since the newest baseline
    const std::uint32_t* residues;  // by slot
    int order;
    int style;
  };

  std::int64_t snapshot;
  Ages ages;
  SlotMask steady;  // the slots that have the same entity in each baseline
  SlotMask moved;   // of those
  int moved_rows;
  const Lane* lanes;
  int newest_age;
  Draft* next;
};

// Makes drafts, and keeps those of one snapshot for as long as there is room.
class Drafts {
 public:
  enum class Use : std::uint8_t { trial, once, kept };

  // With room to keep that many of each block.
  Drafts(const Captures& captures, int variants, Memory& memory);

  // A column's best code is sought again after `habit_snapshots`.
  void clear(int habit_snapshots);
  // To keep one more.
  [[nodiscard]] bool has_room() const {
    return used_.drafts + 2 * most_.drafts <= drafts_.size() &&
           used_.lanes + 2 * most_.lanes <= lanes_.size() &&
           used_.words + 2 * most_.words <= words_.size();
  }
  // `ages` are one to three. Unless it is kept, the result lasts until the next call.
  const Draft& make(std::int64_t snapshot, std::uint32_t block, Ages ages, Use use);
  // One that is kept, for a client who holds the `usable` baselines; or null.
  [[nodiscard]] const Draft* find(std::int64_t snapshot, std::uint32_t block, Ages usable) const {
    return shelves_[block].find(usable, [=](const Draft& draft) {
      return serves(draft.ages, usable) && draft.snapshot == snapshot;
    });
  }

 private:
  struct Amounts {
    std::size_t drafts = 0;
    std::size_t lanes = 0;
    std::size_t words = 0;
  };

  // How a column was best coded in one draft. The next ones follow that.
  struct Habit {
    std::int64_t snapshot = -never;
    int order = 0;
    std::optional<int> lean = {};
    // The styles that followed from that, by the low bits of the newest baseline's age.
    struct Known {
      std::uint8_t age = 0;
      std::uint8_t style = 0;
    };
    std::array<Known, 4> known = {};
  };

  const Captures& captures_;
  Amounts most_{1};  // that one draft takes, for which there is always room
  Amounts used_;
  int habit_snapshots_ = 1;
  std::span<Draft> drafts_;
  std::span<Draft::Lane> lanes_;
  std::span<std::uint32_t> words_;
  std::span<Habit> habits_;
  std::span<Variants<Draft>> shelves_;
};

}  // namespace retcon::core
