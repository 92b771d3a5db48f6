#include "snapshot/captures.hpp"

#include <utility>

#include "base/prefetch.hpp"
#include "snapshot/columns.hpp"

namespace retcon::core {

Captures::Captures(const Sheets& sheets, const Seats& seats, Depths depths, int clients,
                   Memory& memory)
    : sheets_(sheets),
      seats_(seats),
      frames_(sheets, depths.rows, memory),
      columns_(sheets, depths.columns, memory, column_slack),
      occupied_(memory.take<SlotMask>(frames_.entries())),
      last_change_(memory.take<std::int64_t>(sheets.blocks())),
      last_column_change_(memory.take<std::int64_t>(sheets.columns())),
      first_use_(memory.take<std::int64_t>(sheets.blocks())),
      used_blocks_(memory.take<std::uint32_t>(sheets.blocks())),
      controlled_(memory.take<Controlled>(sheets.rows())),
      first_controlled_(memory.take<std::int32_t>(clients)) {
  std::ranges::fill(first_use_, never);
  std::ranges::fill(first_controlled_, -1);
}

void Captures::settle(const World& world, FieldLog& fields, Tick tick) {
  for (const std::uint32_t block : used_blocks()) {
    const Block& where = sheets_.block(block);
    prefetch(columns(newest_ + 1, block),
             sizeof(std::uint32_t) * where.size() * where.sheet->lanes());
  }
  for (const Sheet& sheet : sheets_.all()) {
    if (!sheet.is_of_entities() || sheet.slots == 0) continue;
    std::uint32_t* const rows = frames_.row(newest_ + 1, sheet, 0);
    for (const Sheet::Group& group : sheet.groups) {
      if (group.field != nullptr)
        fields.settle(world, sheet.type, *group.field, tick, {rows + group.first, sheet.lanes()});
    }
  }
  has_fields_ = true;
}

void Captures::capture(const World& world) {
  ++newest_;
  used_count_ = 0;
  if (std::exchange(controlled_count_, 0) > 0) std::ranges::fill(first_controlled_, -1);
  use_blocks(sheets_.players(), sheets_.players().slots);
  use_blocks(sheets_.inputs(), sheets_.inputs().slots);
  // A client knows that it has a whole version when it has heard of every block.
  for (std::uint32_t type = 0; type < world.layout->types().size(); ++type)
    use_blocks(sheets_.consensus(type), sheets_.consensus(type).slots);

  for (std::uint32_t type = 0; type < world.layout->types().size(); ++type) {
    const Table table = world.table(type);
    const Sheet& entities = sheets_.entities(type);
    const Sheet& secrets = sheets_.secrets(type);
    // A client must hear that a spawn of its own never happened.
    const std::uint32_t used = world.layout->types()[type].share > 0 ? entities.slots : *table.used;
    use_blocks(entities, used);
    use_blocks(secrets, secrets.is_versioned ? secrets.slots : std::min(used, secrets.slots));
    capture_all(entities, table);
    if (sheets_.consensus(type).slots > 0) capture_all(sheets_.consensus(type), table);
    capture_controlled(secrets, table);
  }
  has_fields_ = false;
}

void Captures::capture_all(const Sheet& sheet, const Table& table) {
  const std::uint32_t used = *table.used;
  const std::uint32_t lanes = sheet.lanes();
  for (std::uint32_t first = 0; first < used; first += sheet.block_slots()) {
    const std::uint32_t end = std::min(used, first + sheet.block_slots());
    std::uint32_t* row = frames_.row(newest_, sheet, first);
    SlotMask occupied = 0;
    SlotMask bit = 1;
    for (std::uint32_t index = first; index < end; ++index, row += lanes, bit += bit) {
      if (table.slots[index].entity == 0) continue;
      occupied |= bit;
      Sheet::pack_header(table.slots[index], index, row);
    }
    occupied_[frames_.entry(newest_, sheet.block_of(first))] = occupied;
  }
  for (std::uint32_t index = 0; !has_fields_ && index < used; ++index) {
    if (table.slots[index].entity != 0)
      sheet.pack_fields(table.at(index), frames_.row(newest_, sheet, index));
  }
}

void Captures::capture_controlled(const Sheet& secrets, const Table& table) {
  const std::span slots(table.slots, *table.used);
  for (const retcon_slot& slot : slots) {
    if (slot.controller < 0 || slot.entity == 0) continue;
    const Machine client = seats_.at(slot.controller);
    if (client < 0) continue;
    const auto index = static_cast<std::uint32_t>(&slot - slots.data());
    controlled_[controlled_count_] = {secrets.type, index, first_controlled_[client]};
    first_controlled_[client] = controlled_count_++;
    if (secrets.slots == 0) continue;
    std::uint32_t* const row = occupy(secrets, index);
    row[Sheet::generation_lane] = slot.generation;
    if (!has_fields_) secrets.pack_fields(table.at(index), row);
  }
}

void Captures::repeat(const Sheet& sheet) {
  for (std::uint32_t i = 0; i < sheet.blocks_for(sheet.slots); ++i) {
    const std::uint32_t block = sheet.first_block + i;
    occupied_[frames_.entry(newest_, block)] = cover(newest_ - 1, block).shown;
  }
  std::copy_n(frames_.row(newest_ - 1, sheet, 0), sheet.slots * sheet.lanes(),
              frames_.row(newest_, sheet, 0));
}

void Captures::finish() {
  for (const std::uint32_t block : used_blocks()) {
    const Block& where = sheets_.block(block);
    const std::span changes = last_column_change_.subspan(where.first_column, where.sheet->lanes());
    const SlotMask occupied = cover(newest_, block).shown;
    const bool has_same_slots = occupied == cover(newest_ - 1, block).shown;
    if (has_same_slots && occupied == 0) continue;

    const std::size_t size = where.size();
    const int count = width_of(occupied);
    const std::uint32_t* before = columns(newest_ - 1, block);
    std::uint32_t* now = columns_.rows(newest_, block);
    const std::uint32_t* const rows = frames_.rows(newest_, block);
    if (has_same_slots &&
        std::equal(rows, rows + count * changes.size(), frames_.rows(newest_ - 1, block))) {
      std::copy_n(before, size * changes.size(), now);
      continue;
    }
    transpose(rows, changes.size(), count, now, size);
    for (std::int64_t& change : changes) {
      if (!has_same_slots || (differing_slots(now, before, count) & occupied) != 0)
        last_change_[block] = change = newest_;
      now += size;
      before += size;
    }
  }
}

void Captures::use_blocks(const Sheet& sheet, std::uint32_t slots) {
  for (std::uint32_t i = 0; i < sheet.blocks_for(slots); ++i) {
    const std::uint32_t block = used_blocks_[used_count_++] = sheet.first_block + i;
    occupied_[frames_.entry(newest_, block)] = 0;
    first_use_[block] = std::min(first_use_[block], newest_);
  }
}

std::uint32_t* Captures::occupy(const Sheet& sheet, std::uint32_t slot) {
  occupied_[frames_.entry(newest_, sheet.block_of(slot))] |= sheet.bit_of(slot);
  return frames_.row(newest_, sheet, slot);
}

}  // namespace retcon::core
