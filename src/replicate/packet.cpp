#include "replicate/packet.hpp"

#include <cstdlib>

namespace retcon::core {
namespace {

constexpr Micros max_duration_us = Micros{1} << 32;
// There are parts, the common ones are these, and there are no rare ones.
constexpr std::uint64_t echo_alone = 1 | Packet::echo_part << 1;
constexpr int echo_alone_bits = 2 + Packet::common_parts;

template <class Stream, class Message>
void describe_notes(Stream& stream, Message& packet, bool relayed) {
  if (relayed) {
    stream.field(packet.note_count, Packet::note_count_bits);
  } else if constexpr (!std::is_const_v<Message>) {
    packet.note_count = 1;
  }
  for (int i = 0; i < packet.note_count; ++i) {
    auto& note = packet.notes[i];
    if (relayed) stream.field(note.other, 6);
    stream.flag(note.has_lead);
    if (note.has_lead) stream.signed_number(note.lead);
    bool is_revised = note.revision > 0 || note.heard_revision > 0;
    stream.flag(is_revised);
    if (is_revised) {
      stream.number(note.revision);
      stream.number(note.heard_revision);
    } else if constexpr (!std::is_const_v<Message>) {
      note.revision = note.heard_revision = 0;
    }
    describe_claim(stream, note.claim);
  }
}

template <class Stream, class Message>
[[gnu::noinline]] void describe_rare(Stream& stream, Message& packet, const Seating& seating) {
  if (packet.has(Packet::distance_part)) {
    stream.number(packet.distance.rtt_us);
    stream.number(packet.distance.jitter_us);
    stream.require(std::max(packet.distance.rtt_us, packet.distance.jitter_us) < max_duration_us);
  }
  if (packet.has(Packet::lobby_part)) {
    stream.flag(packet.ready);
    stream.flag(packet.counting_down);
    if (packet.counting_down) {
      stream.signed_number(packet.start_in_us);
      stream.require(std::abs(packet.start_in_us) < max_duration_us);
    }
  }
  if (packet.has(Packet::roster_part)) describe_roster(stream, packet.roster, seating);
  if (packet.has(Packet::farewell_part)) {
    stream.field(packet.farewell, 2);
    if (packet.farewell == Farewell::gave_up) stream.field(packet.refused_term, 5);
    stream.require(packet.refused_term <= term_count);
  }
  if (packet.has(Packet::corrections_part)) {
    stream.field(packet.corrections.count, CorrectionReport::count_bits);
    for (auto& item : std::span(packet.corrections.items).first(packet.corrections.count)) {
      stream.number(item.field);
      stream.field(item.corrections, CorrectionReport::corrections_bits);
    }
  }
  if (packet.has(Packet::welcome_part)) stream.flag(packet.is_over);
  if (packet.has(Packet::welcome_part) || packet.has(Packet::plea_part))
    describe_standing(stream, packet.standing, seating.machines);
  if (packet.has(Packet::errand_part)) describe_errand(stream, packet.errand);
}

template <class Stream, class Message>
void describe(Stream& stream, Message& packet, const Seating& seating, bool relayed) {
  // No store to the packet can change a copy, which so stays in registers.
  Stream copy = stream;
  if (packet.has(Packet::echo_part)) describe_echo(copy, packet.echo);
  if (packet.has(Packet::notes_part)) describe_notes(copy, packet, relayed);
  stream = copy;
  if (packet.has_rare_parts()) describe_rare(stream, packet, seating);
}

[[gnu::noinline, gnu::flatten]] void write_some_parts(BitWriter& writer, const Packet& packet,
                                                      const Seating& seating, bool relayed) {
  const int rare = packet.parts >> Packet::common_parts;
  writer.field(packet.parts, Packet::common_parts);
  writer.flag(rare != 0);
  if (rare != 0) writer.field(rare, Packet::rare_parts);
  describe(writer, packet, seating, relayed);
}

[[gnu::noinline, gnu::flatten]] void read_some_parts(BitReader& reader, Packet& packet,
                                                     const Seating& seating, bool relayed) {
  packet.parts = static_cast<int>(reader.read(Packet::common_parts));
  if (reader.read(1) != 0) {
    packet.parts |= static_cast<int>(reader.read(Packet::rare_parts)) << Packet::common_parts;
  }
  describe(reader, packet, seating, relayed);
}

}  // namespace

void write_parts(BitWriter& writer, const Packet& packet, const Seating& seating, bool relayed) {
  writer.flag(packet.parts != 0);
  if (packet.parts != 0) write_some_parts(writer, packet, seating, relayed);
}

void read_parts(BitReader& reader, Packet& packet, const Seating& seating, bool relayed) {
  packet.clear();
  if (reader.read(1) != 0) read_some_parts(reader, packet, seating, relayed);
}

void write_server_parts(BitWriter& writer, const Packet& packet, const Seating& seating) {
  if (packet.parts == 0) return writer.flag(false);
  if (packet.parts != Packet::echo_part) [[unlikely]]
    return aside(writer, [&](BitWriter& copy) { write_parts(copy, packet, seating, false); });
  writer.write(echo_alone, echo_alone_bits);
  describe_echo(writer, packet.echo);
}

void read_server_parts(BitReader& reader, Packet& packet, const Seating& seating) {
  packet.clear();
  if (reader.peek(1) == 0) return reader.skip(1);
  if (reader.peek(echo_alone_bits) != echo_alone) [[unlikely]]
    return aside(reader, [&](BitReader& copy) { read_parts(copy, packet, seating, false); });
  reader.skip(echo_alone_bits);
  packet.add(Packet::echo_part);
  describe_echo(reader, packet.echo);
}

}  // namespace retcon::core
