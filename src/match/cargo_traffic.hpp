// The packets of server mode. `Role` is a Cargo: if it is a final one, its calls are inlined.
#pragma once

#include "base/prefetch.hpp"
#include "match/match.hpp"

namespace retcon::core {

template <class Role>
Switchboard::Incoming Switchboard::receive_cargo(Role& role, Channel& channel, int size,
                                                 Micros now_us) {
  const int body_bytes = size - Link::tag_bytes;
  BitReader reader(in_, body_bytes);
  std::int64_t sequence = 0;
  const Link::Arrival arrival = channel.link.open(reader, in_, body_bytes, sequence);
  if (arrival == Link::Arrival::repeated) return drop(counts_.repeated_packets);
  if (arrival == Link::Arrival::invalid) return drop(counts_.invalid_packets);
  read_server_parts(reader, packet_, config_.seating);
  if (!reader.ok()) return drop(counts_.invalid_packets);

  if (packet_.has(Packet::echo_part)) prefetch(&channel.congestion, sizeof channel.congestion);
  const bool is_newest = arrival == Link::Arrival::newest;
  if (!channel.gone && !packet_.has(Packet::no_inputs_flag)) {
    const Cargo::Verdict verdict = role.read(channel, packet_, reader, sequence, is_newest);
    if (verdict == Cargo::Verdict::unread) return {};
    if (verdict == Cargo::Verdict::invalid) return drop(counts_.invalid_packets);
  }
  // The first packet of a burst has the echo, and is often overtaken.
  if (packet_.has(Packet::echo_part)) hear_echo(channel, now_us);
  Incoming incoming = accept(channel, sequence, size, now_us);
  if (is_newest) incoming.packet = &packet_;
  return incoming;
}

template <class Role>
const retcon_datagram* Switchboard::send_cargo(Role& role, Channel& channel, Micros now_us) {
  BitWriter writer(out_, Link::max_body_bytes);
  channel.link.begin_burst_packet(writer, now_us);
  channel.sent_us = now_us;
  if (channel.gone) packet_.add(Packet::no_inputs_flag);
  write_server_parts(writer, packet_, config_.seating);
  Ending* const ending = channel.gone ? nullptr : role.write(channel, writer);
  const int size = writer.finish(out_);
  if (ending == nullptr) return emit(channel, channel.link.seal(out_, size));
  const std::span datagram = channel.link.seal(out_, size, *ending);
  return emit(channel, static_cast<int>(datagram.size()), datagram.data());
}

template <class Role>
retcon_arrival Match::receive_cargo(Role& role, Machine from,
                                    std::span<const std::uint8_t> datagram) {
  Channel* const channel = board_.known_sender(from, datagram);
  if (channel == nullptr) return receive_any(from, datagram);
  const auto in = board_.receive_cargo(role, *channel, board_.take_in(datagram), now_us());
  if (in.channel == nullptr) return {RETCON_NO_MACHINE, false, false};
  if (in.packet != nullptr) hear_packet(*channel, *in.packet);
  return {from, true, false};
}

// On a steady link of a server that is running, a packet has no part but an echo.
template <class Role>
const retcon_datagram* Match::send_cargo(Role& role) {
  const std::span channels = board_.channels();
  for (; phase_ == RETCON_PHASE_RUNNING && send_cursor_ < channels.size(); ++send_cursor_) {
    Channel& channel = channels[send_cursor_];
    if (!channel.is_steady() || now_us() < channel.paced_us) break;
    const Micros interval_us = role.send_interval_us(channel);
    if (interval_us > 0 && now_us() < channel.sent_us + std::min(interval_us, idle_interval_us()))
      continue;
    Packet& packet = board_.begin_packet();
    role.compose(channel, packet, add_echo(channel, packet));
    const retcon_datagram* datagram = board_.send_cargo(role, channel, now_us());
    if (role.send_interval_us(channel) > 0) ++send_cursor_;
    return datagram;
  }
  return send_any();
}

}  // namespace retcon::core
