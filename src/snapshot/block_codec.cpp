#include "snapshot/block_codec.hpp"

#include <array>
#include <utility>

#include "snapshot/residues.hpp"
#include "wire/masks.hpp"

namespace retcon::core {
namespace {

using Column = Sheet::Column;
using Residues = std::array<std::uint32_t, 64>;

// A column is predicted by a polynomial of order 0, 1 or 2, or is sent plain.
constexpr int order_bits = 2;
constexpr int plain_order = 3;
constexpr int weight_bits = 16;

// Differences wrap at a column's width, as an angle does.
std::int64_t difference(const Column& column, std::uint32_t to, std::uint32_t from) {
  const int spare = 32 - column.bits;
  return static_cast<std::int32_t>((to - from) << spare) >> spare;
}

// How much of the last change, and of the one before, to add to the newest value.
struct Weights {
  Weights() = default;
  explicit Weights(std::array<std::int64_t, used_baselines> ages)
      : line(0), curve_last(0), curve_before(0) {
    const auto [newest, middle, oldest] = ages;
    if (middle == 0) return;
    line = curve_last = (newest << weight_bits) / (middle - newest);
    if (oldest == 0) return;
    const std::int64_t bend = (newest * middle << weight_bits) / (oldest - newest);
    curve_last += bend / (middle - newest);
    curve_before = -bend / (oldest - middle);
  }

  std::int64_t line;
  std::int64_t curve_last;
  std::int64_t curve_before;
};

// The rows that one pass over a block codes, and the three that each is predicted from.
struct Batch {
  struct Member {
    std::array<const std::uint32_t*, used_baselines> from;
    const Weights* weights;
    std::size_t word;  // of its row in the block
  };

  // What order 0 predicts.
  [[nodiscard]] std::uint32_t resting(std::size_t index, const Column& column,
                                      std::uint32_t lane) const {
    return is_fresh ? column.blank : members[index].from[0][lane];
  }

  // By each order.
  [[nodiscard]] std::array<std::uint32_t, plain_order> predict(std::size_t index,
                                                               const Column& column,
                                                               std::uint32_t lane) const {
    if (is_fresh && index == 0) return {column.blank, column.blank, column.blank};
    const auto& [from, weighted, word] = members[index];
    const std::uint32_t newest = from[0][lane];
    const std::uint32_t middle = from[1][lane];
    // A new entity has no past, so its neighbours in the block stand in for one.
    if (is_fresh) return {column.blank, newest, 2 * newest - middle};
    const auto moved_by = [=](std::int64_t change) {
      return newest +
             static_cast<std::uint32_t>((change + (1 << (weight_bits - 1))) >> weight_bits);
    };
    const std::int64_t last = difference(column, newest, middle);
    const std::int64_t before = difference(column, middle, from[2][lane]);
    return {newest, moved_by(last * weighted->line),
            moved_by(last * weighted->curve_last + before * weighted->curve_before)};
  }

  bool is_fresh = false;
  std::size_t count = 0;
  std::array<Member, 64> members;
  std::array<Weights, 64> weights;
};

SlotMask known_in(Baselines baselines) {
  SlotMask known = 0;
  for (const Baseline& baseline : baselines) known |= baseline.cover.known;
  return known;
}

// Calls `call` with each of `slots` and its row in the newest baseline that knows it.
template <class Call>
void for_each_newest(Baselines baselines, SlotMask slots, std::size_t lanes, Call call) {
  for (const Baseline& baseline : baselines) {
    for (const int slot : IdSet(slots & baseline.cover.known)) {
      call(slot, baseline.rows + slot * lanes);
    }
    slots &= ~baseline.cover.known;
  }
}

void gather_moved(Batch& batch, Baselines baselines, SlotMask slots, std::size_t lanes) {
  batch.is_fresh = false;
  batch.count = 0;
  std::array<std::int64_t, used_baselines> weighed{};
  const Weights* weights = nullptr;
  for (const int slot : IdSet(slots)) {
    Batch::Member& member = batch.members[batch.count++];
    member.word = slot * lanes;
    std::array<std::int64_t, used_baselines> ages{};
    std::size_t found = 0;
    for (const Baseline& baseline : baselines) {
      if (!IdSet(baseline.cover.known).has(slot)) continue;
      const std::uint32_t* row = baseline.rows + member.word;
      if (found > 0 && row[0] != member.from[0][0]) break;
      member.from[found] = row;
      ages[found++] = baseline.age;
      if (found == used_baselines) break;
    }
    for (; found < used_baselines; ++found) member.from[found] = member.from[0];
    if (ages[0] != weighed[0] || ages[1] != weighed[1] || ages[2] != weighed[2]) {
      weights = &(batch.weights[slot] = Weights(weighed = ages));
    }
    member.weights = weights;
  }
}

void gather_fresh(Batch& batch, const std::uint32_t* rows, SlotMask slots, std::size_t lanes) {
  batch.is_fresh = true;
  batch.count = 0;
  const std::uint32_t* last = nullptr;
  const std::uint32_t* before = nullptr;
  for (const int slot : IdSet(slots)) {
    batch.members[batch.count++] = {{last, before != nullptr ? before : last}, {}, slot * lanes};
    before = std::exchange(last, rows + slot * lanes);
  }
}

bool rests(const Batch& batch, const Column& column, std::uint32_t lane,
           const std::uint32_t* rows) {
  for (std::size_t i = 0; i < batch.count; ++i) {
    if (rows[batch.members[i].word + lane] != batch.resting(i, column, lane)) return false;
  }
  return true;
}

void write_column(BitWriter& writer, const Batch& batch, const Column& column, std::uint32_t lane,
                  const std::uint32_t* rows) {
  std::array<Residues, plain_order> residues;
  std::array<int, plain_order> widths{};
  for (std::size_t i = 0; i < batch.count; ++i) {
    const std::uint32_t value = rows[batch.members[i].word + lane];
    const std::array<std::uint32_t, plain_order> predicted = batch.predict(i, column, lane);
    for (int order = 0; order < plain_order; ++order) {
      const std::int64_t miss = difference(column, value, predicted[order]);
      residues[order][i] = static_cast<std::uint32_t>(zigzag(miss));
      widths[order] += width_of(2 * std::uint64_t{residues[order][i]} + 1);
    }
  }
  const auto order = std::ranges::min_element(widths) - widths.begin();
  const std::span best(residues[order].data(), batch.count);
  if (const ResidueCode code = choose_code(best); code.bits < column.bits * std::ssize(best)) {
    writer.write(order, order_bits);
    return write_residues(writer, best, code);
  }
  writer.write(plain_order, order_bits);
  for (std::size_t i = 0; i < batch.count; ++i) {
    writer.write(rows[batch.members[i].word + lane], column.bits);
  }
}

void read_column(BitReader& reader, const Batch& batch, const Column& column, std::uint32_t lane,
                 std::uint32_t* rows) {
  const auto order = static_cast<int>(reader.read(order_bits));
  Residues residues;
  if (order != plain_order) read_residues(reader, {residues.data(), batch.count});
  for (std::size_t i = 0; i < batch.count; ++i) {
    const std::uint64_t value = order == plain_order
                                    ? reader.read(column.bits)
                                    : batch.predict(i, column, lane)[order] + unzigzag(residues[i]);
    rows[batch.members[i].word + lane] = static_cast<std::uint32_t>(value) & column.mask;
  }
}

// An entity that has merely moved has the same first lane.
std::span<Sheet::Group> groups_of(const Sheet& sheet, const Batch& batch) {
  return sheet.groups.subspan(batch.is_fresh ? 0 : 1);
}

void write_batch(BitWriter& writer, const Sheet& sheet, const Batch& batch,
                 const std::uint32_t* rows) {
  for (Sheet::Group& group : groups_of(sheet, batch)) {
    const int room_bits = writer.room();
    std::uint32_t first = group.first;
    while (first < group.end && rests(batch, sheet.columns[first], first, rows)) ++first;
    writer.flag(first < group.end);
    for (std::uint32_t lane = group.first; first < group.end && lane < group.end; ++lane) {
      const Column& column = sheet.columns[lane];
      const bool changes = lane == first || (lane > first && !rests(batch, column, lane, rows));
      if (group.end - group.first > 1) writer.flag(changes);
      if (changes) write_column(writer, batch, column, lane, rows);
    }
    group.encoded_bits += room_bits - writer.room();
  }
}

void read_batch(BitReader& reader, const Sheet& sheet, const Batch& batch, std::uint32_t* rows) {
  for (const Sheet::Group& group : groups_of(sheet, batch)) {
    const bool any = reader.read(1) != 0;
    for (std::uint32_t lane = group.first; lane < group.end; ++lane) {
      const Column& column = sheet.columns[lane];
      if (any && (group.end - group.first == 1 || reader.read(1) != 0)) {
        read_column(reader, batch, column, lane, rows);
      } else if (batch.is_fresh) {
        for (std::size_t i = 0; i < batch.count; ++i)
          rows[batch.members[i].word + lane] = column.blank;
      }
    }
  }
}

Cover newest_cover(Baselines baselines) { return baselines.empty() ? Cover{} : baselines[0].cover; }

}  // namespace

bool write_block(BitWriter& writer, const Block& block, Baselines baselines, Cover cover,
                 const std::uint32_t* rows) {
  const Sheet& sheet = *block.sheet;
  const std::size_t lanes = sheet.lanes();
  const SlotMask based = cover.known & known_in(baselines);
  SlotMask replaced = 0;
  SlotMask moved = 0;
  for_each_newest(baselines, based, lanes, [&](int slot, const std::uint32_t* before) {
    const std::uint32_t* row = rows + slot * lanes;
    if (!std::equal(row, row + lanes, before)) {
      (row[0] != before[0] ? replaced : moved) |= SlotMask{1} << slot;
    }
  });
  if (cover == newest_cover(baselines) && (replaced | moved) == 0) return false;

  write_subset(writer, cover.shown ^ newest_cover(baselines).shown, block.slots());
  write_subset(writer, cover.shown & ~cover.known, cover.shown);
  write_subset(writer, replaced, based);
  write_subset(writer, moved, based & ~replaced);
  Batch batch;
  if (moved != 0) {
    gather_moved(batch, baselines, moved, lanes);
    write_batch(writer, sheet, batch, rows);
  }
  if (const SlotMask fresh = (cover.known & ~based) | replaced; fresh != 0) {
    gather_fresh(batch, rows, fresh, lanes);
    write_batch(writer, sheet, batch, rows);
  }
  return true;
}

Cover read_block(BitReader& reader, const Block& block, Baselines baselines, std::uint32_t* rows) {
  const Sheet& sheet = *block.sheet;
  const std::size_t lanes = sheet.lanes();
  Cover cover;
  cover.shown = newest_cover(baselines).shown ^ read_subset(reader, block.slots());
  cover.known = cover.shown & ~read_subset(reader, cover.shown);
  const SlotMask based = cover.known & known_in(baselines);
  const SlotMask kept = based & ~read_subset(reader, based);
  const SlotMask moved = read_subset(reader, kept);

  for_each_newest(baselines, kept, lanes, [&](int slot, const std::uint32_t* before) {
    std::copy_n(before, lanes, rows + slot * lanes);
  });
  Batch batch;
  if (moved != 0) {
    gather_moved(batch, baselines, moved, lanes);
    read_batch(reader, sheet, batch, rows);
  }
  if (const SlotMask fresh = cover.known & ~kept; fresh != 0) {
    gather_fresh(batch, rows, fresh, lanes);
    read_batch(reader, sheet, batch, rows);
  }
  return cover;
}

}  // namespace retcon::core
