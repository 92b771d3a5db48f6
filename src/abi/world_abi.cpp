#include "retcon/retcon.h"
#include "timeline/world.hpp"

// A relay has no world, so each of these takes NULL as an empty one.

retcon_entities retcon_world_entities(const retcon_world* world, uint32_t type) {
  return world != nullptr ? world->entities(type) : retcon_entities{};
}

int32_t retcon_world_find(const retcon_world* world, uint32_t type, retcon_entity entity) {
  return world != nullptr ? world->find(type, entity) : -1;
}

int32_t retcon_world_spawn(retcon_world* world, uint32_t type, int32_t controller) {
  return world != nullptr ? world->spawn(type, controller) : -1;
}

bool retcon_world_set_controller(retcon_world* world, retcon_entity entity, int32_t controller,
                                 bool delegated) {
  return world != nullptr && world->set_controller(entity, controller, delegated);
}

bool retcon_world_despawn(retcon_world* world, retcon_entity entity) {
  return world != nullptr && world->despawn(entity);
}
