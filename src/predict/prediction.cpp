#include "predict/prediction.hpp"

namespace retcon::core {

Prediction::Prediction(const Schema& schema, const Replica& replica, Selection& selection,
                       Attendance& attendance, FieldLog& fields, Tick patience_ticks,
                       Memory& memory)
    : schema_(schema),
      replica_(replica),
      selection_(selection),
      attendance_(attendance),
      fields_(fields),
      patience_ticks_(patience_ticks),
      held_from_(memory.take<Tick>(schema.types().size())) {
  std::ranges::fill(held_from_, never);
}

bool Prediction::is_of(Tick tick, Place place, bool controller_only) const {
  const Sheets& sheets = replica_.sheets();
  if (!controller_only) return replica_.learnt(sheets.entities(place.type), place.slot) == tick;
  return replica_.learnt(sheets.secrets(place.type), place.slot) == tick &&
         replica_.is_ours(replica_.world().table(place.type).slots[place.slot]);
}

Tick Prediction::learnt(Place place) const {
  return replica_.learnt(replica_.sheets().entities(place.type), place.slot);
}

// The packets of one snapshot can be lost or late one by one, so each entity has its own tick.
Prediction::Span Prediction::checkable_ticks() const {
  if (selection_.predicted().empty()) return {replica_.newest(), replica_.newest()};
  Span ticks{never, base_};
  for (const Place place : selection_.predicted()) {
    ticks = {std::min(ticks.oldest, learnt(place)), std::max(ticks.newest, learnt(place))};
  }
  ticks.oldest = std::max({ticks.oldest, base_, ticks.newest - patience_ticks_});
  return ticks;
}

void Prediction::reconcile(Line& timeline) {
  if (std::exchange(version_, replica_.version()) == replica_.version()) return;
  History& history = timeline.history();
  attendance_.update();
  selection_.choose(replica_);
  take_over_delegated(history.live());

  const Span ticks = checkable_ticks();
  newest_ = ticks.newest;
  if (newest_ > timeline.head()) return leap(timeline);

  const auto state = [&](Tick tick) { return history.world(tick, tick == timeline.head()); };
  Tick base = ticks.oldest;
  Finding worst = Finding::agrees;
  fields_.begin_corrections();
  for (const Place place : selection_.predicted()) {
    const Tick tick = std::max(learnt(place), base_);
    const Finding finding = compare(state(tick), tick, place);
    if (finding == Finding::unforeseen) adopt(state(tick), tick, place, true);
    if (finding != Finding::agrees) base = std::min(base, tick);
    worst = std::max(worst, finding);
    // A type that was held back may now go further.
    if (held_from_[place.type] != never && ticks.oldest > base_)
      worst = std::max(worst, Finding::unforeseen);
  }
  base_ = base;
  corrections_ += worst == Finding::mispredicted ? 1 : 0;
  if (worst != Finding::agrees) {
    adopt_all_of(state(base_), base_);
    std::ranges::fill(held_from_, never);
    if (base_ < timeline.head()) {
      first_wrong_ = base_;
      return;
    }
  }
  merge(history.live(), nullptr, base_);
  if (base_ == timeline.head()) timeline.jump(base_);
}

// The server is past all that was predicted.
void Prediction::leap(Line& timeline) {
  const World& live = timeline.history().live();
  for (const Place place : selection_.predicted()) adopt(live, newest_, place, true);
  merge(live, nullptr, newest_);
  std::ranges::fill(held_from_, never);
  timeline.jump(base_ = origin_ = newest_);
}

void Prediction::adopt_all_of(const World& state, Tick tick) const {
  for (const Place place : selection_.predicted()) adopt(state, tick, place, false);
}

Prediction::Finding Prediction::compare(const World& state, Tick tick, Place place) {
  const Schema::Type& type = schema_.types()[place.type];
  const Table ours = state.table(place.type);
  const Table theirs = replica_.world().table(place.type);
  const retcon_entity predicted = ours.slots[place.slot].entity;
  const retcon_entity entity = theirs.slots[place.slot].entity;
  if (predicted == 0 && entity == 0) return Finding::agrees;
  if (!selection_.was_predicted(place) ||
      (predicted != entity && !selection_.is_for_own_spawns(place))) {
    return Finding::unforeseen;
  }
  if (!is_of(tick, place, false)) return Finding::agrees;

  // A state that no step predicted can differ, but not be mispredicted.
  const bool is_guess = tick > origin_ && tick < held_from_[place.type];
  if (predicted != entity) {
    if (!is_guess) return Finding::unforeseen;
    // One that is merely in another slot is no news to the game.
    for (const auto& [id, elsewhere] :
         {std::pair(predicted, &replica_.world()), {entity, &state}}) {
      if (id != 0 && elsewhere->find(place.type, id) < 0)
        fields_.note_correction(type, nullptr, id, 1, tick);
    }
    return Finding::mispredicted;
  }

  Finding finding = Finding::agrees;
  for (const Schema::Field& field : type.fields) {
    if (!field.predicted || !is_of(tick, place, field.controller_only)) continue;
    const double error = field.codec.distance(ours.at(place.slot), theirs.at(place.slot));
    if (error <= field.tolerance) continue;
    if (!is_guess) return Finding::unforeseen;
    fields_.note_correction(type, &field, entity, error, tick);
    finding = Finding::mispredicted;
  }
  return finding;
}

void Prediction::adopt(const World& state, Tick tick, Place place, bool whatever_its_age) const {
  const Table ours = state.table(place.type);
  const Table theirs = replica_.world().table(place.type);
  retcon_slot& slot = ours.slots[place.slot];
  if (slot.entity == theirs.slots[place.slot].entity) {
    for (const Schema::Field& field : schema_.types()[place.type].fields) {
      if (whatever_its_age || is_of(tick, place, field.controller_only)) {
        field.copy(theirs.at(place.slot), ours.at(place.slot));
      }
    }
  } else if (whatever_its_age || is_of(tick, place, false)) {
    ours.copy(theirs, place.slot);
    ours.use(place.slot);
  } else if (learnt(place) < tick && replica_.world().find(place.type, slot.entity) >= 0) {
    // The server has it in another slot.
    slot.entity = 0;
  }
}

// One that this client was driving goes on from where it is drawn, not from a round trip ago.
void Prediction::take_over_delegated(const World& live) const {
  for (const Place place : selection_.delegated()) {
    if (selection_.was_predicted(place) &&
        replica_.is_ours(live.table(place.type).slots[place.slot])) {
      keep_delegated(live, place, base_);
    }
  }
}

void Prediction::keep_delegated(const World& live, Place place, Tick tick) const {
  const Schema::Type& type = schema_.types()[place.type];
  const Table ours = live.table(place.type);
  const Table kept = replica_.world().table(place.type);
  const retcon_slot& slot = kept.slots[place.slot];
  if (ours.slots[place.slot].entity != slot.entity ||
      !replica_.is_delegated_here(place.type, place.slot))
    return;
  fields_.settle(type, slot.entity, ours.at(place.slot), tick);
  type.copy_fields(true, ours.at(place.slot), kept.at(place.slot));
}

void Prediction::show_edits(Line& timeline) {
  const World& live = timeline.history().live();
  for (const Place place : selection_.delegated()) {
    const Table kept = replica_.world().table(place.type);
    fields_.settle(schema_.types()[place.type], kept.slots[place.slot].entity, kept.at(place.slot),
                   timeline.head());
    live.table(place.type).copy(kept, place.slot);
  }
}

void Prediction::give_way(Line& timeline) {
  const World& live = timeline.history().live();
  std::memcpy(live.block, replica_.world().block, live.layout->block_bytes());
  attendance_.update();
  timeline.jump(base_ = origin_ = replica_.newest());
}

void Prediction::stepped(History& history, Tick tick, retcon_step& step, bool is_replay) {
  step.ends_match = false;
  // This client is their authority, so what it has once decided is never replayed.
  for (const Place place : is_replay ? std::span<const Place>() : selection_.delegated()) {
    keep_delegated(history.live(), place, tick);
  }
  const World before = history.world(tick - 1, false);
  merge(history.live(), &before, tick);
  if (tick <= newest_) adopt_all_of(history.live(), tick);
}

void Prediction::restored(History& history, Tick tick) {
  first_wrong_ = never;
  merge(history.live(), nullptr, tick);
}

void Prediction::merge(const World& world, const World* before, Tick tick) {
  std::span predicted = selection_.predicted();
  for (std::uint32_t type = 0; type < schema_.types().size(); ++type) {
    const Table ours = world.table(type);
    const Table theirs = replica_.world().table(type);
    const std::uint32_t end = std::max(*ours.used, *theirs.used);
    *ours.used = *theirs.used;
    std::uint32_t next = 0;
    for (; !predicted.empty() && predicted[0].type == type; predicted = predicted.subspan(1)) {
      const std::uint32_t slot = predicted[0].slot;
      if (next < end) ours.copy(theirs, next, std::min(slot, end) - next);
      merge_predicted(world, before, tick, predicted[0]);
      next = slot + 1;
    }
    if (next < end) ours.copy(theirs, next, end - next);
  }
}

void Prediction::merge_predicted(const World& world, const World* before, Tick tick, Place place) {
  const Schema::Type& type = schema_.types()[place.type];
  const Table ours = world.table(place.type);
  const Table theirs = replica_.world().table(place.type);
  retcon_slot& slot = ours.slots[place.slot];
  const retcon_slot& received = theirs.slots[place.slot];
  if (before != nullptr) {
    const bool holds_still = tick - base_ > type.rules.prediction_ticks;
    if (holds_still) held_from_[place.type] = std::min(held_from_[place.type], tick);
    if (holds_still || (slot.entity != received.entity && !selection_.is_for_own_spawns(place))) {
      ours.copy(before->table(place.type), place.slot);
    }
  }
  if (slot.entity == 0) return;
  ours.use(place.slot);
  const bool is_known = slot.entity == received.entity;
  if (is_known) slot = received;
  for (const Schema::Field& field : type.fields) {
    if (is_known && (!field.predicted || (field.controller_only && !replica_.is_ours(received)))) {
      field.copy(theirs.at(place.slot), ours.at(place.slot));
    } else if (before != nullptr) {
      fields_.settle(type, field, slot.entity, ours.at(place.slot), tick);
    }
  }
}

}  // namespace retcon::core
