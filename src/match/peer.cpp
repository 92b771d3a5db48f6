#include "match/peer.hpp"

namespace retcon::core {

bool Peer::supervise() {
  roster_.update(hearing(), now_us());
  close_gone_channels();
  roster_.settle(inputs_);
  const bool leads = (config_.seating.all_machines() - roster_.gone()).lowest() == config_.self;
  return supervise_play(leads) && roster_.calm();
}

Roster::Hearing Peer::hearing() const {
  Roster::Hearing hearing;
  for (const Channel& channel : board_.channels()) {
    if (channel.to_spectator) continue;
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
    board_.channel_to(machine)->drop(roster_.expelled().has(machine) ? Farewell::expelled
                                                                     : Farewell::dropped);
  }
}

void Peer::hear(Channel& channel, const Packet& packet) {
  Player::hear(channel, packet);
  if (!packet.has(Packet::roster_part)) return roster_.hear_nothing(channel.machine);
  roster_.hear(channel.machine, packet.roster);
  close_gone_channels();
  supervise_soon();
}

void Peer::hear_farewell(Channel& channel, Farewell farewell) {
  if (farewell != Farewell::expelled) return roster_.drop(channel.machine);
  finish_or_drop(
      Message("the others have dropped this machine, as it and a peer with a lower id "
              "could not hear each other"));
}

void Peer::compose(Channel& channel, Packet& packet, bool report_due) {
  if (channel.to_spectator) {
    channel.horizon = final_everywhere();
  } else if (roster_.owes_report(channel.machine)) {
    packet.add(Packet::roster_part);
    roster_.compose(inputs_, packet.roster);
    for (const int player : config_.seating.players_of(roster_.gone())) {
      packet.forward_from[player] = roster_.first_lacking(channel.machine, player, inputs_);
    }
  }
  Player::compose(channel, packet, report_due);
}

// A tick that is final here alone could still be undone, if this machine died with it.
Tick Peer::final_everywhere() const {
  Tick tick = timeline_.final();
  for (const int machine : auditors())
    tick = std::min(tick, partners_[machine].audit.their_final());
  return tick;
}

}  // namespace retcon::core
