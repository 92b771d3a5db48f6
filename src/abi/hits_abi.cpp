#include <array>

#include "base/sized_struct.hpp"
#include "retcon/hits.h"
#include "rewind/flight.hpp"

namespace {

using retcon::core::Flight;
using retcon::core::read_sized;
using retcon::core::Referee;
using retcon::core::write_sized;

Referee& referee_of(const retcon_world* world) { return world->layout->services().referee; }

// A relay has no world, so there is nothing to ask.
bool lacks_world(const retcon_world* world, retcon_receipt* receipt) {
  if (world == nullptr)
    write_sized({.verdict = RETCON_REFUSED, .refusal = RETCON_NO_VIEW}, receipt);
  return world == nullptr;
}

}  // namespace

const char* retcon_refusal_text(retcon_refusal refusal) {
  constexpr std::array texts{"not refused",
                             "the view time is too old",
                             "the view time is in the future",
                             "shots are too frequent",
                             "the query has a NaN, a size that is none, or no length",
                             "there is no view to rewind to",
                             "the game declined it"};
  return refusal >= 0 && refusal < std::ssize(texts) ? texts[refusal] : "an unknown refusal";
}

void retcon_world_cast(const retcon_world* world, const retcon_moment* moment,
                       const retcon_query* query, retcon_receipt* receipt) {
  if (lacks_world(world, receipt)) return;
  write_sized(referee_of(world).cast(*world, *moment, read_sized(query)), receipt);
}

void retcon_world_shoot(const retcon_world* world, const retcon_moment* moment,
                        const retcon_query* query, retcon_receipt* receipt) {
  if (lacks_world(world, receipt)) return;
  const retcon_receipt result = referee_of(world).cast(*world, *moment, read_sized(query));
  referee_of(world).file(*world, result);
  write_sized(result, receipt);
}

uint32_t retcon_world_overlap(const retcon_world* world, const retcon_moment* moment,
                              const retcon_query* query, retcon_receipt* receipts,
                              uint32_t capacity) {
  if (world == nullptr) return 0;
  return referee_of(world).overlap(*world, *moment, read_sized(query), receipts, capacity);
}

bool retcon_world_recall(const retcon_world* world, const retcon_moment* moment, uint32_t type,
                         retcon_entity entity, void* value, retcon_refusal* refusal) {
  retcon_refusal why = RETCON_NO_VIEW;
  const bool found =
      world != nullptr && referee_of(world).recall(*world, *moment, type, entity, value, why);
  if (refusal != nullptr) *refusal = why;
  return found;
}

void retcon_world_fly(const retcon_world* world, const retcon_moment* moment,
                      retcon_projectile* projectile, uint32_t skips, retcon_receipt* receipt) {
  if (lacks_world(world, receipt)) return;
  uint32_t ticks = 1;
  write_sized(Flight{referee_of(world), *world, *moment, skips}.fly(*projectile, ticks), receipt);
}

void retcon_world_catch_up(const retcon_world* world, const retcon_moment* moment,
                           retcon_projectile* projectile, uint32_t skips, uint64_t tag,
                           retcon_receipt* receipt) {
  if (lacks_world(world, receipt)) return;
  const retcon_receipt result =
      Flight{referee_of(world), *world, *moment, skips}.catch_up(*projectile, tag);
  referee_of(world).file(*world, result);
  write_sized(result, receipt);
}

uint32_t retcon_world_forecast(const retcon_world* world, const retcon_moment* moment,
                               const retcon_projectile* projectile, uint32_t skips,
                               retcon_vec3* points, uint32_t steps, retcon_receipt* receipt) {
  if (lacks_world(world, receipt)) return 0;
  retcon_projectile copy = *projectile;
  const std::span room(points, points != nullptr ? steps : 0);
  write_sized(Flight{referee_of(world), *world, *moment, skips}.fly(copy, steps, room), receipt);
  return steps;
}
