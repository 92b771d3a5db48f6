#include "match/peer.hpp"

namespace retcon::core {

bool Peer::supervise() {
  if (is_joining()) return supervise_joining();
  roster_.update(hearing(), now_us());
  close_gone_channels();
  roster_.settle(inputs_);
  for (const int machine : roster_.gone())
    watch_seat(*board_.channel_to(machine), roster_.settled().has(machine));
  const bool leads = (config_.seating.all_machines() - roster_.gone()).lowest() == config_.self;
  return supervise_play(leads) && roster_.calm();
}

retcon_status Peer::kick(Machine machine, retcon_error* error) {
  Channel* channel = board_.channel_to(machine);
  if (channel == nullptr) {
    return fail(error, RETCON_INVALID_ARGUMENT,
                Message("there is no link to %s", name_of(machine).c_str()));
  }
  if (is_joining())
    return fail(error, RETCON_OUT_OF_ORDER, Message("this machine has yet to join the match"));
  // One that is out itself has no say in who plays on, but may still send its spectators away.
  if (channel->gone || (departed() && !channel->to_spectator)) return RETCON_OK;
  // The farewell leaves with the next update, which may be the game's last.
  channel->sent_us = -never;
  if (channel->to_spectator && channel->open()) {
    drop_spectator(*channel, "was kicked");
  } else if (channel->to_spectator || channel->is_newcomer) {
    channel->drop(Farewell::dropped);
  } else {
    expel(*channel);
  }
  supervise_soon();
  return RETCON_OK;
}

// A peer that was only dropped would drop this one in turn, and might tell the rest first.
void Peer::expel(Channel& channel) {
  roster_.expel(channel.machine);
  channel.drop(Farewell::expelled);
  if (roster_.gone() != config_.seating.all_machines() - IdSet::of(config_.self)) return;
  // There is no rest, so those that have yet to be told may play on without this machine.
  for (Channel& other : board_.channels()) {
    if (other.sent_us == -never) other.farewell = Farewell::dropped;
  }
}

Roster::Hearing Peer::hearing() const {
  Roster::Hearing hearing;
  for (const Channel& channel : board_.channels()) {
    if (channel.to_spectator || channel.is_newcomer) continue;
    if (!channel.handshake.connected()) {
      hearing.unmet.add(channel.machine);
      continue;
    }
    const Micros silence_us = channel.silence_us(now_us());
    if (silence_us <= roster_.clear_us()) hearing.clear.add(channel.machine);
    if (gathering()) continue;
    if (silence_us > config_.timeout_us / 2) hearing.fading.add(channel.machine);
    if (silence_us > config_.timeout_us) hearing.silent.add(channel.machine);
    if (silence_us > 2 * config_.timeout_us) hearing.hopeless.add(channel.machine);
  }
  return hearing;
}

// The roster's reports promise that nothing more is taken from a gone machine.
void Peer::close_gone_channels() {
  for (const int machine : roster_.gone()) {
    Channel& channel = *board_.channel_to(machine);
    if (channel.is_newcomer) continue;
    channel.drop(roster_.expelled().has(machine) ? Farewell::expelled : Farewell::dropped);
  }
}

void Peer::hear(Channel& channel, const Packet& packet) {
  Player::hear(channel, packet);
  if (is_joining()) {
    if (packet.has(Packet::roster_part) && packet.has(Packet::welcome_part)) retreat();
    return;
  }
  if (channel.is_newcomer) {
    if (packet.has(Packet::plea_part)) hear_plea(channel, packet.standing);
    return;
  }
  if (!packet.has(Packet::roster_part)) return roster_.hear_nothing(channel.machine);
  roster_.hear(channel.machine, packet.roster);
  close_gone_channels();
  supervise_soon();
}

void Peer::hear_farewell(Channel& channel, Farewell farewell) {
  if (is_joining() || channel.is_newcomer) return;
  if (farewell != Farewell::expelled) return roster_.drop(channel.machine);
  finish_or_drop(
      Message("the others have dropped this machine, as it was kicked, or it and a peer with a "
              "lower id could not hear each other"));
}

void Peer::compose(Channel& channel, Packet& packet, bool report_due) {
  // Latecomers, pleas and errands all need state transfer.
  if (config_.state_transfer || channel.to_spectator || !roster_.calm()) [[unlikely]]
    return compose_all(channel, packet, report_due);
  offer_notes(channel, packet, report_due);
}

void Peer::compose_all(Channel& channel, Packet& packet, bool report_due) {
  if (config_.state_transfer && !is_joining()) add_welcome(channel, roster_.standing(), packet);
  if (channel.to_spectator || channel.is_newcomer) {
    channel.horizon = std::max(channel.horizon, final_everywhere());
  } else if (roster_.owes_report(channel.machine) && !is_joining()) {
    packet.add(Packet::roster_part);
    roster_.compose(inputs_, packet.roster);
    for (const int player : config_.seating.players_of(roster_.gone())) {
      packet.forward_from[player] = roster_.first_lacking(channel.machine, player, inputs_);
    }
  }
  Player::compose(channel, packet, report_due);
}

std::optional<Standing> Peer::calm_standing() const {
  if (is_joining() || !roster_.calm()) return {};
  for (const int player : inputs_.playing()) {
    if (inputs_.track(player).is_in_gap()) return {};
  }
  return roster_.standing();
}

void Peer::hear_plea(Channel& channel, const Standing& standing) {
  if (timeline_.at_end() || calm_standing() != standing || !let_in(channel, timeline_.head()))
    return;
  roster_.admit(channel.machine);
  supervise_soon();
}

void Peer::hear_seated(const Standing& standing) {
  roster_.adopt(standing);
  for (const int machine : standing.gone) board_.channel_to(machine)->expect_newcomer(0);
}

}  // namespace retcon::core
