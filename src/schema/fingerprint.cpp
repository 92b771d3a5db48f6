#include "schema/fingerprint.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "base/hash.hpp"
#include "schema/payloads.hpp"
#include "schema/scalar.hpp"

namespace retcon::core {
namespace {

class Digest {
 public:
  explicit Digest(Outline* outline = nullptr) : outline_(outline) {}

  void add(std::uint64_t value) {
    hash_ = hash_value(value, hash_);
    part_ = hash_value(value, part_);
  }
  void add_number(double number) { add(std::bit_cast<std::uint64_t>(number + 0.0)); }  // -0 is 0
  void add_name(const char* name) {
    hash_ = hash_bytes(name, std::strlen(name), hash_);
    part_ = hash_bytes(name, std::strlen(name), part_);
  }
  // All that was added since the last is one part.
  void end_part(const char* what, const char* name = "", const char* field = "") {
    const auto hash = static_cast<std::uint16_t>(std::exchange(part_, 0));
    if (outline_ != nullptr)
      outline_->add(hash, Message("%s%s%s%s", what, name, *field != '\0' ? "." : "", field));
  }
  void add_fields(const char* owner, const retcon_field* fields, std::uint32_t count) {
    // In no part, as it is the field that is missing which should be named.
    hash_ = hash_value(count, hash_);
    for (std::uint32_t i = 0; i < count; ++i) {
      const retcon_field field = read_field(fields, i);
      add_name(field.name);
      add(field.scalar);
      add(field.count);
      add(field.flags);
      add(field.kind);
      if (field.rate_of != nullptr) add_name(field.rate_of);
      for (const double number : {field.low, field.high, field.precision}) add_number(number);
      end_part("field ", owner, field.name);
    }
  }
  [[nodiscard]] std::uint32_t result() const { return static_cast<std::uint32_t>(hash_); }

 private:
  Outline* outline_;
  std::uint64_t hash_ = 0;
  std::uint64_t part_ = 0;
};

void add_entity_type(Digest& state, const retcon_entity_type& type, const Setting& setting) {
  state.add_name(type.name);
  const retcon_rules rules = resolve_rules(type, setting);
  state.add(type.capacity);
  state.add(rules.prediction);
  state.add((rules.predicted_spawns ? 1 : 0) + (rules.delegable ? 2 : 0));
  state.end_part("the name, capacity or prediction of entity ", type.name);
  state.add_fields(type.name, type.fields, type.field_count);
  // A server rebuilds its clients' views, so both must make them alike.
  if (setting.served) state.add(rules.hit_radius > 0 ? 1 : 0);
  if (setting.served && is_compensated(rules)) {
    for (const int rule :
         {rules.display, rules.interpolation_delay_ms, rules.extrapolation_window_ms,
          rules.extrapolation_order, rules.fade_ms, int{rules.constrained}})
      state.add(rule);
    state.add_number(rules.snap_threshold);
    for (std::uint32_t field = 0; field < type.field_count; ++field)
      state.add_number(read_field(type.fields, field).snap_threshold);
  }
  state.end_part("the rules, or a further field, of entity ", type.name);
}

}  // namespace

// Once to count the parts, and once to keep them.
Outline::Outline(const retcon_game& game, const Setting& setting, Memory& memory) {
  fingerprint_of(game, setting, this);
  const std::size_t count = std::min(std::exchange(count_, 0), max_parts);
  hashes_ = memory.take<std::uint16_t>(count);
  names_ = memory.take<decltype(names_)::value_type>(count);
  fingerprint_of(game, setting, this);
}

void Outline::add(std::uint16_t hash, const Message& name) {
  if (const std::size_t part = count_++; part < names_.size()) {
    hashes_[part] = hash;
    std::copy_n(name.c_str(), names_[part].size() - 1, names_[part].begin());
  }
}

const char* Outline::first_difference(std::span<const std::uint16_t> theirs) const {
  const auto ours = std::ranges::mismatch(hashes_, theirs).in1;
  return ours != hashes_.end() ? names_[ours - hashes_.begin()].data() : nullptr;
}

Fingerprint fingerprint_of(const retcon_game& game, const Setting& setting, Outline* outline) {
  Digest name;
  name.add_name(game.name);

  Digest settings;
  settings.add(game.settings);

  Digest input(outline);
  input.add_fields("input", game.input_fields, game.input_field_count);
  input.end_part("a further field of the input");
  for (std::uint32_t i = 0; i < game.request_type_count; ++i) {
    const retcon_request_type type = read_request_type(game, i);
    input.add_name(type.name);
    input.end_part("request ", type.name);
    input.add_fields(type.name, type.fields, type.field_count);
    for (const int rule : {type.cooldown_ms, type.timeout_ms, requests_per_second_of(game)})
      input.add(rule);
    input.end_part("the rules, or a further field, of request ", type.name);
  }
  input.end_part("a further request");

  Digest state(outline);
  for (std::uint32_t i = 0; i < game.entity_type_count; ++i)
    add_entity_type(state, read_sized(game.entity_types, i), setting);
  state.end_part("a further type of entity");
  for (std::uint32_t i = 0; i < game.effect_type_count; ++i) {
    const retcon_effect_type type = read_effect_type(game, i, setting.players);
    state.add_name(type.name);
    state.end_part("effect ", type.name);
    state.add_fields(type.name, type.fields, type.field_count);
    state.add(type.per_tick);
    state.add(type.flags & RETCON_EFFECT_DECORATION);
    state.end_part("the rules, or a further field, of effect ", type.name);
  }
  state.end_part("a further effect");
  for (std::uint32_t i = 0; i < game.region_count; ++i) {
    const retcon_region region = read_sized(game.regions, i);
    state.add_name(region.name);
    state.add(region.flags == RETCON_REGION_LOCAL ? 0 : region.size);
    state.end_part("region ", region.name);
  }
  if (setting.served) state.add(game.collider.map != nullptr ? 1 : 0);
  state.add(game.opaque ? 1 : 0);
  state.add(game.hash != nullptr ? 1 : 0);
  state.end_part("a further region, or having a map, opaque saves or a hash");
  return {name.result(), settings.result(), input.result(), state.result()};
}

}  // namespace retcon::core
