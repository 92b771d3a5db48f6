#include "replicate/input_run.hpp"

#include <algorithm>
#include <utility>

namespace retcon::core {
namespace {

constexpr int far_count_bits = 8;
static_assert(max_run_ticks == low_bits(far_count_bits));

// What the streams after a run need, to say that they send nothing this time.
constexpr int kept_back_bits = RETCON_MAX_PLAYERS * 80;

// A zero, the first tick's low bits and the count.
constexpr int near_header_bits = 1 + 2 * near_bits;
constexpr std::uint64_t near_header(Tick first, Tick count) {
  return count << (1 + near_bits) | (first & (near_ticks - 1)) << 1;
}

// Whether a run has kept to its share of the room that there was.
bool fits(int room_before, const BitWriter& writer, int count, int sharers) {
  const int claimed_bits = (room_before - writer.room()) * (count == 1 ? 1 : sharers);
  return claimed_bits <= room_before - kept_back_bits;
}

[[gnu::noinline]] Tick write_any_run(BitWriter& writer, const InputTable& table, int player,
                                     Tick first, Tick limit, bool is_near, int sharers) {
  const InputTrack& track = table.track(player);
  const Tick start_tick = first;
  Tick next_return = 0;
  if (first < track.last_return()) [[unlikely]] {
    is_near = false;
    if (const InputTrack::Gap* gap = track.gap_at(first)) first = std::min(gap->end, limit);
    // The receiver may have been told that the player ended there, and would not wait for more.
    if (const InputTrack::Gap next = track.next_gap(start_tick); next.first < limit)
      next_return = std::min(next.end, std::exchange(limit, next.first));
  }
  const BitWriter start = writer;
  for (int count = static_cast<int>(std::min<Tick>(limit - first, max_run_ticks));; count /= 2) {
    if (is_near) {
      writer.write(near_header(first, count), near_header_bits);
    } else {
      writer.flag(true);
      writer.number(start_tick);
      writer.flag(first > start_tick || next_return > 0);
      if (first > start_tick || next_return > 0) {
        for (const Tick number : {first - start_tick, next_return > 0 ? limit : 0, next_return})
          writer.number(number);
      }
      writer.write(count, far_count_bits);
    }
    if (count == 0) return first;
    const bool varies = track.varies(first, first + count);
    writer.flag(varies);
    if (varies) write_lanes(writer, table.layout(), track, first, count);
    if (fits(start.room(), writer, count, sharers)) return first + count;
    writer = start;
  }
}

}  // namespace

// Nearly every run is near, has no absence, and fits at the first try.
Tick write_run(BitWriter& writer, const InputTable& table, int player, Tick first, Tick limit,
               bool is_near, int sharers) {
  const InputTrack& track = table.track(player);
  if (is_near && first < limit && first >= track.last_return()) [[likely]] {
    const auto count = static_cast<int>(limit - first);
    const std::uint64_t header = near_header(first, count);
    if (!track.varies(first, limit)) {
      // This much has been kept back for it.
      writer.write(header, near_header_bits + 1);
      return limit;
    }
    const BitWriter start = writer;
    writer.write(header | 1 << near_header_bits, near_header_bits + 1);
    write_lanes(writer, table.layout(), track, first, count);
    if (fits(start.room(), writer, count, sharers)) [[likely]]
      return limit;
    writer = start;
  }
  return write_any_run(writer, table, player, first, limit, is_near, sharers);
}

Delivery::Delivery(InputTable& table, Absences absences, Memory& memory)
    : table_(table), absences_(absences) {
  for (Run& run : std::span(runs_.data(), table.players())) {
    run.decoded = memory.take<InputWord>(max_run_ticks * table.layout().words()).data();
  }
}

Delivery::Delivery(InputTable& table, InputWord* scratch)
    : table_(table), absences_(Absences::none) {
  for (Run& run : std::span(runs_.data(), table.players()))
    run.decoded = std::exchange(scratch, scratch + Tick{max_run_ticks} * table.layout().words());
}

Tick Delivery::read_run(BitReader& reader, int player) {
  const auto header = static_cast<Tick>(reader.peek(near_header_bits));
  if ((header & 1) != 0) [[unlikely]]
    return read_far_run(reader, player);
  reader.skip(near_header_bits);
  const InputTrack& track = table_.track(player);
  const Tick first = track.frontier() - ((track.frontier() - (header >> 1)) & (near_ticks - 1));
  add_run(reader, player, track, first, static_cast<int>(header >> (1 + near_bits)),
          table_.holds(first));
  return first;
}

Tick Delivery::read_far_run(BitReader& reader, int player) {
  reader.skip(1);
  const auto first = static_cast<Tick>(reader.read_number());
  if (reader.read(1) != 0) return read_among_gaps(reader, player, first);
  const InputTrack& track = table_.track(player);
  add_run(reader, player, track, first, static_cast<int>(reader.read(far_count_bits)),
          first <= track.frontier() && table_.holds(first));
  return first;
}

void Delivery::add_run(BitReader& reader, int player, const InputTrack& track, Tick first,
                       int count, bool is_sound) {
  reader.require(is_sound);
  Run& run = runs_[count_++];
  run = {run.decoded, first, first + count, player, false, false};
  if (!is_sound || count == 0 || reader.read(1) == 0) return;
  if (!read_lanes(reader, table_.layout(), track, first, count, run.decoded)) return;
  run.varies = true;
  if (table_.has_ranges()) check_ranges(reader, run);
}

void Delivery::check_ranges(BitReader& reader, const Run& run) const {
  for (Tick tick = std::max(run.first, table_.frontier(run.player)); tick < run.end; ++tick)
    reader.require(table_.admits(run.decoded + (tick - run.first) * table_.layout().words()));
}

Tick Delivery::read_among_gaps(BitReader& reader, int player, Tick gap_first) {
  const InputTrack& track = table_.track(player);
  const Tick first = gap_first + static_cast<Tick>(reader.read_number());
  const auto next_gap_first = static_cast<Tick>(reader.read_number());
  const auto next_return = static_cast<Tick>(reader.read_number());
  const auto count = static_cast<int>(reader.read(far_count_bits));
  const bool has_ended_there =
      track.ended() && next_return > 0 && track.frontier() == next_gap_first;
  if (has_ended_there || first > gap_first)
    gaps_[gap_count_++] = {player, has_ended_there ? next_return : first};
  reader.require(absences_ != Absences::none);
  const bool is_new = first > track.frontier();
  // An end is acknowledged as one more tick.
  const bool sound = gap_first <= track.frontier() + (track.ended() ? 1 : 0) &&
                     (is_new || count == 0 || table_.holds(first));
  InputValue zeros{};
  add_run(reader, player, is_new ? InputTrack::blank(zeros, first) : track, first, count, sound);
  return gap_first;
}

// Before any input, which could otherwise make ticks complete without a player who has come back.
void Delivery::apply_gaps() {
  for (const auto [player, end] : std::span(gaps_.data(), gap_count_)) {
    if (absences_ == Absences::of_anyone || !table_.track(player).ended())
      table_.excuse(player, std::min(end, table_.limit()));
  }
}

std::int64_t Delivery::apply() {
  return count_ == 1 && gap_count_ == 0 ? apply(runs_[0]) : apply_all();
}

[[gnu::flatten]] std::int64_t Delivery::apply_all() {
  apply_gaps();
  std::int64_t ignored = 0;
  for (const Run& run : std::span(runs_.data(), count_)) ignored += apply(run);
  return ignored;
}

std::int64_t Delivery::apply(const Run& run) {
  append(run);
  return run.first < table_.final() ? std::min(run.end, table_.final()) - run.first : 0;
}

void Delivery::append(const Run& run) {
  const int player = run.player;
  const InputTrack& track = table_.track(player);
  Tick tick = track.frontier();
  if (track.ended() || tick < run.first) [[unlikely]]
    return;
  // What does not fit stays unacknowledged, and comes again.
  const Tick last = std::min(run.end, table_.limit());
  if (tick < last && track.is_in_gap()) [[unlikely]]
    table_.note_return(player);
  while (tick < last) {
    table_.append(player, run.varies ? run.decoded + (tick - run.first) * table_.layout().words()
                                     : track.at(tick - 1));
    if (++tick == last) [[likely]]
      break;
  }
  if (run.ends && track.frontier() == run.end) [[unlikely]]
    table_.end(player, run.end);
}

}  // namespace retcon::core
