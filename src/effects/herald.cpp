#include "effects/herald.hpp"

#include "effects/batch.hpp"

namespace retcon::core {
namespace {

// For its type, tick and cause.
constexpr std::size_t item_header_bytes = 24;

// The slot that it has, or had until this tick; or -1.
std::int32_t last_slot_of(const World& world, retcon_entity entity) {
  const std::uint32_t type = type_of(entity);
  const std::int32_t found = world.find(type, entity);
  if (found >= 0) return found;
  const std::uint32_t share = std::max(world.layout->types()[type].share, 1U);
  const std::uint32_t first = label_of(entity) / share * share;
  const retcon_entities all = world.entities(type);
  for (std::uint32_t slot = first; slot < std::min(first + share, all.count); ++slot) {
    if (share == 1 || all.slots[slot].generation == entity >> 32)
      return static_cast<std::int32_t>(slot);
  }
  return -1;
}

}  // namespace

Herald::Herald(const Schema& schema, const Captures& captures, const Seats& seats, int capacity,
               Ledger& ledger, Memory& memory)
    : schema_(schema), captures_(captures), seats_(seats), ledger_(ledger) {
  for (const Schema::Effect& type : schema.effects())
    item_bytes_ = std::max(item_bytes_, static_cast<std::size_t>(round_up(
                                            item_header_bytes + 2 * std::size_t{type.size}, 8)));
  items_ = memory.take<Item>(item_bytes_ > 0 ? capacity : 0);
  bytes_ = memory.take<std::uint8_t>(items_.size() * item_bytes_);
  ledger.attach(*this);
}

bool Herald::admit(const World& world, const Ledger::Emission& emission) {
  if (count_ == items_.size()) {
    ledger_.note_lost(
        1, emission.tick,
        Message("more than %zu effects came between two snapshots: raise max_effects", count_));
    return false;
  }
  BitWriter writer(buffer_, EffectBatch::max_bytes);
  write_effect(writer, schema_, seats_.players(), first_tick_, emission);
  std::copy_n(buffer_.begin(), writer.finish(buffer_), bytes_of(count_));
  Item& item = items_[count_++];
  item = {&schema_.effects()[emission.type],
          nullptr,
          -1,
          RETCON_NO_MACHINE,
          seats_.at(emission.cause.player),
          EffectBatch::max_bytes * 8 - writer.room()};

  const std::uint32_t type = type_of(emission.cause.entity);
  if (emission.cause.entity == 0 || type >= schema_.types().size() ||
      !schema_.types()[type].can_be_hidden())
    return true;
  item.sheet = &captures_.sheets().entities(type);
  item.slot = last_slot_of(world, emission.cause.entity);
  if (item.slot >= 0) item.controller = seats_.at(world.table(type).slots[item.slot].controller);
  return true;
}

bool Herald::is_for(const Item& item, Machine client, const Feed& feed) const {
  if (item.causer == client) return true;
  if (item.type->is(RETCON_EFFECT_PERSONAL)) return false;
  if (item.sheet == nullptr || item.controller == client) return true;
  if (item.slot < 0) return false;
  // It may have come or gone since the snapshot before.
  const std::uint32_t block = item.sheet->block_of(item.slot);
  const SlotMask shown =
      feed.cover(captures_.newest(), block).shown | feed.cover(captures_.newest() - 1, block).shown;
  return (shown & item.sheet->bit_of(item.slot)) != 0;
}

void Herald::post(Machine client, const Feed& feed, bool is_congested, Tick tick,
                  Subscriber& subscriber, Mail& mail) {
  std::size_t next = 0;
  do {
    BitWriter writer(buffer_, EffectBatch::max_bytes);
    const EffectBatch batch{first_tick_, tick - first_tick_,
                            std::min<std::int64_t>(subscriber.unsent, INT32_MAX), is_congested};
    describe_batch(writer, batch);
    std::int64_t written = 0;
    for (; next < count_ && writer.room() > items_[next].bits + 3; ++next) {
      const Item& item = items_[next];
      if (!is_for(item, client, feed)) continue;
      if (is_congested && item.type->is(RETCON_EFFECT_DECORATION)) {
        ++withheld_;
        continue;
      }
      writer.flag(true);
      writer.append(bytes_of(next), item.bits);
      ++written;
    }
    if (written == 0 && subscriber.unsent == 0 && subscriber.withholds == is_congested) continue;
    writer.flag(false);
    writer.flag(next == count_);
    if (mail.post(std::span(buffer_).first(writer.finish(buffer_)), RETCON_RELIABLE)) {
      subscriber = {0, is_congested};
    } else if (written > 0) {
      subscriber.unsent += written;
      ledger_.note_lost(
          written, tick,
          Message("%s is too far behind to be sent more effects", name_of(client).c_str()));
    }
  } while (next < count_);
}

}  // namespace retcon::core
