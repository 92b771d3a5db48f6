#pragma once

#include <optional>
#include <span>

#include "snapshot/unpacker.hpp"

namespace retcon::core {

// Decides which snapshot a client's consensus fields are of.
//
// A version also says which entities of those types exist, and who controls them. So an entity's
// other row is held back until a version agrees with it, and a version until it has those rows.
class Consensus {
 public:
  struct Version {
    std::int64_t snapshot = -1;
    Tick tick = 0;
  };

  struct Held {
    const std::uint32_t* row;
    Tick tick;
  };

  Consensus(const Sheets& sheets, const Unpacker& unpacker, const EntityLayout& layout,
            Memory& memory);

  [[nodiscard]] Version shown() const { return shown_; }

  // Whether a row of the entities' sheet agrees with the version in `world`. It is held too.
  bool admits(const World& world, const Sheet& entities, std::uint32_t slot,
              const std::uint32_t* row, Tick tick);
  [[nodiscard]] Held held(const Sheet& entities, std::uint32_t slot) const {
    const Shelf& shelf = shelves_[entities.type];
    return {&shelf.rows[std::size_t{slot} * entities.lanes()], shelf.ticks[slot]};
  }

  // After each packet.
  void hear(Version heard);
  // Returns that version or a newer one if it is whole, and it must then be shown. `learnt` has the
  // tick of each row that is in `world`.
  std::optional<Version> advance(Version heard, const World& world, std::span<const Tick> learnt);

  // Calls `bool call(entities, slot, row)` for each slot whose occupant or controller that version
  // changes, until it returns false. `row` is the version's, or null for none.
  template <class Call>
  // NOLINTNEXTLINE(modernize-use-nodiscard): some callers want only what it does
  bool for_each_change(std::int64_t snapshot, const World& world, Call call) const {
    for (const std::uint32_t block : sheets_.versioned_blocks()) {
      const Block& where = sheets_.block(block);
      const Sheet& sheet = *where.sheet;
      if (!sheet.has_header()) continue;
      const SlotMask known = unpacker_.cover(snapshot, block).known;
      for (const int bit : IdSet(known | where.slots_below(*world.table(sheet.type).used))) {
        const std::uint32_t slot = where.first_slot + bit;
        const std::uint32_t* row =
            IdSet(known).has(bit) ? unpacker_.frames().row(snapshot, sheet, slot) : nullptr;
        if (!agrees(world, sheet, slot, row) && !call(sheets_.entities(sheet.type), slot, row))
          return false;
      }
    }
    return true;
  }

 private:
  // For each slot of one type, the newest row that has come.
  struct Shelf {
    std::span<std::uint32_t> rows;
    std::span<Tick> ticks;
  };

  static bool agrees(const World& world, const Sheet& sheet, std::uint32_t slot,
                     const std::uint32_t* row);
  [[nodiscard]] bool has_blocks(std::int64_t snapshot) const;
  [[nodiscard]] bool has_rows(std::int64_t snapshot, const World& world,
                              std::span<const Tick> learnt) const;

  const Sheets& sheets_;
  const Unpacker& unpacker_;
  std::span<Shelf> shelves_;
  Version shown_;
  Version waiting_;  // the newest whose blocks have all come
};

}  // namespace retcon::core
