#include "match/relay.hpp"

#include <utility>

namespace retcon::core {

Relay::Relay(const retcon_game& game, const retcon_options& options, Memory& memory)
    : Match(game, options, memory),
      clients_(memory.take<Client>(board_.channels().size())),
      mailboxes_(memory.take<Note>(clients_.size() * clients_.size())) {}

void Relay::take_over(const InputTable& inputs, const Reign& reign) {
  inputs_.copy(inputs);
  inputs_.cut(reign.tick - config_.start_tick, reign.ends, {});
  inputs_.set_final(inputs_.complete());
  for (const int machine : config_.seating.all_machines()) {
    Channel& channel = *board_.channel_to(machine);
    board_.reseat(channel);
    // Until its first acknowledgements say what it lacks.
    channel.horizon = 0;
    if (!reign.members.has(machine)) channel.drop(Farewell::dropped);
  }
  countdown_.decide(0);
  start();
}

bool Relay::supervise() {
  inputs_.set_final(inputs_.complete());
  bool players_done = true;
  bool all_done = true;
  for (Channel& channel : board_.channels()) {
    const bool never_came =
        phase() == RETCON_PHASE_RUNNING && channel.missing() && now_us() > config_.handover_us();
    if (!channel.to_spectator && (timed_out(channel) || never_came)) drop_player_machine(channel);
    if (!channel.to_spectator) watch_seat(channel, true);
    if (channel.gone || channel.done) continue;
    players_done = players_done && (channel.to_spectator || channel.is_newcomer);
    all_done = all_done && !channel.open();
  }
  if (phase() == RETCON_PHASE_CONNECTING && count_down(true)) start();
  if (players_done) finish();
  // Players stay until then, as a spectator's last comparison is with one of them.
  if (players_done && all_done) declare_done();
  return true;
}

bool Relay::begin_ticks() {
  inputs_.set_final(inputs_.complete());
  return false;
}

void Relay::drop_player_machine(Channel& channel) {
  channel.drop(Farewell::dropped);
  for (const int player : config_.seating.players_at[channel.machine] - inputs_.ended()) {
    const Tick tick = inputs_.frontier(player);
    inputs_.end(player, tick);
    if (!channel.done && !inputs_.track(player).is_in_gap() && tick < config_.end_tick)
      events_.raise_left(player, tick);
  }
}

void Relay::hear(Channel& channel, const Packet& packet) {
  if (!packet.has(Packet::no_inputs_flag)) channel.horizon = never;
  if (packet.has(Packet::plea_part) && channel.is_newcomer && !inputs_.playing().empty())
    let_in(channel, 0);
  if (packet.has(Packet::errand_part) && packet.errand.other < std::ssize(clients_)) {
    clients_[packet.errand.other].errand = packet.errand;
    clients_[packet.errand.other].errand.other = channel.machine;
    board_.channel_to(packet.errand.other)->has_errand = true;
  }
  for (const Note& note : std::span(packet.notes.data(), packet.note_count)) {
    if (note.other >= std::ssize(clients_)) continue;
    mailbox(note.other, channel.machine) = note;
    clients_[note.other].notes_from.add(channel.machine);
  }
}

void Relay::hear_farewell(Channel& channel, Farewell /*farewell*/) { drop_player_machine(channel); }

// News goes out at once, though not much oftener than once a tick however many players bring it.
Micros Relay::send_interval_us(const Channel& channel) const {
  const bool has_news = channel.streams.volume(inputs_) != clients_[channel.machine].volume_sent;
  return has_news ? about_ticks(1) : config_.tick_us;
}

void Relay::compose(Channel& channel, Packet& packet, bool report_due) {
  Client& client = clients_[channel.machine];
  client.volume_sent = channel.streams.volume(inputs_);
  for (const int from : client.notes_from) {
    const Note& waiting = mailbox(channel.machine, from);
    if (!packet.has_room_for_note(waiting.claim.disputed)) continue;
    Note& note = packet.add_note(waiting.claim.disputed);
    note = waiting;
    note.other = from;
    // A leaver cannot repeat its word of a desync, so the relay does for a while.
    const Channel& author = *board_.channel_to(from);
    const bool repeats = author.gone && note.claim.disputed && author.silence_us(now_us()) < second;
    if (!repeats) client.notes_from.remove(from);
  }
  if (config_.state_transfer)
    add_welcome(channel, {config_.seating.machines_of(inputs_.ended())}, packet);
  if (packet.has_room_for_errand() && std::exchange(channel.has_errand, false)) {
    packet.add(Packet::errand_part);
    packet.errand = client.errand;
  }

  if (!report_due || channel.to_spectator) return;
  packet.add(Packet::distance_part);
  packet.distance = board_.furthest(&channel);
}

}  // namespace retcon::core
