// The built-in map.
#pragma once

#include <cstdint>
#include <span>

#include "base/memory.hpp"
#include "geometry/box_tree.hpp"
#include "retcon/collision.h"

namespace retcon::core {

class Scenery {
 public:
  static constexpr std::uint32_t max_shapes = 1U << 24;

  // The shapes are valid. Null if the memory ran out, and then none is kept.
  static Scenery* create(std::span<const retcon_shape> shapes, Memory& memory);
  void destroy();

  // Of shapes that are touched at the same share, the first in the list.
  bool cast(const retcon_shape& moving, Vec3 path, retcon_contact& contact) const;

 private:
  Scenery(const Memory& memory, std::span<const retcon_shape> shapes, const BoxTree& tree)
      : memory_(memory), shapes_(shapes), tree_(tree) {}

  Memory memory_;
  std::span<const retcon_shape> shapes_;
  BoxTree tree_;
};

}  // namespace retcon::core
