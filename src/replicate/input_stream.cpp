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

// The ticks that a relay or a source sends of a player.
struct Reach {
  Tick limit;
  bool ends;  // the player does, there
};

Reach reach_of(const InputTrack& track, Tick horizon) {
  const Tick limit = std::min(track.frontier(), horizon);
  // A return may yet be called off. So until it is final, a spectator hears only of the end.
  const InputTrack::Gap* gap = horizon != never ? track.gap_at(limit - 1) : nullptr;
  return gap != nullptr ? Reach{gap->first, true} : Reach{limit, track.ended() && limit < horizon};
}

}  // namespace

void InputStreams::route(IdSet outgoing, IdSet incoming, Ends ends) {
  *this = {};
  for (const int player : outgoing) outgoing_[shape_.outgoing++].player = player;
  for (const int player : incoming) incoming_[shape_.incoming++].player = player;
  shape_.ends = ends;
  is_pair_ = shape_ == pair;
}

void InputStreams::write(BitWriter& writer, const InputTable& table, Tick horizon) const {
  const Stream& heard = incoming_[0];
  if (!is_pair_ || table.frontier(heard.player) - heard.acked >= near_ticks)
    return write_any(writer, table, horizon);
  write_as(pair, writer, table, horizon);
}

void InputStreams::read(BitReader& reader, Delivery& delivery) {
  if (!is_pair_ || reader.peek(1) != 0) return read_any(reader, delivery);
  read_as(pair, reader, delivery);
}

void InputStreams::accept() { is_pair_ ? accept_as(pair) : accept_as(shape_); }

[[gnu::flatten]] void InputStreams::write_any(BitWriter& writer, const InputTable& table,
                                              Tick horizon) const {
  write_as(shape_, writer, table, horizon);
}

[[gnu::flatten]] void InputStreams::read_any(BitReader& reader, Delivery& delivery) {
  read_as(shape_, reader, delivery);
}

void InputStreams::write_as(const Shape& shape, BitWriter& writer, const InputTable& table,
                            Tick horizon) const {
  for (const Stream& stream : std::span(incoming_.data(), shape.incoming)) {
    const Tick ack = full_ack(table.track(stream.player), shape.ends == Ends::received);
    write_ack(writer, ack, ack - stream.acked < near_ticks);
  }
  const bool can_end = shape.ends == Ends::sent;
  auto sharers = static_cast<int>(shape.outgoing);
  for (const Stream& stream : std::span(outgoing_.data(), shape.outgoing)) {
    const InputTrack& track = table.track(stream.player);
    const Tick first = stream.acked;
    const auto [limit, ends] =
        can_end ? reach_of(track, horizon) : Reach{std::min(track.frontier(), horizon), false};
    if (first < limit || (ends && first == limit)) [[likely]] {
      writer.flag(true);
      const Tick sent = write_run(writer, table, stream.player, first, limit,
                                  limit - first < near_ticks, sharers);
      if (can_end) writer.flag(ends && sent == limit);
    } else {
      writer.flag(false);
    }
    --sharers;
  }
}

void InputStreams::read_as(const Shape& shape, BitReader& reader, Delivery& delivery) {
  for (Stream& stream : std::span(outgoing_.data(), shape.outgoing)) {
    const Tick most = full_ack(delivery.table().track(stream.player), shape.ends == Ends::sent);
    const Tick heard = read_ack(reader, stream.acked);
    reader.require(heard >= stream.acked && (heard <= most || is_joining_));
    stream.heard = heard;
  }
  for (Stream& stream : std::span(incoming_.data(), shape.incoming)) {
    if (reader.read(1) == 0) [[unlikely]] {
      stream.heard = stream.acked;
      continue;
    }
    stream.heard = delivery.read_run(reader, stream.player);
    if (shape.ends == Ends::received && reader.read(1) != 0) delivery.mark_end();
  }
}

void InputStreams::accept_as(const Shape& shape) {
  for (Stream& stream : std::span(outgoing_.data(), shape.outgoing)) stream.acked = stream.heard;
  for (Stream& stream : std::span(incoming_.data(), shape.incoming)) stream.acked = stream.heard;
}

Tick InputStreams::delivered(const InputTable& table) const {
  Tick oldest = never;
  for (const Stream& stream : outgoing()) {
    if (stream.acked <= table.frontier(stream.player))
      oldest = std::min(oldest, table.first_needed(stream.player, stream.acked));
  }
  return oldest;
}

Tick InputStreams::furthest_ack() const {
  Tick furthest = 0;
  for (const Stream& stream : outgoing()) furthest = std::max(furthest, stream.acked);
  return furthest;
}

Tick InputStreams::unacknowledged(const InputTable& table) const {
  Tick most = 0;
  for (const Stream& stream : outgoing())
    most = std::max(most, table.frontier(stream.player) - stream.acked);
  return most;
}

Tick InputStreams::volume(const InputTable& table) const {
  Tick sum = 0;
  for (const Stream& stream : outgoing())
    sum += full_ack(table.track(stream.player), shape_.ends == Ends::sent);
  return sum;
}

}  // namespace retcon::core
