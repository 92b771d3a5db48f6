// Turns what a Game declared into the C API's structs. Nothing in `detail` is public.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "retcon/detail/declaration.hpp"

namespace retcon::detail {

// Owns the arrays that a retcon_game points to. The declaration is the callbacks' context.
class Descriptors {
 public:
  explicit Descriptors(Declaration& declared) {
    rules_.reserve(declared.entities.size());
    for (const EntityData& type : declared.entities) {
      const TypeKey key = declared.keys.entities[types_.size()];
      rules_.push_back(detail::describe(
          type.rules, {declared.filters.of(key) != nullptr, declared.constraints.of(key) != nullptr,
                       declared.shapes.of(key) != nullptr}));
      types_.push_back({sizeof(retcon_entity_type), type.name.c_str(), type.size, type.capacity,
                        describe(type.fields), count(type.fields), &rules_.back()});
    }
    for (const auto& [name, data, size, kind, rules] : declared.regions) {
      regions_.push_back({sizeof(retcon_region), name.c_str(), data, size,
                          static_cast<std::uint32_t>(kind),
                          rules.changes != nullptr ? rules.changes->handle() : nullptr,
                          rules.change_bytes_per_tick});
    }
    describe_payloads(declared);
    game_.struct_size = sizeof game_;
    game_.name = declared.name.c_str();
    game_.version = declared.version;
    game_.settings = declared.settings;
    game_.input_size = declared.input_size;
    game_.input_fields = describe(declared.input_fields);
    game_.input_field_count = count(declared.input_fields);
    game_.entity_types = types_.data();
    game_.entity_type_count = count(types_);
    game_.regions = regions_.data();
    game_.region_count = count(regions_);
    game_.opaque = declared.opaque;
    game_.opaque_capacity = declared.opaque_capacity;
    game_.context = &declared;
    if (declared.setup) game_.setup = setup;
    if (declared.inherit) game_.inherit = inherit;
    if (declared.step) game_.step = step;
    if (declared.save) game_.save = save;
    if (declared.load) game_.load = load;
    if (declared.release) game_.release = release;
    if (declared.hash) game_.hash = hash;
    if (declared.sample) game_.sample = sample;
    if (declared.guess) game_.guess = guess;
    if (declared.confirmed) game_.confirmed = confirmed;
    if (declared.received) game_.received = received;
    if (declared.shot) game_.shot = shot;
    game_.visible = visible;
    game_.constrain = constrain;
    game_.shapes = shapes;
    game_.collider = {&declared, declared.collider ? collider : nullptr,
                      declared.map ? map : nullptr};
  }

  [[nodiscard]] const retcon_game* game() const { return &game_; }

 private:
  template <class T>
  static std::uint32_t count(const std::vector<T>& items) {
    return static_cast<std::uint32_t>(items.size());
  }

  const retcon_field* describe(const std::vector<FieldData>& fields) {
    std::vector<retcon_field>& list = fields_.emplace_back();
    for (const FieldData& f : fields) {
      list.push_back({sizeof(retcon_field), f.name.c_str(), f.scalar, f.offset, f.count, f.flags,
                      f.kind, f.low, f.high, f.precision, f.tolerance, f.snap_threshold,
                      f.rate_of.empty() ? nullptr : f.rate_of.c_str()});
    }
    return list.data();
  }

  void describe_payloads(const Declaration& declared) {
    const auto flag = [](bool is_set, std::uint32_t bit) { return is_set ? bit : 0; };
    for (const auto& [name, size, fields, rules] : declared.effects) {
      effects_.push_back({sizeof(retcon_effect_type), name.c_str(), size, describe(fields),
                          count(fields), static_cast<retcon_policy>(rules.policy),
                          rules.slack_ticks, rules.fade_ms, rules.per_tick,
                          flag(rules.decoration, RETCON_EFFECT_DECORATION) |
                              flag(rules.personal, RETCON_EFFECT_PERSONAL) |
                              flag(!rules.predicted, RETCON_EFFECT_UNPREDICTED)});
    }
    for (const auto& [name, size, fields, rules] : declared.requests) {
      requests_.push_back({sizeof(retcon_request_type), name.c_str(), size, describe(fields),
                           count(fields), rules.cooldown_ms, rules.timeout_ms,
                           flag(!rules.predicted, RETCON_REQUEST_UNPREDICTED)});
    }
    game_.effect_types = effects_.data();
    game_.effect_type_count = count(effects_);
    game_.request_types = requests_.data();
    game_.request_type_count = count(requests_);
    game_.requests_per_second = declared.requests_per_second;
  }

  static Declaration& of(void* context) { return *static_cast<Declaration*>(context); }

  static void setup(void* context, retcon_world* raw, std::int32_t players) noexcept {
    World world(raw, of(context).keys);
    of(context).setup(world, players);
  }
  static void inherit(void* context, retcon_world* raw, Tick tick) noexcept {
    World world(raw, of(context).keys);
    of(context).inherit(world, tick);
  }
  static void step(void* context, retcon_world* raw, retcon_step* inputs) noexcept {
    World world(raw, of(context).keys);
    of(context).step(world, inputs);
  }
  static void save(void* context, retcon_save* into) noexcept { of(context).save(*into); }
  static void load(void* context, const void* data, std::size_t size) noexcept {
    of(context).load({static_cast<const std::byte*>(data), size});
  }
  static void release(void* context, void* data) noexcept { of(context).release(data); }
  static std::uint64_t hash(void* context) noexcept { return of(context).hash(); }
  static void sample(void* context, std::int32_t player, Tick tick, void* input) noexcept {
    of(context).sample(player, tick, input);
  }
  static void guess(void* context, std::int32_t player, Tick /*tick*/, std::int32_t age_ticks,
                    void* input) noexcept {
    of(context).guess(player, age_ticks, input);
  }
  static void confirmed(void* context, const retcon_world* raw, const retcon_step* inputs,
                        std::uint64_t state_hash) noexcept {
    of(context).confirmed(View(raw, of(context).keys), *inputs, state_hash);
  }
  static void received(void* context, const retcon_world* raw, Tick tick) noexcept {
    of(context).received(View(raw, of(context).keys), tick);
  }
  static bool visible(void* context, const retcon_world* raw, std::int32_t player,
                      std::uint32_t type, std::uint32_t slot) noexcept {
    const TypeKeys& keys = of(context).keys;
    return (*of(context).filters.of(keys.entities[type]))(View(raw, keys), player,
                                                          retcon_world_entities(raw, type), slot);
  }
  static void constrain(void* context, std::uint32_t type, const void* known,
                        void* drawn) noexcept {
    (*of(context).constraints.of(of(context).keys.entities[type]))(known, drawn);
  }
  static std::uint32_t shapes(void* context, std::uint32_t type, const void* entity,
                              Shape* out) noexcept {
    Shapes list(out);
    (*of(context).shapes.of(of(context).keys.entities[type]))(entity, list);
    return list.count();
  }
  static void shot(void* context, retcon_world* raw, const retcon_shot* fired) noexcept {
    World world(raw, of(context).keys);
    of(context).shot(world, {fired->player, typed(*fired->query)});
  }
  static bool give(const std::optional<Contact>& found, Contact* contact) {
    if (found) *contact = *found;
    return found.has_value();
  }
  static bool collider(void* context, const Shape* moving, const Vec3* path, const Shape* target,
                       Contact* contact) noexcept {
    return give(of(context).collider(*moving, *path, *target), contact);
  }
  static bool map(void* context, const Shape* moving, const Vec3* path, Contact* contact) noexcept {
    return give(of(context).map(*moving, *path), contact);
  }

  std::vector<std::vector<retcon_field>> fields_;
  std::vector<retcon_rules> rules_;
  std::vector<retcon_entity_type> types_;
  std::vector<retcon_effect_type> effects_;
  std::vector<retcon_request_type> requests_;
  std::vector<retcon_region> regions_;
  retcon_game game_{};
};

}  // namespace retcon::detail
