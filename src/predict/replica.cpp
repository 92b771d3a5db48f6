#include "predict/replica.hpp"

#include <utility>

namespace retcon::core {

Replica::Replica(const retcon_game& game, const Schema& schema, const EntityLayout& layout,
                 const Sheets& sheets, const Seats& seats, Machine self, int depth,
                 retcon_tick start_tick, Memory& memory)
    : schema_(schema),
      sheets_(sheets),
      seats_(seats),
      self_(self),
      start_tick_(start_tick),
      context_(game.context),
      received_(game.received),
      unpacker_(sheets, depth, memory),
      world_(take_world(layout, memory)),
      learnt_(memory.take<Tick>(sheets.rows())) {
  if (received_ != nullptr) news_ = take_world(layout, memory);
  if (memory.failed()) return;
  player_rows_ =
      memory.take<std::uint32_t>(std::uint64_t{sheets.players().lanes()} * seats.players());
  std::ranges::fill(learnt_, -1);
}

void Replica::assume(const World& world) const {
  std::memcpy(world_.block, world.block, world.layout->block_bytes());
}

bool Replica::read(BitReader& reader, std::int64_t snapshot, Tick tick) {
  const bool whole = unpacker_.read(reader, snapshot);
  if (unpacker_.fresh().empty()) return whole;
  for (const std::uint32_t block : unpacker_.fresh()) apply_block(block, snapshot, tick);
  newest_ = std::max(newest_, tick);
  ++version_;
  if (std::exchange(has_news_, false)) announce(tick);
  return whole;
}

void Replica::apply_block(std::uint32_t block, std::int64_t snapshot, Tick tick) {
  const Block& where = sheets_.block(block);
  const Sheet& sheet = *where.sheet;
  const Cover cover = unpacker_.cover(snapshot, block);
  for (const int bit : IdSet(where.slots() & (cover.known | ~cover.shown))) {
    const std::uint32_t slot = where.first_slot + bit;
    const std::uint32_t* row =
        IdSet(cover.known).has(bit) ? unpacker_.frames().row(snapshot, sheet, slot) : nullptr;
    Tick& learnt = learnt_[sheet.first_row + slot];
    if (sheet.holds == Sheet::Holds::players) {
      if (row != nullptr && tick > learnt) {
        std::copy_n(row, sheet.lanes(), &player_rows_[std::size_t{sheet.lanes()} * slot]);
        learnt = tick;
      }
      continue;
    }
    // The closing snapshot is repeated until all of it has arrived.
    if (received_ != nullptr && row != nullptr && tick != learnt) {
      has_news_ = apply_row(news_, sheet, slot, row) || has_news_;
    }
    if (tick >= learnt && apply_row(world_, sheet, slot, row)) learnt = tick;
  }
}

bool Replica::apply_row(const World& world, const Sheet& sheet, std::uint32_t slot,
                        const std::uint32_t* row) const {
  const Table table = world.table(sheet.type);
  retcon_slot& held = table.slots[slot];
  bool keeps_predicted = is_delegated_here(held) && world.block == world_.block;
  if (sheet.holds == Sheet::Holds::entities) {
    if (row == nullptr) {
      held.entity = 0;
      return true;
    }
    retcon_slot sent = sheet.slot_of(row, slot);
    if (sent.controller >= seats_.players()) sent.controller = RETCON_NO_PLAYER;
    if (sent.entity != held.entity) std::memset(table.at(slot), 0, table.size);
    keeps_predicted = keeps_predicted && sent.entity == held.entity && is_delegated_here(sent);
    held = sent;
    table.use(slot);
  } else if (held.entity == 0 || (row != nullptr && row[0] != held.generation)) {
    return row == nullptr;
  }

  for (const Sheet::Group& group : sheet.groups) {
    if (group.field == nullptr || (keeps_predicted && group.field->predicted)) continue;
    const FieldCodec& codec = group.field->codec;
    if (row != nullptr) {
      codec.decode(row + group.first, table.at(slot));
    } else {
      std::memset(table.at(slot) + codec.offset(), 0, codec.size_bytes());
    }
  }
  return true;
}

void Replica::announce(Tick tick) {
  received_(context_, &news_, start_tick_ + tick);
  for (const std::uint32_t block : unpacker_.fresh()) {
    const Block& where = sheets_.block(block);
    if (where.sheet->holds != Sheet::Holds::entities) continue;
    const Table table = news_.table(where.sheet->type);
    std::fill_n(table.slots + where.first_slot, IdSet(where.slots()).size(), retcon_slot{});
    *table.used = 0;
  }
}

}  // namespace retcon::core
