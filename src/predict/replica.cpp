#include "predict/replica.hpp"

namespace retcon::core {

Replica::Replica(const retcon_game& game, const EntityLayout& layout, const Sheets& sheets,
                 const Seats& seats, Machine self, int depth, retcon_tick start_tick,
                 Memory& memory)
    : sheets_(sheets),
      seats_(seats),
      self_(self),
      start_tick_(start_tick),
      context_(game.context),
      received_(game.received),
      unpacker_(sheets, depth, memory),
      world_(take_world(layout, memory)),
      learnt_(memory.take<Tick>(sheets.rows())),
      has_secrets_(memory.take<bool>(sheets.rows())) {
  if (received_ != nullptr) news_ = take_world(layout, memory);
  if (memory.failed()) return;
  player_rows_ =
      memory.take<std::uint32_t>(sheets.block(sheets.entities(0).first_block).first_word);
  std::ranges::fill(learnt_, -1);
}

void Replica::assume(const World& world) const {
  std::memcpy(world_.block, world.block, world.layout->block_bytes());
}

// Not before all its fields are here, or this client would claim zeros for the rest.
bool Replica::is_delegated_here(std::uint32_t type, std::uint32_t slot) const {
  const retcon_slot& held = world_.table(type).slots[slot];
  const Sheet& secrets = sheets_.secrets(type);
  return held.delegated && is_ours(held) && !over_ &&
         (secrets.slots == 0 || has_secrets_[secrets.first_row + slot]);
}

bool Replica::read(BitReader& reader, std::int64_t snapshot, Tick tick, std::int64_t packet) {
  const bool whole = unpacker_.read(reader, snapshot, packet);
  if (unpacker_.fresh().empty()) return whole;
  for (const std::uint32_t block : unpacker_.fresh()) apply_block(block, snapshot, tick);
  newest_ = std::max(newest_, tick);
  ++version_;
  if (received_ != nullptr) announce(tick);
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
    if (!sheet.is_of_entities()) {
      if (tick <= learnt) continue;
      std::uint32_t* kept = player_row(sheet, static_cast<int>(slot));
      kept[0] = 0;
      if (row != nullptr) std::copy_n(row, sheet.lanes(), kept);
      learnt = tick;
      continue;
    }
    if (received_ != nullptr && row != nullptr) apply_row(news_, sheet, slot, row);
    const retcon_entity occupant = world_.table(sheet.type).slots[slot].entity;
    if (tick < learnt || !apply_row(world_, sheet, slot, row)) continue;
    learnt = tick;
    if (world_.table(sheet.type).slots[slot].entity != occupant)
      apply_early_secrets(sheet.type, slot, snapshot, tick);
  }
}

// They found no entity to belong to, if their packet came first.
void Replica::apply_early_secrets(std::uint32_t type, std::uint32_t slot, std::int64_t snapshot,
                                  Tick tick) {
  const Sheet& secrets = sheets_.secrets(type);
  if (secrets.slots == 0 ||
      (unpacker_.cover(snapshot, secrets.block_of(slot)).known & secrets.bit_of(slot)) == 0)
    return;
  if (apply_row(world_, secrets, slot, unpacker_.frames().row(snapshot, secrets, slot))) {
    learnt_[secrets.first_row + slot] = tick;
  }
}

bool Replica::apply_row(const World& world, const Sheet& sheet, std::uint32_t slot,
                        const std::uint32_t* row) const {
  const Table table = world.table(sheet.type);
  retcon_slot& held = table.slots[slot];
  const bool is_replica = world.block == world_.block;
  bool keeps_predicted = is_replica && is_delegated_here(sheet.type, slot);
  const Sheet& secrets = sheets_.secrets(sheet.type);
  const auto note_secrets = [&](bool known) {
    if (is_replica && secrets.slots > 0) has_secrets_[secrets.first_row + slot] = known;
  };
  if (sheet.holds == Sheet::Holds::entities) {
    if (row == nullptr) {
      held.entity = 0;
      return true;
    }
    retcon_slot sent = sheet.slot_of(row, slot);
    if (sent.controller >= seats_.players()) sent.controller = RETCON_NO_PLAYER;
    if (sent.entity != held.entity) {
      std::memset(table.at(slot), 0, table.size);
      note_secrets(false);
      keeps_predicted = false;
    }
    keeps_predicted = keeps_predicted && sent.handovers == held.handovers;
    // The secrets here are this client's own, and the server's must replace them too.
    if (sent.handovers != held.handovers && held.delegated) note_secrets(false);
    held = sent;
    table.use(slot);
    keeps_predicted = keeps_predicted && is_delegated_here(sheet.type, slot);
  } else if (held.entity == 0 || (row != nullptr && row[0] != held.generation)) {
    return row == nullptr;
  } else {
    note_secrets(row != nullptr);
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
