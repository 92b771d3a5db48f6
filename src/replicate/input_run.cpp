#include "replicate/input_run.hpp"

#include <algorithm>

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
  if (first < track.last_return()) [[unlikely]] {
    is_near = false;
    if (const InputTrack::Gap* gap = track.gap_at(first)) first = std::min(gap->end, limit);
    limit = std::min(limit, track.next_gap(start_tick));
  }
  const BitWriter start = writer;
  for (int count = static_cast<int>(std::min<Tick>(limit - first, max_run_ticks));; count /= 2) {
    if (is_near) {
      writer.write(count << (1 + near_bits) | (first & (near_ticks - 1)) << 1, 1 + 2 * near_bits);
    } else {
      writer.flag(true);
      writer.number(start_tick);
      writer.flag(first > start_tick);
      if (first > start_tick) writer.number(first - start_tick);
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

Delivery::Delivery(InputTable& table, bool takes_returns, Memory& memory)
    : table_(table), takes_returns_(takes_returns) {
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
      return read_after_gap(reader, player, first);
    reader.field(count, far_count_bits);
  }
  const bool sound = first >= 0 && first <= track.frontier() && table_.holds(first);
  reader.require(sound);
  Run& run = runs_[count_++];
  run.first = first;
  run.end = first + count;
  run.player = player;
  run.ends = run.follows_gap = false;
  run.varies =
      sound && count > 0 && read_inputs(reader, table_.layout(), track, first, count, run.decoded);
  return first;
}

Tick Delivery::read_after_gap(BitReader& reader, int player, Tick gap_first) {
  const InputTrack& track = table_.track(player);
  const Tick first = gap_first + static_cast<Tick>(reader.read_number());
  const auto count = static_cast<int>(reader.read(far_count_bits));
  const bool is_new = first > track.frontier();
  // An end is acknowledged as one more tick.
  const bool sound = gap_first <= track.frontier() + (track.ended() ? 1 : 0) &&
                     (is_new || count == 0 || table_.holds(first));
  reader.require(sound);
  has_gaps_ = true;
  InputValue zeros{};
  Run& run = runs_[count_++];
  run = {run.decoded, first, first + count, player, false, false, true};
  run.varies =
      sound && count > 0 &&
      read_inputs(reader, table_.layout(), is_new ? InputTrack::blank(zeros, first) : track, first,
                  count, run.decoded);
  return gap_first;
}

// Before any input, which could otherwise make ticks complete without a player who has come back.
void Delivery::apply_gaps() {
  for (const Run& run : std::span(runs_.data(), count_)) {
    if (run.follows_gap && (takes_returns_ || !table_.track(run.player).ended()))
      table_.excuse(run.player, std::min(run.first, table_.limit()));
  }
  has_gaps_ = false;
}

std::int64_t Delivery::apply() {
  if (has_gaps_) [[unlikely]]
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
