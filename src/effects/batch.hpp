// A batch is one reliable message of a server's effects.
#pragma once

#include "effects/ledger.hpp"
#include "link/mail.hpp"

namespace retcon::core {

struct EffectBatch {
  static constexpr int max_bytes = 1024;
  static constexpr int max_effects = 64;

  // Enough for a batch at each tick of an outage that the default timeout allows, and a crowd.
  static std::size_t buffer_bytes(const Schema& schema, int players) {
    return schema.effects().empty() ? 0 : Cell::capacity * (512 + 8 * std::size_t{1} * players);
  }

  Tick first_tick = 0;
  Tick ticks = 0;
  std::int64_t unsent = 0;  // effects before these that found no room
  bool withholds = false;   // decoration, from `first_tick` until a batch says otherwise
};

template <class Stream, class Value>
void describe_batch(Stream& stream, Value& batch) {
  stream.number(batch.first_tick);
  stream.number(batch.ticks);
  stream.number(batch.unsent);
  stream.flag(batch.withholds);
  stream.require(batch.unsent <= INT32_MAX);
}

inline int index_bits_for(std::size_t count) { return width_of(count - 1); }

inline void write_effect(BitWriter& writer, const Schema& schema, int players, Tick first_tick,
                         const Ledger::Emission& emission) {
  writer.write(emission.type, index_bits_for(schema.effects().size()));
  writer.write_gamma(emission.tick - first_tick);
  writer.write(emission.cause.player + 1, index_bits_for(players + 1));
  write_entity(writer, emission.cause.entity);
  write_payload(writer, schema.effects()[emission.type], emission.value);
}

inline Ledger::Emission read_effect(BitReader& reader, const Schema& schema, int players,
                                    const EffectBatch& batch, PayloadValue& value) {
  Ledger::Emission emission{.value = value.data()};
  reader.field(emission.type, index_bits_for(schema.effects().size()));
  emission.tick = batch.first_tick + reader.read_gamma();
  emission.cause.player = static_cast<int>(reader.read(index_bits_for(players + 1))) - 1;
  emission.cause.entity = read_entity(reader);
  reader.require(emission.type < schema.effects().size() &&
                 emission.tick < batch.first_tick + batch.ticks && emission.cause.player < players);
  if (reader.ok()) read_payload(reader, schema.effects()[emission.type], value.data());
  return emission;
}

}  // namespace retcon::core
