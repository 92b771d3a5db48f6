#include "effects/tidings.hpp"

#include <cinttypes>

#include "effects/batch.hpp"

namespace retcon::core {

Tidings::Tidings(const Schema& schema, const Seats& seats, Machine self, const Replica& replica,
                 const Selection& selection, const Playback& playback, const Screen& screen,
                 Ledger& ledger, const Mail& mail, Memory& memory)
    : schema_(schema),
      seats_(seats),
      self_(self),
      replica_(replica),
      selection_(selection),
      playback_(playback),
      screen_(screen),
      ledger_(ledger),
      message_(memory.take<std::uint8_t>(mail.buffer_bytes())) {
  ledger.attach(static_cast<Ledger::Scope&>(*this));
  ledger.attach(static_cast<Ledger::Viewer&>(*this));
}

bool Tidings::is_own(const retcon_cause& cause) const {
  return screen_.predicts() &&
         (seats_.at(cause.player) == self_ || selection_.steps(replica_.world(), cause.entity));
}

// The step runs over the other entities too, but on old states, and to no effect.
bool Tidings::admit(const World& /*world*/, const Ledger::Emission& emission) {
  const Schema::Effect& type = schema_.effects()[emission.type];
  return type.policy != RETCON_POLICY_CONFIRMED && !type.is(RETCON_EFFECT_UNPREDICTED) &&
         is_own(emission.cause);
}

Fine Tidings::time_of(const retcon_cause& cause) const {
  if (is_own(cause)) return never;
  if (!playback_.started()) return 0;
  const Glance glance = playback_.glance(screen_.smooths());
  const std::uint32_t type = type_of(cause.entity);
  if (cause.entity != 0 && type < schema_.types().size())
    return glance.time_of(schema_.types()[type]);
  Fine earliest = glance.clock;
  for (const Schema::Type& any : schema_.types())
    earliest = std::min(earliest, glance.time_of(any));
  return earliest;
}

void Tidings::take(Mail& mail, Tick tick, bool is_last_chance) {
  // A game that never takes its effects must not hold up the server's.
  constexpr int patience_packets = 120;
  const bool must = is_last_chance || ++packets_waited_ > patience_packets;
  while (must || ledger_.has_room_for(EffectBatch::max_effects)) {
    packets_waited_ = 0;
    const std::optional message = mail.take(message_.data());
    if (!message) return;
    if (message->size > EffectBatch::max_bytes) continue;
    std::copy_n(message->data, message->size, buffer_.begin());
    BitReader reader(buffer_, static_cast<int>(message->size));
    read_batch(reader, tick);
  }
}

void Tidings::read_batch(BitReader& reader, Tick tick) {
  EffectBatch batch;
  describe_batch(reader, batch);
  reader.require(batch.first_tick + batch.ticks <= tick);
  if (!reader.ok()) return;
  hear_all_before(batch.first_tick);
  withheld_from_ = batch.withholds ? std::min(withheld_from_, batch.first_tick) : never;
  if (batch.unsent > 0) {
    ledger_.note_lost(
        batch.unsent, batch.first_tick,
        Message("this machine was too far behind to be sent %" PRId64 " effects", batch.unsent));
  }
  while (reader.read(1) != 0 && reader.ok()) {
    PayloadValue value{};
    const Ledger::Emission emission = read_effect(reader, schema_, seats_.players(), batch, value);
    if (reader.ok()) ledger_.hear(emission);
  }
  const bool is_last = reader.read(1) != 0;
  if (is_last && reader.ok()) hear_all_before(batch.first_tick + batch.ticks);
}

void Tidings::hear_all_before(Tick tick) {
  if (withheld_from_ < tick) ledger_.excuse_decoration(withheld_from_, tick);
  ledger_.hear_all_before(tick);
}

}  // namespace retcon::core
