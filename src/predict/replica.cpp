#include "predict/replica.hpp"

#include <utility>

namespace retcon::core {
namespace {

// Into one entity's struct. A null row zeroes the fields.
template <class Wanted>
void decode_row(const Sheet& sheet, const std::uint32_t* row, std::byte* entity, Wanted wanted) {
  for (const Sheet::Group& group : sheet.groups) {
    if (group.field == nullptr || !wanted(*group.field)) continue;
    const FieldCodec& codec = group.field->codec;
    if (row != nullptr) {
      codec.decode(row + group.first, entity);
    } else {
      std::memset(entity + codec.offset(), 0, codec.size_bytes());
    }
  }
}

bool is_consensus(const Schema::Field& field) { return field.is(RETCON_FIELD_CONSENSUS); }

}  // namespace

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
      consensus_(sheets, unpacker_, layout, memory),
      world_(take_world(layout, memory)),
      ticks_(memory.take<Tick>(depth)),
      learnt_(memory.take<Tick>(sheets.rows())),
      has_secrets_(memory.take<bool>(sheets.rows())) {
  if (received_ != nullptr) news_ = take_world(layout, memory);
  if (memory.failed()) return;
  player_rows_ =
      memory.take<std::uint32_t>(sheets.block(sheets.consensus(0).first_block).first_word);
  std::ranges::fill(learnt_, -1);
}

void Replica::assume(const World& world) const {
  std::memcpy(world_.block, world.block, world.layout->block_bytes());
}

Tick Replica::stalest() const {
  Tick tick = newest_;
  for (std::uint32_t type = 0; type < world_.layout->types().size(); ++type) {
    const Table table = world_.table(type);
    for (std::uint32_t slot = 0; slot < *table.used; ++slot) {
      if (table.slots[slot].entity != 0)
        tick = std::min(tick, learnt(sheets_.entities(type), slot));
    }
  }
  return tick;
}

void Replica::drop_assumed() {
  for (std::uint32_t type = 0; type < world_.layout->types().size(); ++type) {
    const Table table = world_.table(type);
    for (std::uint32_t slot = 0; slot < *table.used; ++slot) {
      if (learnt(sheets_.entities(type), slot) < 0) table.slots[slot].entity = 0;
    }
  }
  ++version_;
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
  newest_snapshot_ = std::max(newest_snapshot_, snapshot);
  if (snapshot > newest_snapshot_ - std::ssize(ticks_))
    ticks_[snapshot % std::ssize(ticks_)] = tick;
  for (const std::uint32_t block : unpacker_.fresh()) apply_block(block, snapshot, tick);
  consensus_.hear({snapshot, tick});
  if (!holds_version_) advance_version({snapshot, tick});
  first_ = std::min(first_, tick);
  newest_ = std::max(newest_, tick);
  ++version_;
  if (received_ != nullptr) announce(tick);
  return whole;
}

void Replica::hold_version(bool holds) {
  if (std::exchange(holds_version_, holds) && !holds) advance_version({});
}

void Replica::advance_version(Consensus::Version heard) {
  const std::optional version = consensus_.advance(heard, world_, learnt_);
  if (!version) return;
  show_version(*version);
  ++version_;
}

void Replica::apply_block(std::uint32_t block, std::int64_t snapshot, Tick tick) {
  const Block& where = sheets_.block(block);
  const Sheet& sheet = *where.sheet;
  if (sheet.holds == Sheet::Holds::consensus) return;
  const bool is_versioned =
      sheet.holds == Sheet::Holds::entities && sheets_.consensus(sheet.type).slots > 0;
  const Cover cover = unpacker_.cover(snapshot, block);
  SlotMask slots = where.slots() & (cover.known | ~cover.shown);
  if (sheet.is_of_entities()) slots &= ~confirm_free(where, slots & ~cover.known, tick);
  for (const int bit : IdSet(slots)) {
    const std::uint32_t slot = where.first_slot + bit;
    const std::uint32_t* row =
        IdSet(cover.known).has(bit) ? unpacker_.frames().row(snapshot, sheet, slot) : nullptr;
    if (!sheet.is_of_entities()) {
      apply_player(sheet, slot, row, tick);
      continue;
    }
    if (received_ != nullptr && row != nullptr) add_news(sheet, slot, row);
    if (tick < learnt(sheet, slot)) continue;
    if (sheet.holds == Sheet::Holds::secrets) {
      apply_secrets(sheet, slot, row, tick);
    } else if (!is_versioned || consensus_.admits(world_, sheet, slot, row, tick)) {
      apply_entity(sheet, slot, row, tick);
    }
  }
}

// Most slots are free and stay so, and all that is new of them is the tick. Returns those.
SlotMask Replica::confirm_free(const Block& where, SlotMask empty, Tick tick) const {
  const Table table = world_.table(where.sheet->type);
  for (const int bit : IdSet(empty & where.slots_below(*table.used))) {
    if (table.slots[where.first_slot + bit].entity != 0) empty &= ~(SlotMask{1} << bit);
  }
  Tick* const ticks = &learnt_[where.sheet->first_row + where.first_slot];
  for (const int bit : IdSet(empty)) ticks[bit] = std::max(ticks[bit], tick);
  return empty;
}

void Replica::apply_player(const Sheet& sheet, std::uint32_t slot, const std::uint32_t* row,
                           Tick tick) {
  if (tick <= learnt(sheet, slot)) return;
  std::uint32_t* kept = player_row(sheet, static_cast<int>(slot));
  kept[0] = 0;
  if (row != nullptr) std::copy_n(row, sheet.lanes(), kept);
  learnt_[sheet.first_row + slot] = tick;
}

void Replica::apply_entity(const Sheet& sheet, std::uint32_t slot, const std::uint32_t* row,
                           Tick tick) {
  const Table table = world_.table(sheet.type);
  retcon_slot& held = table.slots[slot];
  learnt_[sheet.first_row + slot] = tick;
  if (row == nullptr) {
    held.entity = 0;
    return;
  }
  const retcon_slot sent = sheet.slot_of(row, slot, seats_.players());
  const bool is_new = sent.entity != held.entity;
  const bool is_handed_over = sent.handovers != held.handovers;
  bool keeps_predicted = !is_new && !is_handed_over && is_delegated_here(sheet.type, slot);
  if (is_new) std::memset(table.at(slot), 0, table.size);
  // After a delegation the secrets here are this client's own, and the server's must replace them.
  if (is_new || (is_handed_over && held.delegated)) note_secrets(sheet.type, slot, false);
  held = sent;
  table.use(slot);
  keeps_predicted = keeps_predicted && is_delegated_here(sheet.type, slot);
  decode_row(sheet, row, table.at(slot),
             [=](const Schema::Field& field) { return !keeps_predicted || !field.predicted; });
  if (is_new) apply_early_secrets(sheet.type, slot);
}

void Replica::apply_secrets(const Sheet& sheet, std::uint32_t slot, const std::uint32_t* row,
                            Tick tick) {
  const Table table = world_.table(sheet.type);
  const retcon_slot& held = table.slots[slot];
  if (row != nullptr && (held.entity == 0 || row[0] != held.generation)) return;
  learnt_[sheet.first_row + slot] = tick;
  if (held.entity == 0) return;
  const bool keeps_predicted = is_delegated_here(sheet.type, slot);
  note_secrets(sheet.type, slot, row != nullptr);
  decode_row(sheet, row, table.at(slot), [=](const Schema::Field& field) {
    return !is_consensus(field) && (!keeps_predicted || !field.predicted);
  });
}

// They found no entity to belong to, if their packet came first or a version held it back.
void Replica::apply_early_secrets(std::uint32_t type, std::uint32_t slot) {
  const Sheet& secrets = sheets_.secrets(type);
  const std::int64_t depth = std::ssize(ticks_);
  for (std::int64_t age = 0; secrets.slots > 0 && age < std::min(depth, newest_snapshot_ + 1);
       ++age) {
    const std::int64_t snapshot = newest_snapshot_ - age;
    if ((unpacker_.cover(snapshot, secrets.block_of(slot)).shown & secrets.bit_of(slot)) == 0)
      return;
    const std::uint32_t* row = unpacker_.known_row(snapshot, secrets, slot);
    if (row != nullptr && row[0] == world_.table(type).slots[slot].generation)
      return apply_secrets(secrets, slot, row, ticks_[snapshot % depth]);
  }
}

void Replica::note_secrets(std::uint32_t type, std::uint32_t slot, bool known) const {
  const Sheet& secrets = sheets_.secrets(type);
  if (secrets.slots > 0) has_secrets_[secrets.first_row + slot] = known;
}

void Replica::show_version(Consensus::Version version) {
  consensus_.for_each_change(
      version.snapshot, world_,
      [&](const Sheet& entities, std::uint32_t slot, const std::uint32_t* wanted) {
        const Consensus::Held held =
            wanted != nullptr
                ? consensus_.held(entities, slot)
                : Consensus::Held{nullptr, std::max(version.tick, learnt(entities, slot))};
        apply_entity(entities, slot, held.row, held.tick);
        return true;
      });
  for (const Sheet& sheet : sheets_.all()) {
    if (!sheet.is_versioned) continue;
    const Table table = world_.table(sheet.type);
    for (std::uint32_t slot = 0; slot < *table.used; ++slot) {
      if (table.slots[slot].entity != 0)
        decode_row(sheet, unpacker_.known_row(version.snapshot, sheet, slot), table.at(slot),
                   is_consensus);
    }
  }
}

void Replica::add_news(const Sheet& sheet, std::uint32_t slot, const std::uint32_t* row) const {
  const Table table = news_.table(sheet.type);
  retcon_slot& held = table.slots[slot];
  if (sheet.has_header()) {
    held = sheet.slot_of(row, slot, seats_.players());
    std::memset(table.at(slot), 0, table.size);
    table.use(slot);
  } else if (held.entity == 0 || row[0] != held.generation) {
    return;
  }
  decode_row(sheet, row, table.at(slot), [](const Schema::Field& /*field*/) { return true; });
}

void Replica::announce(Tick tick) {
  for (const Sheet& sheet : sheets_.all()) {
    if (sheet.holds != Sheet::Holds::consensus || sheet.slots == 0) continue;
    const Table news = news_.table(sheet.type);
    const Table known = world_.table(sheet.type);
    for (std::uint32_t slot = 0; slot < *news.used; ++slot) {
      if (news.slots[slot].entity != known.slots[slot].entity) continue;
      for (const Sheet::Group& group : sheet.groups.subspan(2))
        group.field->copy(known.at(slot), news.at(slot));
    }
  }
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
