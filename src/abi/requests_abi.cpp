#include "abi/handles.hpp"
#include "base/sized_struct.hpp"
#include "retcon/requests.h"

using retcon::core::unwrap;

const char* retcon_reason_text(int32_t reason) {
  switch (reason) {
    case RETCON_REASON_COOLING_DOWN:
      return "it is cooling down";
    case RETCON_REASON_TOO_FREQUENT:
      return "there are too many requests";
    case RETCON_REASON_NO_TARGET:
      return "its target is gone";
    case RETCON_REASON_UNANSWERED:
      return "the step did not answer it";
    case RETCON_REASON_EXPIRED:
      return "it was too late to take effect";
    case RETCON_REASON_ENDED:
      return "the match ended first";
    default:
      return "";
  }
}

retcon_request* retcon_world_request(retcon_world* world, uint32_t index) {
  return world != nullptr ? world->layout->services().docket.at(index) : nullptr;
}

retcon_status retcon_match_request(retcon_match* match, int32_t player, uint32_t type,
                                   const void* data, retcon_entity target, retcon_request_id* id,
                                   retcon_error* error) {
  if (match == nullptr || data == nullptr)
    return retcon::core::invalid(error, "the match or data is NULL");
  return unwrap(match).request(player, type, data, target, id, error);
}

const retcon_answer* retcon_match_next_answer(retcon_match* match) {
  if (match == nullptr) return nullptr;
  return unwrap(match).outbox().next_answer();
}

const retcon_answer* retcon_match_answer(retcon_match* match, retcon_request_id id) {
  if (match == nullptr) return nullptr;
  return unwrap(match).outbox().answer(id);
}

bool retcon_match_readiness(const retcon_match* match, int32_t player, uint32_t type,
                            retcon_readiness* readiness) {
  if (match == nullptr || readiness == nullptr) return false;
  retcon_readiness found{};
  if (!unwrap(match).readiness(player, type, found)) return false;
  retcon::core::write_sized(found, readiness);
  return true;
}
