#pragma once

#include <hwy/cache_control.h>

#include <cstddef>

namespace retcon::core {

// For memory that will soon be used, and has likely left the caches.
inline void prefetch(const void* address) { hwy::Prefetch(static_cast<const char*>(address)); }
inline void prefetch(const void* start, std::size_t bytes) {
  constexpr std::size_t line_bytes = 64;
  for (std::size_t at = 0; at < bytes; at += line_bytes)
    prefetch(static_cast<const char*>(start) + at);
}

}  // namespace retcon::core
