#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "schema/entity_layout.hpp"

namespace retcon::core {

// An id is 32 bits of generation, 8 of type and 24 of label. The label is the entity's slot, or for
// a predicted spawn some slot of the same player's share.
constexpr retcon_entity id_of(std::uint32_t type, std::uint32_t label, std::uint32_t generation) {
  return retcon_entity{generation} << 32 | type << 24 | label;
}
constexpr std::uint32_t type_of(retcon_entity entity) { return entity >> 24 & 0xFF; }
constexpr std::uint32_t label_of(retcon_entity entity) { return entity & 0xFFFFFF; }

// Enough to tell a delegation from the one before, even if no snapshot showed the gap.
inline constexpr int handover_bits = 4;

// The entities of one type in one world.
struct Table {
  [[nodiscard]] std::byte* at(std::uint32_t slot) const { return data + std::size_t{slot} * size; }

  // Takes `count` slots, free or not, from the same type in another world.
  void copy(const Table& from, std::uint32_t first, std::uint32_t count = 1) const {
    std::memcpy(slots + first, from.slots + first, count * sizeof(retcon_slot));
    std::memcpy(at(first), from.at(first), std::size_t{count} * size);
  }
  void use(std::uint32_t slot) const { *used = slot < *used ? *used : slot + 1; }

  retcon_slot* slots;
  std::byte* data;
  std::uint32_t* used;  // the slots from here on are free
  std::uint32_t size;
};

}  // namespace retcon::core

// The entities in one block: the live one, or a saved copy.
struct retcon_world {  // NOLINT(readability-identifier-naming): the C API names it
  const retcon::core::EntityLayout* layout = nullptr;
  std::byte* block = nullptr;
  std::int64_t tick = -1;  // of the step that is running, or -1 before the first

  [[nodiscard]] retcon::core::Table table(std::uint32_t type) const {
    const auto& where = layout->types()[type];
    return {slots(where), block + where.data_offset, used_slots() + type, where.size};
  }
  [[nodiscard]] retcon_entities entities(std::uint32_t type) const {
    if (type >= layout->types().size()) return {};
    const auto& where = layout->types()[type];
    return {slots(where), block + where.data_offset, used_slots()[type]};
  }

  // Empty on a machine that is no authority over requests.
  [[nodiscard]] std::span<std::int64_t> desk(int player) const {
    return {reinterpret_cast<std::int64_t*>(block + layout->desks_offset()) +
                std::size_t{layout->desk_words()} * player,
            layout->desk_words()};
  }

  [[nodiscard]] std::int32_t find(std::uint32_t type, retcon_entity entity) const;
  [[nodiscard]] std::int32_t spawn(std::uint32_t type, std::int32_t controller) const;
  [[nodiscard]] bool despawn(retcon_entity entity) const;
  [[nodiscard]] bool set_controller(retcon_entity entity, std::int32_t controller,
                                    bool delegated) const;

  // In a world that has missed some spawns, keeps their ids from being used again.
  void skip_generations() const;

  [[nodiscard]] std::uint64_t hash() const;
  // Of what any client can come to know: no free slots, and no fields for a controller alone.
  [[nodiscard]] std::uint64_t public_hash() const;

 private:
  [[nodiscard]] std::uint32_t* used_slots() const {
    return reinterpret_cast<std::uint32_t*>(block);
  }
  [[nodiscard]] retcon_slot* slots(const retcon::core::EntityLayout::Type& type) const {
    return reinterpret_cast<retcon_slot*>(block + type.slots_offset);
  }
  [[nodiscard]] bool is_controller(std::int32_t controller) const {
    return controller >= RETCON_NO_PLAYER && controller < layout->players();
  }
};

namespace retcon::core {

using World = retcon_world;

inline World take_world(const EntityLayout& layout, Memory& memory) {
  return {&layout, memory.take<std::byte>(layout.block_bytes()).data()};
}

}  // namespace retcon::core
