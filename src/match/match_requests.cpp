// The calls by which a game makes requests and follows them.
#include "match/match.hpp"

namespace retcon::core {

retcon_status Match::request(int player, std::uint32_t type, const void* data, retcon_entity target,
                             retcon_request_id* id, retcon_error* error) {
  if (type >= schema_.requests().size())
    return fail(error, RETCON_INVALID_ARGUMENT,
                Message("the game has declared no such request type"));
  if (local_.track_of(player) < 0) return refuse_remote(player, error);
  const bool is_between_servers =
      config_.served && (awaits_host() || (is_resumed_ && phase_ == RETCON_PHASE_CONNECTING));
  if (is_between_servers && !is_leaving())
    return fail(error, RETCON_OUT_OF_ORDER, Message("a request must wait for the new host"));
  if (phase_ != RETCON_PHASE_RUNNING || is_leaving()) {
    return fail(error, RETCON_OUT_OF_ORDER,
                Message("a request needs a running match, and this one %s",
                        phase_ == RETCON_PHASE_CONNECTING ? "has not begun" : "is over"));
  }
  if (outbox_.full()) {
    return fail(error, RETCON_BUFFER_FULL,
                Message("%d requests are open, or their answers have not been taken",
                        RETCON_MAX_OPEN_REQUESTS));
  }
  Petition petition{.target = target, .type = type, .player = player};
  const Schema::Request& described = schema_.requests()[type];
  for (const Schema::Field& field : described.fields) {
    field.copy(static_cast<const std::byte*>(data), petition.value.data());
    // Clamped, it would ask for something else.
    if (const std::optional<double> fault = field.codec.settle(petition.value.data())) {
      return fail(error, RETCON_INVALID_ARGUMENT,
                  Message("field '%s' of request '%s' is out of its range, with %g", field.name,
                          described.name, *fault));
    }
  }
  const retcon_request_id made = outbox_.add(petition, inputs_.complete(), now_us());
  if (id != nullptr) *id = made;
  return RETCON_OK;
}

bool Match::readiness(int player, std::uint32_t type, retcon_readiness& readiness) const {
  const int track = local_.track_of(player);
  if (track < 0 || type >= schema_.requests().size()) return false;
  // A request made now would go with the next input.
  const Tick wait_ticks = std::max<Tick>(0, outbox_.ready(player, type) - inputs_.frontier(track));
  readiness = {0, outbox_.pending(player, type),
               1000.0 * static_cast<double>(wait_ticks) / config_.tick_rate};
  return true;
}

void Match::attach(Counter& counter) {
  if (schema_.requests().empty()) return;
  counter_ = &counter;
  local_.carry(counter);
}

void Match::end_final_requests() {
  if (!config_.served) outbox_.end_decided(inputs_.final());
  outbox_.end_overdue(head().tick, now_us());
}

}  // namespace retcon::core
