#include "snapshot/row_batch.hpp"

#include <utility>

namespace retcon::core {

Weights Weights::for_ages(std::array<std::int64_t, used_baselines> ages) {
  const auto [newest, middle, oldest] = ages;
  if (middle == 0) return {};
  const auto line = static_cast<std::uint32_t>((newest << fraction_bits) / (middle - newest));
  if (oldest == 0) return {line, line, 0};
  const std::int64_t bend = (newest * middle << fraction_bits) / (oldest - newest);
  return {line, line + static_cast<std::uint32_t>(bend / (middle - newest)),
          static_cast<std::uint32_t>(bend / (oldest - middle))};
}

void RowBatch::gather_moved(Baselines baselines, SlotMask slots, std::size_t lanes) {
  is_fresh_ = false;
  count_ = 0;
  std::array<std::int64_t, used_baselines> weighed{};
  Weights weights{};
  for (const int slot : IdSet(slots)) {
    Member& member = members_[count_++];
    member.word = static_cast<std::uint32_t>(slot * lanes);
    std::array<std::int64_t, used_baselines> ages{};
    std::size_t found = 0;
    for (const Baseline& baseline : baselines) {
      if (!IdSet(baseline.cover.known).has(slot)) continue;
      const std::uint32_t* row = baseline.rows + member.word;
      if (found > 0 && row[0] != member.from[0][0]) break;
      member.from[found] = row;
      ages[found++] = baseline.age;
      if (found == used_baselines) break;
    }
    for (; found < used_baselines; ++found) member.from[found] = member.from[0];
    if (ages[0] != weighed[0] || ages[1] != weighed[1] || ages[2] != weighed[2])
      weights = Weights::for_ages(weighed = ages);
    member.weights = weights;
  }
}

void RowBatch::gather_fresh(const std::uint32_t* rows, SlotMask slots, std::size_t lanes) {
  is_fresh_ = true;
  count_ = 0;
  const std::uint32_t* last = nullptr;
  const std::uint32_t* before = nullptr;
  for (const int slot : IdSet(slots)) {
    const auto word = static_cast<std::uint32_t>(slot * lanes);
    members_[count_++] = {{last, before != nullptr ? before : last}, {}, word};
    before = std::exchange(last, rows + word);
  }
}

}  // namespace retcon::core
