// How a player gets into a match that is under way. docs/architecture.md has the reasons.
#include "base/hash.hpp"
#include "match/player.hpp"

namespace retcon::core {
namespace {

// Long enough for its farewells to go out, and for the others to take its seat as free.
constexpr Micros retreat_us = 600 * millisecond;

}  // namespace

void Player::begin_fetching() {
  stage_ = Stage::fetching;
  stage_us_ = now_us();
  is_catching_up_ = true;
  welcomers_ = promisers_ = {};
  for (Channel& channel : board_.channels()) {
    if (channel.to_spectator) continue;
    channel.carries_inputs = false;
    channel.horizon = 0;
    channel.streams.set_joining(true);
  }
  board_.close_seats();
  supervise_soon();
}

IdSet Player::hosts() const {
  return config_.relayed() ? IdSet::of(0) : config_.seating.all_machines() - standing_.gone;
}

Channel& Player::channel_to_host(int host) const {
  return *board_.channel_to(config_.relayed() ? RETCON_SERVER : host);
}

void Player::hear_welcome(Channel& channel, const Packet& packet) {
  if (channel.is_newcomer || channel.to_spectator) return;
  if (stage_ == Stage::playing && packet.standing.gone.has(config_.self)) {
    if (transfer() != nullptr && phase() == RETCON_PHASE_CONNECTING) {
      begin_fetching();
    } else if (!departed()) {
      // No inputs will come from there, though its packets do.
      hear_farewell(channel, Farewell::dropped);
      channel.drop(Farewell::dropped);
    }
  }
  if (stage_ == Stage::playing || stage_ == Stage::retreating) return;
  welcomed_us_ = now_us();
  const int host = config_.relayed() ? 0 : channel.machine;
  const Standing& standing = packet.standing;
  if (stage_ == Stage::fetching) {
    if (packet.is_over) return depart(RETCON_PHASE_DROPPED, Message("the match is over"));
    welcomers_.add(host);
    if (config_.relayed()) standing_ = standing;
    return;
  }
  if (!hosts().has(host)) return;

  // A relay tells of every other change in its streams.
  const bool is_promise = config_.relayed() ? !standing.gone.has(config_.self)
                                            : standing == standing_.with(config_.self);
  if (is_promise && stage_ == Stage::asking && !packet.has(Packet::no_inputs_flag)) {
    promisers_.add(host);
    supervise_soon();
  } else if (!config_.relayed() && standing != standing_) {
    retreat();
  }
  if (!packet.has(Packet::no_inputs_flag)) welcomers_.add(host);
}

bool Player::supervise_joining() {
  const bool is_abandoned = now_us() - welcomed_us_ > 2 * config_.timeout_us + 8 * retreat_us;
  const bool is_idle = stage_ == Stage::retreating || welcomed_us_ == never;
  if (is_abandoned || (is_idle && now_us() >= config_.connect_timeout_us)) {
    finish_or_drop(Message(is_abandoned ? "the match that this machine was joining has gone"
                                        : "this machine could not get into the match in time"));
    return false;
  }
  if (stage_ == Stage::retreating) {
    // Two that got in each other's way come back one after the other.
    if (now_us() - stage_us_ < retreat_us + config_.self * retreat_us / 2) return false;
    board_.start_over(hash_value(now_us(), board_.nonce()) | 1);
    begin_fetching();
  } else if (stage_ == Stage::fetching) {
    supervise_fetching();
  } else {
    supervise_watching();
  }
  return false;
}

void Player::supervise_fetching() {
  const IdSet donors = config_.relayed() && !welcomers_.empty()
                           ? config_.seating.all_machines() - standing_.gone
                           : welcomers_;
  if (transfer()->donor() == RETCON_NO_MACHINE) {
    if (const IdSet others = donors - IdSet::of(config_.self); !others.empty())
      call_for_state(others.lowest());
  } else if (transfer()->has_arrived()) {
    if (phase() == RETCON_PHASE_CONNECTING) start_ticks();
    load_soon();
  } else if (!donors.has(transfer()->donor()) || is_transfer_stuck()) {
    retreat();
  }
}

void Player::hear_loaded(const Transfer::Handover& handover) {
  if (stage_ != Stage::fetching) return;
  stage_ = Stage::watching;
  stage_us_ = now_us();
  watch_limit_ = never;
  standing_ = handover.standing;
  welcomers_ = {};
  steered_tick_ = handover.tick;
  if (!(config_.local_players() - inputs_.ended()).empty() || hosts().empty() ||
      !standing_.gone.has(config_.self))
    return retreat();
  for (const int host : hosts()) channel_to_host(host).carries_inputs = true;
}

void Player::supervise_watching() {
  if (timeline_.over()) {
    supervise_audits();
    return;
  }
  if (inputs_.playing().empty() && timeline_.final() >= inputs_.complete())
    return depart(RETCON_PHASE_DROPPED, Message("all the players have gone"));
  Micros trip_us = 0;
  for (const int host : hosts()) {
    const Channel& channel = channel_to_host(host);
    const bool is_lost = welcomers_.has(host) ? channel.silence_us(now_us()) > config_.timeout_us
                                              : now_us() - stage_us_ > config_.timeout_us;
    if (channel.gone || is_lost) return retreat();
    trip_us = std::max(trip_us, channel.link.rtt_us());
  }
  if (stage_ == Stage::watching) {
    const bool has_caught_up = inputs_.complete() > transfer()->handover().tick &&
                               inputs_.complete() - timeline_.head() <= 1;
    if (welcomers_ != hosts() || !has_caught_up) return;
    stage_ = Stage::asking;
    stage_us_ = now_us();
    watch_limit_ = config_.relayed() ? never : inputs_.complete();
  } else if (promisers_ == hosts()) {
    take_seat();
  } else if (promisers_.empty()) {
    // Until some host has promised, it has been sent only what is final everywhere.
    watch_limit_ = config_.relayed() ? never : inputs_.complete();
  } else if (now_us() - stage_us_ > 2 * trip_us + 400 * millisecond) {
    retreat();
  }
}

void Player::take_seat() {
  // The others may have guessed far past their promises, and no complete tick can change.
  Tick first = std::max(timeline_.head(), inputs_.complete()) + 1;
  for (const int host : hosts())
    first = std::max(first, channel_to_host(host).streams.furthest_ack());
  for (const int player : config_.local_players())
    first = std::max(first, inputs_.frontier(player) + 2);
  if (first > inputs_.limit()) return retreat();
  for (const int player : config_.local_players()) inputs_.excuse(player, first);
  for (const int host : hosts()) {
    channel_to_host(host).horizon = never;
    channel_to_host(host).streams.set_joining(false);
  }
  stage_ = Stage::playing;
  is_catching_up_ = primed_ = true;
  for (const int player : automatic_) change_delay(player, chosen_delay());
  hear_seated(standing_.with(config_.self));
}

void Player::retreat() {
  if (stage_ == Stage::retreating || phase() > RETCON_PHASE_RUNNING) return;
  stage_ = Stage::retreating;
  stage_us_ = now_us();
  transfer()->cancel();
  load_soon(false);
  for (Channel& channel : board_.channels()) channel.drop(Farewell::leaving);
  supervise_soon();
}

bool Player::admit_catching_up() {
  if (stage_ != Stage::playing) {
    return (stage_ == Stage::watching || stage_ == Stage::asking) &&
           timeline_.head() < std::min(inputs_.complete(), watch_limit_);
  }
  Tick others = never;
  for (const int player : inputs_.playing() - config_.local_players())
    others = std::min(others, inputs_.track(player).present_end());
  is_catching_up_ = others != never && timeline_.head() < others;
  if (local_.sample(timeline_.head())) has_news_ = true;
  return !timeline_.at_prediction_limit();
}

}  // namespace retcon::core
