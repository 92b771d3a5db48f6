#include "replicate/input_run.hpp"

#include <algorithm>

namespace retcon::core {
namespace {

// What the streams after a run need, to say that they send nothing this time.
constexpr int reserve_bits = RETCON_MAX_PLAYERS * 80;

}  // namespace

Tick write_run(BitWriter& writer, const InputTable& table, int player, Tick first, Tick limit,
               int sharers) {
  const BitWriter start = writer;
  for (int count = static_cast<int>(std::min<Tick>(limit - first, max_run_ticks));; count /= 2) {
    writer.write_count(count + 1);
    if (count == 0) return first;
    write_inputs(writer, table.layout(), table.track(player), first, count);
    const int claimed_bits = (start.room() - writer.room()) * (count == 1 ? 1 : sharers);
    if (claimed_bits <= start.room() - reserve_bits) return first + count;
    writer = start;
  }
}

Delivery::Delivery(InputTable& table, Memory& memory) : table_(table) {
  for (Run& run : std::span(runs_.data(), table.players())) {
    run.decoded = memory.take<InputWord>(max_run_ticks * table.layout().words()).data();
  }
}

void Delivery::read_run(BitReader& reader, int player, Tick first) {
  const InputTrack& track = table_.track(player);
  const int count = static_cast<int>(reader.read_count()) - 1;
  const bool sound =
      count <= max_run_ticks && first >= 0 && first <= track.frontier() && table_.holds(first);
  reader.require(sound);
  Run& run = runs_[count_++];
  run.first = first;
  run.end = first + count;
  run.player = player;
  run.ends = false;
  run.varies =
      sound && count > 0 && read_inputs(reader, table_.layout(), track, first, count, run.decoded);
}

std::int64_t Delivery::apply() {
  std::int64_t ignored = 0;
  for (const Run& run : std::span(runs_.data(), count_)) {
    const InputTrack& track = table_.track(run.player);
    ignored += std::max<Tick>(0, std::min(run.end, table_.final()) - run.first);
    if (track.ended()) continue;
    // What does not fit stays unacknowledged, and comes again.
    const Tick last = std::min(run.end, table_.limit());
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
