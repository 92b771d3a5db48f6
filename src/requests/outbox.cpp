#include "requests/outbox.hpp"

namespace retcon::core {

Outbox::Outbox(const Schema& schema, const LocalInputs& local, retcon_tick start_tick,
               Memory& memory)
    : schema_(schema),
      local_(local),
      start_tick_(start_tick),
      records_(memory.take<Record>(schema.requests().empty() ? 0 : kept)),
      ready_(memory.take<Tick>(width_of(local.tracks().bits()) * schema.requests().size())) {}

retcon_request_id Outbox::add(Petition petition, Tick tick, Micros now_us) {
  // So that a client that rejoins does not repeat the ids of the one before it.
  if (end_ == 0) number_from(tick * RETCON_MAX_PLAYERS);
  petition.number = static_cast<std::uint32_t>(end_);
  const Micros timeout_us =
      schema_.requests()[petition.type].timeout_ticks * second / schema_.tick_rate();
  at(end_++) = {petition, {}, now_us + timeout_us};
  return petition.id();
}

const Petition* Outbox::stamp(int player, Tick tick) {
  for (std::int64_t number = first_; number < end_; ++number) {
    Record& record = at(number);
    if (record.stage != Stage::waiting || record.petition.player != player) continue;
    record.stage = Stage::sent;
    record.petition.tick = tick;
    return &record.petition;
  }
  return nullptr;
}

Outbox::Record* Outbox::find(std::uint32_t number) const {
  const std::int64_t whole = widen(number, 32, end_ - kept);
  return whole >= origin_ && whole < end_ ? &at(whole) : nullptr;
}

void Outbox::end(std::uint32_t number, const Decision& decision) {
  Record* record = find(number);
  if (record == nullptr || record->stage >= Stage::ended) return;
  record->decision = decision;
  record->stage = Stage::ended;
  Tick& tick = ready(record->petition.player, record->petition.type);
  if (decision.accepts()) tick = decision.ready();
  if (decision.wait_ticks > 0) tick = std::max(tick, decision.ready());
}

void Outbox::end_decided(Tick final) {
  for_each_open([&](const Record& record) {
    if (record.decision.is_made() && record.decision.tick < final)
      end(record.petition.number, record.decision);
  });
}

void Outbox::end_overdue(Tick tick, Micros now_us) {
  for_each_open([&](const Record& record) {
    if (record.stage == Stage::waiting && now_us > record.expires_us)
      end(record.petition.number, Decision::expired(tick));
  });
}

void Outbox::end_all(Tick tick) {
  for_each_open([&](const Record& record) {
    end(record.petition.number, {RETCON_OUTCOME_TIMED_OUT, RETCON_REASON_ENDED, tick});
  });
}

const retcon_answer* Outbox::next_answer() {
  for (std::int64_t number = first_; number < end_; ++number) {
    if (at(number).stage != Stage::ended) continue;
    at(number).stage = Stage::taken;
    while (first_ < end_ && at(first_).stage == Stage::taken) ++first_;
    return describe(at(number));
  }
  return nullptr;
}

const retcon_answer* Outbox::answer(retcon_request_id id) {
  const Record* record = find(static_cast<std::uint32_t>(id));
  return record != nullptr && record->petition.id() == id ? describe(*record) : nullptr;
}

const retcon_answer* Outbox::describe(const Record& record) {
  answered_ = record.petition;
  const Decision decision = record.stage >= Stage::ended ? record.decision : Decision{};
  const Tick wait_ms = (decision.wait_ticks * 1000 + schema_.tick_rate() - 1) / schema_.tick_rate();
  answer_ = {answered_.id(),
             answered_.type,
             schema_.requests()[answered_.type].name,
             answered_.player,
             answered_.target,
             answered_.value.data(),
             decision.outcome,
             decision.reason,
             decision.is_made() ? start_tick_ + decision.tick : 0,
             static_cast<std::int32_t>(std::min<Tick>(wait_ms, INT32_MAX))};
  return &answer_;
}

int Outbox::pending(int player, std::uint32_t type) const {
  int count = 0;
  for_each_open([&](const Record& record) {
    count += record.petition.player == player && record.petition.type == type ? 1 : 0;
  });
  return count;
}

}  // namespace retcon::core
