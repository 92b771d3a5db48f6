#pragma once

#include <algorithm>
#include <optional>
#include <span>

#include "geometry/box_tree.hpp"
#include "retcon/hits.h"
#include "timeline/world.hpp"
#include "view/blend.hpp"
#include "view/sight.hpp"

namespace retcon::core {

// A moment, once it is known what it stands for.
struct Vantage {
  [[nodiscard]] bool rewinds(const Schema::Type& type) const { return is_past && type.is_rewound; }
  [[nodiscard]] bool caps(const Schema::Type& type) const {
    return is_claimed && now - glance.time_of(type) > type.max_rewind;
  }
  [[nodiscard]] Fine time_of(const Schema::Type& type) const {
    return caps(type) ? now - type.max_rewind : std::min(glance.time_of(type), now);
  }

  // A client draws what it predicts about where the server then has it.
  [[nodiscard]] bool drew_ahead(const Schema::Type& type, const retcon_slot& slot) const {
    return type.rules.prediction != RETCON_PREDICT_NONE &&
           std::ranges::binary_search(client_players, slot.controller);
  }

  int player = RETCON_NO_PLAYER;
  std::span<const int> client_players;  // of its client, if it has one
  bool is_past = false;
  bool is_claimed = false;       // by that player, and not chosen by the game
  const Sight* sight = nullptr;  // null for the truth, as near as this machine knows it
  Glance glance;
  Fine now = 0;
};

// Whether `entity`, as it once was, is what that slot holds now.
inline bool is_same_life(const Schema::Type& type, retcon_entity entity, const std::byte* value,
                         const Table& present, std::uint32_t slot) {
  return entity == present.slots[slot].entity &&
         !differs_in(type, RETCON_FIELD_LIFE, value, present.at(slot));
}

// How an entity was recalled.
struct Remarks {
  std::uint32_t notes = 0;
  std::optional<Vec3> disbelieved;  // where the shooter said that it was
};

struct Ruling {
  retcon_refusal refusal = RETCON_REFUSAL_NONE;
  int retry_ms = 0;
};

// What a server or a client knows of earlier states. Peers have none.
class Past {
 public:
  // Whether it can answer for any time in the window, and not only for its players' views.
  [[nodiscard]] virtual bool has_history() const = 0;
  // Points `vantage` at what its player saw, or leaves it in the present.
  virtual Ruling look(Vantage& vantage, Tick tick) = 0;
  // Holds every entity that may be tested near a place at that time. Null if all must be tried.
  virtual const BoxTree* index(const Vantage& /*vantage*/, const Table& /*present*/,
                               std::uint32_t /*type*/) {
    return nullptr;
  }
  // Writes the entity that is in that slot of `present` as it then was. Returns false if it was not
  // there.
  virtual bool recall(const Vantage& vantage, const Table& present, std::uint32_t type,
                      std::uint32_t slot, std::byte* out, Remarks& remarks) = 0;
  // A step has shot. Returns whether this machine's game is to hear of that.
  virtual bool file(const World& world, const retcon_receipt& receipt) = 0;

 protected:
  ~Past() = default;
};

}  // namespace retcon::core
