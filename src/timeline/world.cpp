#include "timeline/world.hpp"

#include <cstring>

#include "base/hash.hpp"

namespace {

// An id is 32 bits of generation, 8 of type and 24 of slot.
constexpr retcon_entity id_of(std::uint32_t type, std::uint32_t slot, std::uint32_t generation) {
  return retcon_entity{generation} << 32 | type << 24 | slot;
}
constexpr std::uint32_t type_of(retcon_entity entity) { return entity >> 24 & 0xFF; }
constexpr std::uint32_t slot_of(retcon_entity entity) { return entity & 0xFFFFFF; }

}  // namespace

std::int32_t retcon_world::find(std::uint32_t type, retcon_entity entity) const {
  const retcon_entities all = entities(type);
  const std::uint32_t slot = slot_of(entity);
  const bool found = entity != 0 && slot < all.count && all.slots[slot].entity == entity;
  return found ? static_cast<std::int32_t>(slot) : -1;
}

std::int32_t retcon_world::spawn(std::uint32_t type, std::int32_t controller) const {
  if (type >= layout->types().size()) return -1;
  const auto& where = layout->types()[type];
  retcon_slot* all = slots(where);
  std::uint32_t slot = 0;
  while (slot < where.capacity && all[slot].entity != 0) ++slot;
  if (slot == where.capacity) return -1;

  // Generation 0 is skipped when the count wraps, so that no id is 0.
  const std::uint32_t generation = std::max(all[slot].generation + 1, 1U);
  all[slot] = {id_of(type, slot, generation), static_cast<std::int16_t>(controller), false,
               generation};
  used_slots()[type] = std::max(used_slots()[type], slot + 1);
  std::memset(block + where.data_offset + std::size_t{slot} * where.size, 0, where.size);
  return static_cast<std::int32_t>(slot);
}

bool retcon_world::despawn(retcon_entity entity) const {
  const std::int32_t slot = find(type_of(entity), entity);
  if (slot < 0) return false;
  slots(layout->types()[type_of(entity)])[slot].entity = 0;
  return true;
}

std::uint64_t retcon_world::hash() const {
  std::uint64_t hash = 0;
  const std::uint32_t* used = used_slots();
  for (const auto& type : layout->types()) {
    const std::byte* data = block + type.data_offset;
    for (const retcon_slot& slot : std::span(slots(type), *used++)) {
      // A free slot counts too: its generation decides the next id.
      const std::uint64_t label =
          std::uint64_t{slot.generation} << 32 | static_cast<std::uint32_t>(slot.controller);
      hash = slot.entity != 0 ? layout->hash(type, data, hash + label)
                              : retcon::core::hash_value(slot.generation, ~hash);
      data += type.size;
    }
  }
  return hash;
}
