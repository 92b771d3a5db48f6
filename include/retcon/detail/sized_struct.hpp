// The C API's structs carry their size, so a caller built against an older header keeps working.
// Nothing in `detail` is public.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>

namespace retcon::detail {

// All zero but for its size.
template <class T>
T sized() {
  T value{};
  value.struct_size = sizeof value;
  return value;
}

// Whether a caller's struct reaches to the end of that member. Give the last of its first release:
// sizeof would refuse older callers once the struct has grown.
template <class T, class Member>
bool reaches(const T* given, Member T::*last) {
  const T probe{};
  const auto* end = reinterpret_cast<const std::byte*>(&(probe.*last) + 1);
  return given->struct_size >= std::size_t(end - reinterpret_cast<const std::byte*>(&probe));
}

// Copies item `index` of a caller's array over `value`, whose other members keep their defaults.
template <class T>
T read_sized(const T* items, std::size_t index = 0, T value = {}) {
  const std::size_t stride = items->struct_size;
  std::memcpy(&value, reinterpret_cast<const std::byte*>(items) + index * stride,
              std::min(stride, sizeof(T)));
  return value;
}

template <class T>
void write_sized(T value, T* items, std::size_t index = 0) {
  value.struct_size = items->struct_size;
  std::memcpy(reinterpret_cast<std::byte*>(items) + index * value.struct_size, &value,
              std::min<std::size_t>(value.struct_size, sizeof(T)));
}

}  // namespace retcon::detail
