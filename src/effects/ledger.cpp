#include "effects/ledger.hpp"

#include <bit>
#include <cstdlib>
#include <utility>

#include "base/hash.hpp"

namespace retcon::core {
namespace {

// All in one hash, as XXH3 mixes a seed too lightly into a few bytes.
std::uint64_t key_of(const Schema::Effect& type, const Ledger::Emission& emission) {
  struct {
    retcon_entity entity;
    std::int32_t player;
    std::uint32_t type;
    PayloadValue fields;
  } all;
  all.entity = emission.cause.entity;
  all.player = emission.cause.player;
  all.type = emission.type;
  std::size_t size = 0;
  for (const Schema::Field& field : type.fields) {
    if (field.is(RETCON_FIELD_INCIDENTAL | RETCON_FIELD_POSITION | RETCON_FIELD_ORIENTATION))
      continue;
    std::memcpy(&all.fields[size], emission.value + field.codec.offset(), field.codec.size_bytes());
    size += field.codec.size_bytes();
  }
  return hash_bytes(&all, sizeof all - sizeof all.fields + size, 0);
}

}  // namespace

Ledger::Ledger(const Schema& schema, const Seats& seats, Machine self, retcon_tick start_tick,
               int capacity, FieldLog& fields, EventQueue& events, Memory& memory)
    : schema_(schema),
      types_(schema.effects()),
      seats_(seats),
      self_(self),
      start_tick_(start_tick),
      fields_(fields),
      events_(events),
      capacity_(capacity),
      mask_(std::bit_ceil(static_cast<std::uint32_t>(capacity)) - 1) {
  if (types_.empty()) return;
  for (const Schema::Effect& type : types_)
    value_bytes_ = std::max(value_bytes_,
                            static_cast<std::size_t>(round_up(type.size, alignof(PayloadValue))));
  entries_ = memory.take<Entry>(mask_ + 1);
  values_ = memory.take<std::byte>((mask_ + 1) * value_bytes_);
  buckets_ = memory.take<std::int64_t>(mask_ + 1);
  tallies_ = memory.take<Tally>(types_.size());
}

bool Ledger::emit(const World& world, std::uint32_t type, const void* data, retcon_cause cause) {
  if (type >= types_.size() || world.tick < 0 || cause.player < RETCON_NO_PLAYER ||
      cause.player >= seats_.players())
    return false;
  const Schema::Effect& described = types_[type];
  Tally& tally = tallies_[type];
  if (tally.tick != world.tick) tally = {world.tick, 0};
  if (++tally.count > described.per_tick) [[unlikely]] {
    // A client's step is only a guess at the server's, which will say the same.
    if (!is_client())
      note_lost(
          1, world.tick,
          Message("a tick has emitted more than the %d of effect '%s' that its per_tick allows",
                  described.per_tick, described.name));
    return false;
  }

  if (is_muted_) return true;

  PayloadValue value;
  std::memset(value.data(), 0, value_bytes_);
  for (const Schema::Field& field : described.fields)
    field.copy(static_cast<const std::byte*>(data), value.data());
  if (described.settles) fields_.settle(described, 0, value.data(), world.tick);
  const Emission emission{type, world.tick, cause, value.data()};
  if (scope_ != nullptr && !scope_->admit(world, emission)) return true;
  if (described.is(RETCON_EFFECT_PERSONAL) && seats_.at(cause.player) != self_ &&
      (cause.player != watched_ || watched_ == RETCON_NO_PLAYER))
    return true;

  // A server repeats no tick, and one without a screen may never take its effects.
  if (scope_ != nullptr && !is_client() && full()) {
    note_full(emission.tick);
  } else if (Entry* entry = match(emission, &Entry::is_emitted)) {
    entry->is_emitted = true;
    entry->emitted_tick = emission.tick;
    if (entry->is_heard) return true;
    revise(*entry, emission);
    if (request_) {
      entry->request = *request_;
      entry->until = never;
    }
  }
  return true;
}

void Ledger::clear() {
  first_ = end_;
  is_over_ = false;
  roll_back(0);
}

void Ledger::hear(const Emission& emission) {
  if (is_over_) return;
  if (Entry* entry = match(emission, &Entry::is_heard)) {
    entry->is_heard = true;
    entry->until = 0;
    revise(*entry, emission);
  }
}

void Ledger::hear_answer(std::uint32_t request, Tick tick) {
  for (std::int64_t number = first_; number < end_; ++number) {
    if (at(number).until == never && at(number).request == request) at(number).until = tick;
  }
}

void Ledger::excuse_decoration(Tick first, Tick end) {
  if (first > excused_end_) excused_first_ = first;
  excused_end_ = end;
}

Ledger::Entry* Ledger::match(const Emission& emission, bool Entry::*taken) {
  const Schema::Effect& type = types_[emission.type];
  const std::uint64_t key = key_of(type, emission);
  std::int64_t& newest = buckets_[(key ^ key >> 32) & mask_];
  Entry* nearest = nullptr;
  Tick least_gap = never;
  std::uint64_t twins = 0;
  for (std::int64_t number = newest; number >= first_; number = at(number).previous) {
    Entry& entry = at(number);
    if (entry.key != key) continue;
    twins += entry.first_tick == emission.tick ? 1 : 0;
    const Tick gap = std::abs(entry.tick - emission.tick);
    const bool is_near =
        gap <= type.slack_ticks ||
        (emission.tick > entry.tick && emission.tick <= entry.until + type.slack_ticks);
    if (entry.*taken || entry.is_settled || !is_near || gap > least_gap) continue;
    nearest = &entry;
    least_gap = gap;
  }
  // What the server has passed without a word is known to be false.
  if (nearest != nullptr ||
      (taken == &Entry::is_emitted && emission.tick + type.slack_ticks < horizon_))
    return nearest;

  if (full()) [[unlikely]] {
    note_full(emission.tick);
    return nullptr;
  }
  // The key is random already.
  const std::uint64_t id =
      key + static_cast<std::uint64_t>(start_tick_ + emission.tick) * golden_ratio + twins;
  at(end_) = {key,
              id,
              std::exchange(newest, end_),
              &values_[(end_ & mask_) * value_bytes_],
              emission.tick,
              emission.tick,
              emission.tick,
              emission.cause,
              emission.type,
              0,
              0,
              Told::nothing,
              false,
              false,
              false};
  return &at(end_++);
}

void Ledger::revise(Entry& entry, const Emission& emission) const {
  entry.tick = emission.tick;
  std::memcpy(entry.value, emission.value, value_bytes_);
}

void Ledger::roll_back(Tick tick) {
  for (Tally& tally : tallies_) tally.tick = -1;
  for (std::int64_t number = first_; number < end_; ++number) {
    Entry& entry = at(number);
    // One that the server did not have at its tick may come of an input that is late, and so be
    // emitted again after that.
    if (std::max({entry.tick, entry.emitted_tick, entry.until}) >= tick ||
        (entry.tick < horizon_ && !entry.is_heard))
      entry.is_emitted = false;
  }
}

const retcon_effect* Ledger::next(const Clock& clock) {
  has_reported_loss_ = false;
  for (cursor_ = std::max(cursor_, first_); cursor_ < end_; ++cursor_) {
    Entry& entry = at(cursor_);
    if (const retcon_action action = entry.is_settled ? 0 : advance(entry, clock)) {
      const Schema::Effect& type = types_[entry.type];
      told_ = {action,
               type.policy,
               entry.type,
               type.name,
               entry.id,
               start_tick_ + entry.tick,
               entry.cause,
               entry.value,
               1000 * schema_.seconds(std::max<Fine>(0, lateness(entry, clock))),
               type.fade_ms};
      return &told_;
    }
    if (entry.is_settled && cursor_ == first_) ++first_;
  }
  cursor_ = 0;
  return nullptr;
}

retcon_action Ledger::advance(Entry& entry, const Clock& clock) const {
  const Schema::Effect& type = types_[entry.type];
  const Tick latest = std::max(entry.tick, entry.until) + type.slack_ticks;
  const Tick known = is_over_ ? INT64_MAX : is_client() ? horizon_ : clock.final;
  const bool is_past = latest < known;
  // Until then another could be given its id.
  const bool may_go = is_past && entry.first_tick + type.slack_ticks < known;
  const bool is_excused = type.is(RETCON_EFFECT_DECORATION) && is_past &&
                          entry.told == Told::start && latest >= excused_first_ &&
                          entry.tick < excused_end_;
  const bool is_true =
      is_client() ? entry.is_heard || is_excused : entry.is_emitted && entry.tick < clock.final;

  if (is_true) {
    if (entry.told == Told::nothing) {
      if (!entry.is_emitted && !is_over_ && lateness(entry, clock) < 0) return 0;
      entry.told = type.policy == RETCON_POLICY_CONFIRMED ? Told::all : Told::start;
      return RETCON_ACTION_START;
    }
    if (std::exchange(entry.told, Told::all) == Told::start) return RETCON_ACTION_CONFIRM;
    // Until then a replay may emit it again.
    entry.is_settled = may_go && (latest < clock.final || is_over_);
    return 0;
  }

  const bool is_withdrawn =
      is_past || (!entry.is_emitted && latest < clock.head && entry.tick >= horizon_);
  if (is_withdrawn && entry.told == Told::start && type.policy == RETCON_POLICY_CANCELLABLE) {
    entry.told = Told::nothing;
    return RETCON_ACTION_CANCEL;
  }
  entry.is_settled = may_go;
  if (is_past || !entry.is_emitted || entry.told != Told::nothing ||
      type.policy == RETCON_POLICY_CONFIRMED)
    return 0;
  entry.told = Told::start;
  return RETCON_ACTION_START;
}

// Its result is first seen in the state after its tick.
Fine Ledger::lateness(const Entry& entry, const Clock& clock) const {
  const Fine viewed = is_client() && !entry.is_emitted ? viewer_->time_of(entry.cause) : never;
  return (viewed != never ? viewed : fine_of(std::max(clock.head, entry.tick + 1))) -
         fine_of(entry.tick + 1);
}

void Ledger::note_full(Tick tick) {
  note_lost(1, tick,
            has_reported_loss_ ? Message()
                               : Message("the ledger is full, with %d effects: take them after "
                                         "each update, or raise max_effects",
                                         static_cast<int>(capacity_)));
}

void Ledger::note_lost(std::int64_t count, Tick tick, const Message& cause) {
  lost_ += count;
  if (!std::exchange(has_reported_loss_, true))
    events_.raise({.kind = RETCON_EVENT_EFFECTS_LOST, .tick = tick, .value = count}, cause);
}

}  // namespace retcon::core
