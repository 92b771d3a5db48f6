#include "view/blend.hpp"

#include <array>

#include "geometry/portable.hpp"

namespace retcon::core {
namespace {

Vec3 vector_of(const FieldCodec& codec, const std::byte* entity) {
  const auto axis = [&](std::uint32_t i) {
    return i < codec.count() ? codec.number(entity, i) : 0;
  };
  return {axis(0), axis(1), axis(2)};
}

// How far a value goes in `seconds`, by the type's order. What is not declared as a rate is found
// from the states before: `change(i)` is from the state before `i` to `i`, and `read(field, i)` is
// a rate in state `i`.
template <class Change, class Read>
auto drift(const Schema::Type& type, const Schema::Field& field, std::span<const KnownState> known,
           double seconds, Change change, Read read) {
  using Value = decltype(change(0));
  const auto per_second = [&](Value value, std::size_t i) {
    return value * (1 / (known[i + 1].age_seconds - known[i].age_seconds));
  };
  Value velocity{};
  Value acceleration{};
  const bool accelerates = type.rules.extrapolation_order == 2;
  if (field.rate != nullptr) {
    velocity = read(*field.rate, 0);
    if (accelerates && field.rate->rate != nullptr) {
      acceleration = read(*field.rate->rate, 0);
    } else if (accelerates && known.size() > 1) {
      acceleration = per_second(velocity - read(*field.rate, 1), 0);
    }
  } else if (known.size() > 1) {
    velocity = per_second(change(0), 0);
    if (accelerates && known.size() > 2) {
      acceleration = (velocity - per_second(change(1), 1)) * (2 / known[2].age_seconds);
      // That velocity was the one halfway between the last two states.
      velocity = velocity + acceleration * (known[1].age_seconds / 2);
    }
  }
  return (velocity + acceleration * (seconds / 2)) * seconds;
}

void interpolate_rotation(const Schema::Field& field, const std::byte* from, const std::byte* to,
                          double share, double span_seconds, std::byte* out) {
  const Quat start = quaternion_of(field.codec, from);
  const Quat end = quaternion_of(field.codec, to);
  if (start == end) return;
  if (field.rate == nullptr || span_seconds == 0)
    return show_quaternion(field.codec, out, slerp(start, end, share));
  const Vec3 first = vector_of(field.rate->codec, from) * span_seconds;
  const Vec3 last = vector_of(field.rate->codec, to) * span_seconds;
  Vec3 turn = turn_of(end * inverse(start));
  // The rates tell how many whole turns there were, and which way round.
  if (const double radians = length(turn); radians > 0) {
    const double expected = dot(first + last, turn) / (2 * radians);
    turn = turn * ((expected + wrapped(radians - expected)) / radians);
  }
  const Vec3 turned{hermite(0, first.x, turn.x, last.x, share),
                    hermite(0, first.y, turn.y, last.y, share),
                    hermite(0, first.z, turn.z, last.z, share)};
  show_quaternion(field.codec, out, normalised(rotation_by(turned) * start));
}

}  // namespace

Quat quaternion_of(const FieldCodec& codec, const std::byte* entity) {
  return {codec.number(entity, 0), codec.number(entity, 1), codec.number(entity, 2),
          codec.number(entity, 3)};
}

void show_quaternion(const FieldCodec& codec, std::byte* entity, Quat rotation) {
  // As in a state, w is never negative.
  const double sign = rotation.w < 0 ? -1 : 1;
  std::uint32_t index = 0;
  for (const double part : {rotation.x, rotation.y, rotation.z, rotation.w})
    codec.show(entity, index++, sign * part);
}

double change_of(const FieldCodec& codec, const std::byte* from, const std::byte* to,
                 std::uint32_t index) {
  const double change = codec.number(to, index) - codec.number(from, index);
  return codec.is_angle() ? wrapped(change) : change;
}

void show_number(const FieldCodec& codec, std::byte* entity, std::uint32_t index, double value) {
  codec.show(entity, index, codec.is_angle() ? wrapped(value) : value);
}

Vec3 position_of(const Schema::Type& type, const std::byte* entity) {
  return type.position != nullptr ? vector_of(type.position->codec, entity) : Vec3{};
}

Pose pose_of(const Schema::Type& type, const std::byte* entity) {
  Pose pose{position_of(type, entity), no_rotation};
  if (type.orientation == nullptr) return pose;
  const FieldCodec& codec = type.orientation->codec;
  if (codec.is_quaternion()) return {pose.position, quaternion_of(codec, entity)};
  const bool is_flat = type.position != nullptr && type.position->codec.count() == 2;
  pose.rotation = rotation_by((is_flat ? Vec3{0, 0, 1} : Vec3{0, 1, 0}) * codec.number(entity, 0));
  return pose;
}

bool differs_in(const Schema::Type& type, std::uint32_t flags, const std::byte* entity,
                const std::byte* other) {
  return type.has(flags) && std::ranges::any_of(type.fields, [&](const Schema::Field& field) {
           const std::uint32_t offset = field.codec.offset();
           return field.is(flags) &&
                  std::memcmp(entity + offset, other + offset, field.codec.size_bytes()) != 0;
         });
}

bool is_set_in(const Schema::Type& type, std::uint32_t flags, const std::byte* entity) {
  if (!type.has(flags)) return false;
  for (const Schema::Field& field : type.fields) {
    for (std::uint32_t i = 0; field.is(flags) && i < field.codec.count(); ++i) {
      if (field.codec.number(entity, i) != 0) return true;
    }
  }
  return false;
}

void interpolate(const Schema::Type& type, const std::byte* from, const std::byte* to, double share,
                 double span_seconds, std::byte* out) {
  for (const Schema::Field& field : type.fields) {
    if (!field.is(RETCON_FIELD_SMOOTH)) continue;
    const FieldCodec& codec = field.codec;
    field.copy(share < 1 ? from : to, out);
    if (share <= 0 || share >= 1) continue;
    if (codec.is_quaternion()) {
      interpolate_rotation(field, from, to, share, span_seconds, out);
      continue;
    }
    for (std::uint32_t i = 0; i < codec.count(); ++i) {
      double change = change_of(codec, from, to, i);
      double moved = change * share;
      if (field.rate != nullptr && span_seconds > 0) {
        const double first_slope = field.rate->codec.number(from, i) * span_seconds;
        const double last_slope = field.rate->codec.number(to, i) * span_seconds;
        // The rates tell how many whole turns there were.
        const double expected = (first_slope + last_slope) / 2;
        if (codec.is_angle()) change = expected + wrapped(change - expected);
        moved = hermite(0, first_slope, change, last_slope, share);
      }
      if (moved != 0) show_number(codec, out, i, codec.number(from, i) + moved);
    }
  }
}

void extrapolate(const Schema::Type& type, std::span<const KnownState> known, double seconds,
                 std::byte* out) {
  for (const Schema::Field& field : type.fields) {
    if (!field.is(RETCON_FIELD_SMOOTH)) continue;
    const FieldCodec& codec = field.codec;
    if (codec.is_quaternion()) {
      const auto at = [&](std::size_t state) { return quaternion_of(codec, known[state].entity); };
      const Vec3 turn = drift(
          type, field, known, seconds,
          [&](std::size_t state) {
            return at(state) == at(state + 1) ? Vec3{}
                                              : turn_of(at(state) * inverse(at(state + 1)));
          },
          [&](const Schema::Field& rate, std::size_t state) {
            return vector_of(rate.codec, known[state].entity);
          });
      if (turn != Vec3{}) show_quaternion(codec, out, normalised(rotation_by(turn) * at(0)));
      continue;
    }
    for (std::uint32_t i = 0; i < codec.count(); ++i) {
      const double moved = drift(
          type, field, known, seconds,
          [&](std::size_t state) {
            return change_of(codec, known[state + 1].entity, known[state].entity, i);
          },
          [&](const Schema::Field& rate, std::size_t state) {
            return rate.codec.number(known[state].entity, i);
          });
      if (moved != 0) show_number(codec, out, i, codec.number(known[0].entity, i) + moved);
    }
  }
}

}  // namespace retcon::core
