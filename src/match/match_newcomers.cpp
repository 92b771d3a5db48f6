// What a peer or a relay does for a machine that comes to a match that is under way.
#include "match/match.hpp"

namespace retcon::core {

void Match::add_welcome(const Channel& channel, const Standing& standing, Packet& packet) const {
  // Up to here a spectator does as well with the inputs from the start.
  const Tick replayable_ticks = std::min<Tick>(20 * config_.tick_rate, config_.backlog_ticks);
  const bool is_late = channel.to_spectator
                           ? !channel.carries_inputs && inputs_.final() > replayable_ticks
                           : channel.owes_welcome;
  // A peer that goes while others play on has nothing to offer, and cannot speak for them.
  const bool has_gone_alone = phase_ > RETCON_PHASE_FINISHED && !config_.relayed() &&
                              !(inputs_.playing() - config_.local_players()).empty();
  if (!is_late || has_gone_alone) return;
  packet.add(Packet::welcome_part);
  packet.standing = standing;
  packet.is_over = phase_ > RETCON_PHASE_RUNNING;
}

bool Match::let_in(Channel& channel, Tick head) {
  if (phase_ != RETCON_PHASE_RUNNING || !channel.carries_inputs) return false;
  const Micros trip_us = std::max(channel.link.rtt_us(), board_.furthest().rtt_us);
  Tick first = head;
  for (const int player : config_.seating.all_players())
    first = std::max(first, inputs_.frontier(player));
  first += std::clamp<Tick>((500 * millisecond + 3 * trip_us) / config_.tick_us, 2,
                            RETCON_MAX_PREDICTION_TICKS);
  if (first >= std::min(config_.end_tick, inputs_.limit())) return false;
  const IdSet players = config_.seating.players_at[channel.machine];
  for (const int player : players) {
    if (!inputs_.can_excuse(player, first)) return false;
  }
  for (const int player : players) inputs_.excuse(player, first);
  channel.is_newcomer = false;
  channel.horizon = never;
  return true;
}

void Match::watch_seat(Channel& channel, bool is_free) const {
  if (channel.is_newcomer && timed_out(channel)) channel.drop(Farewell::dropped);
  channel.vacant = config_.state_transfer && channel.gone && is_free;
}

}  // namespace retcon::core
