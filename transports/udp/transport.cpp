#include "transport.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <limits>
#include <string>
#include <thread>

#include "retcon/udp.h"

namespace retcon::udp {
namespace {

using Clock = std::chrono::steady_clock;

// Later than any held packet is due, yet before the time that an empty delay line reports.
constexpr std::int64_t end_of_time_us = std::numeric_limits<std::int64_t>::max() - 1;

Clock::time_point to_time_point(std::int64_t time_us) {
  using std::chrono::microseconds;
  // The clock counts in finer units, so "never" would overflow it.
  constexpr auto latest = std::chrono::duration_cast<microseconds>(Clock::duration::max());
  return Clock::time_point(std::clamp(microseconds(time_us), microseconds(0), latest));
}

bool is_perfect(const retcon_impairment& link) {
  return link.rtt_ms == 0 && link.jitter_ms == 0 && link.loss == 0 && link.duplicate == 0 &&
         link.kbps == 0;
}

bool has_heard_nothing(const retcon_match* match) {
  if (retcon_match_phase(match) != RETCON_PHASE_CONNECTING) return false;
  retcon_stats stats{.struct_size = sizeof stats};
  retcon_match_stats(match, &stats);
  return stats.received_packets + stats.invalid_packets + stats.repeated_packets == 0;
}

bool is_seat_free(const retcon_match* match, retcon_machine machine) {
  retcon_link_stats link{.struct_size = sizeof link};
  return retcon_match_phase(match) == RETCON_PHASE_RUNNING &&
         retcon_match_link_stats(match, machine, &link, nullptr) == RETCON_OK && !link.connected;
}

}  // namespace

std::int64_t now_us() {
  return std::chrono::floor<std::chrono::microseconds>(Clock::now().time_since_epoch()).count();
}

Transport::~Transport() { release_held(end_of_time_us); }

Result<> Transport::add_peer(retcon_machine machine, std::string_view address) {
  if (machine < RETCON_SERVER || machine > last_machine) {
    return tl::make_unexpected(
        Error{RETCON_INVALID_ARGUMENT, "machine " + std::to_string(machine) +
                                           " is neither the server nor from 0 to " +
                                           std::to_string(last_machine)});
  }
  const Result<Endpoint> endpoint = resolve_peer(address, socket_.local());
  if (!endpoint) return tl::make_unexpected(endpoint.error());
  addresses_.configure(machine, *endpoint);
  return {};
}

void Transport::impair(const retcon_impairment& impairment, std::uint64_t seed) {
  impairment_ = impairment;
  // A slider calls this every frame, which must not repeat the same draw for ever.
  if (seed != seed_) random_ = testkit::Random(seed);
  seed_ = seed;
}

void Transport::receive(retcon_match* match, std::int64_t match_now_us) {
  forget_last_match_if_new(match);
  // One byte too many, so that an oversized datagram is not cut to a size that could be valid.
  std::array<std::uint8_t, RETCON_MAX_DATAGRAM_BYTES + 1> buffer;
  for (int reads = 0; reads < RETCON_UDP_MAX_READS; ++reads) {
    Endpoint sender;
    const auto size = socket_.receive(buffer, sender);
    if (!size) {
      if (size.error() == asio::error::would_block) return;
      if (!collect_bounces()) failures_.receive_failed(size.error());
      continue;
    }
    const retcon_arrival arrival = hand_over(match, sender, {buffer.data(), *size}, match_now_us);
    if (arrival.machine == RETCON_NO_MACHINE) continue;
    addresses_.learn(arrival, sender);
    failures_.heard_from(arrival.machine);
  }
}

retcon_arrival Transport::hand_over(retcon_match* match, const Endpoint& sender,
                                    std::span<const std::uint8_t> datagram,
                                    std::int64_t match_now_us) {
  const auto offer_as = [&](retcon_machine from) {
    return retcon_match_receive(match, from, datagram.data(), datagram.size(), match_now_us);
  };
  const retcon_machine known = addresses_.machine_at(sender);
  const retcon_arrival arrival = offer_as(known);
  // The address of a client that has gone may now be that of one who asks for another seat.
  const bool may_be_another = arrival.machine == RETCON_NO_MACHINE && known >= 0 &&
                              addresses_.is_learnt(known) && is_seat_free(match, known);
  return may_be_another ? offer_as(RETCON_NO_MACHINE) : arrival;
}

void Transport::send(retcon_match* match) {
  release_held(now_us());
  while (const retcon_datagram* datagram = retcon_match_next_datagram(match)) {
    const std::span bytes(datagram->data, datagram->size);
    if (is_perfect(impairment_)) {
      transmit(datagram->to, bytes);
    } else {
      hold(datagram->to, bytes);
    }
  }
  // Loss alone must not cost a frame: such a link holds each packet for one microsecond.
  release_held(now_us() + 1);
  failures_.report_to(match);
}

void Transport::wait(const retcon_match* match) {
  if (!retcon_match_active(match)) return;
  const std::int64_t deadline_us = retcon_match_next_update_us(match);
  while (now_us() < deadline_us) {
    const bool readable = socket_.wait(to_time_point(std::min(deadline_us, held_.next_due_us())));
    // A bounce is no work for the match. If a datagram came too, the next round ends at once.
    if (readable && !collect_bounces()) return;
    release_held(now_us());
  }
}

void Transport::wait_until(std::int64_t deadline_us) {
  while (now_us() < deadline_us) {
    std::this_thread::sleep_until(to_time_point(std::min(deadline_us, held_.next_due_us())));
    release_held(now_us());
  }
}

void Transport::flush() {
  while (held_.size() > 0) {
    wait_until(held_.next_due_us());
    release_held(now_us());
  }
}

// An address that the last match proved would lock out a peer who comes back on a new port.
void Transport::forget_last_match_if_new(const retcon_match* match) {
  if (!has_heard_nothing(match) || !addresses_.has_learnt()) return;
  release_held(end_of_time_us);
  addresses_.forget_learnt();
}

void Transport::hold(retcon_machine machine, std::span<const std::uint8_t> datagram) {
  constexpr std::size_t most_copies = 2;
  if (!addresses_.endpoint_of(machine)) return;
  if (held_.size() + most_copies > RETCON_UDP_MAX_HELD_PACKETS) return;
  const auto through_us = bottlenecks_[machine].pass(impairment_.kbps, now_us(), datagram.size());
  if (through_us) held_.send(impairment_, random_, *through_us, machine, datagram);
}

void Transport::release_held(std::int64_t due_us) {
  while (const auto* packet = held_.take(due_us)) transmit(packet->machine, packet->bytes);
}

void Transport::transmit(retcon_machine machine, std::span<const std::uint8_t> datagram) {
  const std::optional<Endpoint>& endpoint = addresses_.endpoint_of(machine);
  if (!endpoint || !socket_.send(datagram, *endpoint)) return;
  // The first failure may be another peer's bounce, which the system reports on the next call.
  collect_bounces();
  if (const asio::error_code failed = socket_.send(datagram, *endpoint)) {
    failures_.send_failed(machine, failed);
  }
}

// Returns false if there were none.
bool Transport::collect_bounces() {
  int count = 0;
  for (; count < RETCON_UDP_MAX_READS; ++count) {
    const std::optional<Socket::Bounce> bounce = socket_.take_bounce();
    if (!bounce) break;
    const retcon_machine machine = addresses_.machine_at(bounce->destination);
    if (machine != RETCON_NO_MACHINE) failures_.bounced(machine, bounce->cause);
  }
  return count > 0;
}

}  // namespace retcon::udp
