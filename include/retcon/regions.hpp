// How a region's changes are found and reserved for. regions.h describes each member.
#pragma once

#include <cstddef>
#include <cstdint>

#include "retcon/regions.h"

namespace retcon {

enum class Region : std::uint32_t {
  portable = 0,                // equal states have equal bytes on every machine
  local = RETCON_REGION_LOCAL  // it holds pointers or padding, so Game::hash stands for it
};

// What a game tells one region's changes to. It must outlive the match, and lie outside the region.
class Changes {
 public:
  Changes() = default;
  Changes(const Changes&) = delete;
  Changes& operator=(const Changes&) = delete;

  void tell(const void* data, std::size_t size) { retcon_changes_tell(&raw_, data, size); }

  // Tells of that object, and returns it to be written.
  template <class T>
  T& edit(T& object) {
    tell(&object, sizeof object);
    return object;
  }

  [[nodiscard]] retcon_changes* handle() { return &raw_; }

 private:
  retcon_changes raw_{};
};

struct RegionRules {
  Changes* changes = nullptr;             // null: Retcon compares the whole region after each step
  std::size_t change_bytes_per_tick = 0;  // 0: all of it
};

}  // namespace retcon
