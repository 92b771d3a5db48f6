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
  const Message fault = check_ranges(
      {{"preset", rules.preset, RETCON_PRESET_ARCADE, RETCON_PRESET_NONE},
       {"prediction", rules.prediction, RETCON_AUTO, RETCON_PREDICT_ALL},
       {"display", rules.display, RETCON_AUTO, RETCON_DISPLAY_EXTRAPOLATE},
       {"prediction_ticks", rules.prediction_ticks, RETCON_AUTO, RETCON_MAX_PREDICTION_TICKS},
       {"history_ticks", rules.history_ticks, RETCON_AUTO, RETCON_MAX_HISTORY_TICKS},
       {"interpolation_delay_ms", rules.interpolation_delay_ms, RETCON_ADAPTIVE, longest_window_ms},
       {"extrapolation_window_ms", rules.extrapolation_window_ms, RETCON_AUTO, longest_window_ms},
       {"compensation_window_ms", rules.compensation_window_ms, RETCON_AUTO, longest_window_ms},
       {"max_rewind_ms", rules.max_rewind_ms, RETCON_AUTO, longest_window_ms},
       {"fade_ms", rules.fade_ms, RETCON_AUTO, longest_window_ms},
       {"extrapolation_order", rules.extrapolation_order, RETCON_AUTO, 2}});
  if (!fault.empty()) return fault;
  const auto is_size = [](double value) { return value >= 0 || value == int{RETCON_AUTO}; };
  if (!is_size(rules.tolerance)) return Message("tolerance cannot be %g", rules.tolerance);
  if (!is_size(rules.snap_threshold)) {
    return Message("snap_threshold cannot be %g", rules.snap_threshold);
  }
  if (!is_size(rules.claim_tolerance))
    return Message("claim_tolerance cannot be %g", rules.claim_tolerance);
  if (!(rules.hit_radius >= 0 && rules.hit_radius <= 1e12))
    return Message("hit_radius cannot be %g", rules.hit_radius);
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
  if (rules.max_rewind_ms > rules.compensation_window_ms) {
    return Message("max_rewind_ms of %d is longer than the compensation window of %d ms",
                   rules.max_rewind_ms, rules.compensation_window_ms);
  }
  if (ticks_covering(rules.interpolation_delay_ms, tick_rate) > RETCON_MAX_HISTORY_TICKS) {
    return Message("an interpolation delay of %d ms is longer than the limit of %d ticks",
                   rules.interpolation_delay_ms, RETCON_MAX_HISTORY_TICKS);
  }
  if (declared.history_ticks != RETCON_AUTO && declared.prediction_ticks > rules.history_ticks) {
    return Message("prediction_ticks of %d is longer than the history of %d",
                   declared.prediction_ticks, rules.history_ticks);
  }
  return {};
}

Message check_rate(const retcon_entity_type& type, std::uint32_t index) {
  const retcon_field rate = read_field(type.fields, index);
  if (rate.rate_of == nullptr) return {};
  const std::uint32_t found = find_field(type, rate.rate_of);
  const Message claim("field '%s' is the rate of '%s'", rate.name, rate.rate_of);
  if (found == type.field_count || found == index)
    return Message("%s, which is no other field", claim.c_str());
  const retcon_field changed = read_field(type.fields, found);
  const std::uint32_t count = changed.kind == RETCON_KIND_QUATERNION ? 3 : changed.count;
  if (rate.kind != RETCON_KIND_NUMBERS || rate.count != count ||
      changed.kind > RETCON_KIND_QUATERNION) {
    return Message("%s, so it must be %u plain numbers, and that field numbers too", claim.c_str(),
                   count);
  }
  if ((rate.flags & RETCON_FIELD_CONTROLLER_ONLY) != 0)
    return Message("%s, so all must be sent it", claim.c_str());
  for (std::uint32_t earlier = 0; earlier < index; ++earlier) {
    const retcon_field other = read_field(type.fields, earlier);
    if (other.rate_of != nullptr && std::strcmp(other.rate_of, rate.rate_of) == 0)
      return Message("%s, but so is '%s'", claim.c_str(), other.name);
  }
  return {};
}

Message check_against_fields(const retcon_entity_type& type, const retcon_rules& rules) {
  const bool predicts = rules.prediction != RETCON_PREDICT_NONE;
  int positions = 0;
  int orientations = 0;
  for (std::uint32_t i = 0; i < type.field_count; ++i) {
    const retcon_field field = read_field(type.fields, i);
    if ((field.flags & RETCON_FIELD_PREDICTED) != 0 && !predicts) {
      return Message(
          "field '%s' is predicted, but no client has a rule for it: the type's "
          "preset or `prediction` says that clients do not step it",
          field.name);
    }
    positions += (field.flags & RETCON_FIELD_POSITION) != 0 ? 1 : 0;
    orientations += (field.flags & RETCON_FIELD_ORIENTATION) != 0 ? 1 : 0;
    if (Message fault = check_rate(type, i); !fault.empty()) return fault;
  }
  if (orientations > 1) return Message("only one field can be the orientation");
  if (positions > 1) return Message("only one field can be the position");
  if (positions == 0 && (rules.visible_within > 0 || rules.hit_radius > 0)) {
    return Message("%s needs a field that is marked as the position",
                   rules.hit_radius > 0 ? "hit_radius" : "visible_within");
  }
  if (rules.hit_radius == 0 && (rules.shaped || rules.obstacle)) {
    return Message("%s needs a hit_radius that holds all its shapes",
                   rules.shaped ? "`shapes`" : "an obstacle");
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
  rules.extrapolation_order = rules.fade_ms = rules.max_rewind_ms = RETCON_AUTO;
  rules.claim_tolerance = RETCON_AUTO;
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
  fill(rules.extrapolation_order, 1);
  fill(rules.fade_ms, 75);
  fill(rules.claim_tolerance, 1);
  fill(rules.max_rewind_ms, rules.compensation_window_ms);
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
  if (type.rules != nullptr && !reaches(type.rules, &retcon_rules::max_rewind_ms)) {
    return Message("start its rules with retcon_rules_init");
  }
  const retcon_rules declared = declared_rules(type);
  if (Message fault = check_rule_numbers(declared); !fault.empty()) return fault;
  if (declared.filtered && game.visible == nullptr) {
    return Message("it is filtered, but the game has no `visible` callback");
  }
  if (declared.constrained && game.constrain == nullptr)
    return Message("it is constrained, but the game has no `constrain` callback");
  if (declared.shaped && game.shapes == nullptr)
    return Message("it is shaped, but the game has no `shapes` callback");
  const retcon_rules rules = resolve_rules(type, setting);
  const Message fault = check_windows(declared, rules, setting.tick_rate);
  return fault.empty() ? check_against_fields(type, rules) : fault;
}

}  // namespace retcon::core
