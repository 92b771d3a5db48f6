#include "abi/handles.hpp"
#include "retcon/effects.h"

using retcon::core::unwrap;

bool retcon_world_emit(retcon_world* world, uint32_t type, const void* data, retcon_cause cause) {
  return world != nullptr && data != nullptr &&
         world->layout->services().ledger.emit(*world, type, data, cause);
}

const retcon_effect* retcon_match_next_effect(retcon_match* match) {
  if (match == nullptr) return nullptr;
  return unwrap(match).next_effect();
}
