#include "replicate/input_run.hpp"

#include <algorithm>
#include <utility>

namespace retcon::core {
namespace {

constexpr int far_count_bits = 8;
static_assert(max_run_ticks == low_bits(far_count_bits));

// What the streams after a run need, to say that they send nothing this time.
constexpr int kept_back_bits = RETCON_MAX_PLAYERS * 80;

}  // namespace

Tick write_run(BitWriter& writer, const InputTable& table, int player, Tick first, Tick limit,
               bool is_near, int sharers) {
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
      writer.write(count << (1 + near_bits) | (first & (near_ticks - 1)) << 1, 1 + 2 * near_bits);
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
    write_inputs(writer, table.layout(), track, first, count);
    if (sharers == 1 && writer.room() >= kept_back_bits) return first + count;
    const int claimed_bits = (start.room() - writer.room()) * (count == 1 ? 1 : sharers);
    if (claimed_bits <= start.room() - kept_back_bits) return first + count;
    writer = start;
  }
}

Delivery::Delivery(InputTable& table, Absences absences, Memory& memory)
    : table_(table), absences_(absences) {
  for (Run& run : std::span(runs_.data(), table.players())) {
    run.decoded = memory.take<InputWord>(max_run_ticks * table.layout().words()).data();
  }
}

Tick Delivery::read_run(BitReader& reader, int player) {
  const InputTrack& track = table_.track(player);
  Tick first = 0;
  int count = 0;
  if (reader.read(1) == 0) {
    const auto both = static_cast<Tick>(reader.read(2 * near_bits));
    first = track.frontier() - ((track.frontier() - both) & (near_ticks - 1));
    count = static_cast<int>(both >> near_bits);
  } else {
    reader.number(first);
    if (reader.read(1) != 0) [[unlikely]]
      return read_among_gaps(reader, player, first);
    reader.field(count, far_count_bits);
  }
  const bool sound = first >= 0 && first <= track.frontier() && table_.holds(first);
  reader.require(sound);
  Run& run = runs_[count_++];
  run.first = first;
  run.end = first + count;
  run.player = player;
  run.ends = false;
  run.varies =
      sound && count > 0 && read_inputs(reader, table_.layout(), track, first, count, run.decoded);
  if (run.varies && table_.has_ranges()) check_ranges(reader, run);
  return first;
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
  reader.require(sound);
  InputValue zeros{};
  Run& run = runs_[count_++];
  run = {run.decoded, first, first + count, player, false, false};
  run.varies =
      sound && count > 0 &&
      read_inputs(reader, table_.layout(), is_new ? InputTrack::blank(zeros, first) : track, first,
                  count, run.decoded);
  if (run.varies && table_.has_ranges()) check_ranges(reader, run);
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
  if (gap_count_ > 0) [[unlikely]]
    apply_gaps();
  std::int64_t ignored = 0;
  for (const Run& run : std::span(runs_.data(), count_)) {
    const InputTrack& track = table_.track(run.player);
    ignored += std::max<Tick>(0, std::min(run.end, table_.final()) - run.first);
    // What does not fit stays unacknowledged, and comes again.
    const Tick last = std::min(run.end, table_.limit());
    if (track.ended() || track.frontier() < run.first) continue;
    if (track.is_in_gap() && last > track.frontier()) [[unlikely]]
      table_.note_return(run.player);
    for (Tick tick = track.frontier(); tick < last; ++tick) {
      table_.append(run.player, run.varies
                                    ? run.decoded + (tick - run.first) * table_.layout().words()
                                    : track.at(tick - 1));
    }
    if (run.ends && track.frontier() == run.end) table_.end(run.player, run.end);
  }
  return ignored;
}

}  // namespace retcon::core
