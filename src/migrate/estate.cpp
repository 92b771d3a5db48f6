#include "migrate/estate.hpp"

namespace retcon::core {
namespace {

constexpr int piece_bits = 1100 * 8;
constexpr int label_bits = 24;
constexpr int holder_bits = 11;
constexpr int slot_bits = 1 + 32 + label_bits + holder_bits + 1 + handover_bits;

}  // namespace

Estate::Estate(const Schema& schema, const Seats& seats, Memory& memory)
    : schema_(schema),
      seats_(seats),
      piece_slots_(memory.take<std::uint32_t>(schema.types().size())),
      entity_(memory.take<std::byte>(schema.largest_entity_bytes())) {
  std::uint32_t most_lanes = 0;
  for (std::size_t type = 0; type < piece_slots_.size(); ++type) {
    const Schema::Type& described = schema.types()[type];
    int bits = slot_bits;
    for (const Schema::Field& field : described.fields) {
      most_lanes = std::max(most_lanes, field.codec.lanes());
      for (std::uint32_t lane = 0; lane < field.codec.lanes(); ++lane)
        bits += field.codec.lane_bits(lane);
    }
    if (described.can_be_hidden() || described.has(RETCON_FIELD_CONTROLLER_ONLY))
      piece_slots_[type] = piece_bits / bits;
  }
  lanes_ = memory.take<std::uint32_t>(most_lanes);
}

std::int64_t Estate::pieces_of(const World& world, std::uint32_t type) const {
  const std::uint32_t slots = piece_slots_[type];
  return slots > 0 ? (*world.table(type).used + slots - 1) / slots : 0;
}

std::int64_t Estate::pieces(const World& world) const {
  std::int64_t count = 0;
  for (std::uint32_t type = 0; type < piece_slots_.size(); ++type) count += pieces_of(world, type);
  return count;
}

void Estate::write(BitWriter& writer, const World& world, std::int64_t piece) const {
  std::uint32_t type = 0;
  for (; piece >= pieces_of(world, type); ++type) piece -= pieces_of(world, type);
  const Table table = world.table(type);
  const auto first = static_cast<std::uint32_t>(piece) * piece_slots_[type];
  const std::uint32_t end = std::min(first + piece_slots_[type], *table.used);
  for (const std::uint32_t number : {type, first, end}) writer.number(number);
  for (std::uint32_t index = first; index < end; ++index) {
    const retcon_slot& slot = table.slots[index];
    writer.flag(slot.entity != 0);
    if (slot.entity == 0) continue;
    writer.field(slot.generation, 32);
    writer.field(label_of(slot.entity), label_bits);
    writer.field(slot.controller + 1, holder_bits);
    writer.flag(slot.delegated);
    writer.field(slot.handovers, handover_bits);
    for (const Schema::Field& field : schema_.types()[type].fields) {
      field.codec.encode(table.at(index), lanes_.data());
      for (std::uint32_t lane = 0; lane < field.codec.lanes(); ++lane)
        writer.field(lanes_[lane], field.codec.lane_bits(lane));
    }
  }
}

bool Estate::merge(BitReader reader, const World& world, Machine giver, bool up_to_date) const {
  const std::uint64_t number = reader.read_number();
  const std::uint64_t first = reader.read_number();
  const std::uint64_t end = reader.read_number();
  if (number >= piece_slots_.size()) return false;
  const auto type = static_cast<std::uint32_t>(number);
  if (first > end || end > schema_.types()[type].slots || end - first > piece_slots_[type])
    return false;
  // Once to check it all, and once to believe it.
  for (const bool believes : {false, true}) {
    BitReader pass = reader;
    for (auto index = static_cast<std::uint32_t>(first); index < end; ++index) {
      if (pass.read(1) == 0) continue;
      retcon_slot slot{};
      read_entity(pass, type, index, slot);
      if (believes) {
        adopt(world.table(type), schema_.types()[type], index, slot,
              seats_.at(slot.controller) == giver, up_to_date);
      }
    }
    if (!pass.at_end()) return false;
  }
  return true;
}

void Estate::read_entity(BitReader& reader, std::uint32_t type, std::uint32_t index,
                         retcon_slot& slot) const {
  const Schema::Type& described = schema_.types()[type];
  reader.field(slot.generation, 32);
  const auto label = static_cast<std::uint32_t>(reader.read(label_bits));
  slot.entity = id_of(type, label, slot.generation);
  slot.controller = static_cast<std::int16_t>(static_cast<int>(reader.read(holder_bits)) - 1);
  reader.flag(slot.delegated);
  reader.field(slot.handovers, handover_bits);
  const std::uint32_t share =
      described.rules.predicted_spawns ? described.slots / (seats_.players() + 1) : 1;
  reader.require(slot.generation != 0 && label / share == index / share &&
                 slot.controller < seats_.players() &&
                 (!slot.delegated || (described.rules.delegable && slot.controller >= 0)));
  std::fill_n(entity_.begin(), described.size, std::byte{});
  for (const Schema::Field& field : described.fields) {
    for (std::uint32_t lane = 0; lane < field.codec.lanes(); ++lane)
      reader.field(lanes_[lane], field.codec.lane_bits(lane));
    field.codec.decode(lanes_.data(), entity_.data());
  }
}

void Estate::adopt(const Table& table, const Schema::Type& type, std::uint32_t index,
                   const retcon_slot& slot, bool is_own, bool up_to_date) const {
  retcon_slot& held = table.slots[index];
  if (held.entity == slot.entity) {
    for (const Schema::Field& field : type.fields) {
      if (field.controller_only && is_own && held.controller == slot.controller)
        field.copy(entity_.data(), table.at(index));
    }
    return;
  }
  // The heir knows the match furthest, so what it would have been sent and lacks is gone.
  const bool is_newer =
      slot.generation > held.generation || (slot.generation == held.generation && held.entity == 0);
  if (!type.can_be_hidden() || !is_newer || !(up_to_date || is_own)) return;
  held = slot;
  table.use(index);
  std::copy_n(entity_.data(), table.size, table.at(index));
}

}  // namespace retcon::core
