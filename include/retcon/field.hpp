// Declares one member of an input, an entity, an effect or a request.
#pragma once

#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>
#include <utility>

#include "retcon/retcon.h"

namespace retcon {

// Says that a member of type T is `count` values of `Scalar` in a row. It knows arrays, and structs
// of just `x`, `y` and perhaps `z` and `w`, in that order. Specialise it for any other type.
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

namespace detail {

template <class Member, class X>
constexpr bool is_axis(std::size_t index, std::size_t offset) {
  return std::same_as<Member, X> && offset == index * sizeof(X);
}

// How many of x, y, z and w make up the whole of T; 0 unless they do.
template <class T>
constexpr std::size_t axes_of() {
  using X = decltype(T::x);
  if (offsetof(T, x) != 0 || !is_axis<decltype(T::y), X>(1, offsetof(T, y))) return 0;
  std::size_t axes = 2;
  if constexpr (requires { T::z; }) axes += is_axis<decltype(T::z), X>(2, offsetof(T, z)) ? 1 : 0;
  if constexpr (requires { T::w; })
    axes += is_axis<decltype(T::w), X>(3, offsetof(T, w)) && axes == 3 ? 1 : 0;
  return sizeof(T) == axes * sizeof(X) ? axes : 0;
}

template <class T>
concept HasAxes = std::is_standard_layout_v<T> &&
    std::is_member_object_pointer_v<decltype(&T::x)> &&
    std::is_member_object_pointer_v<decltype(&T::y)> &&(axes_of<T>() > 0);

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
  double precision = 0;
  double tolerance = 0;
  double snap_threshold = 0;
  std::string rate_of = {};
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

template <detail::HasAxes T>
struct FieldShape<T> : FieldShape<std::array<decltype(T::x), detail::axes_of<T>()>> {};

template <class Input>
class Game;

// One member of the struct `Owner`. Each call returns a changed copy; retcon_field in game.h has
// the details.
template <class Owner>
class Field {
 public:
  explicit Field(detail::FieldData data) : data_(std::move(data)) {}

  // For inputs that mean "just now", such as a tap: no guess or gap repeats them.
  [[nodiscard]] Field momentary() const { return flagged(RETCON_FIELD_MOMENTARY); }
  // An input that, while it is not zero, says what its player sees: for World::seen_by. Make it
  // momentary too, unless it is held.
  [[nodiscard]] Field trigger() const { return flagged(RETCON_FIELD_TRIGGER); }

  // A client steps it ahead of the server. That is the default in a type that is predicted.
  [[nodiscard]] Field predicted() const { return flagged(RETCON_FIELD_PREDICTED); }
  // A client sees it as last received, whatever its step writes.
  [[nodiscard]] Field authoritative() const { return flagged(RETCON_FIELD_AUTHORITATIVE); }
  // Authoritative, and never blended. All such fields of all entities change together on a client.
  [[nodiscard]] Field consensus() const { return flagged(RETCON_FIELD_CONSENSUS); }
  // Never sent to another client, where it reads as zero.
  [[nodiscard]] Field controller_only() const { return flagged(RETCON_FIELD_CONTROLLER_ONLY); }

  // Places the entity, for hit tests and Rules::visible_within. It is smooth and rewindable.
  [[nodiscard]] Field position() const { return flagged(RETCON_FIELD_POSITION); }
  // A quaternion or an angle that turns the entity. It is smooth and rewindable.
  [[nodiscard]] Field orientation() const { return flagged(RETCON_FIELD_ORIENTATION); }
  // A view blends it. Any other field changes in one step.
  [[nodiscard]] Field smooth() const { return flagged(RETCON_FIELD_SMOOTH); }
  // It is how fast the field of that name changes, per second.
  [[nodiscard]] Field rate_of(std::string other) const {
    return with(&Data::rate_of, std::move(other));
  }
  // A counter: add one to it for each jump, and nothing glides across that.
  [[nodiscard]] Field teleports() const { return flagged(RETCON_FIELD_TELEPORTS); }

  // A hit test sees it as the shooter did. It sees the other fields as they are now.
  [[nodiscard]] Field rewindable() const { return flagged(RETCON_FIELD_REWINDABLE); }
  // A counter, for an entity that respawns in place: a shot at one life cannot touch the next.
  [[nodiscard]] Field life() const { return flagged(RETCON_FIELD_LIFE); }
  // While it is not zero now, the entity blocks shots.
  [[nodiscard]] Field shield() const { return flagged(RETCON_FIELD_SHIELD); }
  // While it is not zero now, shots pass through the entity.
  [[nodiscard]] Field evasion() const { return flagged(RETCON_FIELD_EVASION); }

  // Of an effect, which is the same effect whatever this holds: for a spark's exact place.
  [[nodiscard]] Field incidental() const { return flagged(RETCON_FIELD_INCIDENTAL); }

  // Numbers or enumerators. A value outside is clamped and reported.
  template <class Low, class High>
  [[nodiscard]] Field range(Low lowest, High highest) const {
    return with(&Data::low, detail::number_of(lowest))
        .with(&Data::high, detail::number_of(highest));
  }
  // Rounds a float to this grid after each step. For an angle or a quaternion, it is the largest
  // error in radians.
  [[nodiscard]] Field precision(double step) const { return with(&Data::precision, step); }
  // For the floats of a stick: from -1 to 1, in a byte each.
  [[nodiscard]] Field axis() const { return range(-1, 1).precision(1.0 / 127); }

  // Floats in radians, kept within +-pi.
  [[nodiscard]] Field angle() const { return of_kind(RETCON_KIND_ANGLE); }
  // Four floats x, y, z, w, kept at unit length.
  [[nodiscard]] Field quaternion() const { return of_kind(RETCON_KIND_QUATERNION); }
  // An EntityId.
  [[nodiscard]] Field reference() const { return of_kind(RETCON_KIND_REFERENCE); }
  // An array of chars up to a zero, which the last always is.
  [[nodiscard]] Field text() const { return of_kind(RETCON_KIND_TEXT); }
  // An array of bytes that are no numbers.
  [[nodiscard]] Field bytes() const { return of_kind(RETCON_KIND_BYTES); }

  // In place of those in the type's Rules.
  [[nodiscard]] Field tolerance(double size) const { return with(&Data::tolerance, size); }
  [[nodiscard]] Field snap_threshold(double size) const {
    return with(&Data::snap_threshold, size);
  }

 private:
  template <class Input>
  friend class Game;
  using Data = detail::FieldData;

  template <class T>
  [[nodiscard]] Field with(T Data::*member, T value) const {
    Field changed = *this;
    changed.data_.*member = std::move(value);
    return changed;
  }
  [[nodiscard]] Field flagged(std::uint32_t flag) const {
    return with(&Data::flags, data_.flags | flag);
  }
  [[nodiscard]] Field of_kind(retcon_field_kind which) const { return with(&Data::kind, which); }

  Data data_;
};

// Declares a member, under the name that errors and desyncs give it.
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
