// Makes the member, and any server or relay beside it, look like one match to the game.
#include <utility>

#include "migrate/succession.hpp"

namespace retcon::core {

retcon_status Succession::update(Micros host_us, retcon_error* error) {
  if (busy_)
    return fail(error, RETCON_OUT_OF_ORDER, Message("a callback cannot update its own match"));
  if (member_.is_updating()) return member_.update(host_us, error);
  if (!std::exchange(clock_started_, true)) clock_.start(host_us);
  clock_.advance(host_us_ = host_us);
  busy_ = true;
  supervise();
  plan_letters();
  // A relay's turn comes once it has the member's newest inputs.
  owes_relay_update_ = hosts() && !config().served;
  if (hosts() && config().served) standby_->update(host_us, nullptr);
  pass_on_events();
  const retcon_status status = member_.update(host_us, error);
  busy_ = false;
  return status;
}

// Those that only a host has. The member has its own of the rest.
void Succession::pass_on_events() {
  while (const retcon_event* event = hosts() ? standby_->next_event() : nullptr) {
    if (event->machine >= 0 && event->machine != self_) member_.events_.pass_on(*event);
  }
}

Micros Succession::next_update_us() const {
  // The clock of a match that has closed stands still.
  const bool is_hosting = hosts() && standby_->active();
  Micros next_us = is_hosting && !member_.active() ? never : member_.next_update_us();
  if (is_hosting) next_us = std::min(next_us, standby_->next_update_us());
  if (letters_us_ == never) return next_us;
  return std::min(next_us, clock_.host_time_us(std::max(letters_us_, now_us())));
}

void Succession::leave() {
  member_.leave();
  if (hosts()) standby_->leave();
}

void Succession::call_off(const char* cause) {
  member_.call_off(cause);
  if (hosts()) standby_->call_off(cause);
}

retcon_phase Succession::phase() const {
  const bool is_between_servers = member_.is_resumed_ && member_.phase() == RETCON_PHASE_CONNECTING;
  return is_between_servers ? RETCON_PHASE_RUNNING : member_.phase();
}

retcon_stats Succession::stats() const {
  retcon_stats stats = member_.stats();
  using Stats = retcon_stats;
  for (const auto count :
       {&Stats::rollbacks, &Stats::replayed_ticks, &Stats::stalled_ticks, &Stats::ignored_inputs,
        &Stats::lost_events, &Stats::corrections, &Stats::lost_receipts, &Stats::lost_effects})
    stats.*count += earlier_.*count;
  stats.deepest_rollback_ticks =
      std::max(stats.deepest_rollback_ticks, earlier_.deepest_rollback_ticks);
  stats.memory_bytes += static_cast<std::int64_t>(memory_.requested_bytes());
  // What the heir sends itself is no traffic.
  stats.sent_bytes = counts_.sent_bytes;
  stats.sent_packets = counts_.sent_packets;
  stats.largest_packet_bytes = counts_.largest_packet_bytes;
  stats.received_bytes = counts_.received_bytes;
  stats.received_packets = counts_.received_packets;
  stats.invalid_packets = counts_.invalid_packets;
  stats.repeated_packets = counts_.repeated_packets;
  if (!hosts()) return stats;
  const retcon_stats hosted = standby_->stats();
  for (const auto count : {&Stats::late_inputs, &Stats::rejected_inputs, &Stats::limited_packets,
                           &Stats::sent_blocks, &Stats::encoded_blocks, &Stats::refused_shots,
                           &Stats::withheld_effects, &Stats::limited_requests})
    stats.*count = hosted.*count;
  return stats;
}

const retcon_message* Succession::next_message() {
  const retcon_message* message = member_.next_message();
  return message != nullptr || !hosts() ? message : standby_->next_message();
}

// A server has every shooter's, and so those of the member too.
const retcon_receipt* Succession::next_receipt() {
  if (!hosts() || !config().served || stage_ != Stage::following) return member_.next_receipt();
  while (member_.next_receipt() != nullptr) continue;
  return standby_->next_receipt();
}

}  // namespace retcon::core
