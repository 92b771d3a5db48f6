#include "driver.hpp"

#include <algorithm>
#include <chrono>
#include <limits>
#include <string>
#include <thread>
#include <utility>

namespace retcon::driving {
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

bool is_unconnected(const retcon_match* match, retcon_machine machine) {
  retcon_link_stats link{.struct_size = sizeof link};
  return retcon_match_link_stats(match, machine, &link, nullptr) == RETCON_OK && !link.connected;
}

bool is_seat_free(const retcon_match* match, retcon_machine machine) {
  return retcon_match_phase(match) == RETCON_PHASE_RUNNING && is_unconnected(match, machine);
}

Result<> check_machine(retcon_machine machine) {
  if (is_machine(machine)) return {};
  return tl::make_unexpected(
      Error{RETCON_INVALID_ARGUMENT, "machine " + std::to_string(machine) +
                                         " is neither the server nor from 0 to " +
                                         std::to_string(last_machine)});
}

}  // namespace

std::int64_t now_us() {
  return std::chrono::floor<std::chrono::microseconds>(Clock::now().time_since_epoch()).count();
}

Driver::~Driver() {
  release_held(end_of_time_us);
  if (transport_.close != nullptr) transport_.close(transport_.context);
}

Result<> Driver::add_peer(retcon_machine machine, const retcon_address& address) {
  Result<> added = check_machine(machine);
  if (added && cipher_) added = cipher_->connect(machine, address);
  if (added) addresses_.configure(machine, address);
  return added;
}

Result<> Driver::encrypt(std::unique_ptr<Cipher> cipher) {
  for (retcon_machine machine = RETCON_SERVER; machine <= last_machine; ++machine) {
    const std::optional<retcon_address>& address = addresses_.address_of(machine);
    if (!address || addresses_.is_learnt(machine)) continue;
    if (Result<> connected = cipher->connect(machine, *address); !connected) return connected;
  }
  addresses_.forget_learnt();
  cipher_ = std::move(cipher);
  return {};
}

void Driver::impair(const retcon_impairment& impairment, std::uint64_t seed) {
  impairment_ = impairment;
  // A slider calls this every frame, which must not repeat the same draw for ever.
  if (seed != seed_) random_ = retcon::Random(seed);
  seed_ = seed;
}

void Driver::receive(retcon_match* match, std::int64_t match_now_us) {
  forget_last_match_if_new(match);
  if (cipher_) cipher_->set_time(match_now_us);
  retcon_incoming incoming{};
  for (int reads = 0; reads < RETCON_DRIVER_MAX_READS; ++reads) {
    switch (transport_.receive(transport_.context, &incoming)) {
      case RETCON_INCOMING_DATAGRAM:
        take(match, incoming, match_now_us);
        break;
      case RETCON_INCOMING_UNREACHABLE:
        failures_.bounced(addresses_.machine_at(incoming.from), incoming.cause);
        break;
      case RETCON_INCOMING_FAILURE:
        failures_.receive_failed(incoming.cause);
        break;
      default:
        return;
    }
  }
}

void Driver::take(retcon_match* match, const retcon_incoming& incoming, std::int64_t match_now_us) {
  const std::span packet(incoming.bytes, std::min(incoming.size, sizeof incoming.bytes));
  ++traffic_.received_packets;
  traffic_.received_bytes += std::ssize(packet);
  if (cipher_) return take_sealed(match, incoming.from, packet, match_now_us);
  const retcon_arrival arrival = hand_over(match, incoming.from, packet, match_now_us);
  if (arrival.machine == RETCON_NO_MACHINE) return;
  addresses_.learn(arrival, incoming.from);
  tell_address(match, arrival.machine);
  failures_.heard_from(arrival.machine);
}

// Here the cipher says who sent a packet and where they are, and greetings decide nothing.
void Driver::take_sealed(retcon_match* match, const retcon_address& sender,
                         std::span<const std::uint8_t> packet, std::int64_t match_now_us) {
  const Cipher::Opened opened = cipher_->open(sender, packet);
  traffic_.refused_packets += opened.refused ? 1 : 0;
  // A reply that fails is no event: its address may be made up.
  if (opened.reply) put_on_wire(*opened.reply);
  if (opened.machine == RETCON_NO_MACHINE) return;
  // An expired token keeps a seat, but takes none.
  if (opened.expired && is_unconnected(match, opened.machine)) {
    ++traffic_.refused_packets;
    return;
  }
  failures_.heard_from(opened.machine);
  if (opened.datagram.empty()) {
    addresses_.learn({.machine = opened.machine, .proven = true}, sender);
  } else {
    retcon_match_receive(match, opened.machine, opened.datagram.data(), opened.datagram.size(),
                         match_now_us);
  }
  tell_address(match, opened.machine);
}

void Driver::tell_address(retcon_match* match, retcon_machine machine) const {
  const std::optional<retcon_address>& address = addresses_.address_of(machine);
  if (transport_.shares_addresses && address) retcon_match_set_address(match, machine, &*address);
}

// One that the game gave stands, as the host may see that machine at an address of no use here.
void Driver::ask_address(const retcon_match* match, retcon_machine machine) {
  retcon_address address;
  if (!transport_.shares_addresses || !retcon_match_address(match, machine, &address) ||
      addresses_.machine_at(address) == machine ||
      (addresses_.address_of(machine) && !addresses_.is_learnt(machine)))
    return;
  if (!cipher_ || cipher_->connect(machine, address))
    addresses_.learn({.machine = machine, .proven = true}, address);
}

retcon_arrival Driver::hand_over(retcon_match* match, const retcon_address& sender,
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

void Driver::send(retcon_match* match) {
  release_held(now_us());
  while (const retcon_datagram* datagram = retcon_match_next_datagram(match)) {
    const std::span bytes(datagram->data, datagram->size);
    ask_address(match, datagram->to);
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

void Driver::wait(const retcon_match* match) {
  if (!retcon_match_active(match)) return;
  const std::int64_t deadline_us = retcon_match_next_update_us(match);
  if (transport_.wait == nullptr) return wait_until(deadline_us);
  // Short enough for any transport to turn into its own units.
  constexpr std::int64_t longest_us = 1'000'000;
  for (std::int64_t time_us = now_us(); time_us < deadline_us; time_us = now_us()) {
    const std::int64_t left_us = std::min(deadline_us, held_.next_due_us()) - time_us;
    if (transport_.wait(transport_.context, std::clamp<std::int64_t>(left_us, 0, longest_us)))
      return;
    release_held(now_us());
  }
}

void Driver::wait_until(std::int64_t deadline_us) {
  while (now_us() < deadline_us) {
    std::this_thread::sleep_until(to_time_point(std::min(deadline_us, held_.next_due_us())));
    release_held(now_us());
  }
}

void Driver::flush() {
  while (held_.size() > 0) {
    wait_until(held_.next_due_us());
    release_held(now_us());
  }
}

// An address that the last match proved would lock out a peer who comes back on a new port.
void Driver::forget_last_match_if_new(const retcon_match* match) {
  if (cipher_ || !has_heard_nothing(match) || !addresses_.has_learnt()) return;
  release_held(end_of_time_us);
  addresses_.forget_learnt();
}

void Driver::hold(retcon_machine machine, std::span<const std::uint8_t> datagram) {
  constexpr std::size_t most_copies = 2;
  if (!addresses_.address_of(machine)) return;
  if (held_.size() + most_copies > RETCON_DRIVER_MAX_HELD_PACKETS) return;
  const std::size_t size = datagram.size() + (cipher_ ? cipher_->added_bytes() : 0);
  const auto through_us = bottlenecks_[machine].pass(impairment_.kbps, now_us(), size);
  if (through_us) held_.send(impairment_, random_, *through_us, machine, datagram);
}

void Driver::release_held(std::int64_t due_us) {
  while (const auto* packet = held_.take(due_us)) transmit(packet->machine, packet->bytes);
}

void Driver::transmit(retcon_machine machine, std::span<const std::uint8_t> datagram) {
  std::optional<Packet> packet;
  if (cipher_) {
    packet = cipher_->seal(machine, datagram);
  } else if (const std::optional<retcon_address>& address = addresses_.address_of(machine)) {
    packet = Packet{&*address, datagram};
  }
  if (!packet) return;
  if (const char* cause = put_on_wire(*packet)) failures_.send_failed(machine, cause);
}

const char* Driver::put_on_wire(const Packet& packet) {
  const auto size = static_cast<std::int32_t>(packet.bytes.size());
  const char* cause = transport_.send(transport_.context, packet.to, packet.bytes.data(), size);
  if (cause != nullptr) return cause;
  ++traffic_.sent_packets;
  traffic_.sent_bytes += size;
  traffic_.largest_packet_bytes = std::max(traffic_.largest_packet_bytes, size);
  return nullptr;
}

}  // namespace retcon::driving
