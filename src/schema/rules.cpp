#include "schema/rules.hpp"

#include <array>
#include <cmath>

#include "schema/scalar.hpp"

namespace retcon::core {
namespace {

struct Preset {
  retcon_prediction prediction;
  retcon_display display;
  int compensation_window_ms;
};

constexpr std::array<Preset, 4> presets{{
    {RETCON_PREDICT_OWN, RETCON_DISPLAY_INTERPOLATE, 0},
    {RETCON_PREDICT_OWN, RETCON_DISPLAY_INTERPOLATE, 1500},
    {RETCON_PREDICT_NONE, RETCON_DISPLAY_INTERPOLATE, 0},
    {RETCON_PREDICT_NONE, RETCON_DISPLAY_AS_SENT, 0},
}};
constexpr int longest_window_ms = 60000;

int ticks_covering(int ms, int tick_rate) { return (ms * tick_rate + 999) / 1000; }

Message check_rule_numbers(const retcon_rules& rules) {
  struct Range {
    const char* name;
    int value, low, high;
  };
  for (const Range& range : std::initializer_list<Range>{
           {"preset", rules.preset, RETCON_PRESET_ARCADE, RETCON_PRESET_NONE},
           {"prediction", rules.prediction, RETCON_AUTO, RETCON_PREDICT_ALL},
           {"display", rules.display, RETCON_AUTO, RETCON_DISPLAY_EXTRAPOLATE},
           {"prediction_ticks", rules.prediction_ticks, RETCON_AUTO, RETCON_MAX_PREDICTION_TICKS},
           {"history_ticks", rules.history_ticks, RETCON_AUTO, RETCON_MAX_HISTORY_TICKS},
           {"interpolation_delay_ms", rules.interpolation_delay_ms, RETCON_AUTO, longest_window_ms},
           {"extrapolation_window_ms", rules.extrapolation_window_ms, RETCON_AUTO,
            longest_window_ms},
           {"compensation_window_ms", rules.compensation_window_ms, RETCON_AUTO,
            longest_window_ms}}) {
    Message fault = check_range(range.name, range.value, range.low, range.high);
    if (!fault.empty()) return fault;
  }
  const auto is_size = [](double value) { return value >= 0 || value == int{RETCON_AUTO}; };
  if (!is_size(rules.tolerance)) return Message("tolerance cannot be %g", rules.tolerance);
  if (!is_size(rules.snap_threshold)) {
    return Message("snap_threshold cannot be %g", rules.snap_threshold);
  }
  if (rules.visible_within != 0 && !(rules.visible_within > 1e-9 && rules.visible_within < 1e18)) {
    return Message("visible_within cannot be %g", rules.visible_within);
  }
  if (rules.priority > 0 && rules.priority <= 1e6) return {};
  return Message("priority is %g, but must be above 0 and at most 1e6", rules.priority);
}

Message check_windows(const retcon_rules& declared, const retcon_rules& rules, int tick_rate) {
  const int compensation_ticks = ticks_covering(rules.compensation_window_ms, tick_rate);
  if (compensation_ticks > rules.history_ticks) {
    return Message(
        "a compensation window of %d ms is %d ticks, which is longer than the history of %d",
        rules.compensation_window_ms, compensation_ticks, rules.history_ticks);
  }
  if (declared.history_ticks != RETCON_AUTO && declared.prediction_ticks > rules.history_ticks) {
    return Message("prediction_ticks of %d is longer than the history of %d",
                   declared.prediction_ticks, rules.history_ticks);
  }
  return {};
}

Message check_against_fields(const retcon_entity_type& type, const retcon_rules& rules) {
  const bool predicts = rules.prediction != RETCON_PREDICT_NONE;
  int positions = 0;
  for (std::uint32_t i = 0; i < type.field_count; ++i) {
    const retcon_field field = read_field(type.fields, i);
    if ((field.flags & RETCON_FIELD_PREDICTED) != 0 && !predicts) {
      return Message(
          "field '%s' is predicted, but no client has a rule for it: the type's "
          "preset or `prediction` says that clients do not step it",
          field.name);
    }
    positions += (field.flags & RETCON_FIELD_POSITION) != 0 ? 1 : 0;
  }
  if (positions > 1) return Message("only one field can be the position");
  if (positions == 0 && rules.visible_within > 0) {
    return Message("visible_within needs a field that is marked as the position");
  }
  if (!predicts && (rules.predicted_spawns || rules.delegable)) {
    return Message("%s needs a type that clients predict",
                   rules.delegable ? "delegable" : "predicted_spawns");
  }
  return {};
}

}  // namespace

retcon_rules default_rules() {
  retcon_rules rules{};
  rules.struct_size = sizeof rules;
  rules.prediction = rules.display = rules.prediction_ticks = rules.history_ticks = RETCON_AUTO;
  rules.interpolation_delay_ms = rules.extrapolation_window_ms = RETCON_AUTO;
  rules.compensation_window_ms = RETCON_AUTO;
  rules.tolerance = rules.snap_threshold = RETCON_AUTO;
  rules.priority = 1;
  return rules;
}

retcon_rules declared_rules(const retcon_entity_type& type) {
  return type.rules != nullptr ? read_sized(type.rules, 0, default_rules()) : default_rules();
}

retcon_rules resolve_rules(const retcon_entity_type& type, const Setting& setting) {
  retcon_rules rules = declared_rules(type);
  const auto fill = [](auto& value, auto fallback) {
    if (value == int{RETCON_AUTO}) value = fallback;
  };
  const Preset& preset = presets[rules.preset];
  fill(rules.prediction, preset.prediction);
  fill(rules.display, preset.display);
  fill(rules.compensation_window_ms, preset.compensation_window_ms);
  fill(rules.interpolation_delay_ms, 100);
  fill(rules.extrapolation_window_ms, 250);
  fill(rules.tolerance, 0);
  fill(rules.snap_threshold, 2);

  fill(rules.prediction_ticks, setting.max_prediction_ticks);
  rules.prediction_ticks = std::min(rules.prediction_ticks, setting.max_prediction_ticks);
  if (rules.prediction == RETCON_PREDICT_NONE) rules.prediction_ticks = 0;
  const int wanted_ticks = std::max(
      rules.prediction_ticks, ticks_covering(rules.compensation_window_ms, setting.tick_rate));
  fill(rules.history_ticks, std::min<int>(wanted_ticks, RETCON_MAX_HISTORY_TICKS));
  rules.prediction_ticks = std::min(rules.prediction_ticks, rules.history_ticks);
  return rules;
}

std::uint64_t slots_of(const retcon_entity_type& type, int players) {
  return std::uint64_t{type.capacity} * (declared_rules(type).predicted_spawns ? players + 1 : 1);
}

Message check_rules(const retcon_entity_type& type, const retcon_game& game,
                    const Setting& setting) {
  if (type.rules != nullptr &&
      type.rules->struct_size < offsetof(retcon_rules, priority) + sizeof(double)) {
    return Message("start its rules with retcon_rules_init");
  }
  const retcon_rules declared = declared_rules(type);
  if (Message fault = check_rule_numbers(declared); !fault.empty()) return fault;
  if (declared.filtered && game.visible == nullptr) {
    return Message("it is filtered, but the game has no `visible` callback");
  }
  const retcon_rules rules = resolve_rules(type, setting);
  const Message fault = check_windows(declared, rules, setting.tick_rate);
  return fault.empty() ? check_against_fields(type, rules) : fault;
}

}  // namespace retcon::core
