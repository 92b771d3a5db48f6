// Arithmetic on the smooth fields of one entity's struct. A client draws with it and a server
// rebuilds what was drawn, so it must give the same bits everywhere.
#pragma once

#include <span>

#include "retcon/vector.hpp"
#include "schema/schema.hpp"

namespace retcon::core {

Quat quaternion_of(const FieldCodec& codec, const std::byte* entity);
void show_quaternion(const FieldCodec& codec, std::byte* entity, Quat rotation);
// How much one number has changed, the shorter way round if it is an angle.
double change_of(const FieldCodec& codec, const std::byte* from, const std::byte* to,
                 std::uint32_t index);
void show_number(const FieldCodec& codec, std::byte* entity, std::uint32_t index, double value);

// The origin, and no rotation, for a type that lacks those fields.
Vec3 position_of(const Schema::Type& type, const std::byte* entity);
Pose pose_of(const Schema::Type& type, const std::byte* entity);

// Whether any field with one of those flags differs, or is not zero.
bool differs_in(const Schema::Type& type, std::uint32_t flags, const std::byte* entity,
                const std::byte* other);
bool is_set_in(const Schema::Type& type, std::uint32_t flags, const std::byte* entity);
// Nothing glides from one to the other.
inline bool is_break(const Schema::Type& type, const std::byte* entity, const std::byte* other) {
  return differs_in(type, RETCON_FIELD_TELEPORTS | RETCON_FIELD_LIFE, entity, other);
}

// These write only the smooth fields of `out`, which is none of the others.

// With a span, a field whose rate is declared follows a cubic. With none, all are linear.
void interpolate(const Schema::Type& type, const std::byte* from, const std::byte* to, double share,
                 double span_seconds, std::byte* out);

struct KnownState {
  const std::byte* entity;
  double age_seconds;  // before the newest
};
// `known` is one to three states, the newest first.
void extrapolate(const Schema::Type& type, std::span<const KnownState> known, double seconds,
                 std::byte* out);

}  // namespace retcon::core
