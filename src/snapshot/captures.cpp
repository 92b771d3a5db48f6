#include "snapshot/captures.hpp"

namespace retcon::core {

Captures::Captures(const Sheets& sheets, const Seats& seats, int depth, int clients, Memory& memory)
    : sheets_(sheets),
      seats_(seats),
      frames_(sheets, depth, memory),
      occupied_(memory.take<SlotMask>(frames_.entries())),
      last_change_(memory.take<std::int64_t>(sheets.blocks())),
      used_blocks_(memory.take<std::uint32_t>(sheets.blocks())),
      controlled_(memory.take<Controlled>(sheets.rows())),
      first_controlled_(memory.take<std::int32_t>(clients)) {}

void Captures::capture(const World& world) {
  ++newest_;
  used_count_ = 0;
  std::ranges::fill(first_controlled_, -1);
  use_blocks(sheets_.players(), sheets_.players().slots);
  use_blocks(sheets_.inputs(), sheets_.inputs().slots);
  // A client knows that it has a whole version when it has heard of every block.
  for (std::uint32_t type = 0; type < world.layout->types().size(); ++type)
    use_blocks(sheets_.consensus(type), sheets_.consensus(type).slots);

  std::int32_t controlled_count = 0;
  for (std::uint32_t type = 0; type < world.layout->types().size(); ++type) {
    const Table table = world.table(type);
    const Sheet& entities = sheets_.entities(type);
    const Sheet& secrets = sheets_.secrets(type);
    const Sheet& consensus = sheets_.consensus(type);
    // A client must hear that a spawn of its own never happened.
    const std::uint32_t used = world.layout->types()[type].share > 0 ? entities.slots : *table.used;
    use_blocks(entities, used);
    use_blocks(secrets, secrets.is_versioned ? secrets.slots : std::min(used, secrets.slots));

    for (std::uint32_t index = 0; index < *table.used; ++index) {
      const retcon_slot& slot = table.slots[index];
      if (slot.entity == 0) continue;
      entities.pack(slot, index, table.at(index), occupy(entities, index));
      if (consensus.slots > 0)
        consensus.pack(slot, index, table.at(index), occupy(consensus, index));
      const Machine client = seats_.at(slot.controller);
      if (client < 0) continue;
      controlled_[controlled_count] = {type, index, first_controlled_[client]};
      first_controlled_[client] = controlled_count++;
      if (secrets.slots > 0) secrets.pack(slot, index, table.at(index), occupy(secrets, index));
    }
  }
}

void Captures::finish() {
  for (const std::uint32_t block : used_blocks()) {
    const SlotMask occupied = cover(newest_, block).shown;
    const std::size_t lanes = sheets_.block(block).sheet->lanes();
    const std::uint32_t* now = frames_.rows(newest_, block);
    const std::uint32_t* before = frames_.rows(newest_ - 1, block);
    bool same = occupied == cover(newest_ - 1, block).shown;
    for (IdSet slots(occupied); same && !slots.empty(); ++slots) {
      same = std::equal(now + *slots * lanes, now + (*slots + 1) * lanes, before + *slots * lanes);
    }
    if (!same) last_change_[block] = newest_;
  }
}

void Captures::use_blocks(const Sheet& sheet, std::uint32_t slots) {
  for (std::uint32_t i = 0; i < sheet.blocks_for(slots); ++i) {
    used_blocks_[used_count_++] = sheet.first_block + i;
    occupied_[frames_.entry(newest_, sheet.first_block + i)] = 0;
  }
}

std::uint32_t* Captures::occupy(const Sheet& sheet, std::uint32_t slot) {
  occupied_[frames_.entry(newest_, sheet.block_of(slot))] |= sheet.bit_of(slot);
  return frames_.row(newest_, sheet, slot);
}

}  // namespace retcon::core
