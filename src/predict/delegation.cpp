#include "predict/delegation.hpp"

#include <array>
#include <cmath>

#include "timeline/input_table.hpp"

namespace retcon::core {
namespace {

constexpr int claim_tick_bits = 16;
constexpr int claim_type_bits = 6;
static_assert(RETCON_MAX_ENTITY_TYPES <= 1 << claim_type_bits);

// A lane counts for at least four of an entity's bits.
using ClaimLanes = std::array<std::uint32_t, RETCON_MAX_REPLICATED_ENTITY_BYTES * 2>;

void write_claim(BitWriter& writer, const Schema::Type& type, const Table& table, Place place) {
  writer.flag(true);
  writer.write(place.type, claim_type_bits);
  writer.write_gamma(place.slot);
  writer.write(tenure_of(table.slots[place.slot]), tenure_bits);
  ClaimLanes lanes;
  for (const Schema::Field& field : type.fields) {
    if (!field.predicted) continue;
    field.codec.encode(table.at(place.slot), lanes.data());
    for (std::uint32_t i = 0; i < field.codec.lanes(); ++i)
      writer.write(lanes[i], field.codec.lane_bits(i));
  }
}

// Returns false if some number is not finite.
bool read_claimed_fields(BitReader& reader, const Schema::Type& type, std::byte* value) {
  ClaimLanes lanes;
  bool is_sound = true;
  for (const Schema::Field& field : type.fields) {
    if (!field.predicted) continue;
    for (std::uint32_t i = 0; i < field.codec.lanes(); ++i)
      reader.field(lanes[i], field.codec.lane_bits(i));
    field.codec.decode(lanes.data(), value);
    for (std::uint32_t i = 0; field.codec.is_float() && i < field.codec.count(); ++i) {
      is_sound = is_sound && std::isfinite(field.codec.number(value, i));
    }
  }
  return is_sound;
}

}  // namespace

void end_absent_delegations(const Schema& schema, const World& live,
                            std::span<const bool> present) {
  for (std::uint32_t type = 0; type < schema.types().size(); ++type) {
    if (!schema.types()[type].rules.delegable) continue;
    const Table table = live.table(type);
    for (retcon_slot& slot : std::span(table.slots, *table.used)) {
      if (slot.entity != 0 && slot.delegated) slot.delegated = present[slot.controller];
    }
  }
}

void ClaimSender::write(BitWriter& writer, int room_bits, const Schema& schema, const World& world,
                        std::span<const Place> places, Tick tick) {
  writer.flag(!places.empty());
  if (places.empty()) return;
  const int reserve_bits = writer.room() - room_bits;
  writer.field(tick, claim_tick_bits);
  for (std::size_t written = 0; written < places.size(); ++written, ++turn_) {
    const Place place = places[turn_ % places.size()];
    const BitWriter before = writer;
    write_claim(writer, schema.types()[place.type], world.table(place.type), place);
    if (writer.room() >= reserve_bits) continue;
    writer = before;
    break;
  }
  writer.flag(false);
}

Delegation::Queue::Queue(const Delegation& delegation, Memory& memory)
    : claims_(memory.take<Claim>(delegation.in_use() ? queued_claims : 0)),
      values_(memory.take<std::byte>(queued_claims * delegation.entity_bytes_)) {}

Delegation::Delegation(const Schema& schema, const EntityLayout& layout, const Seats& seats,
                       Memory& memory)
    : schema_(schema), seats_(seats) {
  for (const EntityLayout::Type& type : layout.types()) {
    if (type.delegable) entity_bytes_ = std::max<std::size_t>(entity_bytes_, type.size);
  }
  if (in_use()) held_ = take_world(layout, memory);
}

int Delegation::read(BitReader& reader, Machine client, Queue& queue, Tick tick) {
  if (reader.read(1) == 0) return 0;
  const Tick claimed_tick = widen_around(reader.read(claim_tick_bits), claim_tick_bits, tick);
  const bool is_timely = claimed_tick <= tick + InputTable::max_ahead_ticks;
  int rejected = 0;
  while (reader.read(1) != 0 && reader.ok()) {
    const auto type = static_cast<std::uint32_t>(reader.read(claim_type_bits));
    const std::int64_t slot = reader.read_gamma();
    const std::uint64_t tenure = reader.read(tenure_bits);
    if (type >= schema_.types().size() || !schema_.types()[type].rules.delegable) {
      reader.require(false);
      return rejected + 1;
    }
    if (queue.end_ - queue.first_ == queued_claims) apply_oldest(client, queue);
    const bool is_sound =
        read_claimed_fields(reader, schema_.types()[type], value_of(queue, queue.end_));

    const Table table = held_.table(type);
    if (!is_timely || !is_sound || slot >= *table.used || !is_held_by(client, table.slots[slot]) ||
        tenure_of(table.slots[slot]) != tenure) {
      ++rejected;
    } else if (reader.ok() && claimed_tick >= queue.newest_tick_) {
      queue.newest_tick_ = claimed_tick;
      queue.claims_[queue.end_++ % queued_claims] = {
          claimed_tick, {type, static_cast<std::uint32_t>(slot)}, tenure};
    }
  }
  return rejected;
}

void Delegation::apply_oldest(Machine client, Queue& queue) const {
  const Queue::Claim& claim = queue.claims_[queue.first_ % queued_claims];
  const Table table = held_.table(claim.place.type);
  const retcon_slot& slot = table.slots[claim.place.slot];
  if (tenure_of(slot) == claim.tenure && is_held_by(client, slot)) {
    schema_.types()[claim.place.type].copy_fields(true, value_of(queue, queue.first_),
                                                  table.at(claim.place.slot));
  }
  ++queue.first_;
}

void Delegation::apply(Machine client, Queue& queue, Tick tick) const {
  while (queue.first_ < queue.end_ && queue.claims_[queue.first_ % queued_claims].tick <= tick) {
    apply_oldest(client, queue);
  }
}

void Delegation::enforce(const World& live, std::span<const bool> present) const {
  end_absent_delegations(schema_, live, present);
  for (std::uint32_t type = 0; type < schema_.types().size(); ++type) {
    if (!schema_.types()[type].rules.delegable) continue;
    const Table table = live.table(type);
    const Table held = held_.table(type);
    for (std::uint32_t index = 0; index < *table.used; ++index) {
      const retcon_slot& slot = table.slots[index];
      if (slot.entity == 0 || !slot.delegated) continue;
      const retcon_slot& before = held.slots[index];
      if (seats_.at(slot.controller) != RETCON_SERVER && before.delegated &&
          before.entity == slot.entity && before.handovers == slot.handovers &&
          before.controller == slot.controller) {
        schema_.types()[type].copy_fields(true, held.at(index), table.at(index));
      }
    }
  }
}

void Delegation::remember(const World& live) const {
  for (std::uint32_t type = 0; type < schema_.types().size(); ++type) {
    if (!schema_.types()[type].rules.delegable) continue;
    *held_.table(type).used = *live.table(type).used;
    held_.table(type).copy(live.table(type), 0, *live.table(type).used);
  }
}

}  // namespace retcon::core
