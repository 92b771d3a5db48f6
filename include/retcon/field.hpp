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
};

}  // namespace detail

// One member of the struct `Owner`.
template <class Owner>
struct Field : detail::FieldData {
  // For inputs that mean "just now", such as a tap: no guess or gap repeats them.
  [[nodiscard]] Field momentary() const {
    Field marked = *this;
    marked.flags |= RETCON_FIELD_MOMENTARY;
    return marked;
  }
};

template <class Owner, class Member>
Field<Owner> field(std::string name, Member Owner::*member) {
  using Shape = FieldShape<Member>;
  static_assert(sizeof(Member) == sizeof(typename Shape::Scalar) * Shape::count);
  const Owner probe{};
  const auto offset =
      reinterpret_cast<const char*>(&(probe.*member)) - reinterpret_cast<const char*>(&probe);
  return {{std::move(name), detail::scalar_of<typename Shape::Scalar>(),
           static_cast<std::uint32_t>(offset), static_cast<std::uint32_t>(Shape::count), 0}};
}

}  // namespace retcon
