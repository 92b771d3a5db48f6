#include "snapshot/residues.hpp"
#include "snapshot/row_batch.hpp"
#include "wire/masks.hpp"

namespace retcon::core {
namespace {

void read_column(BitReader& reader, const RowBatch& batch, const Sheet::Column& column,
                 std::uint32_t lane, std::uint32_t* rows) {
  const auto order = static_cast<int>(reader.read(order_bits));
  Residues residues;
  if (order != plain_order) read_residues(reader, {residues.data(), batch.size()});
  for (std::size_t i = 0; i < batch.size(); ++i) {
    const std::uint64_t value = order == plain_order
                                    ? reader.read(column.bits)
                                    : batch.predict(i, column, lane)[order] + unzigzag(residues[i]);
    rows[batch.word(i) + lane] = static_cast<std::uint32_t>(value) & column.mask;
  }
}

void read_batch(BitReader& reader, const Sheet& sheet, const RowBatch& batch, std::uint32_t* rows) {
  for (const Sheet::Group& group : batch.groups_of(sheet)) {
    const bool any = reader.read(1) != 0;
    for (std::uint32_t lane = group.first; lane < group.end; ++lane) {
      const Sheet::Column& column = sheet.columns[lane];
      if (any && (group.end - group.first == 1 || reader.read(1) != 0)) {
        read_column(reader, batch, column, lane, rows);
      } else if (batch.is_fresh()) {
        for (std::size_t i = 0; i < batch.size(); ++i) rows[batch.word(i) + lane] = column.blank;
      }
    }
  }
}

}  // namespace

Cover read_block(BitReader& reader, const Block& block, Baselines baselines, std::uint32_t* rows) {
  const Sheet& sheet = *block.sheet;
  const std::size_t lanes = sheet.lanes();
  Cover cover;
  cover.shown = newest_cover(baselines).shown ^ read_subset(reader, block.slots());
  cover.known = cover.shown & ~read_subset(reader, cover.shown);
  const SlotMask based = cover.known & known_in_any(baselines);
  const SlotMask kept = based & ~read_subset(reader, based);
  const SlotMask moved = read_subset(reader, kept);

  for_each_newest(baselines, kept, lanes, [&](int slot, const std::uint32_t* before) {
    std::copy_n(before, lanes, rows + slot * lanes);
  });
  RowBatch batch;
  if (moved != 0) {
    batch.gather_moved(baselines, moved, lanes);
    read_batch(reader, sheet, batch, rows);
  }
  if (const SlotMask fresh = cover.known & ~kept; fresh != 0) {
    batch.gather_fresh(rows, fresh, lanes);
    read_batch(reader, sheet, batch, rows);
  }
  return cover;
}

}  // namespace retcon::core
