#include "schema/entity_layout.hpp"

#include <algorithm>
#include <cstring>

#include "base/hash.hpp"
#include "schema/rules.hpp"
#include "schema/scalar.hpp"

namespace retcon::core {
namespace {

using Run = EntityLayout::Run;

std::span<Run> find_runs(const retcon_entity_type& type, std::uint32_t skipped_flags,
                         Memory& memory) {
  const std::span<Run> runs = memory.take<Run>(type.field_count);
  if (memory.failed()) return {};
  std::size_t count = 0;
  for (std::uint32_t i = 0; i < type.field_count; ++i) {
    const retcon_field field = read_field(type.fields, i);
    if ((field.flags & skipped_flags) != 0) continue;
    const bool is_float = field.scalar == RETCON_F32 || field.scalar == RETCON_F64;
    const Run run{field.offset, static_cast<std::uint32_t>(size_of(field)),
                  is_float ? field.scalar : RETCON_U8};
    Run* last = count > 0 ? &runs[count - 1] : nullptr;
    if (last != nullptr && last->scalar == run.scalar && last->offset + last->size == run.offset) {
      last->size += run.size;
    } else {
      runs[count++] = run;
    }
  }
  return runs.first(count);
}

}  // namespace

EntityLayout::EntityLayout(const retcon_game& game, int players, retcon_tick start_tick,
                           std::uint32_t desk_words, Services services, Memory& memory)
    : types_(memory.take<Type>(game.entity_type_count)),
      players_(players),
      start_tick_(start_tick),
      desk_words_(desk_words),
      services_(services) {
  std::uint64_t end = types_.size() * sizeof(std::uint32_t);
  std::uint32_t largest = 0;
  for (std::size_t i = 0; i < types_.size(); ++i) {
    const retcon_entity_type type = read_sized(game.entity_types, i);
    const retcon_rules rules = declared_rules(type);
    const std::uint64_t capacity = slots_of(type, players);
    // A struct's alignment divides its size.
    const std::uint64_t alignment = std::min<std::uint64_t>(type.size & -type.size, 64);
    const std::uint64_t slots = round_up(end, sizeof(retcon_entity));
    const std::uint64_t data = round_up(slots + capacity * sizeof(retcon_slot), alignment);
    end = data + capacity * type.size;
    types_[i] = {type.size,
                 static_cast<std::uint32_t>(capacity),
                 static_cast<std::size_t>(slots),
                 static_cast<std::size_t>(data),
                 find_runs(type, 0, memory),
                 find_runs(type, RETCON_FIELD_CONTROLLER_ONLY, memory),
                 rules.predicted_spawns ? type.capacity : 0,
                 rules.delegable};
    largest = std::max(largest, type.size);
  }
  desks_offset_ = static_cast<std::size_t>(round_up(end, sizeof(std::int64_t)));
  block_bytes_ = desks_offset_ + sizeof(std::int64_t) * desk_words * players;
  scratch_ = memory.take<std::byte>(largest);
}

std::uint64_t EntityLayout::hash(std::span<const Run> runs, const std::byte* entity,
                                 std::uint64_t seed) const {
  if (runs.size() != 1 || runs[0].scalar != RETCON_U8) return hash_gathered(runs, entity, seed);
  return hash_bytes(entity + runs[0].offset, runs[0].size, seed);
}

std::uint64_t EntityLayout::hash_gathered(std::span<const Run> runs, const std::byte* entity,
                                          std::uint64_t seed) const {
  std::byte* end = scratch_.data();
  for (const Run& run : runs) {
    std::memcpy(end, entity + run.offset, run.size);
    unify_nans(run.scalar, end, run.size);
    end += run.size;
  }
  return hash_bytes(scratch_.data(), end - scratch_.data(), seed);
}

}  // namespace retcon::core
