#include "predict/consensus.hpp"

namespace retcon::core {

Consensus::Consensus(const Sheets& sheets, const Unpacker& unpacker, const EntityLayout& layout,
                     Memory& memory)
    : sheets_(sheets), unpacker_(unpacker), shelves_(memory.take<Shelf>(layout.types().size())) {
  for (std::uint32_t type = 0; type < shelves_.size() && !memory.failed(); ++type) {
    const std::uint64_t slots = sheets.consensus(type).slots;
    shelves_[type] = {memory.take<std::uint32_t>(slots * sheets.entities(type).lanes()),
                      memory.take<Tick>(slots)};
    std::ranges::fill(shelves_[type].ticks, -1);
  }
}

bool Consensus::agrees(const World& world, const Sheet& sheet, std::uint32_t slot,
                       const std::uint32_t* row) {
  const retcon_slot& held = world.table(sheet.type).slots[slot];
  if (row == nullptr) return held.entity == 0;
  const retcon_slot sent = sheet.slot_of(row, slot, world.layout->players());
  return sent.entity == held.entity && sent.controller == held.controller &&
         sent.delegated == held.delegated && sent.handovers == held.handovers;
}

bool Consensus::admits(const World& world, const Sheet& entities, std::uint32_t slot,
                       const std::uint32_t* row, Tick tick) {
  // Even one that agrees now, as a late version may remove its entity and the next bring it back.
  const Shelf& shelf = shelves_[entities.type];
  if (row != nullptr && tick > shelf.ticks[slot]) {
    std::copy_n(row, entities.lanes(), &shelf.rows[std::size_t{slot} * entities.lanes()]);
    shelf.ticks[slot] = tick;
  }
  return agrees(world, entities, slot, row);
}

void Consensus::hear(Version heard) {
  if (heard.snapshot > waiting_.snapshot && has_blocks(heard.snapshot)) waiting_ = heard;
}

std::optional<Consensus::Version> Consensus::advance(Version heard, const World& world,
                                                     std::span<const Tick> learnt) {
  for (const Version version : {waiting_, heard}) {
    if (version.snapshot > shown_.snapshot && has_blocks(version.snapshot) &&
        has_rows(version.snapshot, world, learnt))
      return shown_ = version;
  }
  return {};
}

bool Consensus::has_blocks(std::int64_t snapshot) const {
  return std::ranges::all_of(sheets_.versioned_blocks(), [&](std::uint32_t block) {
    const Cover cover = unpacker_.cover(snapshot, block);
    return cover.known == cover.shown;
  });
}

bool Consensus::has_rows(std::int64_t snapshot, const World& world,
                         std::span<const Tick> learnt) const {
  return for_each_change(
      snapshot, world, [&](const Sheet& entities, std::uint32_t slot, const std::uint32_t* wanted) {
        if (wanted == nullptr) return true;
        const auto [row, tick] = held(entities, slot);
        return tick >= std::max<Tick>(0, learnt[entities.first_row + slot]) &&
               std::equal(row, row + Sheet::header_lanes, wanted);
      });
}

}  // namespace retcon::core
