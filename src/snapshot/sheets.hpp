// How a world is laid out for snapshots: as rows of whole numbers, in blocks of up to 64.
#pragma once

#include <span>

#include "schema/input_layout.hpp"
#include "schema/schema.hpp"
#include "timeline/world.hpp"

namespace retcon::core {

using SlotMask = std::uint64_t;

// Which of a block's slots one snapshot speaks of, to one client.
struct Cover {
  bool operator==(const Cover&) const = default;

  SlotMask shown = 0;  // the others are empty, as far as that client may know
  SlotMask known = 0;  // those of `shown` whose rows it carries; the rest wait for the budget
};

// Rows of one kind. The first lane of a row tells an occupant of its slot from the next.
struct Sheet {
  enum class Holds : std::uint8_t { players, inputs, entities, secrets, consensus };

  enum EntityLane : std::uint8_t { generation_lane, label_lane, control_lane, header_lanes };
  static constexpr int controller_bits = 11;
  static_assert(RETCON_MAX_CLIENTS < 1 << controller_bits);
  // Each holds a tick's low bits, plus one.
  enum PlayerLane : std::uint8_t { joined_lane, left_lane };

  struct Column {
    std::uint32_t mask;
    std::uint32_t blank;
    int bits;
  };

  // The lanes of one field, which mostly rest together.
  struct Group {
    const Schema::Field* field;  // null for those that come before the fields
    std::uint32_t first;
    std::uint32_t end;
    std::int64_t encoded_bits = 0;
  };

  [[nodiscard]] std::uint32_t lanes() const { return static_cast<std::uint32_t>(columns.size()); }
  [[nodiscard]] bool is_of_entities() const { return holds >= Holds::entities; }
  // Its rows start with all of an entity's slot.
  [[nodiscard]] bool has_header() const { return is_of_entities() && holds != Holds::secrets; }
  [[nodiscard]] std::uint32_t block_slots() const { return 1U << block_shift; }
  [[nodiscard]] std::uint32_t blocks_for(std::uint32_t used_slots) const {
    return (used_slots + block_slots() - 1) >> block_shift;
  }
  [[nodiscard]] std::uint32_t block_of(std::uint32_t slot) const {
    return first_block + (slot >> block_shift);
  }
  [[nodiscard]] SlotMask bit_of(std::uint32_t slot) const {
    return SlotMask{1} << (slot & (block_slots() - 1));
  }

  static void pack_header(retcon_slot slot, std::uint32_t index, std::uint32_t* row) {
    row[generation_lane] = slot.generation;
    row[label_lane] = label_of(slot.entity) ^ index;
    row[control_lane] = (slot.controller + 1) | (slot.handovers << 1 | (slot.delegated ? 1 : 0))
                                                    << controller_bits;
  }
  void pack_fields(const std::byte* entity, std::uint32_t* row) const;
  // Only if it has a header. A controller that is not among `players` is read as none.
  [[nodiscard]] retcon_slot slot_of(const std::uint32_t* row, std::uint32_t index,
                                    int players = RETCON_MAX_CLIENTS) const;

  Holds holds;
  std::uint32_t type;
  std::uint32_t slots;
  int block_shift;
  std::uint32_t first_block;
  std::uint32_t first_row;  // among the rows of all sheets
  std::span<Column> columns;
  std::span<Group> groups;
  bool is_versioned;  // a version of the consensus fields needs all its blocks

  // These, and the count of each group, are since the bytes were last shared out among the fields.
  mutable std::int64_t encoded_bits = 0;
  mutable std::int64_t sent_bits = 0;
};

struct Block {
  // The slots that the sheet has, of those that the block spans.
  [[nodiscard]] std::uint32_t size() const {
    return std::min(sheet->block_slots(), sheet->slots - first_slot);
  }
  [[nodiscard]] SlotMask slots() const { return ~SlotMask{0} >> (64 - size()); }
  // Those of them that come before the sheet's slot `end`.
  [[nodiscard]] SlotMask slots_below(std::uint32_t end) const {
    return end <= first_slot ? 0 : slots() & ~SlotMask{0} >> (64 - std::min(64U, end - first_slot));
  }

  const Sheet* sheet;
  std::uint32_t first_slot;
  std::size_t first_word;    // in a frame
  std::size_t first_column;  // among those of all blocks
};

// The players and their inputs come first, then each type's consensus fields, then for each type
// its entities and what only their controllers see.
class Sheets {
 public:
  // A block fits in a packet whatever it holds.
  static constexpr int max_block_bits = 950 * 8;

  Sheets(const Schema& schema, const EntityLayout& layout, const InputLayout& input,
         Memory& memory);

  [[nodiscard]] std::span<const Sheet> all() const { return sheets_; }
  [[nodiscard]] const Sheet& players() const { return sheets_[0]; }
  // Of those who drive something that all predict. It has no slots if no type is such.
  [[nodiscard]] const Sheet& inputs() const { return sheets_[1]; }
  [[nodiscard]] const Sheet& entities(std::uint32_t type) const {
    return sheets_[2 + types_ + 2 * type];
  }
  // These two have no slots if the type has no such field.
  [[nodiscard]] const Sheet& secrets(std::uint32_t type) const {
    return sheets_[3 + types_ + 2 * type];
  }
  [[nodiscard]] const Sheet& consensus(std::uint32_t type) const { return sheets_[2 + type]; }
  [[nodiscard]] std::span<const std::uint32_t> versioned_blocks() const {
    return versioned_blocks_;
  }

  [[nodiscard]] const Block& block(std::uint32_t number) const { return blocks_[number]; }
  [[nodiscard]] std::uint32_t blocks() const { return block_count_; }
  [[nodiscard]] std::uint32_t rows() const { return rows_; }
  [[nodiscard]] std::uint64_t columns() const { return columns_; }
  [[nodiscard]] std::uint64_t frame_words() const { return frame_words_; }

 private:
  void place(Sheet& sheet);
  void list_versioned_blocks(Memory& memory);

  std::uint32_t types_;
  std::span<Sheet> sheets_;
  std::span<std::uint32_t> versioned_blocks_;
  std::span<Block> blocks_;
  std::uint32_t block_count_ = 0;
  std::uint32_t rows_ = 0;
  std::uint64_t columns_ = 0;
  std::uint64_t frame_words_ = 0;
};

// The rows of the last few snapshots, which later ones are coded against.
class Frames {
 public:
  // `depth` is a power of two. `slack_words` may be read past the last.
  Frames(const Sheets& sheets, int depth, Memory& memory, std::size_t slack_words = 0)
      : sheets_(sheets),
        depth_(depth),
        words_(memory.take<std::uint32_t>(depth * sheets.frame_words() + slack_words)) {}

  [[nodiscard]] int depth() const { return depth_; }
  // In a table that has one entry for each block of each frame.
  [[nodiscard]] std::size_t entry(std::int64_t snapshot, std::uint32_t block) const {
    return place_of(snapshot) * sheets_.blocks() + block;
  }
  [[nodiscard]] std::uint64_t entries() const { return std::uint64_t{sheets_.blocks()} * depth_; }

  [[nodiscard]] std::uint32_t* rows(std::int64_t snapshot, std::uint32_t block) const {
    return &words_[place_of(snapshot) * sheets_.frame_words() + sheets_.block(block).first_word];
  }
  [[nodiscard]] std::uint32_t* row(std::int64_t snapshot, const Sheet& sheet,
                                   std::uint32_t slot) const {
    return rows(snapshot, sheet.first_block) + std::size_t{slot} * sheet.lanes();
  }

 private:
  [[nodiscard]] std::size_t place_of(std::int64_t snapshot) const {
    return static_cast<std::size_t>(snapshot & (depth_ - 1));
  }

  const Sheets& sheets_;
  int depth_;
  std::span<std::uint32_t> words_;
};

}  // namespace retcon::core
