#include <cinttypes>

#include "base/message.hpp"
#include "geometry/scenery.hpp"
#include "geometry/shapes.hpp"
#include "retcon/collision.h"

namespace retcon::core {
namespace {

bool is_valid_sweep(const retcon_shape* moving, const retcon_vec3* path) {
  return moving != nullptr && path != nullptr && is_valid(*moving) && is_valid(*path);
}

Message check_scenery(const retcon_shape* shapes, uint32_t count,
                      const retcon_allocator& allocator) {
  if ((allocator.allocate == nullptr) != (allocator.deallocate == nullptr)) {
    return Message("an allocator needs both allocate and deallocate");
  }
  if (shapes == nullptr && count > 0) return Message("the shapes are NULL");
  const Message too_many = check_range("the count of shapes", count, 0, Scenery::max_shapes);
  if (!too_many.empty()) return too_many;
  for (uint32_t i = 0; i < count; ++i) {
    if (const char* fault = fault_of(shapes[i])) return Message("shape %" PRIu32 ": %s", i, fault);
  }
  return {};
}

}  // namespace
}  // namespace retcon::core

bool retcon_shape_cast(const retcon_shape* moving, const retcon_vec3* path,
                       const retcon_shape* target, retcon_contact* contact) {
  using namespace retcon::core;
  retcon_contact unwanted;
  return is_valid_sweep(moving, path) && target != nullptr && is_valid(*target) &&
         cast_shape(*moving, *path, *target, contact != nullptr ? *contact : unwanted);
}

retcon_status retcon_scenery_create(const retcon_shape* shapes, uint32_t count,
                                    const retcon_allocator* allocator, retcon_scenery** scenery,
                                    retcon_error* error) {
  using namespace retcon::core;
  if (scenery == nullptr) {
    return fail(error, RETCON_INVALID_ARGUMENT, Message("the place for the scenery is NULL"));
  }
  *scenery = nullptr;
  const retcon_allocator source = allocator != nullptr ? *allocator : retcon_allocator{};
  if (const Message fault = check_scenery(shapes, count, source); !fault.empty()) {
    return fail(error, RETCON_INVALID_ARGUMENT, fault);
  }
  Memory memory(source);
  *scenery = reinterpret_cast<retcon_scenery*>(Scenery::create({shapes, count}, memory));
  if (*scenery != nullptr) return RETCON_OK;
  return fail(
      error, RETCON_OUT_OF_MEMORY,
      Message("out of memory: the scenery needs %" PRIu64 " bytes", memory.requested_bytes()));
}

void retcon_scenery_destroy(retcon_scenery* scenery) {
  if (scenery != nullptr) reinterpret_cast<retcon::core::Scenery*>(scenery)->destroy();
}

bool retcon_scenery_cast(const retcon_scenery* scenery, const retcon_shape* moving,
                         const retcon_vec3* path, retcon_contact* contact) {
  using namespace retcon::core;
  retcon_contact unwanted;
  return scenery != nullptr && is_valid_sweep(moving, path) &&
         reinterpret_cast<const Scenery*>(scenery)->cast(*moving, *path,
                                                         contact != nullptr ? *contact : unwanted);
}
