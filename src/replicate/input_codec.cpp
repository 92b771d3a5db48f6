#include "replicate/input_codec.hpp"

#include <array>
#include <bit>

namespace retcon::core {
namespace {

// One lane's values: the two before the run, then the run.
using Column = std::array<std::uint32_t, 2 + max_run_ticks>;

// Differences wrap at the lane's width, so signed and unsigned fields are coded alike.
std::uint32_t code_of_difference(const Lane& lane, std::uint32_t difference) {
  const int spare = 32 - lane.bits;
  return static_cast<std::uint32_t>(
      zigzag(static_cast<std::int32_t>(difference << spare) >> spare));
}

std::uint32_t add_difference(const Lane& lane, std::uint32_t value, std::uint32_t code) {
  return (value + static_cast<std::uint32_t>(unzigzag(code))) & lane.mask;
}

// Enough to number a lane's bits.
int index_bits(const Lane& lane) { return std::countr_zero(lane.bits); }

// A code from 1: its width, then its bits below the highest.
void write_magnitude(BitWriter& writer, const Lane& lane, std::uint32_t code) {
  const int rest = width_of(code) - 1;
  writer.write((code & low_bits(rest)) << index_bits(lane) | rest, index_bits(lane) + rest);
}

std::uint32_t read_magnitude(BitReader& reader, const Lane& lane) {
  const int rest = static_cast<int>(reader.read(index_bits(lane)));
  return static_cast<std::uint32_t>(std::uint64_t{1} << rest | reader.read(rest));
}

// A new value is one flipped bit, a small step, or sent whole.
void write_change(BitWriter& writer, const Lane& lane, std::uint32_t from, std::uint32_t to) {
  if (lane.bits == 1) return;
  const std::uint32_t step = code_of_difference(lane, to - from);
  if (std::has_single_bit(from ^ to)) {
    writer.write(std::countr_zero(from ^ to) << 2 | 0b01, 2 + index_bits(lane));
  } else if (index_bits(lane) + width_of(step) < lane.bits) {
    writer.write(0b11, 2);
    write_magnitude(writer, lane, step);
  } else {
    writer.write(std::uint64_t{to} << 1, 1 + lane.bits);
  }
}

std::uint32_t read_change(BitReader& reader, const Lane& lane, std::uint32_t from) {
  if (lane.bits == 1) return from ^ 1;
  if (reader.read(1) == 0) return static_cast<std::uint32_t>(reader.read(lane.bits));
  if (reader.read(1) == 0) return from ^ 1U << reader.read(index_bits(lane));
  return add_difference(lane, from, read_magnitude(reader, lane));
}

// For buttons: where each change lies among the ticks that remain, and the new value.
void write_changes(BitWriter& writer, const Lane& lane, const Column& column, int count,
                   int changes) {
  for (int next = 0; changes > 0; ++next) {
    const int from = next;
    while (column[next + 2] == column[next + 1]) ++next;
    writer.write(next - from, width_of(count - 1 - from));
    write_change(writer, lane, column[next + 1], column[next + 2]);
    --changes;
    if (next + 1 < count) writer.flag(changes > 0);
  }
}

void read_changes(BitReader& reader, const Lane& lane, std::uint32_t before, int count, int words,
                  InputWord* rows) {
  std::uint32_t value = before;
  for (int tick = 0, more = 1; more != 0;) {
    const int change_at = tick + static_cast<int>(reader.read(width_of(count - 1 - tick)));
    reader.require(change_at < count);
    if (!reader.ok()) return;
    const std::uint32_t changed = read_change(reader, lane, value);
    for (tick = change_at; tick < count; ++tick) lane.toggle(rows + tick * words, value ^ changed);
    value = changed;
    tick = change_at + 1;
    more = tick < count ? static_cast<int>(reader.read(1)) : 0;
  }
}

// For axes: how far each value is from the straight line through the two before it.
void write_trend(BitWriter& writer, const Lane& lane, const Column& column, int count) {
  for (int i = 0; i < count; ++i) {
    const std::uint32_t code =
        code_of_difference(lane, column[i + 2] - 2 * column[i + 1] + column[i]);
    if (code == 0) {
      writer.write(0, 1);
    } else if (code <= 2) {
      writer.write((code - 1) << 2 | 0b01, 3);
    } else {
      writer.write(0b11, 2);
      write_magnitude(writer, lane, code - 2);
    }
  }
}

void read_trend(BitReader& reader, const Lane& lane, std::uint32_t older, std::uint32_t before,
                int count, int words, InputWord* rows) {
  std::uint32_t value = before;
  for (int i = 0; i < count; ++i) {
    std::uint32_t code = 0;
    if (reader.read(1) != 0) {
      code = reader.read(1) == 0 ? 1 + static_cast<std::uint32_t>(reader.read(1))
                                 : 2 + read_magnitude(reader, lane);
    }
    const std::uint32_t next = add_difference(lane, 2 * value - older, code);
    lane.toggle(rows + i * words, before ^ next);
    older = value;
    value = next;
  }
}

}  // namespace

void write_inputs(BitWriter& writer, const InputTable& table, int player, Tick first, int count) {
  const bool any_change = table.last_change(player) >= first;
  writer.flag(any_change);
  if (!any_change) return;

  Column column;
  for (const Lane& lane : table.layout().lanes()) {
    column[0] = lane.get(table.at(first - 2, player));
    column[1] = lane.get(table.at(first - 1, player));
    int changes = 0;
    for (int i = 0; i < count; ++i) {
      column[i + 2] = lane.get(table.at(first + i, player));
      changes += column[i + 2] != column[i + 1] ? 1 : 0;
    }
    writer.flag(changes > 0);
    if (changes == 0) continue;
    // Whatever moves on most ticks is an axis, so no field needs declaring as one.
    const int moves = changes + (column[0] != column[1] ? 1 : 0);
    const bool is_axis = lane.bits > 1 && 2 * moves > count + 1;
    if (lane.bits > 1) writer.flag(is_axis);
    if (is_axis) {
      write_trend(writer, lane, column, count);
    } else {
      write_changes(writer, lane, column, count, changes);
    }
  }
}

bool read_inputs(BitReader& reader, const InputTable& table, int player, Tick first, int count,
                 InputWord* rows) {
  if (reader.read(1) == 0) return false;

  const InputLayout& layout = table.layout();
  const int words = layout.words();
  const InputWord* before = table.at(first - 1, player);
  for (int word = 0; word < words; ++word) {
    const InputWord value = before[word];
    for (int i = 0; i < count; ++i) rows[i * words + word] = value;
  }
  for (const Lane& lane : layout.lanes()) {
    if (reader.read(1) == 0) continue;
    if (lane.bits > 1 && reader.read(1) != 0) {
      read_trend(reader, lane, lane.get(table.at(first - 2, player)), lane.get(before), count,
                 words, rows);
    } else {
      read_changes(reader, lane, lane.get(before), count, words, rows);
    }
  }
  return true;
}

}  // namespace retcon::core
