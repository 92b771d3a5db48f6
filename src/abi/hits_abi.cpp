#include <array>

#include "base/sized_struct.hpp"
#include "retcon/hits.h"
#include "rewind/flight.hpp"
#include "rewind/minutes.hpp"

namespace {

using retcon::core::describe_flown;
using retcon::core::Flight;
using retcon::core::reaches;
using retcon::core::read_sized;
using retcon::core::Referee;
using retcon::core::Transcript;
using retcon::core::write_sized;

Referee& referee_of(const retcon_world* world) { return world->layout->services().referee; }

bool is_whole(const retcon_query* query) {
  return query != nullptr && reaches(query, &retcon_query::tag);
}

bool is_whole(const retcon_projectile* projectile, uint32_t skip) {
  return projectile != nullptr && reaches(projectile, &retcon_projectile::velocity_precision) &&
         skip < 2 * RETCON_SKIP_TARGETS;
}

void give(const retcon_receipt& result, retcon_receipt* receipt) {
  if (receipt != nullptr) write_sized(result, receipt);
}

// If not, it gives the refusal. A relay has no world, so there is nothing to ask.
bool can_test(const retcon_world* world, const retcon_moment* moment, bool has_query,
              retcon_receipt* receipt) {
  if (world != nullptr && moment != nullptr && has_query) return true;
  give({.verdict = RETCON_VERDICT_REFUSED,
        .refusal = world == nullptr ? RETCON_REFUSAL_NO_VIEW : RETCON_REFUSAL_BAD_QUERY},
       receipt);
  return false;
}

// What a test of the past finds depends on a server's history and on what its clients claimed. So
// a recording has the results, which `describe` goes through, and a playback does not `judge`.
template <class Judge, class Describe>
void rule(const retcon_world* world, const retcon_moment& moment, Judge judge, Describe describe) {
  if (moment.kind == RETCON_MOMENT_NOW) return judge();
  Transcript& transcript = world->layout->services().transcript;
  if (transcript.read(Transcript::Item::ruling, describe)) return;
  judge();
  transcript.write(Transcript::Item::ruling, describe);
}

template <class Stream>
void describe_result(Stream& stream, const retcon_moment& moment, retcon_receipt& receipt) {
  retcon::core::describe_ruling(stream, receipt);
  // The game may index by it, whatever a file says.
  receipt.player = moment.player;
}

retcon_receipt cast_at(const retcon_world* world, const retcon_moment& moment,
                       const retcon_query* query) {
  retcon_receipt result{};
  rule(
      world, moment, [&] { result = referee_of(world).cast(*world, moment, read_sized(query)); },
      [&](auto& stream) { describe_result(stream, moment, result); });
  return result;
}

template <class Fly>
retcon_receipt flown(const retcon_world* world, const retcon_moment& moment,
                     retcon_projectile* given, uint32_t skip, Fly fly) {
  retcon_projectile projectile = read_sized(given);
  retcon_receipt result{};
  rule(
      world, moment,
      [&] {
        result = fly(Flight{referee_of(world), *world, moment, skip}, projectile);
      },
      [&](auto& stream) {
        describe_result(stream, moment, result);
        describe_flown(stream, projectile);
      });
  write_sized(projectile, given);
  return result;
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
  if (can_test(world, moment, is_whole(query), receipt))
    give(cast_at(world, *moment, query), receipt);
}

void retcon_world_shoot(const retcon_world* world, const retcon_moment* moment,
                        const retcon_query* query, retcon_receipt* receipt) {
  if (!can_test(world, moment, is_whole(query), receipt)) return;
  const retcon_receipt result = cast_at(world, *moment, query);
  referee_of(world).file(*world, result);
  give(result, receipt);
}

uint32_t retcon_world_overlap(const retcon_world* world, const retcon_moment* moment,
                              const retcon_query* query, retcon_receipt* receipts,
                              uint32_t capacity) {
  if (world == nullptr) return 0;
  if (receipts == nullptr) capacity = 0;
  if (!can_test(world, moment, is_whole(query), capacity > 0 ? receipts : nullptr)) return 1;
  uint32_t count = 0;
  rule(
      world, *moment,
      [&] {
        count = referee_of(world).overlap(*world, *moment, read_sized(query), receipts, capacity);
      },
      [&](auto& stream) {
        stream.number(count);
        for (uint32_t i = 0; i < std::min(count, capacity); ++i) {
          retcon_receipt receipt = read_sized(receipts, i);
          describe_result(stream, *moment, receipt);
          write_sized(receipt, receipts, i);
        }
      });
  return count;
}

bool retcon_world_recall(const retcon_world* world, const retcon_moment* moment, uint32_t type,
                         retcon_entity entity, void* value, retcon_refusal* refusal) {
  retcon_refusal why = world == nullptr ? RETCON_REFUSAL_NO_VIEW : RETCON_REFUSAL_BAD_QUERY;
  bool found = false;
  if (world != nullptr && moment != nullptr && value != nullptr) {
    Referee& referee = referee_of(world);
    rule(
        world, *moment, [&] { found = referee.recall(*world, *moment, type, entity, value, why); },
        [&](auto& stream) {
          stream.number(found, why);
          const int32_t slot = world->find(type, entity);
          found = found && slot >= 0;
          if (!found) return;
          retcon::core::describe_rewound(stream, referee.schema().types()[type],
                                         world->table(type).at(slot),
                                         static_cast<std::byte*>(value));
        });
  }
  if (refusal != nullptr) *refusal = why;
  return found;
}

void retcon_world_fly(const retcon_world* world, const retcon_moment* moment,
                      retcon_projectile* projectile, uint32_t skip, retcon_receipt* receipt) {
  if (!can_test(world, moment, is_whole(projectile, skip), receipt)) return;
  uint32_t ticks = 1;
  give(flown(world, *moment, projectile, skip,
             [&](const Flight& flight, retcon_projectile& whole) {
               return flight.fly(whole, ticks);
             }),
       receipt);
}

void retcon_world_catch_up(const retcon_world* world, const retcon_moment* moment,
                           retcon_projectile* projectile, uint32_t skip, uint64_t tag,
                           retcon_receipt* receipt) {
  if (!can_test(world, moment, is_whole(projectile, skip), receipt)) return;
  const retcon_receipt result = flown(
      world, *moment, projectile, skip,
      [&](const Flight& flight, retcon_projectile& whole) { return flight.catch_up(whole, tag); });
  referee_of(world).file(*world, result);
  give(result, receipt);
}

uint32_t retcon_world_forecast(const retcon_world* world, const retcon_moment* moment,
                               const retcon_projectile* projectile, uint32_t skip,
                               retcon_vec3* points, uint32_t ticks, retcon_receipt* receipt) {
  if (!can_test(world, moment, is_whole(projectile, skip), receipt)) return 0;
  retcon_projectile copy = read_sized(projectile);
  const std::span room(points, points != nullptr ? ticks : 0);
  retcon_receipt result{};
  uint32_t taken = ticks;
  rule(
      world, *moment,
      [&] {
        result = Flight{referee_of(world), *world, *moment, skip}.fly(copy, taken, room);
      },
      [&](auto& stream) {
        describe_result(stream, *moment, result);
        stream.number(taken);
        for (retcon_vec3& point : room.first(std::min<std::size_t>(taken, room.size())))
          retcon::core::describe_vectors(stream, point);
      });
  give(result, receipt);
  return std::min(taken, ticks);
}
