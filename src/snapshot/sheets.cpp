#include "snapshot/sheets.hpp"

#include <utility>

#include "wire/bits.hpp"

namespace retcon::core {
namespace {

// Counts a sheet's columns and groups while it has no room for them, and then stores them.
class SheetWriter {
 public:
  explicit SheetWriter(Sheet& sheet) : sheet_(sheet) {}

  template <class Describe>
  void build(Memory& memory, Describe describe) {
    describe();
    sheet_.columns = memory.take<Sheet::Column>(std::exchange(lanes_, 0));
    sheet_.groups = memory.take<Sheet::Group>(std::exchange(groups_, 0));
    describe();
  }

  void add_group(const Schema::Field* field) {
    if (groups_++ < sheet_.groups.size()) sheet_.groups[groups_ - 1] = {field, lanes_, lanes_};
  }
  void add_lane(int bits, std::uint32_t blank = 0) {
    if (lanes_++ >= sheet_.columns.size() || sheet_.groups.empty()) return;
    sheet_.columns[lanes_ - 1] = {static_cast<std::uint32_t>(low_bits(bits)), blank, bits};
    sheet_.groups[groups_ - 1].end = lanes_;
  }

 private:
  Sheet& sheet_;
  std::uint32_t lanes_ = 0;
  std::uint32_t groups_ = 0;
};

void describe_players(Sheet& sheet, const InputLayout& input, Memory& memory) {
  SheetWriter writer(sheet);
  writer.build(memory, [&] {
    const bool is_of_inputs = sheet.holds == Sheet::Holds::inputs;
    writer.add_group(nullptr);
    writer.add_lane(is_of_inputs ? 1 : 32, 1);
    writer.add_group(nullptr);
    if (!is_of_inputs) return writer.add_lane(32);
    for (const Lane& lane : input.lanes()) writer.add_lane(lane.bits);
  });
}

Sheet::Holds home_of(const Schema::Field& field) {
  if (field.controller_only) return Sheet::Holds::secrets;
  return field.is(RETCON_FIELD_CONSENSUS) ? Sheet::Holds::consensus : Sheet::Holds::entities;
}

void describe_entities(Sheet& sheet, const Schema::Type& type, Memory& memory) {
  const bool is_secret = sheet.holds == Sheet::Holds::secrets;
  SheetWriter writer(sheet);
  writer.build(memory, [&] {
    writer.add_group(nullptr);
    writer.add_lane(32, 1);
    if (!is_secret) {
      writer.add_group(nullptr);
      writer.add_lane(type.rules.predicted_spawns ? width_of(sheet.slots) : 1);
      writer.add_lane(Sheet::controller_bits + 1 + handover_bits);
    }
    for (const Schema::Field& field : type.fields) {
      if (home_of(field) != sheet.holds) continue;
      sheet.is_versioned = sheet.is_versioned || field.is(RETCON_FIELD_CONSENSUS);
      writer.add_group(&field);
      for (std::uint32_t lane = 0; lane < field.codec.lanes(); ++lane) {
        writer.add_lane(field.codec.lane_bits(lane), field.codec.blank(lane));
      }
    }
  });
  if (is_secret && sheet.groups.size() == 1) sheet.slots = 0;
  if (sheet.holds != Sheet::Holds::consensus) return;
  // Even without fields of its own, it says which entities there are.
  sheet.is_versioned = type.has(RETCON_FIELD_CONSENSUS);
  if (!sheet.is_versioned) sheet.slots = 0;
}

}  // namespace

void Sheet::pack_fields(const std::byte* entity, std::uint32_t* row) const {
  for (const Group& group : groups.subspan(has_header() ? 2 : 1)) {
    group.field->codec.encode(entity, row + group.first);
  }
}

retcon_slot Sheet::slot_of(const std::uint32_t* row, std::uint32_t index, int players) const {
  const auto control = static_cast<int>(row[control_lane] & low_bits(controller_bits));
  return {id_of(type, row[label_lane] ^ index, row[generation_lane]),
          static_cast<std::int16_t>(control <= players ? control - 1 : RETCON_NO_PLAYER),
          (row[control_lane] >> controller_bits & 1) != 0,
          static_cast<std::uint8_t>(row[control_lane] >> (controller_bits + 1)),
          row[generation_lane]};
}

Sheets::Sheets(const Schema& schema, const EntityLayout& layout, const InputLayout& input,
               Memory& memory)
    : types_(static_cast<std::uint32_t>(schema.types().size())),
      sheets_(memory.take<Sheet>(2 + 3 * types_)) {
  if (memory.failed()) return;
  const auto players = static_cast<std::uint32_t>(layout.players());
  sheets_[0] = {Sheet::Holds::players, 0, players};
  sheets_[1] = {Sheet::Holds::inputs, 0, schema.predicts_others() ? players : 0};
  for (Sheet& sheet : sheets_.first(2)) describe_players(sheet, input, memory);
  for (std::uint32_t type = 0; type < types_; ++type) {
    for (const auto& [number, holds] : {std::pair(2 + type, Sheet::Holds::consensus),
                                        {2 + types_ + 2 * type, Sheet::Holds::entities},
                                        {3 + types_ + 2 * type, Sheet::Holds::secrets}}) {
      sheets_[number] = {holds, type, layout.types()[type].capacity};
      describe_entities(sheets_[number], schema.types()[type], memory);
    }
  }
  for (Sheet& sheet : sheets_) place(sheet);

  blocks_ = memory.take<Block>(block_count_);
  if (memory.failed()) return;
  for (const Sheet& sheet : sheets_) {
    for (std::uint32_t slot = 0; slot < sheet.slots; slot += sheet.block_slots()) {
      blocks_[sheet.block_of(slot)] = {&sheet, slot, static_cast<std::size_t>(frame_words_),
                                       static_cast<std::size_t>(columns_)};
      columns_ += sheet.lanes();
      frame_words_ += std::min(sheet.block_slots(), sheet.slots - slot) * sheet.lanes();
    }
  }
  list_versioned_blocks(memory);
}

void Sheets::list_versioned_blocks(Memory& memory) {
  const auto is_versioned = [](const Block& block) { return block.sheet->is_versioned; };
  versioned_blocks_ = memory.take<std::uint32_t>(std::ranges::count_if(blocks_, is_versioned));
  std::size_t count = 0;
  for (std::uint32_t block = 0; count < versioned_blocks_.size(); ++block) {
    if (is_versioned(blocks_[block])) versioned_blocks_[count++] = block;
  }
}

void Sheets::place(Sheet& sheet) {
  // At worst each row is sent plain and is named in four masks, and each column is there twice.
  std::uint64_t row_bits = 4;
  for (const Sheet::Column& column : sheet.columns) row_bits += column.bits;
  const std::uint64_t header_bits = 16 + 2 * (3 * sheet.columns.size() + sheet.groups.size());
  sheet.block_shift = 6;
  while (sheet.block_shift > 0 && header_bits + (row_bits << sheet.block_shift) > max_block_bits) {
    --sheet.block_shift;
  }
  sheet.first_block = block_count_;
  sheet.first_row = rows_;
  block_count_ += sheet.blocks_for(sheet.slots);
  rows_ += sheet.slots;
}

}  // namespace retcon::core
