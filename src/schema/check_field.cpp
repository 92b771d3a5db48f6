#include "schema/check_field.hpp"

#include <cmath>
#include <limits>

#include "schema/scalar.hpp"

namespace retcon::core {
namespace {

// Up to here a double holds every whole number.
constexpr double largest_exact = 9007199254740992.0;

bool holds_floats(const retcon_field& field) { return field.scalar >= RETCON_F32; }

Message check_owner(const retcon_field& field, Owner owner) {
  constexpr std::uint32_t of_inputs = RETCON_FIELD_MOMENTARY | RETCON_FIELD_TRIGGER;
  constexpr std::uint32_t of_effects =
      RETCON_FIELD_INCIDENTAL | RETCON_FIELD_POSITION | RETCON_FIELD_ORIENTATION;
  const auto has_more_than = [&](std::uint32_t flags) {
    return (field.flags & ~flags) != 0 || field.rate_of != nullptr;
  };
  const auto refuse = [](const char* why) {
    return Message("has a flag that it cannot have: %s", why);
  };
  if (field.flags >= 2 * RETCON_FIELD_INCIDENTAL) return Message("has an unknown flag");
  if (owner == Owner::input && has_more_than(of_inputs))
    return refuse("an input can only be momentary or a trigger");
  if (owner == Owner::effect && has_more_than(of_effects))
    return refuse("an effect's can only be incidental, a position or an orientation");
  if (owner == Owner::request && has_more_than(0)) return refuse("a request's have none");
  if (owner != Owner::entity) return {};
  if ((field.flags & of_inputs) != 0) return refuse("only inputs can be momentary or triggers");
  return (field.flags & RETCON_FIELD_INCIDENTAL) != 0 ? refuse("only an effect's can be incidental")
                                                      : Message();
}

Message check_flags(const retcon_field& field) {
  constexpr std::uint32_t authority = RETCON_FIELD_PREDICTED | RETCON_FIELD_AUTHORITATIVE;
  constexpr std::uint32_t blended =
      RETCON_FIELD_POSITION | RETCON_FIELD_ORIENTATION | RETCON_FIELD_SMOOTH;
  constexpr std::uint32_t rewound =
      RETCON_FIELD_POSITION | RETCON_FIELD_ORIENTATION | RETCON_FIELD_REWINDABLE;
  constexpr std::uint32_t breaks = RETCON_FIELD_TELEPORTS | RETCON_FIELD_LIFE;
  constexpr std::uint32_t of_the_present =
      RETCON_FIELD_LIFE | RETCON_FIELD_SHIELD | RETCON_FIELD_EVASION;
  const auto has = [&](std::uint32_t any_of) { return (field.flags & any_of) != 0; };
  if (has(RETCON_FIELD_CONSENSUS) &&
      (has(RETCON_FIELD_PREDICTED | blended | rewound | breaks) || field.rate_of != nullptr)) {
    return Message(
        "is consensus state, so it cannot be predicted, smooth or rewindable, nor a rate or a "
        "count of teleports or lives");
  }
  if (has(RETCON_FIELD_ORIENTATION) && field.kind != RETCON_KIND_QUATERNION &&
      (field.kind != RETCON_KIND_ANGLE || field.count != 1)) {
    return Message("is an orientation, so it must be a quaternion or one angle");
  }
  if (has(blended) &&
      (field.kind > RETCON_KIND_QUATERNION || field.scalar == RETCON_BOOL || has(breaks))) {
    return Message("is smooth, but holds nothing that can be blended");
  }
  if (has(of_the_present) && has(rewound)) {
    return Message("is decided by the present, so it cannot be rewindable");
  }
  if (has(RETCON_FIELD_CONTROLLER_ONLY) && has(rewound | breaks)) {
    return Message("decides what others see, so it cannot be for its controller only");
  }
  if ((field.flags & authority) == authority) return Message("is both predicted and authoritative");
  if ((field.flags & RETCON_FIELD_POSITION) != 0 &&
      (field.kind != RETCON_KIND_NUMBERS || field.count > 3)) {
    return Message("is a position, so it must be 1 to 3 numbers");
  }
  return {};
}

Message check_kind(const retcon_field& field) {
  if (field.kind == RETCON_KIND_NUMBERS) return {};
  if (field.kind < 0 || field.kind > RETCON_KIND_BYTES) return Message("has an unknown kind");
  if (has_range(field)) return Message("cannot have a range, as it is not plain numbers");
  if (field.kind == RETCON_KIND_REFERENCE) {
    return field.scalar == RETCON_U64 ? Message() : Message("is a reference, but no entity id");
  }
  if (field.kind >= RETCON_KIND_TEXT) {
    const bool is_byte = field.scalar == RETCON_I8 || field.scalar == RETCON_U8;
    return is_byte ? Message() : Message("is text or bytes, so it must be an array of bytes");
  }
  if (!holds_floats(field)) return Message("is an angle or a quaternion, but holds no floats");
  if (field.kind == RETCON_KIND_QUATERNION && field.count != 4) {
    return Message("is a quaternion, but holds %u numbers, not 4", field.count);
  }
  if (field.precision == 0 || (field.precision >= 1e-5 && field.precision <= 1)) return {};
  return Message("has a precision of %g radians, but must have 1e-5 to 1", field.precision);
}

Message check_field_range(const retcon_field& field, bool is_input) {
  if (!has_range(field)) return {};
  double lowest = 0;
  double highest = 0;
  with_scalar(field.scalar, [&]<class T>(T /*type*/) {
    const double cap = holds_floats(field) ? std::numeric_limits<double>::max() : largest_exact;
    lowest = std::max(-cap, static_cast<double>(std::numeric_limits<T>::lowest()));
    highest = std::min(cap, static_cast<double>(std::numeric_limits<T>::max()));
  });
  if (field.scalar == RETCON_BOOL) highest = 1;
  const Message range("has a range of %g to %g", field.low, field.high);
  if (!(field.low < field.high)) return Message("%s, which is empty", range.c_str());
  if (field.low < lowest || field.high > highest) {
    return Message("%s, but can hold only %g to %g", range.c_str(), lowest, highest);
  }
  const auto is_whole = [](double x) { return x == static_cast<double>(std::int64_t(x)); };
  if (!holds_floats(field) && !(is_whole(field.low) && is_whole(field.high))) {
    return Message("%s, but holds whole numbers", range.c_str());
  }
  if (is_input && (field.low > 0 || field.high < 0)) {
    return Message("%s, but an absent player's input is 0", range.c_str());
  }
  return {};
}

Message check_precision(const retcon_field& field) {
  if (field.precision == 0) return {};
  if (!holds_floats(field)) return Message("has a precision, but holds no floats");
  if (!(field.precision >= 1e-15 && field.precision <= 1e15)) {
    return Message("has a precision of %g, but must have 1e-15 to 1e15", field.precision);
  }
  if (std::max(-field.low, field.high) / field.precision > largest_exact / 8) {
    return Message("has more than 2^50 steps of its precision in its range");
  }
  const Grid grid = grid_of(field);
  return grid.lowest < grid.highest ? Message() : Message("has a range finer than its precision");
}

}  // namespace

Message check_encoding(const retcon_field& field, Owner owner) {
  if (!(field.tolerance >= 0 && field.snap_threshold >= 0)) {
    return Message("has a tolerance or snap threshold that is no size");
  }
  Message fault = check_owner(field, owner);
  if (fault.empty()) fault = check_flags(field);
  if (fault.empty()) fault = check_kind(field);
  if (fault.empty()) fault = check_field_range(field, owner == Owner::input);
  return fault.empty() ? check_precision(field) : fault;
}

}  // namespace retcon::core
