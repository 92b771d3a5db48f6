#include "record/script.hpp"

#include <utility>

namespace retcon::core {
namespace {

constexpr std::size_t lane_bytes(const Lane& lane) { return (lane.bits + 7) / 8; }

void write_flags(ByteWriter& writer, std::span<const bool> flags) {
  for (std::size_t first = 0; first < flags.size(); first += 8) {
    std::uint8_t bits = 0;
    for (std::size_t i = first; i < std::min(first + 8, flags.size()); ++i)
      bits |= static_cast<std::uint8_t>(flags[i] ? 1 << (i - first) : 0);
    writer.raw(bits);
  }
}

void read_flags(ByteReader& reader, std::span<bool> flags) {
  std::uint8_t bits = 0;
  for (std::size_t i = 0; i < flags.size(); ++i) {
    if (i % 8 == 0) reader.raw(bits);
    flags[i] = (bits >> i % 8 & 1) != 0;
  }
}

}  // namespace

std::uint64_t max_script_bytes(const InputLayout& layout, int players) {
  return 32 + (1 + sizeof(std::uint32_t) * layout.lanes().size()) * std::uint64_t{1} * players;
}

std::uint64_t max_transcript_bytes(const Schema& schema, int players, int shots_per_second,
                                   std::uint64_t test_bytes) {
  std::uint64_t bytes = 64;
  // A client may have a second's shots judged at once, and must not be able to end the recording.
  const std::uint64_t shot_bytes = std::uint64_t{512} * players * shots_per_second;
  if (schema.has_shots() || schema.rewinds())
    bytes += std::max(test_bytes, std::uint64_t{64} << 10);
  if (schema.has_shots()) bytes += std::min(shot_bytes, std::uint64_t{16} << 20);
  if (!schema.requests().empty()) bytes += std::uint64_t{128} * players;
  for (const Schema::Type& type : schema.types()) {
    if (type.rules.delegable)
      bytes += 2 * (type.size + max_number_bytes) * std::uint64_t{type.slots};
  }
  return bytes;
}

void write_script(ByteWriter& writer, const InputLayout& layout, const retcon_step& step,
                  std::uint32_t hash, Bytes transcript) {
  const auto players = static_cast<std::size_t>(step.players);
  writer.raw(hash);
  write_flags(writer, {step.present, players});
  write_flags(writer, {step.was_present, players});
  for (std::size_t player = 0; player < players; ++player) {
    if (!step.present[player]) continue;
    const InputWord* input = static_cast<const InputWord*>(step.inputs) + player * layout.words();
    for (const Lane& lane : layout.lanes()) {
      const std::uint32_t value = lane.get(input);
      writer.bytes(&value, lane_bytes(lane));
    }
  }
  writer.bytes(transcript.data(), transcript.size());
}

Bytes read_script(ByteReader& reader, const InputLayout& layout, const StepInputs& inputs) {
  reader.take(sizeof(std::uint32_t));
  read_flags(reader, inputs.present);
  read_flags(reader, inputs.was_present);
  for (int player = 0; player < std::ssize(inputs.present); ++player) {
    inputs.clear(player);
    if (!inputs.present[player]) continue;
    for (const Lane& lane : layout.lanes()) {
      std::uint32_t value = 0;
      reader.bytes(&value, lane_bytes(lane));
      lane.toggle(inputs.row(player), value & lane.mask);
    }
  }
  return reader.rest();
}

std::uint32_t hash_in(Bytes script) {
  std::uint32_t hash = 0;
  ByteReader(script).raw(hash);
  return hash;
}

void transcribe_requests(Transcript& transcript, const Schema& schema, Docket& docket,
                         int players) {
  for (std::uint32_t index = 0; transcript.is_writing() && index < docket.size(); ++index) {
    transcript.write(Transcript::Item::request, [&](ByteWriter& writer) {
      const Petition& petition = docket.petition(index);
      writer.number(petition.type, petition.player, petition.number, petition.target);
      for (const Schema::Field& field : schema.requests()[petition.type].fields)
        field.write(writer, petition.value.data());
    });
  }
  const auto read_one = [&](ByteReader& reader) {
    Petition petition;
    reader.number(petition.type, petition.player, petition.number, petition.target);
    if (petition.type >= schema.requests().size() || petition.player < 0 ||
        petition.player >= players || std::cmp_greater_equal(docket.size(), players))
      return;
    for (const Schema::Field& field : schema.requests()[petition.type].fields)
      field.read(reader, petition.value.data());
    docket.add(petition);
  };
  while (transcript.read(Transcript::Item::request, read_one)) {
  }
}

void transcribe_delegated(Transcript& transcript, Transcript::Item item, const Schema& schema,
                          const World& world) {
  if (!schema.delegates()) return;
  transcript.write(item, [&](ByteWriter& writer) {
    for (std::uint32_t type = 0; type < schema.types().size(); ++type) {
      const Table table = world.table(type);
      for (std::uint32_t slot = 0; schema.types()[type].rules.delegable && slot < *table.used;
           ++slot) {
        if (table.slots[slot].entity == 0 || !table.slots[slot].delegated) continue;
        writer.number(type, slot);
        for (const Schema::Field& field : schema.types()[type].fields) {
          if (field.predicted) field.write(writer, table.at(slot));
        }
      }
    }
  });
  transcript.read(item, [&](ByteReader& reader) {
    while (!reader.rest().empty()) {
      std::uint32_t type = 0;
      std::uint32_t slot = 0;
      reader.number(type, slot);
      if (type >= schema.types().size() || slot >= *world.table(type).used) return;
      for (const Schema::Field& field : schema.types()[type].fields) {
        if (field.predicted) field.read(reader, world.table(type).at(slot));
      }
    }
  });
}

}  // namespace retcon::core
