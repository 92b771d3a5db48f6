#include "match/spectator.hpp"

#include <utility>

namespace retcon::core {
namespace {

// A peer releases inputs in batches of about eight ticks, so a spectator keeps some in hand.
constexpr Tick cushion_ticks = 16;
// How long to wait for the lowest machine, so that all spectators follow the same one.
constexpr Micros source_patience_us = 300 * millisecond;

}  // namespace

bool Spectator::supervise() {
  for (Channel& channel : board_.channels()) {
    if (!timed_out(channel)) continue;
    lose_host(Message("the relay has fallen silent"));
    channel.drop(Farewell::dropped);
  }
  if (awaits_host()) return false;
  if (is_fetching_) {
    supervise_fetching();
    return false;
  }
  if (config_.state_transfer && !config_.relayed()) greet_returned();
  if (source_ == nullptr || source_->gone) choose_source();

  const bool is_dry = source_ != nullptr && (source_->gone || inputs_.playing().empty());
  if (inputs_.complete() > 0) first_input_us_ = std::min(first_input_us_, now_us());
  const Tick first_cushion = config_.host_migration ? cushion_ticks : cushion_ticks / 2;
  if (phase() == RETCON_PHASE_CONNECTING &&
      now_us() - first_input_us_ >= first_cushion * config_.tick_us) {
    start_ticks();
  }
  const bool calm = supervise_audits();
  if (is_dry && (timeline_.over() || timeline_.final() == inputs_.complete())) {
    finish_or_drop(Message("no machine is left to send this spectator the match"));
  }
  for (const int machine : auditors()) {
    if (partners_[machine].audit.we_play_past(hashes())) {
      depart(RETCON_PHASE_DROPPED, Message("the match has ended, but not here, after a desync"));
    }
  }
  return calm && !is_dry;
}

void Spectator::hear(Channel& channel, const Packet& packet) {
  if (packet.has(Packet::welcome_part) && transfer() != nullptr && inputs_.complete() == 0 &&
      phase() == RETCON_PHASE_CONNECTING) {
    if (packet.is_over) return depart(RETCON_PHASE_DROPPED, Message("the match is over"));
    // The one that it chose may itself be joining, and have no inputs from the start.
    if (source_ != nullptr) std::exchange(source_, nullptr)->carries_inputs = false;
    is_fetching_ = true;
    donors_ = config_.relayed() ? config_.seating.all_machines() - packet.standing.gone
                                : donors_ | IdSet::of(channel.machine);
  }
  Stepper::hear(channel, packet);
}

void Spectator::supervise_fetching() {
  for (const Channel& channel : board_.channels()) {
    if (channel.gone) donors_ = config_.relayed() ? IdSet{} : donors_ - IdSet::of(channel.machine);
  }
  const Machine donor = transfer()->donor();
  if (transfer()->has_arrived()) {
    if (phase() == RETCON_PHASE_CONNECTING) start_ticks();
    load_soon();
  } else if (donors_.empty()) {
    depart(RETCON_PHASE_DROPPED, Message("no machine is left to send this spectator the match"));
  } else if (donor == RETCON_NO_MACHINE || !donors_.has(donor) || is_transfer_stuck()) {
    call_for_state(donors_.lowest());
  }
}

// A peer that has come back is another process, which may be the last one left to watch.
void Spectator::greet_returned() {
  for (Channel& channel : board_.channels()) {
    const InputTrack& track = inputs_.track(config_.seating.players_at[channel.machine].lowest());
    Tick& greeted = returns_[channel.machine];
    if (!channel.gone || &channel == source_ || track.ended() || track.last_return() <= greeted)
      continue;
    greeted = track.last_return();
    board_.reseat(channel);
    partners_[channel.machine].reopen();
    partners_[channel.machine].revision = 0;
  }
}

void Spectator::choose_source() {
  const IdSet ended = config_.seating.machines_of(inputs_.ended());
  bool passed_over = false;
  for (Channel& channel : board_.channels()) {
    if (channel.handshake.connected()) first_contact_us_ = std::min(first_contact_us_, now_us());
    // A peer that the match went on without is playing another match.
    const bool is_apart = channel.machine != RETCON_SERVER && ended.has(channel.machine);
    // The first source may be one that has gone already, which ends the wait for any.
    if (channel.gone && source_ == nullptr) source_ = &channel;
    // Its first packet says whether the inputs from the start will do.
    const bool is_unheard = config_.state_transfer && !channel.handshake.complete();
    if (!channel.open() || is_apart || is_unheard) {
      passed_over = passed_over || !channel.handshake.connected() || is_unheard;
      continue;
    }
    if (source_ == nullptr && passed_over && now_us() - first_contact_us_ < source_patience_us)
      return;
    source_ = &channel;
    channel.carries_inputs = true;
    return;
  }
}

bool Spectator::begin_ticks() {
  const Tick in_hand = inputs_.complete() - timeline_.head();
  if (in_hand > 2 * cushion_ticks + config_.tick_rate / 4) catching_up_ = true;
  if (in_hand <= cushion_ticks) catching_up_ = false;
  tick_clock_.begin_update(now_us(), catching_up_ ? 1 - catch_up_speed : 0);
  timeline_.begin_update();
  return true;
}

// The newest inputs of a relay that dies may have reached no player, and so be undone by the next.
bool Spectator::admit_tick() {
  const Channel& relay = board_.channels()[0];
  const bool may_be_undone =
      config_.host_migration && inputs_.complete() < config_.end_tick &&
      (relay.gone ? awaits_host() : relay.silence_us(now_us()) > about_ticks(7));
  return !may_be_undone && !timeline_.at_prediction_limit();
}

IdSet Spectator::auditors() const {
  if (source_ == nullptr || source_->gone) return {};
  if (!config_.relayed()) return IdSet::of(source_->machine);
  const IdSet machines = config_.seating.machines_of(inputs_.playing());
  return machines.empty() ? machines : IdSet::of(machines.lowest());
}

}  // namespace retcon::core
