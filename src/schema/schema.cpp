#include "schema/schema.hpp"

#include <algorithm>

#include "schema/scalar.hpp"

namespace retcon::core {
namespace {

const char* keep_name(const char* name, Memory& memory) {
  const std::span copy = memory.take<char>(std::strlen(name) + 1);
  std::copy_n(name, copy.size(), copy.begin());
  return copy.data();
}

}  // namespace

Schema::Schema(const retcon_game& game, const Setting& setting, Memory& memory)
    : types_(memory.take<Type>(game.entity_type_count)) {
  using Floats = FieldCodec::Floats;
  for (std::size_t i = 0; i < types_.size(); ++i) {
    types_[i] = describe(read_sized(game.entity_types, i), setting,
                         setting.served ? Floats::no_nan : Floats::any, memory);
    settles_ = settles_ || types_[i].settles;
    widest_prediction_ = std::max(widest_prediction_, types_[i].rules.prediction);
  }
  const retcon_entity_type input{
      .name = "input", .fields = game.input_fields, .field_count = game.input_field_count};
  // A server's step must be safe from whatever a client puts in a float.
  input_ = describe(input, setting, setting.served ? Floats::finite : Floats::any, memory);
}

Schema::Type Schema::describe(const retcon_entity_type& type, const Setting& setting,
                              FieldCodec::Floats floats, Memory& memory) {
  Type described{keep_name(type.name, memory), resolve_rules(type, setting),
                 memory.take<Field>(type.field_count)};
  const retcon_rules& rules = described.rules;
  described.number = numbers_++;
  for (std::uint32_t i = 0; i < described.fields.size(); ++i) {
    const retcon_field field = read_field(type.fields, i);
    const FieldCodec codec(field, floats);
    const auto choose = [&](double own, double of_type) {
      return own > 0 || !codec.is_float() ? own : of_type;
    };
    described.fields[i] = {
        keep_name(field.name, memory),
        codec,
        rules.prediction != RETCON_PREDICT_NONE && (field.flags & RETCON_FIELD_AUTHORITATIVE) == 0,
        (field.flags & RETCON_FIELD_CONTROLLER_ONLY) != 0,
        choose(field.tolerance, rules.tolerance),
        choose(field.snap_threshold, rules.snap_threshold),
        numbers_++};
    if ((field.flags & RETCON_FIELD_POSITION) != 0) described.position = &described.fields[i];
    described.settles = described.settles || codec.settles();
  }
  return described;
}

}  // namespace retcon::core
