// A match's phases: the start, the ways to end, and when it may close.
#include <cinttypes>
#include <utility>

#include "match/match.hpp"

namespace retcon::core {
namespace {

// On top of a round trip: enough packets to average out jitter, and to send the first inputs.
constexpr Micros countdown_us = 120 * millisecond;

}  // namespace

void Match::watch() {
  // A match that is not running is watched in each update, and has no ticks to end its frame.
  if (phase_ != RETCON_PHASE_RUNNING) has_frame_ = false;
  if (is_called_off_) depart_failed();
  const bool leaving = leaving_us_ != never;
  if (leaving && (now_us() - leaving_us_ >= parting_us || !has_mail_to_deliver())) {
    depart(RETCON_PHASE_LEFT, Message("this machine has left"));
  }
  bool calm = false;
  if (countdown_.known() || config_.spectating()) board_.close_seats();
  if (!departed()) {
    watch_spectators();
    calm = supervise() && phase_ == RETCON_PHASE_RUNNING && !leaving;
    if (phase_ == RETCON_PHASE_CONNECTING && !countdown_.known() && !is_joining() &&
        now_us() >= config_.connect_timeout_us) {
      give_up_connecting();
    }
  }
  if (can_close()) {
    wind_up();
    closed_ = true;
  }
  if (recorder_ != nullptr && phase_ == RETCON_PHASE_RUNNING) keep_log(false);

  supervise_us_ = calm ? now_us() + idle_interval_us() : 0;
  for (const Channel& channel : board_.channels()) {
    if (channel.open()) {
      supervise_us_ = std::min(supervise_us_, channel.heard_us + config_.timeout_us / 2);
    }
  }
}

void Match::watch_spectators() {
  for (Channel& channel : board_.channels()) {
    if (channel.to_spectator && channel.gone) channel.vacant = config_.state_transfer;
    if (!channel.to_spectator || !channel.open()) continue;
    const Tick delivered = channel.streams.delivered(inputs_);
    if (std::exchange(channel.delivered, delivered) != delivered) channel.delivered_us = now_us();
    // After the finish, a spectator that takes no more inputs has time to play those in hand.
    const Tick in_hand = std::min(inputs_.final(), InputTable::max_ahead_ticks);
    const Micros waited_us = now_us() - std::max(ended_us_, channel.delivered_us);
    if (timed_out(channel)) {
      drop_spectator(channel, "has fallen silent");
    } else if (waited_us > config_.timeout_us + in_hand * config_.tick_us / 3) {
      drop_spectator(channel, "is too slow to wait for");
    }
  }
}

void Match::drop_spectator(Channel& channel, const char* cause) {
  channel.drop(Farewell::dropped);
  if (channel.done) return;
  events_.raise(
      {.kind = RETCON_EVENT_SPECTATOR_LEFT, .tick = inputs_.final(), .machine = channel.machine},
      Message("spectator %d %s", channel.machine, cause));
}

bool Match::gathering() const {
  return phase_ == RETCON_PHASE_CONNECTING && !countdown_.known() && !config_.spectating() &&
         !is_joining() && std::ranges::any_of(board_.channels(), &Channel::missing);
}

bool Match::all_measured() const {
  return std::ranges::all_of(board_.channels(), [](const Channel& channel) {
    return !channel.needed() || channel.link.measured();
  });
}

bool Match::count_down(bool leads) {
  if (leads && !countdown_.known() && all_measured()) {
    // Clients start some ticks before their server.
    const Micros head_start_us = config_.served ? 4 * config_.tick_us : 0;
    Micros wait_us = 0;
    for (const Channel& channel : board_.channels()) {
      if (!channel.needed()) continue;
      if (!channel.ready) return false;
      wait_us = std::max(wait_us, countdown_us + head_start_us + channel.link.rtt_us());
    }
    countdown_.decide(now_us() + static_cast<Micros>(round_up(wait_us, config_.tick_us)));
    leads_countdown_ = true;
  }
  return now_us() + config_.tick_us / 2 >= countdown_.start_us();
}

void Match::hear_lobby(Channel& channel, const Packet& packet) {
  if (config_.self == RETCON_SERVER) {
    channel.ready = packet.has(Packet::lobby_part) && packet.ready;
    return;
  }
  if (!packet.has(Packet::lobby_part)) {
    // That machine has started, so the countdown was missed.
    if (!countdown_.known()) countdown_.decide(now_us());
    return;
  }
  channel.ready = packet.ready;
  if (packet.counting_down && !leads_countdown_) {
    countdown_.hear(now_us(), packet.start_in_us, channel.link.rtt_us());
  }
}

void Match::start() {
  phase_ = RETCON_PHASE_RUNNING;
  report_interval_us_ = about_ticks(8);
  if (!is_resumed_) events_.raise({.kind = RETCON_EVENT_STARTED}, Message("the match has started"));
}

void Match::give_up_connecting() {
  // A spectator needs just one source, and waits for as long as that does.
  if (config_.spectating() && std::ranges::any_of(board_.channels(), &Channel::open)) {
    return;
  }
  Message missing;
  for (const Channel& channel : board_.channels()) {
    if (!channel.missing()) continue;
    missing = Message("%s%s%s", missing.c_str(), missing.empty() ? "" : ", ",
                      name_of(channel.machine).c_str());
  }
  const bool is_client = config_.is_client();
  const Message hint =
      is_client ? Message("it is not there, or another client is machine %d", config_.self)
                : board_.misdirected();
  const Message cause = missing.empty()
                            ? Message(is_client ? "the server is still waiting for other clients"
                                                : "the other machines could not reach each other")
                            : Message("%s did not answer within %" PRId64 " ms%s%s",
                                      missing.c_str(), config_.connect_timeout_us / millisecond,
                                      hint.empty() ? "" : ": ", hint.c_str());
  if (config_.spectating()) return depart(RETCON_PHASE_DROPPED, cause);
  fail_handshake(term_count, cause);
}

void Match::refuse(const Channel& channel) {
  events_.raise({.kind = RETCON_EVENT_REFUSED, .tick = inputs_.final(), .machine = channel.machine},
                board_.refusal());
  if (channel.to_spectator || channel.is_newcomer || serves() || phase_ != RETCON_PHASE_CONNECTING)
    return;
  answer_until_us_ = now_us() + parting_us;
  fail_handshake(board_.refused_term(), board_.refusal());
}

void Match::fail_handshake(Term refused_term, const Message& cause) {
  farewell_ = Farewell::gave_up;
  refused_term_ = refused_term;
  depart(RETCON_PHASE_FAILED, cause);
}

void Match::hear_parting(Channel& channel, const Packet& packet) {
  const bool fails_us = packet.farewell == Farewell::gave_up && phase_ == RETCON_PHASE_CONNECTING &&
                        !serves() && !channel.is_newcomer && !is_joining();
  if (channel.to_spectator) {
    drop_spectator(channel, "has left");
  } else if (fails_us) {
    const Message who = name_of(channel.machine);
    answer_until_us_ = now_us() + parting_us;
    fail_handshake(packet.refused_term,
                   packet.refused_term == term_count
                       ? Message("%s has given up waiting for the others", who.c_str())
                       : Message("%s has met a machine with a different %s", who.c_str(),
                                 name_of_term(packet.refused_term)));
  } else if (packet.farewell == Farewell::leaving && gathering() && !config_.served &&
             !channel.is_newcomer) {
    channel.ready = false;
    return;
  } else if (!departed()) {
    hear_farewell(channel, packet.farewell);
  }
  channel.drop(Farewell::dropped);
  supervise_soon();
}

bool Match::lose_host(const Message& cause) {
  if (host_is_ != HostIs::there) return awaits_host();
  if (succession_ == nullptr || phase_ > RETCON_PHASE_RUNNING || is_leaving() || !part_from_host())
    return false;
  host_is_ = HostIs::lost;
  board_.channels()[0].drop(Farewell::dropped);
  events_.raise({.kind = RETCON_EVENT_HOST_LOST, .tick = inputs_.final(), .machine = host_}, cause);
  supervise_soon();
  return true;
}

void Match::finish() { end(RETCON_PHASE_FINISHED, Message("the match has finished")); }

void Match::leave() {
  leaving_us_ = std::min(leaving_us_, now_us());
  supervise_soon();
}

void Match::call_off(const char* cause) {
  if (std::exchange(is_called_off_, true)) return;
  called_off_for_ = Message("%s", cause);
  ticks_pending_ = false;
  supervise_soon();
  if (!busy_) depart_failed();
}

// A farewell to a machine that is gone carries nothing of the tick that was cut short.
void Match::depart_failed() {
  if (departed()) return;
  for (Channel& channel : board_.channels()) channel.drop(Farewell::leaving);
  answer_until_us_ = now_us() + parting_us / 4;
  depart(RETCON_PHASE_FAILED, called_off_for_);
}

void Match::depart(retcon_phase phase, const Message& cause) {
  wind_up();
  end(phase, cause);
  departed_us_ = std::min(departed_us_, now_us());
  supervise_soon();
}

void Match::end(retcon_phase phase, const Message& cause) {
  if (phase_ > RETCON_PHASE_RUNNING) return;
  phase_ = phase;
  ended_us_ = now_us();
  ledger_.close();
  if (counter_ != nullptr) end_final_requests();
  outbox_.end_all(std::min(inputs_.final(), config_.end_tick));
  events_.raise({.kind = RETCON_EVENT_ENDED,
                 .tick = std::min(inputs_.final(), config_.end_tick),
                 .value = phase},
                cause);
  if (recorder_ == nullptr) return;
  keep_log(true);
  recorder_->close(phase);
}

void Match::resume() {
  if (departed()) return;
  phase_ = RETCON_PHASE_RUNNING;
  ended_us_ = never;
  ledger_.clear();
}

bool Match::can_close() const {
  if (departed()) {
    return now_us() - departed_us_ >= parting_us ||
           (now_us() >= answer_until_us_ &&
            std::ranges::none_of(board_.channels(), &Channel::open));
  }
  return done_ && std::ranges::all_of(board_.channels(), [&](const Channel& channel) {
           if (!channel.open() || timed_out(channel)) return true;
           // The last word may be lost. A machine that still needed ours would still be sending.
           const Micros linger_us = 12 * config_.tick_us + 2 * channel.link.jitter_us();
           return channel.done &&
                  (channel.heard_our_done || channel.silence_us(now_us()) > linger_us);
         });
}

}  // namespace retcon::core
