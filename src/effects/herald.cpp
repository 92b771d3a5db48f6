#include "effects/herald.hpp"

#include <utility>

#include "effects/batch.hpp"

namespace retcon::core {
namespace {

// For its type, tick and cause.
constexpr std::size_t item_header_bytes = 24;

// The slot that it has or had last, or -1.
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

Herald::Herald(const Schema& schema, const Captures& captures, const Interest& interest,
               const Seats& seats, int clients, int capacity, Ledger& ledger, Memory& memory)
    : schema_(schema),
      captures_(captures),
      interest_(interest),
      seats_(seats),
      ledger_(ledger),
      witness_words_(interest.hides() ? (clients + 63) / 64 : 0),
      posted_(memory.take<Tick>(clients)) {
  std::ranges::fill(posted_, -1);
  for (const Schema::Effect& type : schema.effects())
    item_bytes_ = std::max(item_bytes_, static_cast<std::size_t>(round_up(
                                            item_header_bytes + 2 * std::size_t{type.size}, 8)));
  items_ = memory.take<Item>(item_bytes_ > 0 ? capacity : 0);
  bytes_ = memory.take<std::uint8_t>(items_.size() * item_bytes_);
  witnesses_ = memory.take<std::uint64_t>(items_.size() * witness_words_);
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
          static_cast<std::uint32_t>(emission.cause.entity >> 32),
          RETCON_NO_MACHINE,
          seats_.at(emission.cause.player),
          EffectBatch::max_bytes * 8 - writer.room()};

  const std::uint32_t type = type_of(emission.cause.entity);
  if (emission.cause.entity == 0 || type >= schema_.types().size() ||
      !schema_.types()[type].can_be_hidden())
    return true;
  item.sheet = &captures_.sheets().entities(type);
  item.slot = last_slot_of(world, emission.cause.entity);
  find_witnesses(world, emission.cause.entity, count_ - 1);
  return true;
}

// An entity may come and go between two snapshots, so a new one is judged while it is here.
void Herald::find_witnesses(const World& world, retcon_entity entity, std::size_t index) {
  Item& item = items_[index];
  const std::span witnesses = witnesses_.subspan(index * witness_words_, witness_words_);
  std::ranges::fill(witnesses, 0);
  if (item.slot < 0) return;
  retcon_slot& slot = world.table(item.sheet->type).slots[item.slot];
  if (slot.generation != item.generation) return;
  item.controller = seats_.at(slot.controller);
  if (is_in(captures_.newest(), item)) return;
  // The game's filter is shown it even if it has just been despawned.
  const retcon_entity occupant = std::exchange(slot.entity, entity);
  for (Machine client = 0; client < std::ssize(posted_); ++client) {
    if (posted_[client] == first_tick_ &&
        interest_.would_show(world, client, item.sheet->type, item.slot))
      witnesses[client / 64] |= IdSet::of(client % 64).bits();
  }
  slot.entity = occupant;
}

bool Herald::is_in(std::int64_t snapshot, const Item& item) const {
  return (captures_.cover(snapshot, item.sheet->block_of(item.slot)).shown &
          item.sheet->bit_of(item.slot)) != 0 &&
         captures_.frames().row(snapshot, *item.sheet, item.slot)[Sheet::generation_lane] ==
             item.generation;
}

bool Herald::is_for(std::size_t index, Machine client, const Feed& feed) const {
  const Item& item = items_[index];
  if (item.causer == client) return true;
  if (item.type->is(RETCON_EFFECT_PERSONAL)) return false;
  if (item.sheet == nullptr || item.controller == client) return true;
  if (item.slot < 0) return false;
  const auto was_shown = [&](std::int64_t snapshot) {
    return (feed.cover(snapshot, item.sheet->block_of(item.slot)).shown &
            item.sheet->bit_of(item.slot)) != 0 &&
           is_in(snapshot, item);
  };
  return was_shown(captures_.newest()) || was_shown(captures_.newest() - 1) ||
         IdSet(witnesses_[index * witness_words_ + client / 64]).has(client % 64);
}

void Herald::post(Machine client, const Feed& feed, bool is_congested, Tick tick,
                  Subscriber& subscriber, Mail& mail) {
  posted_[client] = tick;
  std::size_t next = 0;
  do {
    BitWriter writer(buffer_, EffectBatch::max_bytes);
    const EffectBatch batch{first_tick_, tick - first_tick_,
                            std::min<std::int64_t>(subscriber.unsent, INT32_MAX), is_congested};
    describe_batch(writer, batch);
    std::int64_t written = 0;
    for (; next < count_ && written < EffectBatch::max_effects &&
           writer.room() > items_[next].bits + 3;
         ++next) {
      const Item& item = items_[next];
      if (!is_for(next, client, feed)) continue;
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
    if (mail.post(std::span(buffer_).first(writer.finish(buffer_)), RETCON_DELIVERY_RELIABLE)) {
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
