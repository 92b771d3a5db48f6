// When a match sends, and the parts of a packet that every role shares.
#include <utility>

#include "match/match.hpp"

namespace retcon::core {
namespace {

constexpr Micros greeting_interval_us = 100 * millisecond;
// At a high tick rate, more would outnumber the send times that a link keeps for a round trip.
constexpr Micros shortest_lobby_interval_us = 10 * millisecond;
constexpr Micros farewell_interval_us = 50 * millisecond;

// A packet that leaves late, as frames make it, lets the next go sooner by up to this.
constexpr Micros pacing_credit_us = 50 * millisecond;
constexpr Micros longest_pacing_us = 500 * millisecond;

// Each packet repeats all that is unacknowledged, so one that waits merges with the next.
[[gnu::noinline]] void pace(Channel& channel, std::size_t size, Micros now_us, Micros timeout_us) {
  const Micros cost_us = static_cast<Micros>(size + Link::header_bytes) * second /
                         channel.congestion.allowed_bytes_per_second();
  channel.paced_us = std::min(std::max(channel.paced_us, now_us - pacing_credit_us) + cost_us,
                              now_us + std::min(longest_pacing_us, timeout_us / 8));
}

}  // namespace

void Match::hear_packet(Channel& channel, const Packet& packet) {
  // Most packets hold only inputs. That is news only if the one before had a rare part.
  const bool was_plain = std::exchange(channel.last_was_plain, !packet.has_rare_parts());
  if (!was_plain || packet.parts != 0 || channel.gone) hear_parts(channel, packet);
}

void Match::hear_parts(Channel& channel, const Packet& packet) {
  const bool has_farewell = packet.has(Packet::farewell_part);
  if (channel.gone) [[unlikely]] {
    // It has not heard that it is gone, or awaits an answer to its leaving.
    if (!has_farewell || packet.farewell == Farewell::leaving ||
        packet.farewell == Farewell::gave_up) {
      channel.farewells_owed = std::max(channel.farewells_owed, 1);
    }
    return;
  }
  if (has_farewell) [[unlikely]] {
    hear(channel, packet);
    return hear_parting(channel, packet);
  }

  if (channel.congestion.congested() != channel.told_congested) [[unlikely]]
    announce_congestion(channel);
  if (packet.has(Packet::done_flag)) [[unlikely]] {
    channel.done = true;
    supervise_soon();
  }
  channel.heard_our_done = packet.has(Packet::heard_done_flag);
  channel.owes_welcome =
      channel.owes_welcome && (channel.is_newcomer || packet.has(Packet::plea_part));
  if (channel.to_spectator) {
    // A spectator picks its source by acknowledging inputs to it.
    channel.carries_inputs = !packet.has(Packet::no_inputs_flag);
  } else if (channel.is_newcomer) {
    // So does a newcomer, once it has a state.
    channel.carries_inputs = !packet.has(Packet::no_inputs_flag) && !packet.has(Packet::lobby_part);
  } else if (phase_ == RETCON_PHASE_CONNECTING && !config_.spectating() &&
             !packet.has(Packet::welcome_part) && !is_joining()) {
    hear_lobby(channel, packet);
  }
  hear(channel, packet);
}

void Match::announce_congestion(Channel& channel) {
  channel.told_congested = !channel.told_congested;
  events_.raise({.kind = channel.told_congested ? RETCON_EVENT_CONGESTED : RETCON_EVENT_RELIEVED,
                 .tick = stats().tick - config_.start_tick,
                 .machine = channel.machine},
                Message("the link with %s is %s", name_of(channel.machine).c_str(),
                        channel.told_congested ? "congested" : "no longer congested"));
}

bool Match::congested() const {
  return std::ranges::any_of(board_.channels(), [](const Channel& channel) {
    return channel.open() && channel.congestion.congested();
  });
}

Micros Match::greeting_due_us(const Channel& channel) const {
  if (channel.handshake.owes_answer()) return channel.greeted_us + 1;
  if (channel.handshake.complete()) return never;
  const bool greets = channel.greets_first || channel.handshake.connected();
  if (!greets || channel.gone || phase_ > RETCON_PHASE_RUNNING) return never;
  const bool can_wait = phase_ == RETCON_PHASE_RUNNING && channel.machine != RETCON_SERVER;
  return channel.greeted_us + (can_wait ? second : greeting_interval_us);
}

Micros Match::packet_due_us(const Channel& channel) const {
  if (!channel.open()) [[unlikely]] {
    const bool owes = channel.handshake.connected() && channel.farewells_owed > 0;
    if (!owes) return never;
    // An end that has gone deaf closes at once, and the other should not wait out a timeout too.
    return closed_ ? 0 : channel.sent_us + farewell_interval_us;
  }
  // The update that closes the match sends one last packet.
  if (closed_) return 0;
  Micros interval_us = 0;
  if (departed() || (done_ && channel.done && !channel.heard_our_done)) {
    interval_us = about_ticks(1);
  } else if (channel.to_spectator) {
    interval_us = channel.has_errand       ? about_ticks(1)
                  : channel.carries_inputs ? about_ticks(2)
                                           : never;
  } else if (phase_ == RETCON_PHASE_RUNNING || config_.served) [[likely]] {
    interval_us = send_interval_us(channel);
  } else if (now_us() - ended_us_ < second) {
    interval_us = std::max(send_interval_us(channel), shortest_lobby_interval_us);
  } else {
    // It is waiting for a machine that takes its time.
    interval_us = never;
  }
  return std::max(channel.sent_us + std::min(interval_us, idle_interval_us()), channel.paced_us);
}

const retcon_datagram* Match::next_datagram() {
  if (busy_) return nullptr;
  if (send_cursor_ == board_.channels().size()) {
    has_news_ = false;
    return nullptr;
  }
  if (config_.served) return send_served();
  // Nearly every packet among peers is a tick's news on a steady link, which is due at once.
  Channel& channel = board_.channels()[send_cursor_];
  const bool is_plain_news = has_news_ && phase_ == RETCON_PHASE_RUNNING && channel.is_steady() &&
                             now_us() >= channel.paced_us;
  return is_plain_news ? send_news(channel) : send_any();
}

// A player that is running is not done, has not departed and has left the lobby, so it adds none of
// the parts that `send_packet` has for those.
[[gnu::flatten]] const retcon_datagram* Match::send_news(Channel& channel) {
  ++send_cursor_;
  Packet& packet = board_.begin_packet();
  compose(channel, packet, add_echo(channel, packet));
  if (packet.parts != 0) [[unlikely]]
    return board_.send_packet(channel, now_us());
  return board_.send_plain(channel, now_us());
}

bool Match::add_echo(Channel& channel, Packet& packet) const {
  const bool report_due = now_us() - channel.reported_us >= report_interval_us_;
  if (report_due) channel.reported_us = now_us();
  if ((report_due || channel.link.owes_echo(now_us())) && channel.link.has_echo()) {
    packet.add(Packet::echo_part);
    packet.echo = channel.link.take_echo(now_us());
  }
  return report_due;
}

[[gnu::flatten]] const retcon_datagram* Match::send_any() {
  while (send_cursor_ < board_.channels().size()) {
    Channel& channel = board_.channels()[send_cursor_];
    if (now_us() >= greeting_due_us(channel)) return board_.send_greeting(channel, now_us());
    ++send_cursor_;
    if (now_us() < packet_due_us(channel)) {
      if (now_us() < channel.paced_us) channel.congestion.note_held_back(now_us());
      continue;
    }
    // A snapshot or a message may take several packets.
    if (config_.served && !closed_) --send_cursor_;
    return send_packet(channel);
  }
  has_news_ = false;
  return nullptr;
}

[[gnu::flatten, gnu::noinline]] const retcon_datagram* Match::send_packet(Channel& channel) {
  if ((channel.to_spectator || channel.is_newcomer) && channel.carries_inputs && !channel.gone &&
      !inputs_.holds(channel.streams.delivered(inputs_))) {
    channel.is_newcomer ? channel.drop(Farewell::dropped)
                        : drop_spectator(channel, "is further behind than the backlog reaches");
  }

  Packet& packet = board_.begin_packet();
  if (channel.gone || departed()) [[unlikely]] {
    packet.add(Packet::farewell_part);
    packet.farewell = channel.gone ? channel.farewell : farewell_;
    packet.refused_term = refused_term_;
    channel.farewells_owed -= channel.gone ? 1 : 0;
    // A leaver's last word may be of a desync.
    if (!channel.gone) compose(channel, packet, true);
    return board_.send_packet(channel, now_us());
  }

  const bool report_due = add_echo(channel, packet);
  // One that is joining must not pass for a started machine with another that has just come back.
  if (!channel.to_spectator &&
      (phase_ == RETCON_PHASE_CONNECTING || (!channel.carries_inputs && is_joining()))) {
    packet.add(Packet::lobby_part);
    packet.ready = all_measured() && !is_joining();
    packet.counting_down = leads_countdown_;
    packet.start_in_us = countdown_.start_us() - now_us();
  }
  if (done_) packet.add(Packet::done_flag);
  if (channel.done) packet.add(Packet::heard_done_flag);
  compose(channel, packet, report_due);
  const retcon_datagram* datagram = board_.send_packet(channel, now_us());
  // While a server runs, its budgets hold it back instead.
  if (channel.congestion.limits() && (!serves() || phase_ != RETCON_PHASE_RUNNING)) [[unlikely]]
    pace(channel, datagram->size, now_us(), config_.timeout_us);
  return datagram;
}

}  // namespace retcon::core
