#include "requests/docket.hpp"

namespace retcon::core {

// A client's step may be given all that it keeps of its own, and all that were referred to it.
Docket::Docket(const Schema& schema, int players, Memory& memory)
    : schema_(schema),
      items_(memory.take<Item>(
          schema.requests().empty() ? 0 : players + 3 * RETCON_MAX_OPEN_REQUESTS)) {}

// Counted in ticks times the rate, so that it is exact.
std::optional<Decision> Docket::check_rate(const World& world, const Petition& petition) const {
  const std::int64_t rate = schema_.requests_per_second();
  const std::int64_t cost = schema_.tick_rate();
  const std::int64_t now = world.tick * rate;
  std::int64_t& paid_until = world.desk(petition.player).back();
  const std::int64_t lacking = paid_until - now - (rate - 1) * cost;
  if (lacking > 0)
    return Decision::rejected(RETCON_REASON_TOO_FREQUENT, world.tick, (lacking + rate - 1) / rate);
  paid_until = std::max(paid_until, now) + cost;
  return {};
}

std::optional<Decision> Docket::check(const World& world, const Petition& petition) {
  const Tick ready = world.desk(petition.player)[petition.type];
  if (ready > world.tick)
    return Decision::rejected(RETCON_REASON_COOLING_DOWN, world.tick, ready - world.tick);
  if (petition.target != 0 && world.find(type_of(petition.target), petition.target) < 0)
    return Decision::rejected(RETCON_REASON_NO_TARGET, world.tick);
  return {};
}

void Docket::add(const Petition& petition, std::int64_t tag) {
  Item& item = items_[count_++];
  item = {
      petition,
      tag,
      {petition.id(), petition.type, petition.player, petition.target, item.petition.value.data(),
       RETCON_OUTCOME_PENDING, 0, schema_.requests()[petition.type].cooldown_ms, 0}};
}

Decision Docket::decide(const World& world, const Item& item) const {
  const retcon_request& request = item.request;
  if (request.outcome == RETCON_OUTCOME_REJECTED)
    return Decision::rejected(std::max(request.reason, 0), world.tick,
                              schema_.ticks_covering(request.retry_ms));
  if (request.outcome != RETCON_OUTCOME_ACCEPTED)
    return Decision::rejected(RETCON_REASON_UNANSWERED, world.tick);
  const Decision decision{RETCON_OUTCOME_ACCEPTED, 0, world.tick,
                          schema_.ticks_covering(request.cooldown_ms)};
  const std::span ready = world.desk(item.petition.player);
  if (!ready.empty()) ready[item.petition.type] = decision.ready();
  return decision;
}

}  // namespace retcon::core
