#include "timeline/world.hpp"

#include <algorithm>
#include <optional>

#include "base/hash.hpp"

namespace {

using retcon::core::label_of;
using retcon::core::type_of;

struct Vacancy {
  std::uint32_t slot;
  std::uint32_t label;
  std::uint32_t generation;
};

std::optional<Vacancy> lowest_free(std::span<const retcon_slot> slots) {
  const auto free = std::ranges::find(slots, 0U, &retcon_slot::entity);
  if (free == slots.end()) return {};
  const auto slot = static_cast<std::uint32_t>(free - slots.begin());
  // Generation 0 is skipped when the count wraps, so that no id is 0.
  return Vacancy{slot, slot, std::max(free->generation + 1, 1U)};
}

// The id follows from the tick, the player and how many that player has spawned in this tick. So a
// client finds the server's id even when it is wrong about which slots are free.
std::optional<Vacancy> free_in_share(std::span<const retcon_slot> share, std::uint32_t first,
                                     std::int64_t tick) {
  const std::uint32_t generation = std::max(static_cast<std::uint32_t>(tick + 2), 1U);
  const auto free = std::ranges::find_if(share, [=](const retcon_slot& slot) {
    return slot.entity == 0 && slot.generation != generation;
  });
  if (free == share.end()) return {};
  const auto earlier = std::ranges::count(share, generation, &retcon_slot::generation);
  return Vacancy{first + static_cast<std::uint32_t>(free - share.begin()),
                 first + static_cast<std::uint32_t>(earlier), generation};
}

std::uint64_t seed_of(const retcon_slot& slot) {
  return (std::uint64_t{slot.generation} << 32 | static_cast<std::uint32_t>(+slot.controller)) ^
         std::uint64_t{slot.delegated} << 16;
}

}  // namespace

std::int32_t retcon_world::find(std::uint32_t type, retcon_entity entity) const {
  const retcon_entities all = entities(type);
  if (entity == 0 || all.count == 0) return -1;
  const std::uint32_t share = std::max(layout->types()[type].share, 1U);
  const std::uint32_t first = label_of(entity) / share * share;
  for (std::uint32_t slot = first; slot < std::min(first + share, all.count); ++slot) {
    if (all.slots[slot].entity == entity) return static_cast<std::int32_t>(slot);
  }
  return -1;
}

std::int32_t retcon_world::spawn(std::uint32_t type, std::int32_t controller) const {
  if (type >= layout->types().size() || !is_controller(controller)) return -1;
  const auto& where = layout->types()[type];
  const retcon::core::Table all = table(type);
  const std::uint32_t first = where.share_of(controller);
  const std::optional<Vacancy> place =
      where.share > 0
          ? free_in_share({all.slots + first, where.share}, first, layout->start_tick() + tick)
          : lowest_free({all.slots, where.capacity});
  if (!place) return -1;

  all.slots[place->slot] = {retcon::core::id_of(type, place->label, place->generation),
                            static_cast<std::int16_t>(controller), false, 0, place->generation};
  all.use(place->slot);
  std::memset(all.at(place->slot), 0, all.size);
  return static_cast<std::int32_t>(place->slot);
}

bool retcon_world::despawn(retcon_entity entity) const {
  const std::int32_t slot = find(type_of(entity), entity);
  if (slot < 0) return false;
  table(type_of(entity)).slots[slot].entity = 0;
  return true;
}

bool retcon_world::set_controller(retcon_entity entity, std::int32_t controller,
                                  bool delegated) const {
  const std::int32_t slot = find(type_of(entity), entity);
  if (slot < 0 || !is_controller(controller)) return false;
  if (delegated && (controller < 0 || !layout->types()[type_of(entity)].delegable)) return false;
  retcon_slot& found = table(type_of(entity)).slots[slot];
  if (found.controller == controller && found.delegated == delegated) return true;
  found.handovers = (found.handovers + 1) & ((1 << retcon::core::handover_bits) - 1);
  found.controller = static_cast<std::int16_t>(controller);
  found.delegated = delegated;
  return true;
}

void retcon_world::skip_generations() const {
  constexpr std::uint32_t skipped = 1 << 16;
  for (const auto& type : layout->types()) {
    // In a share the generation is the tick.
    for (retcon_slot& slot : std::span(slots(type), type.share == 0 ? type.capacity : 0))
      slot.generation += slot.entity == 0 ? skipped : 0;
  }
}

std::uint64_t retcon_world::hash() const {
  std::uint64_t hash = 0;
  const std::uint32_t* used = used_slots();
  for (const auto& type : layout->types()) {
    const std::byte* data = block + type.data_offset;
    for (const retcon_slot& slot : std::span(slots(type), *used++)) {
      // A free slot counts too: its generation decides the next id.
      hash = slot.entity != 0 ? layout->hash(type.runs, data, hash + seed_of(slot))
                              : retcon::core::hash_value(slot.generation, ~hash);
      data += type.size;
    }
  }
  if (layout->desk_words() == 0) return hash;
  return retcon::core::hash_bytes(block + layout->desks_offset(),
                                  layout->block_bytes() - layout->desks_offset(), hash);
}

std::uint64_t retcon_world::public_hash() const {
  std::uint64_t hash = 0;
  for (std::uint32_t type = 0; type < layout->types().size(); ++type) {
    const retcon::core::Table all = table(type);
    for (std::uint32_t slot = 0; slot < *all.used; ++slot) {
      if (all.slots[slot].entity == 0) continue;
      hash = retcon::core::hash_value(all.slots[slot].entity, hash + seed_of(all.slots[slot]));
      hash = layout->hash(layout->types()[type].public_runs, all.at(slot), hash);
    }
  }
  return hash;
}
