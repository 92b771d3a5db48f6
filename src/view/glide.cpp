#include "view/glide.hpp"

#include <cmath>
#include <utility>

#include "view/blend.hpp"

namespace retcon::core {

Glide::Glide(const retcon_game& game, const Schema& schema, const EntityLayout& layout, bool needed,
             bool served, Memory& memory)
    : schema_(schema),
      served_(served),
      fades_(game, schema, needed ? Fades::For::every_entity : Fades::For::no_entity, 1.0 / second,
             memory),
      before_(memory.take<std::byte>(schema.largest_entity_bytes()).data()),
      after_(memory.take<std::byte>(schema.largest_entity_bytes()).data()),
      followed_in_(memory.take<std::uint32_t>(served ? schema.slots() : 0)) {
  if (!needed) return;
  earlier_ = take_world(layout, memory);
  later_ = take_world(layout, memory);
}

void Glide::follow(const Selection& selection) {
  selection_round_ = std::max(selection_round_ + 1, 1U);
  for (const std::span places : {selection.predicted(), selection.delegated()}) {
    for (const Place place : places)
      followed_in_[schema_.types()[place.type].first_slot + place.slot] = selection_round_;
  }
}

// Calls `call` for each slot that is followed, and empties the others.
template <class Call>
void Glide::for_each_followed(const World& live, Call call) const {
  for (std::uint32_t type = 0; later_.block != nullptr && type < schema_.types().size(); ++type) {
    if (!schema_.types()[type].blends()) continue;
    const Table earlier = earlier_.table(type);
    const Table later = later_.table(type);
    *earlier.used = *later.used = std::max(*later.used, *live.table(type).used);
    for (std::uint32_t slot = 0; slot < *later.used; ++slot) {
      if (follows(type, slot)) {
        call(type, slot);
      } else {
        earlier.slots[slot].entity = later.slots[slot].entity = 0;
      }
    }
  }
}

void Glide::keep(const World& live, const World& copy) const {
  for_each_followed(live, [&](std::uint32_t type, std::uint32_t slot) {
    copy.table(type).copy(live.table(type), slot);
  });
}

void Glide::see(const World& live, Tick tick) {
  if (tick == tick_ + 1) {
    std::swap(earlier_, later_);
    keep(live, later_);
  } else if (tick >= tick_ - 1) {
    revise(live, tick != tick_, tick >= tick_);
  }
  tick_ = std::max(tick_, tick);
}

void Glide::see_head(const World& live, Tick tick, double share, Micros now_us) {
  // A replay has ended the match sooner.
  if (tick < tick_) tick_ = -never;
  see(live, tick);
  behind_ = std::llround((1 - share) * fine_per_tick);
  now_us_ = now_us;
}

void Glide::cut() {
  tick_ = -never;
  if (!in_use()) return;
  for (const World& world : {earlier_, later_})
    std::memset(world.block, 0, world.layout->block_bytes());
}

void Glide::revise(const World& live, bool earlier, bool later) const {
  for_each_followed(live, [&](std::uint32_t type, std::uint32_t slot) {
    const Table now = live.table(type);
    const Table kept = (later ? later_ : earlier_).table(type);
    if (earlier != later && kept.slots[slot].entity == now.slots[slot].entity &&
        std::memcmp(kept.at(slot), now.at(slot), now.size) == 0)
      return;
    const bool is_edit = served_ && now.slots[slot].delegated;
    if (is_edit && !later) return;
    const retcon_entity entity = blend(type, slot, before_);
    if (earlier || is_edit) earlier_.table(type).copy(now, slot);
    if (later) later_.table(type).copy(now, slot);
    if (is_edit || entity == 0 || blend(type, slot, after_) != entity) return;
    fades_.of(type, slot).absorb(entity, before_, after_, now_us_);
  });
}

retcon_entity Glide::blend_at(std::uint32_t type, std::uint32_t slot, Fine time,
                              std::byte* out) const {
  const Schema::Type& described = schema_.types()[type];
  const Table earlier = earlier_.table(type);
  const Table later = later_.table(type);
  const retcon_entity entity = later.slots[slot].entity;
  std::memcpy(out, later.at(slot), later.size);
  if (entity != 0 && earlier.slots[slot].entity == entity &&
      !is_break(described, earlier.at(slot), out)) {
    interpolate(described, earlier.at(slot), later.at(slot),
                1 - static_cast<double>(head_time() - time) / fine_per_tick, 0, out);
  }
  return entity;
}

Glide::Drawn Glide::draw(std::uint32_t type, std::uint32_t slot, retcon_entity entity,
                         std::byte* out) const {
  if (later_.block == nullptr || !schema_.types()[type].blends() ||
      later_.table(type).slots[slot].entity != entity)
    return {};
  blend(type, slot, out);
  // Only now, as one correction may have come in two parts.
  const Fade fade = fades_.of(type, slot);
  const bool snapped = fade.snap();
  return {fade.apply(entity, out, now_us_), snapped};
}

}  // namespace retcon::core
