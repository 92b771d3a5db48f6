#pragma once

#include <cstddef>
#include <cstdint>

#include "schema/entity_layout.hpp"

// The entities in one block: the live one, or a saved copy.
struct retcon_world {  // NOLINT(readability-identifier-naming): the C API names it
  const retcon::core::EntityLayout* layout = nullptr;
  std::byte* block = nullptr;

  [[nodiscard]] retcon_entities entities(std::uint32_t type) const {
    if (type >= layout->types().size()) return {};
    const auto& where = layout->types()[type];
    return {slots(where), block + where.data_offset, used_slots()[type]};
  }

  [[nodiscard]] std::int32_t find(std::uint32_t type, retcon_entity entity) const;
  [[nodiscard]] std::int32_t spawn(std::uint32_t type, std::int32_t controller) const;
  [[nodiscard]] bool despawn(retcon_entity entity) const;
  [[nodiscard]] std::uint64_t hash() const;

 private:
  [[nodiscard]] std::uint32_t* used_slots() const {
    return reinterpret_cast<std::uint32_t*>(block);
  }
  [[nodiscard]] retcon_slot* slots(const retcon::core::EntityLayout::Type& type) const {
    return reinterpret_cast<retcon_slot*>(block + type.slots_offset);
  }
};

namespace retcon::core {
using World = retcon_world;
}
