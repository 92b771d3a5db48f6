#include <array>

#include "snapshot/drafts.hpp"
#include "snapshot/residues.hpp"
#include "snapshot/row_batch.hpp"
#include "wire/masks.hpp"

namespace retcon::core {
namespace {

// Writes some of a block's rows, column by column. Those that a draft has predicted are only
// picked from it. The others, in `batch`, are predicted here.
class ColumnWriter {
 public:
  ColumnWriter(const Sheet& sheet, const std::uint32_t* rows, SlotMask slots, const RowBatch& batch,
               const Draft* draft = nullptr, SlotMask drafted = 0)
      : sheet_(sheet),
        rows_(rows),
        batch_(batch),
        draft_(draft),
        slots_(slots),
        drafted_(drafted),
        count_(count_of(slots)) {}

  void write(BitWriter& stream) const {
    BitWriter writer = stream;
    for (Sheet::Group& group : batch_.groups_of(sheet_)) {
      const int room_bits = writer.room();
      std::uint32_t first = group.first;
      while (first < group.end && rests(first)) ++first;
      writer.flag(first < group.end);
      for (std::uint32_t lane = group.first; first < group.end && lane < group.end; ++lane) {
        const bool changes = lane == first || (lane > first && !rests(lane));
        if (group.end - group.first > 1) writer.flag(changes);
        if (changes) aside(writer, [&](BitWriter& copy) { write_column(copy, lane); });
      }
      group.encoded_bits += room_bits - writer.room();
    }
    stream = writer;
  }

 private:
  [[nodiscard]] bool rests(std::uint32_t lane) const {
    if (drafted_ != 0 && (draft_->lanes[lane].changed & drafted_) != 0) return false;
    for (std::size_t i = 0; i < batch_.size(); ++i) {
      if (rows_[batch_.word(i) + lane] != batch_.resting(i, sheet_.columns[lane], lane))
        return false;
    }
    return true;
  }

  [[nodiscard]] std::array<std::uint32_t, plain_order> residues_of(std::size_t index,
                                                                   std::uint32_t lane) const {
    const Sheet::Column& column = sheet_.columns[lane];
    std::array<std::uint32_t, plain_order> values = batch_.predict(index, column, lane);
    for (std::uint32_t& value : values) {
      value = static_cast<std::uint32_t>(
          zigzag(wrapped_difference(column, rows_[batch_.word(index) + lane], value)));
    }
    return values;
  }

  void write_column(BitWriter& writer, std::uint32_t lane) const {
    const BitWriter before = writer;
    const int bits = sheet_.columns[lane].bits;
    const bool is_shorter = drafted_ != 0 ? write_drafted(writer, lane, bits * count_)
                                          : write_best(writer, lane, bits * count_);
    if (is_shorter) return;
    writer = before;
    writer.write(plain_order, order_bits);
    for (const int slot : IdSet(slots_))
      writer.write(rows_[std::size_t{sheet_.lanes()} * slot + lane], bits);
  }

  [[gnu::noinline]] bool write_best(BitWriter& writer, std::uint32_t lane, int limit_bits) const {
    std::array<Residues, plain_order> residues;
    std::array<int, plain_order> widths{};
    for (std::size_t i = 0; i < batch_.size(); ++i) {
      const std::array<std::uint32_t, plain_order> of_row = residues_of(i, lane);
      for (int order = 0; order < plain_order; ++order) {
        residues[order][i] = of_row[order];
        widths[order] += width_of(2 * std::uint64_t{of_row[order]} + 1);
      }
    }
    const auto order = std::ranges::min_element(widths) - widths.begin();
    writer.write(order, order_bits);
    const std::span best(residues[order].data(), batch_.size());
    return write_residues(writer, best, choose_style(best.data(), count_), limit_bits);
  }

  bool write_drafted(BitWriter& writer, std::uint32_t lane, int limit_bits) const {
    const Draft::Lane& drafted = draft_->lanes[lane];
    writer.write(drafted.order, order_bits);
    const auto count = static_cast<std::size_t>(count_);
    if (batch_.size() == 0 && is_unbroken(slots_))
      return write_residues(writer, {drafted.residues, count}, drafted.style, limit_bits);

    Residues residues;
    gather_slots(drafted.residues, slots_, residues);
    std::size_t index = 0;
    for (const int slot : IdSet(slots_ & ~drafted_))
      residues[count_of(slots_ & low_bits(slot))] = residues_of(index++, lane)[drafted.order];
    const int style = index == 0 ? drafted.style : choose_style(residues.data(), count_);
    return write_residues(writer, {residues.data(), count}, style, limit_bits);
  }

  const Sheet& sheet_;
  const std::uint32_t* rows_;
  const RowBatch& batch_;
  const Draft* draft_;
  SlotMask slots_;
  SlotMask drafted_;
  int count_;
};

}  // namespace

[[gnu::flatten]] bool write_block(BitWriter& writer, const Block& block, Baselines baselines,
                                  Cover cover, const std::uint32_t* rows, const Draft* draft) {
  const Sheet& sheet = *block.sheet;
  const std::size_t lanes = sheet.lanes();
  const SlotMask based = cover.known & known_in_any(baselines);
  SlotMask steady = draft != nullptr ? based & draft->steady : 0;
  for (const Baseline& baseline : baselines) steady &= baseline.cover.known;
  SlotMask drafted = draft != nullptr ? steady & draft->moved : 0;
  SlotMask moved = drafted;
  SlotMask replaced = 0;
  for_each_newest(baselines, based & ~steady, lanes, [&](int slot, const std::uint32_t* before) {
    const std::uint32_t* row = rows + slot * lanes;
    if (!std::equal(row, row + lanes, before)) {
      (row[0] != before[0] ? replaced : moved) |= SlotMask{1} << slot;
    }
  });
  if (cover == newest_cover(baselines) && (replaced | moved) == 0) return false;

  write_subset(writer, cover.shown ^ newest_cover(baselines).shown, block.slots());
  write_subset(writer, cover.shown & ~cover.known, cover.shown);
  write_subset(writer, replaced, based);
  write_subset(writer, moved, based & ~replaced);
  RowBatch batch;
  if (moved != 0) {
    // A draft's orders are those that suit its own rows.
    if (moved != drafted && 2 * count_of(drafted) < count_of(moved)) drafted = 0;
    batch.gather_moved(baselines, moved & ~drafted, lanes);
    ColumnWriter(sheet, rows, moved, batch, draft, drafted).write(writer);
  }
  if (const SlotMask fresh = (cover.known & ~based) | replaced; fresh != 0) {
    batch.gather_fresh(rows, fresh, lanes);
    ColumnWriter(sheet, rows, fresh, batch).write(writer);
  }
  return true;
}

}  // namespace retcon::core
