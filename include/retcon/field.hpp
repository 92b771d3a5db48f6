#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>
#include <utility>

#include "retcon/retcon.h"

namespace retcon {

// Says that a member of type T is `count` values of `Scalar` in a row. Specialise it for a vector
// or fixed-point type of your own.
template <class T>
struct FieldShape {
  using Scalar = T;
  static constexpr std::size_t count = 1;
};

template <class T, std::size_t N>
struct FieldShape<std::array<T, N>> {
  using Scalar = typename FieldShape<T>::Scalar;
  static constexpr std::size_t count = N * FieldShape<T>::count;
};

template <class T, std::size_t N>
struct FieldShape<T[N]> : FieldShape<std::array<T, N>> {};  // NOLINT(modernize-avoid-c-arrays)

template <>
struct FieldShape<retcon_vec3> : FieldShape<std::array<double, 3>> {};
template <>
struct FieldShape<retcon_quat> : FieldShape<std::array<double, 4>> {};

namespace detail {

template <class T>
constexpr retcon_scalar scalar_of() {
  if constexpr (std::is_enum_v<T>) {
    return scalar_of<std::underlying_type_t<T>>();
  } else if constexpr (std::is_same_v<T, bool>) {
    return RETCON_BOOL;
  } else if constexpr (std::is_same_v<T, float>) {
    return RETCON_F32;
  } else if constexpr (std::is_same_v<T, double>) {
    return RETCON_F64;
  } else {
    static_assert(std::is_integral_v<T> && sizeof(T) <= 8,
                  "a field is a number, bool, enum or array of them; for another type, specialise "
                  "retcon::FieldShape");
    // Plain char is signed on some platforms only, and the schema must be the same on all.
    constexpr bool is_signed = std::is_signed_v<T> && !std::is_same_v<T, char>;
    return (is_signed ? RETCON_I8 : RETCON_U8) + 2 * std::countr_zero(sizeof(T));
  }
}

struct FieldData {
  std::string name;
  retcon_scalar scalar = 0;
  std::uint32_t offset = 0;
  std::uint32_t count = 0;
  std::uint32_t flags = 0;
  retcon_field_kind kind = RETCON_KIND_NUMBERS;
  double low = 0;
  double high = 0;
  double grid = 0;
  double tolerated = 0;
  double snaps_past = 0;
  std::string changes = {};
};

template <class T>
constexpr double number_of(T value) {
  if constexpr (std::is_enum_v<T>) {
    return static_cast<double>(static_cast<std::underlying_type_t<T>>(value));
  } else {
    return static_cast<double>(value);
  }
}

}  // namespace detail

// One member of the struct `Owner`. Each call returns a changed copy; retcon_field in retcon.h has
// the details.
template <class Owner>
class Field : public detail::FieldData {
 public:
  explicit Field(detail::FieldData data) : detail::FieldData(std::move(data)) {}

  // For inputs that mean "just now", such as a tap: no guess or gap repeats them.
  [[nodiscard]] Field momentary() const { return flagged(RETCON_FIELD_MOMENTARY); }
  // An input that, while it is not zero, says what its player sees: for World::seen_by.
  [[nodiscard]] Field trigger() const { return flagged(RETCON_FIELD_TRIGGER); }

  // A client steps it ahead of the server. That is the default in a type that is predicted.
  [[nodiscard]] Field predicted() const { return flagged(RETCON_FIELD_PREDICTED); }
  // A client sees it as last received, whatever its step writes.
  [[nodiscard]] Field authoritative() const { return flagged(RETCON_FIELD_AUTHORITATIVE); }
  // Authoritative, and never blended. All such fields of all entities change together on a client.
  [[nodiscard]] Field consensus() const { return flagged(RETCON_FIELD_CONSENSUS); }
  [[nodiscard]] Field controller_only() const { return flagged(RETCON_FIELD_CONTROLLER_ONLY); }

  // These two place the entity, for hit tests and Rules::visible_within. Both are smooth and
  // rewindable.
  [[nodiscard]] Field position() const { return flagged(RETCON_FIELD_POSITION); }
  [[nodiscard]] Field orientation() const { return flagged(RETCON_FIELD_ORIENTATION); }
  // A view blends it. Any other field changes in one step.
  [[nodiscard]] Field smooth() const { return flagged(RETCON_FIELD_SMOOTH); }
  // It is how fast the field of that name changes, per second.
  [[nodiscard]] Field rate_of(std::string other) const {
    return with(&Field::changes, std::move(other));
  }
  // A counter: add one to it for each jump, and nothing glides across that.
  [[nodiscard]] Field teleports() const { return flagged(RETCON_FIELD_TELEPORTS); }

  // A hit test sees it as the shooter did. It sees the other fields as they are now.
  [[nodiscard]] Field rewindable() const { return flagged(RETCON_FIELD_REWINDABLE); }
  // A counter, for an entity that respawns in place: a shot at one life cannot touch the next.
  [[nodiscard]] Field life() const { return flagged(RETCON_FIELD_LIFE); }
  // While it is not zero now, the entity blocks shots; or with `evasion` lets them through.
  [[nodiscard]] Field shield() const { return flagged(RETCON_FIELD_SHIELD); }
  [[nodiscard]] Field evasion() const { return flagged(RETCON_FIELD_EVASION); }

  // Of an effect, which is the same effect whatever this holds: for a spark's exact place.
  [[nodiscard]] Field incidental() const { return flagged(RETCON_FIELD_INCIDENTAL); }

  // Numbers or enumerators. A value outside is clamped and reported.
  template <class Low, class High>
  [[nodiscard]] Field range(Low lowest, High highest) const {
    return with(&Field::low, detail::number_of(lowest))
        .with(&Field::high, detail::number_of(highest));
  }
  [[nodiscard]] Field precision(double step) const { return with(&Field::grid, step); }

  [[nodiscard]] Field angle() const { return of_kind(RETCON_KIND_ANGLE); }
  [[nodiscard]] Field quaternion() const { return of_kind(RETCON_KIND_QUATERNION); }
  [[nodiscard]] Field reference() const { return of_kind(RETCON_KIND_REFERENCE); }
  [[nodiscard]] Field text() const { return of_kind(RETCON_KIND_TEXT); }
  [[nodiscard]] Field bytes() const { return of_kind(RETCON_KIND_BYTES); }

  // In place of those in the type's Rules.
  [[nodiscard]] Field tolerance(double size) const { return with(&Field::tolerated, size); }
  [[nodiscard]] Field snap_threshold(double size) const { return with(&Field::snaps_past, size); }

 private:
  template <class T>
  [[nodiscard]] Field with(T detail::FieldData::*member, T value) const {
    Field changed = *this;
    changed.*member = std::move(value);
    return changed;
  }
  [[nodiscard]] Field flagged(std::uint32_t flag) const {
    return with(&Field::flags, flags | flag);
  }
  [[nodiscard]] Field of_kind(retcon_field_kind which) const { return with(&Field::kind, which); }
};

template <class Owner, class Member>
Field<Owner> field(std::string name, Member Owner::*member) {
  using Layout = FieldShape<Member>;
  static_assert(sizeof(Member) == sizeof(typename Layout::Scalar) * Layout::count);
  const Owner probe{};
  const auto offset =
      reinterpret_cast<const char*>(&(probe.*member)) - reinterpret_cast<const char*>(&probe);
  return Field<Owner>({std::move(name), detail::scalar_of<typename Layout::Scalar>(),
                       static_cast<std::uint32_t>(offset),
                       static_cast<std::uint32_t>(Layout::count)});
}

}  // namespace retcon
