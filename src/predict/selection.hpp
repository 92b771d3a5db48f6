#pragma once

#include <algorithm>
#include <span>

#include "predict/replica.hpp"

namespace retcon::core {

struct Place {
  bool operator<(const Place& other) const {
    return type != other.type ? type < other.type : slot < other.slot;
  }

  std::uint32_t type;
  std::uint32_t slot;
};

// Which slots a client steps ahead of the server.
class Selection {
 public:
  Selection(const Schema& schema, const EntityLayout& layout, std::span<const int> local_players,
            int max_entities, Memory& memory);

  // Chooses from the entities as last received: its own first, then those that all predict.
  void choose(const Replica& replica);

  // Both are in order. A slot for a player's own spawns is predicted while it is empty too.
  [[nodiscard]] std::span<const Place> predicted() const { return now_.first(count_); }
  [[nodiscard]] std::span<const Place> delegated() const {
    return delegated_.first(delegated_count_);
  }
  // By the choice before this one.
  [[nodiscard]] bool was_predicted(Place place) const {
    return std::binary_search(before_.begin(), before_.begin() + count_before_, place);
  }
  [[nodiscard]] bool is_for_own_spawns(Place place) const;

  // Whether this client steps that entity, or would if it existed. `received` is the replica's.
  [[nodiscard]] bool steps(const World& received, retcon_entity entity) const;

  [[nodiscard]] int entities() const { return entities_; }
  [[nodiscard]] int capped() const { return capped_; }

 private:
  template <class Call>
  void for_each_slot(const Replica& replica, Call call) const;

  const Schema& schema_;
  const EntityLayout& layout_;
  std::span<const int> local_players_;
  int max_entities_;
  std::span<Place> now_;
  std::span<Place> before_;
  std::span<Place> delegated_;
  std::size_t count_ = 0;
  std::size_t count_before_ = 0;
  std::size_t delegated_count_ = 0;
  int entities_ = 0;
  int capped_ = 0;
};

}  // namespace retcon::core
