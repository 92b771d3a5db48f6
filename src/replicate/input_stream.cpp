#include "replicate/input_stream.hpp"

#include <algorithm>

namespace retcon::core {
namespace {

// A tick that the reader knows to within this many is sent as its low bits.
constexpr int near_bits = 5;
constexpr Tick near_ticks = Tick{1} << near_bits;

// What each stream after this one needs, to say that it sends nothing this time.
constexpr int reserve_bits = RETCON_MAX_PLAYERS * 80;

void write_tick(BitWriter& writer, Tick tick, bool is_near) {
  if (is_near) {
    writer.field(tick << 1, 1 + near_bits);
  } else {
    writer.flag(true);
    writer.number(tick);
  }
}

// A near tick is `lowest` or one of the ticks just after it.
Tick read_tick(BitReader& reader, Tick lowest) {
  if (reader.read(1) != 0) return static_cast<Tick>(reader.read_number());
  return lowest + static_cast<Tick>((reader.read(near_bits) - lowest) & low_bits(near_bits));
}

}  // namespace

Delivery::Delivery(InputTable& table, Memory& memory)
    : table_(table),
      rows_(memory.take<InputWord>(table.players() * max_run_ticks * table.layout().words())) {}

void Delivery::read_run(BitReader& reader, int player, Tick first, bool may_end) {
  const int count = static_cast<int>(reader.read_count()) - 1;
  reader.require(count <= max_run_ticks && first >= 0 && first <= table_.frontier(player) &&
                 table_.holds(first) && !players_.has(player));
  if (!reader.ok()) return;
  const bool varies = count > 0 && read_inputs(reader, table_, player, first, count, rows(player));
  runs_[player] = {first, count, varies, reader.read(1) != 0};
  reader.require(may_end || !runs_[player].ends);
  players_.add(player);
}

std::int64_t Delivery::apply() {
  std::int64_t ignored = 0;
  const int words = table_.layout().words();
  for (const int player : players_) {
    const Run& run = runs_[player];
    const Tick end = run.first + run.count;
    ignored += std::max<Tick>(0, std::min(end, table_.final()) - run.first);
    if (table_.ended().has(player)) continue;
    // What does not fit stays unacknowledged, and comes again.
    const Tick last = std::min(end, table_.limit());
    for (Tick tick = table_.frontier(player); tick < last; ++tick) {
      table_.append(player, run.varies ? rows(player) + (tick - run.first) * words
                                       : table_.track(player).at(run.first - 1));
    }
    if (run.ends && table_.frontier(player) == end) table_.end(player);
  }
  return ignored;
}

void write_run(BitWriter& writer, const InputTable& table, int player, Tick first, Tick limit,
               bool ends, int budget_bits) {
  const BitWriter start = writer;
  for (int count = static_cast<int>(std::min<Tick>(limit - first, max_run_ticks));; count /= 2) {
    writer.write_count(count + 1);
    if (count > 0) write_inputs(writer, table, player, first, count);
    writer.flag(ends && first + count == limit);
    const bool in_budget = count == 1 || start.room() - writer.room() <= budget_bits;
    if (count == 0 || (in_budget && writer.room() >= reserve_bits)) return;
    writer = start;
  }
}

void InputStreams::write(BitWriter& writer, const InputTable& table, Tick horizon) const {
  for (const int player : incoming_) {
    const Tick ack =
        table.frontier(player) + (ends_ == Ends::received && table.ended().has(player) ? 1 : 0);
    write_tick(writer, ack, ack - acked_[player] < near_ticks);
  }
  int remaining = outgoing_count_;
  for (const int player : outgoing_) {
    const Tick first = acked_[player];
    const Tick limit = std::min(table.frontier(player), horizon);
    const bool ends = ends_ == Ends::sent && table.ended().has(player) && limit < horizon;
    const bool has_news = first < limit || (ends && first == limit);
    writer.flag(has_news);
    if (has_news) {
      write_tick(writer, first, limit - first < near_ticks);
      write_run(writer, table, player, first, limit, ends,
                (writer.room() - reserve_bits) / remaining);
    }
    --remaining;
  }
}

void InputStreams::read(BitReader& reader, Delivery& delivery) const {
  const InputTable& table = delivery.table_;
  for (const int player : outgoing_) {
    const Tick ack = read_tick(reader, acked_[player]);
    const Tick most = table.frontier(player) + (table.ended().has(player) ? 1 : 0);
    reader.require(ack >= acked_[player] && ack <= most);
    delivery.acks_[player] = ack;
  }
  for (const int player : incoming_) {
    if (reader.read(1) == 0) continue;
    const Tick first = read_tick(reader, table.frontier(player) - near_ticks + 1);
    delivery.read_run(reader, player, first, ends_ == Ends::received);
  }
}

void InputStreams::accept(const Delivery& delivery) {
  for (const int player : outgoing_) acked_[player] = delivery.acks_[player];
  for (const int player : incoming_& delivery.players_) {
    acked_[player] = delivery.runs_[player].first;
  }
}

Tick InputStreams::delivered(const InputTable& table) const {
  Tick oldest = never;
  for (const int player : outgoing_) {
    if (acked_[player] <= table.frontier(player)) oldest = std::min(oldest, acked_[player]);
  }
  return oldest;
}

Tick InputStreams::volume(const InputTable& table) const {
  Tick sum = (outgoing_ & table.ended()).size();
  for (const int player : outgoing_) sum += table.frontier(player);
  return sum;
}

}  // namespace retcon::core
