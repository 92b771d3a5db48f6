#include "schema/fingerprint.hpp"

#include <bit>
#include <cstring>

#include "base/hash.hpp"
#include "schema/payloads.hpp"
#include "schema/scalar.hpp"

namespace retcon::core {
namespace {

class Digest {
 public:
  void add(std::uint64_t value) { hash_ = hash_value(value, hash_); }
  void add_number(double number) { add(std::bit_cast<std::uint64_t>(number + 0.0)); }  // -0 is 0
  void add_name(const char* name) { hash_ = hash_bytes(name, std::strlen(name), hash_); }
  void add_fields(const retcon_field* fields, std::uint32_t count) {
    add(count);
    for (std::uint32_t i = 0; i < count; ++i) {
      const retcon_field field = read_field(fields, i);
      add_name(field.name);
      add(field.scalar);
      add(field.count);
      add(field.flags);
      add(field.kind);
      if (field.rate_of != nullptr) add_name(field.rate_of);
      for (const double number : {field.low, field.high, field.precision}) add_number(number);
    }
  }
  [[nodiscard]] std::uint32_t result() const { return static_cast<std::uint32_t>(hash_); }

 private:
  std::uint64_t hash_ = 0;
};

}  // namespace

Fingerprint fingerprint_of(const retcon_game& game, const Setting& setting) {
  Digest name;
  name.add_name(game.name);

  Digest settings;
  settings.add(game.settings);

  Digest input;
  input.add_fields(game.input_fields, game.input_field_count);
  for (std::uint32_t i = 0; i < game.request_type_count; ++i) {
    const retcon_request_type type = read_request_type(game, i);
    input.add_name(type.name);
    input.add_fields(type.fields, type.field_count);
    for (const int rule : {type.cooldown_ms, type.timeout_ms, requests_per_second_of(game)})
      input.add(rule);
  }

  Digest state;
  for (std::uint32_t i = 0; i < game.entity_type_count; ++i) {
    const retcon_entity_type type = read_sized(game.entity_types, i);
    state.add_name(type.name);
    const retcon_rules rules = resolve_rules(type, setting);
    state.add(type.capacity);
    state.add(rules.prediction);
    state.add((rules.predicted_spawns ? 1 : 0) + (rules.delegable ? 2 : 0));
    state.add_fields(type.fields, type.field_count);
    if (!setting.served) continue;
    // A server rebuilds its clients' views, so both must make them alike.
    state.add(rules.hit_radius > 0 ? 1 : 0);
    if (!is_compensated(rules)) continue;
    for (const int rule :
         {rules.display, rules.interpolation_delay_ms, rules.extrapolation_window_ms,
          rules.extrapolation_order, rules.fade_ms, int{rules.constrained}})
      state.add(rule);
    state.add_number(rules.snap_threshold);
    for (std::uint32_t field = 0; field < type.field_count; ++field)
      state.add_number(read_field(type.fields, field).snap_threshold);
  }
  for (std::uint32_t i = 0; i < game.effect_type_count; ++i) {
    const retcon_effect_type type = read_effect_type(game, i, setting.players);
    state.add_name(type.name);
    state.add_fields(type.fields, type.field_count);
    state.add(type.per_tick);
    state.add(type.flags & RETCON_EFFECT_DECORATION);
  }
  for (std::uint32_t i = 0; i < game.region_count; ++i) {
    const retcon_region region = read_sized(game.regions, i);
    state.add_name(region.name);
    state.add(region.flags == RETCON_REGION_LOCAL ? 0 : region.size);
  }
  if (setting.served) state.add(game.collider.map != nullptr ? 1 : 0);
  state.add(game.opaque ? 1 : 0);
  state.add(game.hash != nullptr ? 1 : 0);
  return {name.result(), settings.result(), input.result(), state.result()};
}

}  // namespace retcon::core
