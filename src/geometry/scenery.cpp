#include "geometry/scenery.hpp"

#include <new>

#include "geometry/shapes.hpp"

namespace retcon::core {

Scenery* Scenery::create(std::span<const retcon_shape> shapes, Memory& memory) {
  const auto count = static_cast<std::uint32_t>(shapes.size());
  void* place = memory.take_bytes(sizeof(Scenery));
  const std::span<retcon_shape> copies = memory.take<retcon_shape>(count);
  BoxTree tree(count, memory);
  if (memory.failed()) {
    memory.release_all();
    return nullptr;
  }
  for (std::uint32_t i = 0; i < count; ++i) {
    const retcon_shape& shape = copies[i] = shapes[i];
    // A cast rounds in proportion to the shape's size, even beside the origin.
    const double slack = 1e-12 * reach_of(shape);
    const Vec3 reach = half_extent_of(shape) + Vec3{slack, slack, slack};
    tree.add(i, shape.centre - reach, shape.centre + reach);
  }
  tree.build();
  return new (place) Scenery(memory, copies, tree);
}

void Scenery::destroy() {
  Memory memory = memory_;  // this object is in one of its blocks
  memory.release_all();
}

bool Scenery::cast(const retcon_shape& moving, Vec3 path, retcon_contact& contact) const {
  std::uint32_t first = max_shapes;
  double share = 1;
  tree_.sweep(moving.centre, path, half_extent_of(moving), [&](std::uint32_t index) {
    retcon_contact found;
    if (cast_shape(moving, path, shapes_[index], found) &&
        (found.share < share || (found.share == share && index < first))) {
      first = index;
      share = found.share;
      contact = found;
    }
    return share;
  });
  return first != max_shapes;
}

}  // namespace retcon::core
