// What the step gives the eye and the ear. None of it is state: the ledger keeps track of it.
#pragma once

#include <cstdint>

#include "duel/state.hpp"

namespace duel {

// The mark of an impact.
struct Spark {
  enum class Kind : std::uint8_t { hit, heavy_hit, block };

  Kind kind = Kind::hit;
  std::int8_t direction = 1;
  Fixed x = 0;
  Fixed y = 0;
};

// Of a landing.
struct Dust {
  Fixed x = 0;
};

// Of a burst, whose player is its cause's.
struct Shockwave {
  Fixed x = 0;
};

// The health that a blow took.
struct Damage {
  std::int16_t amount = 0;
  std::int8_t direction = 1;
  Fixed x = 0;
  Fixed y = 0;
};

// Over before a rollback could stop it.
struct ShortSound {
  enum class Cue : std::uint8_t { swish, jump, landing, hit, heavy_hit, block, gather };

  Cue cue = Cue::swish;
  Fixed x = 0;
};

// Would go on long after a rollback had taken its source away.
struct LongSound {
  enum class Cue : std::uint8_t { fireball, great_fireball, shockwave };

  Cue cue = Cue::fireball;
  Fixed x = 0;
};

// Rung as a round enters a stage. A false knockout must never be heard.
struct Gong {
  Round::Stage stage = Round::Stage::fight;
};

inline retcon::Cause by_fighter(const retcon::World& world, int player) {
  return {fighter_entity(world, player).id(), player};
}

}  // namespace duel
