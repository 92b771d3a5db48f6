// How each value of a block is predicted. The writer and the reader must agree on it to the bit.
#pragma once

#include <array>

#include "snapshot/block_codec.hpp"

namespace retcon::core {

// A column is predicted by a polynomial of order 0, 1 or 2, or is sent plain.
inline constexpr int order_bits = 2;
inline constexpr int plain_order = 3;

// How much of the last change to add to the newest value, and of the one before to take from it.
struct Weights {
  static constexpr int fraction_bits = 16;

  // Of the baselines, the newest first, with 0 for one that is missing.
  static Weights for_ages(std::array<std::int64_t, used_baselines> ages);

  std::uint32_t line;
  std::uint32_t curve_last;
  std::uint32_t curve_before;
};

// Differences wrap at a column's width, as an angle does.
inline std::int64_t wrapped_difference(const Sheet::Column& column, std::uint32_t to,
                                       std::uint32_t from) {
  const int spare = 32 - column.bits;
  return static_cast<std::int32_t>((to - from) << spare) >> spare;
}

inline SlotMask known_in_any(Baselines baselines) {
  SlotMask known = 0;
  for (const Baseline& baseline : baselines) known |= baseline.cover.known;
  return known;
}

inline Cover newest_cover(Baselines baselines) {
  return baselines.empty() ? Cover{} : baselines[0].cover;
}

// Calls `call` with each of `slots` and its row in the newest baseline that knows it.
template <class Call>
void for_each_newest(Baselines baselines, SlotMask slots, std::size_t lanes, Call call) {
  for (const Baseline& baseline : baselines) {
    if (slots == 0) return;
    for (const int slot : IdSet(slots & baseline.cover.known)) {
      call(slot, baseline.rows + slot * lanes);
    }
    slots &= ~baseline.cover.known;
  }
}

// The rows that one pass over a block codes, and the three that each is predicted from.
class RowBatch {
 public:
  void gather_moved(Baselines baselines, SlotMask slots, std::size_t lanes);
  void gather_fresh(const std::uint32_t* rows, SlotMask slots, std::size_t lanes);

  [[nodiscard]] bool is_fresh() const { return is_fresh_; }
  [[nodiscard]] std::size_t size() const { return count_; }
  // Where that row starts in the block.
  [[nodiscard]] std::size_t word(std::size_t index) const { return members_[index].word; }
  // An entity that has merely moved has the same first lane.
  [[nodiscard]] std::span<Sheet::Group> groups_of(const Sheet& sheet) const {
    return sheet.groups.subspan(is_fresh_ ? 0 : 1);
  }

  // What order 0 predicts.
  [[nodiscard]] std::uint32_t resting(std::size_t index, const Sheet::Column& column,
                                      std::uint32_t lane) const {
    return is_fresh_ ? column.blank : members_[index].from[0][lane];
  }

  // By each order.
  [[nodiscard]] std::array<std::uint32_t, plain_order> predict(std::size_t index,
                                                               const Sheet::Column& column,
                                                               std::uint32_t lane) const {
    if (is_fresh_ && index == 0) return {column.blank, column.blank, column.blank};
    const auto& [from, weights, word] = members_[index];
    const std::uint32_t newest = from[0][lane];
    const std::uint32_t middle = from[1][lane];
    // A new entity has no past, so its neighbours in the block stand in for one.
    if (is_fresh_) return {column.blank, newest, 2 * newest - middle};
    const auto moved_by = [=](std::int64_t change) {
      constexpr int bits = Weights::fraction_bits;
      return newest + static_cast<std::uint32_t>((change + (1 << (bits - 1))) >> bits);
    };
    const std::int64_t last = wrapped_difference(column, newest, middle);
    const std::int64_t before = wrapped_difference(column, middle, from[2][lane]);
    return {newest, moved_by(last * weights.line),
            moved_by(last * weights.curve_last - before * weights.curve_before)};
  }

 private:
  struct Member {
    std::array<const std::uint32_t*, used_baselines> from;
    Weights weights;
    std::uint32_t word;
  };

  bool is_fresh_ = false;
  std::size_t count_ = 0;
  std::array<Member, 64> members_;
};

}  // namespace retcon::core
