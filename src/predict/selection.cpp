#include "predict/selection.hpp"

#include <utility>

namespace retcon::core {

Selection::Selection(const Schema& schema, const EntityLayout& layout,
                     std::span<const int> local_players, int max_entities, Memory& memory)
    : schema_(schema), layout_(layout), local_players_(local_players), max_entities_(max_entities) {
  std::uint64_t slots = 0;
  std::uint64_t for_own_spawns = 0;
  std::uint64_t delegable = 0;
  for (const EntityLayout::Type& type : layout.types()) {
    slots += type.capacity;
    for_own_spawns += type.share * local_players.size();
    delegable += type.delegable ? type.capacity : 0;
  }
  now_ = memory.take<Place>(std::min(slots, max_entities + for_own_spawns));
  before_ = memory.take<Place>(now_.size());
  delegated_ = memory.take<Place>(delegable);
}

bool Selection::is_for_own_spawns(Place place) const {
  const std::uint32_t share = layout_.types()[place.type].share;
  return share > 0 &&
         std::ranges::binary_search(local_players_, static_cast<int>(place.slot / share) - 1);
}

bool Selection::steps(const World& received, retcon_entity entity) const {
  const std::uint32_t type = type_of(entity);
  if (entity == 0 || type >= layout_.types().size()) return false;
  const std::int32_t slot = received.find(type, entity);
  if (slot < 0) return is_for_own_spawns({type, label_of(entity)});
  const Place place{type, static_cast<std::uint32_t>(slot)};
  return std::binary_search(predicted().begin(), predicted().end(), place) ||
         std::binary_search(delegated().begin(), delegated().end(), place);
}

template <class Call>
void Selection::for_each_slot(const Replica& replica, Call call) const {
  for (std::uint32_t type = 0; type < schema_.types().size(); ++type) {
    if (schema_.types()[type].rules.prediction == RETCON_PREDICT_NONE) continue;
    const Table table = replica.world().table(type);
    const std::uint32_t end =
        std::max(*table.used, layout_.types()[type].share_of(local_players_.back() + 1));
    for (std::uint32_t slot = 0; slot < end; ++slot) call(Place{type, slot}, table.slots[slot]);
  }
}

void Selection::choose(const Replica& replica) {
  std::swap(now_, before_);
  count_before_ = std::exchange(count_, 0);
  delegated_count_ = 0;
  entities_ = capped_ = 0;
  if (local_players_.empty()) return;

  int own = 0;
  for_each_slot(replica, [&](Place /*place*/, const retcon_slot& slot) {
    own += replica.is_ours(slot) && !slot.delegated ? 1 : 0;
  });
  int own_left = std::min(own, max_entities_);
  int others_left = max_entities_ - own_left;
  for_each_slot(replica, [&](Place place, const retcon_slot& slot) {
    const bool is_ours = replica.is_ours(slot);
    if (slot.entity == 0) {
      if (own < max_entities_ && is_for_own_spawns(place)) now_[count_++] = place;
    } else if (slot.delegated) {
      // No step can foresee what another client will decide.
      if (layout_.types()[place.type].delegable &&
          replica.is_delegated_here(place.type, place.slot)) {
        delegated_[delegated_count_++] = place;
      }
    } else if (is_ours || schema_.types()[place.type].rules.prediction == RETCON_PREDICT_ALL) {
      int& left = is_ours ? own_left : others_left;
      ++(left > 0 ? entities_ : capped_);
      if (left-- > 0) now_[count_++] = place;
    }
  });
}

}  // namespace retcon::core
