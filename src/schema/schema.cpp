#include "schema/schema.hpp"

#include <algorithm>
#include <utility>

#include "schema/payloads.hpp"
#include "schema/scalar.hpp"

namespace retcon::core {
namespace {

std::uint32_t flags_of(const retcon_field& field, const retcon_rules& rules) {
  const bool places = (field.flags & (RETCON_FIELD_POSITION | RETCON_FIELD_ORIENTATION)) != 0;
  const std::uint32_t flags =
      field.flags | (places ? RETCON_FIELD_SMOOTH | RETCON_FIELD_REWINDABLE : 0);
  return rules.display == RETCON_DISPLAY_AS_SENT ? flags & ~std::uint32_t{RETCON_FIELD_SMOOTH}
                                                 : flags;
}

void link_rates(const retcon_entity_type& declared, std::span<Schema::Field> fields) {
  for (std::uint32_t i = 0; i < fields.size(); ++i) {
    const char* name = read_field(declared.fields, i).rate_of;
    if (name != nullptr) fields[find_field(declared, name)].rate = &fields[i];
  }
}

void set_times(Schema::Type& type, const Setting& setting) {
  const retcon_rules& rules = type.rules;
  const auto fine = [&](std::int64_t ms) { return ms * setting.tick_rate * fine_per_tick / 1000; };
  const bool is_delayed = rules.display != RETCON_DISPLAY_EXTRAPOLATE;
  type.adapts_delay = is_delayed && rules.interpolation_delay_ms == RETCON_ADAPTIVE;
  type.delay = is_delayed && !type.adapts_delay ? fine(rules.interpolation_delay_ms) : 0;
  type.extrapolation_window = fine(rules.extrapolation_window_ms);
  type.compensation_window = fine(rules.compensation_window_ms);
  type.max_rewind = fine(rules.max_rewind_ms);
  type.is_rewound = setting.served && is_compensated(rules) && type.has(RETCON_FIELD_REWINDABLE);
}

}  // namespace

void Schema::Field::adopt(const void* bytes, std::byte* owner) const {
  std::memcpy(owner + codec.offset(), bytes, codec.size_bytes());
  if (codec.settles() && !codec.settle(owner) && codec.is_float())
    std::memcpy(owner + codec.offset(), bytes, codec.size_bytes());
  if (codec.scalar() != RETCON_BOOL) return;
  for (std::byte& value : std::span(owner + codec.offset(), codec.size_bytes()))
    value = std::min(value, std::byte{1});
}

Schema::Schema(const retcon_game& game, const Setting& setting, Memory& memory)
    : types_(memory.take<Type>(game.entity_type_count)), tick_rate_(setting.tick_rate) {
  using Floats = FieldCodec::Floats;
  for (std::size_t i = 0; i < types_.size(); ++i) {
    types_[i] = describe(read_sized(game.entity_types, i), setting,
                         setting.served ? Floats::no_nan : Floats::any, memory);
    settles_ = settles_ || types_[i].settles;
    delegates_ = delegates_ || types_[i].rules.delegable;
    largest_entity_bytes_ = std::max<std::size_t>(largest_entity_bytes_, types_[i].size);
    types_[i].first_slot = std::exchange(slots_, slots_ + types_[i].slots);
    widest_prediction_ = std::max(widest_prediction_, types_[i].rules.prediction);
  }
  has_shots_ = game.collider.map != nullptr || any(&Type::is_hittable);
  const retcon_entity_type input{
      .name = "input", .fields = game.input_fields, .field_count = game.input_field_count};
  // A server's step must be safe from whatever a client puts in a float.
  input_ = describe(input, setting, setting.served ? Floats::finite : Floats::any, memory);
  has_sights_ = input_.has(RETCON_FIELD_TRIGGER) && rewinds();
  describe_payloads(game, setting, memory);
}

void Schema::describe_payloads(const retcon_game& game, const Setting& setting, Memory& memory) {
  const auto payload_of = [&](const auto& declared) {
    const retcon_entity_type type{.name = declared.name,
                                  .size = declared.size,
                                  .fields = declared.fields,
                                  .field_count = declared.field_count};
    return Payload{describe(type, setting, FieldCodec::Floats::finite, memory), declared.flags};
  };
  effects_ = memory.take<Effect>(game.effect_type_count);
  for (std::size_t i = 0; i < effects_.size(); ++i) {
    const retcon_effect_type type = read_effect_type(game, i, setting.players);
    effects_[i] = {payload_of(type), type.policy, type.slack_ticks, type.fade_ms, type.per_tick};
  }
  requests_ = memory.take<Request>(game.request_type_count);
  for (std::size_t i = 0; i < requests_.size(); ++i) {
    const retcon_request_type type = read_request_type(game, i);
    requests_[i] = {payload_of(type), type.cooldown_ms, ticks_covering(type.timeout_ms)};
  }
  requests_per_second_ = requests_per_second_of(game);
}

Schema::Type Schema::describe(const retcon_entity_type& type, const Setting& setting,
                              FieldCodec::Floats floats, Memory& memory) {
  Type described{memory.keep_text(type.name), resolve_rules(type, setting),
                 memory.take<Field>(type.field_count)};
  const retcon_rules& rules = described.rules;
  described.number = numbers_++;
  for (std::uint32_t i = 0; i < described.fields.size(); ++i) {
    const retcon_field field = read_field(type.fields, i);
    const FieldCodec codec(field, floats);
    const std::uint32_t flags = flags_of(field, rules);
    const bool is_smooth = (flags & RETCON_FIELD_SMOOTH) != 0;
    described.fields[i] = {
        memory.keep_text(field.name),
        codec,
        flags,
        rules.prediction != RETCON_PREDICT_NONE &&
            (field.flags & (RETCON_FIELD_AUTHORITATIVE | RETCON_FIELD_CONSENSUS)) == 0,
        (field.flags & RETCON_FIELD_CONTROLLER_ONLY) != 0,
        field.tolerance == 0 && codec.is_float() ? rules.tolerance : field.tolerance,
        field.snap_threshold == 0 && (codec.is_float() || is_smooth) ? rules.snap_threshold
                                                                     : field.snap_threshold,
        numbers_++};
    if ((field.flags & RETCON_FIELD_POSITION) != 0) described.position = &described.fields[i];
    if ((field.flags & RETCON_FIELD_ORIENTATION) != 0) described.orientation = &described.fields[i];
    described.settles = described.settles || codec.settles();
    described.field_flags |= flags;
    described.smooth_numbers += is_smooth ? field.count : 0;
  }
  described.size = type.size;
  described.slots = static_cast<std::uint32_t>(slots_of(type, setting.players));
  link_rates(type, described.fields);
  set_times(described, setting);
  return described;
}

}  // namespace retcon::core
