#include <array>

#include "base/sized_struct.hpp"
#include "retcon/hits.h"
#include "rewind/flight.hpp"
#include "rewind/minutes.hpp"

namespace {

using retcon::core::describe_flown;
using retcon::core::Flight;
using retcon::core::read_sized;
using retcon::core::Referee;
using retcon::core::Transcript;
using retcon::core::write_sized;

Referee& referee_of(const retcon_world* world) { return world->layout->services().referee; }

// A relay has no world, so there is nothing to ask.
bool lacks_world(const retcon_world* world, retcon_receipt* receipt) {
  if (world == nullptr && receipt != nullptr)
    write_sized({.verdict = RETCON_REFUSED, .refusal = RETCON_NO_VIEW}, receipt);
  return world == nullptr;
}

// What a test of the past finds depends on a server's history and on what its clients claimed. So
// a recording has the results, which `describe` goes through, and a playback does not `judge`.
template <class Judge, class Describe>
void rule(const retcon_world* world, const retcon_moment& moment, Judge judge, Describe describe) {
  if (moment.kind == RETCON_NOW) return judge();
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
                     retcon_projectile& projectile, uint32_t skips, Fly fly) {
  retcon_receipt result{};
  rule(
      world, moment,
      [&] {
        result = fly(Flight{referee_of(world), *world, moment, skips});
      },
      [&](auto& stream) {
        describe_result(stream, moment, result);
        describe_flown(stream, projectile);
      });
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
  if (!lacks_world(world, receipt)) write_sized(cast_at(world, *moment, query), receipt);
}

void retcon_world_shoot(const retcon_world* world, const retcon_moment* moment,
                        const retcon_query* query, retcon_receipt* receipt) {
  if (lacks_world(world, receipt)) return;
  const retcon_receipt result = cast_at(world, *moment, query);
  referee_of(world).file(*world, result);
  write_sized(result, receipt);
}

uint32_t retcon_world_overlap(const retcon_world* world, const retcon_moment* moment,
                              const retcon_query* query, retcon_receipt* receipts,
                              uint32_t capacity) {
  if (world == nullptr) return 0;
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
  retcon_refusal why = RETCON_NO_VIEW;
  bool found = false;
  if (world != nullptr) {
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
                      retcon_projectile* projectile, uint32_t skips, retcon_receipt* receipt) {
  if (lacks_world(world, receipt)) return;
  uint32_t ticks = 1;
  write_sized(flown(world, *moment, *projectile, skips,
                    [&](const Flight& flight) { return flight.fly(*projectile, ticks); }),
              receipt);
}

void retcon_world_catch_up(const retcon_world* world, const retcon_moment* moment,
                           retcon_projectile* projectile, uint32_t skips, uint64_t tag,
                           retcon_receipt* receipt) {
  if (lacks_world(world, receipt)) return;
  const retcon_receipt result =
      flown(world, *moment, *projectile, skips,
            [&](const Flight& flight) { return flight.catch_up(*projectile, tag); });
  referee_of(world).file(*world, result);
  write_sized(result, receipt);
}

uint32_t retcon_world_forecast(const retcon_world* world, const retcon_moment* moment,
                               const retcon_projectile* projectile, uint32_t skips,
                               retcon_vec3* points, uint32_t steps, retcon_receipt* receipt) {
  if (lacks_world(world, receipt)) return 0;
  retcon_projectile copy = *projectile;
  const std::span room(points, points != nullptr ? steps : 0);
  retcon_receipt result{};
  uint32_t taken = steps;
  rule(
      world, *moment,
      [&] {
        result = Flight{referee_of(world), *world, *moment, skips}.fly(copy, taken, room);
      },
      [&](auto& stream) {
        describe_result(stream, *moment, result);
        stream.number(taken);
        for (retcon_vec3& point : room.first(std::min<std::size_t>(taken, room.size())))
          retcon::core::describe_vectors(stream, point);
      });
  write_sized(result, receipt);
  return std::min(taken, steps);
}
