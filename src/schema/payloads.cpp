#include "schema/payloads.hpp"

#include "schema/scalar.hpp"

namespace retcon::core {
namespace {

using PayloadLanes = std::array<std::uint32_t, RETCON_MAX_EFFECT_BYTES>;

}  // namespace

retcon_effect_type read_effect_type(const retcon_game& game, std::size_t index, int players) {
  retcon_effect_type type = read_sized(game.effect_types, index);
  if (type.fade_ms == RETCON_AUTO) type.fade_ms = 200;
  if (type.per_tick == RETCON_AUTO) type.per_tick = 16 + 4 * players;
  return type;
}

retcon_request_type read_request_type(const retcon_game& game, std::size_t index) {
  retcon_request_type type = read_sized(game.request_types, index);
  if (type.timeout_ms == RETCON_AUTO) type.timeout_ms = 2000;
  return type;
}

int requests_per_second_of(const retcon_game& game) {
  return game.requests_per_second != 0 ? game.requests_per_second : 20;
}

int encoded_bits(const retcon_request_type& type) {
  int bits = 0;
  for (std::uint32_t i = 0; i < type.field_count; ++i) {
    const FieldCodec codec(read_field(type.fields, i), FieldCodec::Floats::finite);
    for (std::uint32_t lane = 0; lane < codec.lanes(); ++lane) bits += codec.lane_bits(lane);
  }
  return bits;
}

void write_payload(BitWriter& writer, const Schema::Type& type, const std::byte* value) {
  PayloadLanes lanes;
  for (const Schema::Field& field : type.fields) {
    field.codec.encode(value, lanes.data());
    for (std::uint32_t i = 0; i < field.codec.lanes(); ++i)
      writer.write(lanes[i], field.codec.lane_bits(i));
  }
}

void read_payload(BitReader& reader, const Schema::Type& type, std::byte* value) {
  std::memset(value, 0, type.size);
  PayloadLanes lanes;
  for (const Schema::Field& field : type.fields) {
    for (std::uint32_t i = 0; i < field.codec.lanes(); ++i)
      reader.field(lanes[i], field.codec.lane_bits(i));
    field.codec.decode(lanes.data(), value);
  }
}

// Generation, type and label, each of which is mostly small.
void write_entity(BitWriter& writer, retcon_entity entity) {
  writer.flag(entity != 0);
  if (entity == 0) return;
  writer.write_number(entity >> 32);
  writer.write_gamma(entity >> 24 & low_bits(8));
  writer.write_gamma(entity & low_bits(24));
}

retcon_entity read_entity(BitReader& reader) {
  if (reader.read(1) == 0) return 0;
  const std::uint64_t generation = reader.read_number();
  const std::uint64_t type = reader.read_gamma() & low_bits(8);
  return generation << 32 | type << 24 | (reader.read_gamma() & low_bits(24));
}

}  // namespace retcon::core
