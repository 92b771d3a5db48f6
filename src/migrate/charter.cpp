#include "migrate/charter.hpp"

#include <algorithm>

#include "base/sized_struct.hpp"
#include "retcon/effects.h"
#include "retcon/requests.h"
#include "schema/rules.hpp"

namespace retcon::core {
namespace {

template <class T>
const T* keep_plain(const T* items, std::size_t count, Memory& memory) {
  const std::span<T> kept = memory.take<T>(items != nullptr ? count : 0);
  std::copy_n(items, kept.size(), kept.begin());
  return kept.empty() ? nullptr : kept.data();
}

// Of fields, regions, or types of entity, effect or request.
template <class T>
const T* keep_named(const T* items, std::size_t count, Memory& memory) {
  const std::span<T> kept = memory.take<T>(count);
  for (std::size_t index = 0; index < kept.size(); ++index) {
    T& item = kept[index] = read_sized(items, index);
    item.struct_size = sizeof(T);
    item.name = memory.keep_text(item.name);
    if constexpr (requires { item.rate_of; }) item.rate_of = memory.keep_text(item.rate_of);
    if constexpr (requires { item.fields; })
      item.fields = keep_named(item.fields, item.field_count, memory);
    if constexpr (requires { item.rules; }) {
      retcon_rules rules = declared_rules(item);
      rules.struct_size = sizeof rules;
      item.rules = keep_plain(&rules, 1, memory);
    }
  }
  return kept.data();
}

}  // namespace

Charter::Charter(const retcon_game& game, const retcon_options& options, Memory& memory)
    : game_(game), options_(options) {
  game_.name = memory.keep_text(game.name);
  game_.input_fields = keep_named(game.input_fields, game.input_field_count, memory);
  game_.entity_types = keep_named(game.entity_types, game.entity_type_count, memory);
  game_.regions = keep_named(game.regions, game.region_count, memory);
  game_.effect_types = keep_named(game.effect_types, game.effect_type_count, memory);
  game_.request_types = keep_named(game.request_types, game.request_type_count, memory);
  options_.player_machines = keep_plain(options.player_machines, options.players, memory);
  options_.awaited_machines =
      keep_plain(options.awaited_machines, options.awaited_machine_count, memory);
  options_.record_bytes = 0;
  options_.record_notes = nullptr;
}

retcon_options Charter::options_for(retcon_machine machine) const {
  retcon_options options = options_;
  options.machine = machine;
  return options;
}

retcon_options Charter::options_for(retcon_machine machine, retcon_tick tick) const {
  retcon_options options = options_for(machine);
  if (options.ticks > 0) options.ticks -= tick - options.start_tick;
  options.start_tick = tick;
  return options;
}

}  // namespace retcon::core
