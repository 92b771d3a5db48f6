#include "replicate/input_codec.hpp"

#include <array>
#include <bit>
#include <span>
#include <utility>

namespace retcon::core {
namespace {

// The ticks of a run, counted from its first, at which something changed: the latest first.
struct Changes {
  void add(Tick offset) { offsets[count++] = static_cast<std::uint8_t>(offset); }

  int count = 0;
  std::array<std::uint8_t, max_run_ticks> offsets;
};

// One lane of a run in the table. Offsets -1 and -2 are the values that it is coded against.
struct LaneHistory {
  std::uint32_t operator[](int offset) const { return lane.get(track.at(first + offset)); }

  const InputTrack& track;
  Tick first;
  const Lane& lane;
};

// Where a decoded run goes. Its ticks before `first_new` are in the table already.
struct Rows {
  // Each new tick starts out as the table's newest.
  void fill() {
    if (std::exchange(is_filled, true)) return;
    const InputWord* newest = track.at(track.frontier() - 1);
    for (int offset = first_new; offset < count; ++offset)
      layout.for_each_word([&](int word) { at(offset)[word] = newest[word]; });
  }
  [[nodiscard]] InputWord* at(int offset) const { return data + offset * layout.words(); }

  const InputLayout& layout;
  const InputTrack& track;
  InputWord* data;
  int first_new;
  int count;
  bool is_filled = false;
};

// Differences wrap at the lane's width, so signed and unsigned fields are coded alike.
std::uint32_t code_of_difference(const Lane& lane, std::uint32_t difference) {
  const int spare = 32 - lane.bits;
  return static_cast<std::uint32_t>(
      zigzag(static_cast<std::int32_t>(difference << spare) >> spare));
}

std::uint32_t add_difference(const Lane& lane, std::uint32_t value, std::uint32_t code) {
  return (value + static_cast<std::uint32_t>(unzigzag(code))) & lane.mask;
}

// A code from 1: its width, then its bits below the highest.
void write_magnitude(BitWriter& writer, const Lane& lane, std::uint32_t code) {
  const int rest = width_of_32(code) - 1;
  writer.write(rest, lane.index_bits);
  writer.field(code, rest);
}

std::uint32_t read_magnitude(BitReader& reader, const Lane& lane) {
  const int rest = static_cast<int>(reader.read(lane.index_bits));
  return static_cast<std::uint32_t>(std::uint64_t{1} << rest | reader.read(rest));
}

// A new value is one flipped bit, a small step, or sent whole.
void write_change(BitWriter& writer, const Lane& lane, std::uint32_t from, std::uint32_t to) {
  if (lane.bits == 1) return;
  const std::uint32_t step = code_of_difference(lane, to - from);
  // std::has_single_bit is a library call where the processor may lack a count of bits.
  if (const std::uint32_t flips = from ^ to; flips != 0 && (flips & (flips - 1)) == 0) {
    writer.write(std::countr_zero(from ^ to) << 2 | 0b01, 2 + lane.index_bits);
  } else if (lane.index_bits + width_of_32(step) < lane.bits) {
    writer.write(0b11, 2);
    write_magnitude(writer, lane, step);
  } else {
    writer.flag(false);
    writer.write(to, lane.bits);
  }
}

std::uint32_t read_change(BitReader& reader, const Lane& lane, std::uint32_t from) {
  if (lane.bits == 1) return from ^ 1;
  if (reader.read(1) == 0) return static_cast<std::uint32_t>(reader.read(lane.bits));
  if (reader.read(1) == 0) return from ^ 1U << reader.read(lane.index_bits);
  return add_difference(lane, from, read_magnitude(reader, lane));
}

// For buttons: where each change lies among the ticks that remain, and the new value.
void write_changes(BitWriter& writer, const LaneHistory& column, int count,
                   const Changes& changes) {
  for (int next = 0, left = changes.count;;) {
    const int offset = changes.offsets[--left];
    const std::uint32_t from = column[offset - 1];
    const std::uint32_t to = column[offset];
    writer.write(offset - next, width_of_32(count - 1 - next));
    write_change(writer, column.lane, from, to);
    next = offset + 1;
    if (left == 0) [[likely]]
      return writer.write(0, next < count ? 1 : 0);
    writer.flag(true);
  }
}

[[gnu::noinline, gnu::flatten]] void read_new_change(BitReader& reader, const Lane& lane,
                                                     Rows& rows, int offset) {
  rows.fill();
  const std::uint32_t from = lane.get(rows.at(offset));
  const std::uint32_t flips = from ^ read_change(reader, lane, from);
  for (int i = offset; i < rows.count; ++i) lane.toggle(rows.at(i), flips);
}

// A change is repeated for a whole round trip, so most are in the table and need only be passed.
void read_changes(BitReader& reader, const Lane& lane, Rows& rows) {
  for (int next = 0;;) {
    const int offset = next + static_cast<int>(reader.read(width_of_32(rows.count - 1 - next)));
    if (offset >= rows.count) return reader.require(false);
    if (offset < rows.first_new) [[likely]] {
      read_change(reader, lane, 0);
    } else {
      read_new_change(reader, lane, rows, offset);
    }
    next = offset + 1;
    if (next == rows.count || reader.read(1) == 0) [[likely]]
      return;
  }
}

// For axes: how far each value is from the straight line through the two before it. Both ways work
// on a copy of the stream, which no store of a byte can change.
[[gnu::noinline, gnu::flatten]] void write_trend(BitWriter& stream, const InputTrack& track,
                                                 Tick first, Lane lane, int count) {
  const LaneHistory column{track, first, lane};
  BitWriter writer = stream;
  std::uint32_t older = column[-2];
  std::uint32_t value = column[-1];
  for (int i = 0; i < count; ++i) {
    const std::uint32_t next = column[i];
    const std::uint32_t code = code_of_difference(column.lane, next - (2 * value - older));
    if (code == 0) {
      writer.write(0, 1);
    } else if (code <= 2) {
      writer.write((code - 1) << 2 | 0b01, 3);
    } else {
      writer.write(0b11, 2);
      write_magnitude(writer, column.lane, code - 2);
    }
    older = std::exchange(value, next);
  }
  stream = writer;
}

[[gnu::noinline, gnu::flatten]] void read_trend(BitReader& stream, Lane lane, Rows& rows) {
  rows.fill();
  const LaneHistory column{rows.track, rows.track.frontier() - rows.first_new, lane};
  const std::uint32_t newest = column[rows.first_new - 1];
  std::uint32_t older = column[-2];
  std::uint32_t value = column[-1];
  BitReader reader = stream;
  for (int i = 0; i < rows.count; ++i) {
    std::uint32_t code = 0;
    if (reader.read(1) != 0) {
      code = reader.read(1) == 0 ? 1 + static_cast<std::uint32_t>(reader.read(1))
                                 : 2 + read_magnitude(reader, lane);
    }
    older = std::exchange(value, add_difference(lane, 2 * value - older, code));
    if (i >= rows.first_new) lane.toggle(rows.at(i), newest ^ value);
  }
  stream = reader;
}

void read_lane(BitReader& reader, const Lane& lane, Rows& rows) {
  if (reader.read(1) == 0) return;
  if (lane.bits > 1 && reader.read(1) != 0) return read_trend(reader, lane, rows);
  read_changes(reader, lane, rows);
}

[[gnu::noinline, gnu::flatten]] void read_each_lane(BitReader& reader, Rows& rows) {
  for (const Lane& lane : rows.layout.lanes()) read_lane(reader, lane, rows);
}

void write_lane(BitWriter& writer, const LaneHistory& column, int count, const Changes& changes) {
  // Whatever moves on most ticks is an axis, so no field needs declaring as one.
  const bool is_axis = 2 * changes.count >= count && column.lane.bits > 1 &&
                       (2 * changes.count > count + 1 || column[-1] != column[-2]);
  if (is_axis) [[unlikely]] {
    writer.write(0b11, 2);
    return write_trend(writer, column.track, column.first, column.lane, count);
  }
  writer.write(0b01, column.lane.bits > 1 ? 2 : 1);
  write_changes(writer, column, count, changes);
}

// `changes` are those of the whole input.
[[gnu::noinline, gnu::flatten]] void write_each_lane(BitWriter& writer, const InputLayout& layout,
                                                     const InputTrack& track, Tick first, int count,
                                                     const Changes& changes) {
  for (const Lane& lane : layout.lanes()) {
    const LaneHistory column{track, first, lane};
    Changes of_lane;
    for (const int offset : std::span(changes.offsets.data(), changes.count)) {
      if (column[offset] != column[offset - 1]) of_lane.add(offset);
    }
    of_lane.count > 0 ? write_lane(writer, column, count, of_lane) : writer.flag(false);
  }
}

}  // namespace

void write_lanes(BitWriter& writer, const InputLayout& layout, const InputTrack& track, Tick first,
                 int count) {
  Changes changes;
  for (Tick tick = track.last_change(first + count - 1);;) {
    changes.add(tick - first);
    tick = track.last_change(tick - 1);
    if (tick < first) [[likely]]
      break;
  }
  if (layout.lanes().size() != 1)
    return write_each_lane(writer, layout, track, first, count, changes);
  write_lane(writer, {track, first, layout.lanes()[0]}, count, changes);
}

bool read_lanes(BitReader& reader, const InputLayout& layout, const InputTrack& track, Tick first,
                int count, InputWord* decoded) {
  Rows rows{layout, track, decoded, static_cast<int>(track.frontier() - first), count};
  if (layout.lanes().size() == 1) {
    read_lane(reader, layout.lanes()[0], rows);
  } else {
    read_each_lane(reader, rows);
  }
  return rows.is_filled;
}

}  // namespace retcon::core
