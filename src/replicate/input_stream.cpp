#include "replicate/input_stream.hpp"

#include <algorithm>

namespace retcon::core {
namespace {

[[gnu::noinline]] void write_far_ack(BitWriter& writer, Tick tick) {
  writer.flag(true);
  writer.number(tick);
}

void write_ack(BitWriter& writer, Tick tick, bool is_near) {
  if (!is_near) [[unlikely]]
    return write_far_ack(writer, tick);
  writer.field(tick << 1, 1 + near_bits);
}

// A near one is `lowest` or one of the ticks just after it.
Tick read_ack(BitReader& reader, Tick lowest) {
  const std::uint64_t bits = reader.peek(1 + near_bits);
  if ((bits & 1) != 0) [[unlikely]] {
    reader.skip(1);
    return static_cast<Tick>(reader.read_number());
  }
  reader.skip(1 + near_bits);
  return widen(bits >> 1, near_bits, lowest);
}

Tick full_ack(const InputTrack& track, bool can_end) {
  return track.frontier() + (can_end && track.ended() ? 1 : 0);
}

}  // namespace

void InputStreams::route(IdSet outgoing, IdSet incoming, Ends ends) {
  *this = {};
  for (const int player : outgoing | incoming) {
    const bool is_outgoing = outgoing.has(player);
    const int sharers = is_outgoing ? (outgoing - IdSet::below(player)).size() : 0;
    streams_[count_++] = {0, 0, player, static_cast<std::uint8_t>(sharers),
                          ends == (is_outgoing ? Ends::sent : Ends::received)};
  }
}

void InputStreams::write(BitWriter& writer, const InputTable& table, Tick horizon) const {
  for (const Stream& stream : streams()) {
    const InputTrack& track = table.track(stream.player);
    const Tick first = stream.acked;
    if (stream.sharers == 0) {
      const Tick ack = full_ack(track, stream.can_end);
      write_ack(writer, ack, ack - first < near_ticks);
      continue;
    }
    const Tick limit = std::min(track.frontier(), horizon);
    if (stream.can_end) {
      write_with_end(writer, table, stream, horizon);
    } else if (first < limit) {
      writer.flag(true);
      write_run(writer, table, stream.player, first, limit, limit - first < near_ticks,
                stream.sharers);
    } else {
      writer.flag(false);
    }
  }
}

void InputStreams::write_with_end(BitWriter& writer, const InputTable& table, const Stream& stream,
                                  Tick horizon) {
  const InputTrack& track = table.track(stream.player);
  const Tick first = stream.acked;
  Tick limit = std::min(track.frontier(), horizon);
  bool ends = track.ended() && limit < horizon;
  // A return may yet be called off. So until it is final, a spectator hears only of the end.
  if (horizon != never) {
    const InputTrack::Gap* gap = track.gap_at(limit - 1);
    limit = gap != nullptr ? gap->first : limit;
    ends = ends || gap != nullptr;
  }
  const bool has_news = first < limit || (ends && first == limit);
  writer.flag(has_news);
  if (!has_news) return;
  const Tick sent = write_run(writer, table, stream.player, first, limit,
                              limit - first < near_ticks, stream.sharers);
  writer.flag(ends && sent == limit);
}

void InputStreams::read(BitReader& reader, Delivery& delivery) {
  for (Stream& stream : std::span(streams_.data(), count_)) {
    const InputTrack& track = delivery.table().track(stream.player);
    if (stream.sharers > 0) {
      stream.heard = read_ack(reader, stream.acked);
      reader.require(stream.heard >= stream.acked &&
                     (stream.heard <= full_ack(track, stream.can_end) || is_joining_));
    } else if (reader.read(1) == 0) {
      stream.heard = stream.acked;
    } else {
      stream.heard = delivery.read_run(reader, stream.player);
      if (stream.can_end && reader.read(1) != 0) delivery.mark_end();
    }
  }
}

Tick InputStreams::delivered(const InputTable& table) const {
  Tick oldest = never;
  for (const Stream& stream : streams()) {
    if (stream.sharers > 0 && stream.acked <= table.frontier(stream.player)) {
      oldest = std::min(oldest, table.first_needed(stream.player, stream.acked));
    }
  }
  return oldest;
}

Tick InputStreams::furthest_ack() const {
  Tick furthest = 0;
  for (const Stream& stream : streams())
    furthest = std::max(furthest, stream.sharers > 0 ? stream.acked : 0);
  return furthest;
}

Tick InputStreams::unacknowledged(const InputTable& table) const {
  Tick most = 0;
  for (const Stream& stream : streams()) {
    if (stream.sharers > 0) most = std::max(most, table.frontier(stream.player) - stream.acked);
  }
  return most;
}

Tick InputStreams::volume(const InputTable& table) const {
  Tick sum = 0;
  for (const Stream& stream : streams()) {
    if (stream.sharers > 0) sum += full_ack(table.track(stream.player), stream.can_end);
  }
  return sum;
}

}  // namespace retcon::core
