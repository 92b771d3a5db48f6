// Finds a declared type by its struct. Nothing in `detail` is public.
#pragma once

#include <cstdint>
#include <span>
#include <type_traits>
#include <vector>

namespace retcon::detail {

using TypeKey = const void*;

// Its address tells types apart without RTTI. Not const, so that no linker merges two of them.
template <class T>
inline char type_anchor = 0;

template <class T>
constexpr TypeKey type_key = &type_anchor<std::remove_const_t<T>>;

// In the order in which they were declared.
struct TypeKeys {
  std::vector<TypeKey> entities;
  std::vector<TypeKey> effects;
  std::vector<TypeKey> requests;
};

// The struct of an effect or a request.
struct Payload {
  template <class T>
  [[nodiscard]] const T* as() const {
    return key == type_key<T> ? static_cast<const T*>(data) : nullptr;
  }

  TypeKey key = nullptr;
  const void* data = nullptr;
};

inline Payload payload_of(const std::vector<TypeKey>& keys, std::uint32_t type, const void* data) {
  return {type < keys.size() ? keys[type] : nullptr, data};
}

// Past the end, if T is not among them.
template <class T>
std::uint32_t index_of(std::span<const TypeKey> types) {
  std::uint32_t index = 0;
  while (index < types.size() && types[index] != type_key<T>) ++index;
  return index;
}

}  // namespace retcon::detail
