#include "match/switchboard.hpp"

#include <cstring>

#include "match/cargo_traffic.hpp"

namespace retcon::core {
namespace {

// Long enough that an old greeting cannot unseat a machine that is there.
constexpr Micros restart_silence_us = 500 * millisecond;

bool talks_to(const Config& config, Machine other) {
  if (other == config.self || config.plays_back()) return false;
  if (config.mode >= RETCON_MODE_RELAY)
    return config.self == RETCON_SERVER || other == RETCON_SERVER;
  return other != RETCON_SERVER && !(config.spectating() && config.is_spectator(other));
}

Delivery::Absences absences_for(const Config& config) {
  if (!config.state_transfer) return Delivery::Absences::none;
  const bool has_source = config.self != RETCON_SERVER && (config.relayed() || config.spectating());
  return has_source ? Delivery::Absences::of_anyone : Delivery::Absences::of_the_playing;
}

}  // namespace

Switchboard::Switchboard(const Config& config, const retcon_game& game, InputTable& inputs,
                         Memory& memory)
    : config_(config),
      inputs_(inputs),
      terms_(config.terms(game)),
      outline_(game, config.setting(), memory),
      delivery_(inputs, absences_for(config), memory) {
  std::size_t count = 0;
  for (Machine machine = RETCON_SERVER; machine < config.clients(); ++machine) {
    count += talks_to(config, machine) ? 1 : 0;
  }
  channels_ = memory.take<Channel>(count);
  by_machine_ = memory.take<Channel*>(1 + config.clients());
  if (memory.failed()) return;
  std::size_t index = 0;
  for (Machine machine = RETCON_SERVER; machine < config.clients(); ++machine) {
    if (talks_to(config, machine)) add_channel(machine, index++);
  }
  if (config.spectating() || config.comes_late()) return;
  for (const int machine : config.late_machines) {
    if (Channel* channel = channel_to(machine)) await_newcomer(*channel);
  }
}

void Switchboard::await_newcomer(Channel& channel) {
  reseat(channel);
  if (!channel.to_spectator) channel.expect_newcomer(config_.relayed() ? never : 0);
}

void Switchboard::start_over(std::uint64_t nonce) {
  nonce_ = nonce;
  for (std::size_t index = 0; index < channels_.size(); ++index)
    add_channel(channels_[index].machine, index);
}

void Switchboard::add_channel(Machine machine, std::size_t index) {
  using Ends = InputStreams::Ends;
  Channel& channel = channels_[index] = {};
  by_machine_[machine - RETCON_SERVER] = &channel;
  channel.machine = machine;
  channel.to_spectator = config_.is_spectator(machine);
  channel.greets_first = !channel.to_spectator && config_.self != RETCON_SERVER;
  channel.carries_inputs = !channel.to_spectator && !config_.spectating();
  channel.optional = config_.served && config_.self == RETCON_SERVER;
  if (config_.served) return;

  // A peer raises this as its ticks become final everywhere. What a relay has is final already.
  if (channel.to_spectator && !config_.relayed()) channel.horizon = 0;

  const Seating& seating = config_.seating;
  const IdSet ours = config_.local_players();
  const IdSet theirs = seating.has_players(machine) ? seating.players_at[machine] : IdSet{};
  if (channel.to_spectator || config_.self == RETCON_SERVER) {
    channel.streams.route(seating.all_players() - theirs, theirs, Ends::sent);
  } else if (machine == RETCON_SERVER || config_.spectating()) {
    channel.streams.route(ours, seating.all_players() - ours, Ends::received);
  } else {
    channel.streams.route(ours, theirs, Ends::neither);
  }
}

Distance Switchboard::furthest(const Channel* ignored) const {
  Distance distance;
  for (const Channel& channel : channels_) {
    if (&channel != ignored && channel.open() && !channel.to_spectator && !channel.is_newcomer) {
      distance.cover(channel.link);
    }
  }
  return distance;
}

Switchboard::Incoming Switchboard::receive(Machine from, std::span<const std::uint8_t> datagram,
                                           Micros now_us) {
  if (!has_sound_size(datagram)) return drop(counts_.invalid_packets);
  const int size = take_in(datagram);
  if (is_greeting(in_)) return receive_greeting(from, size, now_us);
  Channel* channel = channel_to(from);
  if (channel == nullptr || !channel->handshake.can_take_packets()) {
    return drop(counts_.invalid_packets);
  }
  if (cargo_ != nullptr) return receive_any_cargo(*channel, size, now_us);
  return receive_packet(*channel, size, now_us);
}

Channel* Switchboard::receive_plain(Machine from, std::span<const std::uint8_t> datagram,
                                    Micros now_us) {
  Channel* channel = channel_to(from);
  if (channel == nullptr || !has_sound_size(datagram) || !Link::is_short(datagram[0]) ||
      has_parts(datagram[1]) || !channel->handshake.complete() || !channel->carries_inputs ||
      channel->gone) [[unlikely]]
    return nullptr;

  const int size = take_in(datagram);
  const int body_bytes = size - Link::tag_bytes;
  BitReader reader(in_, body_bytes);
  std::int64_t sequence = 0;
  if (channel->link.open_short(reader, in_, body_bytes, sequence) != Link::Arrival::newest)
      [[unlikely]]
    return nullptr;
  read_no_parts(reader);
  delivery_.clear();
  channel->streams.read(reader, delivery_);
  if (!reader.at_end()) [[unlikely]]
    return nullptr;
  accept(*channel, sequence, size, now_us);
  apply_inputs(*channel);
  return channel;
}

int Switchboard::take_in(std::span<const std::uint8_t> datagram) {
  const std::size_t size = datagram.size();
  const auto copy_both_ends = [&](std::size_t bytes) {
    std::memcpy(in_.data(), datagram.data(), bytes);
    std::memcpy(in_.data() + size - bytes, datagram.data() + size - bytes, bytes);
  };
  // Most packets among peers are too small to be worth a call.
  if (size <= 8) {
    copy_both_ends(4);
  } else if (size <= 16) {
    copy_both_ends(8);
  } else if (size <= 32) {
    copy_both_ends(16);
  } else {
    std::memcpy(in_.data(), datagram.data(), size);
  }
  return static_cast<int>(size);
}

Switchboard::Incoming Switchboard::receive_greeting(Machine from, int size, Micros now_us) {
  using Verdict = Handshake::Verdict;
  const std::optional<Greeting> greeting = read_greeting(in_, size);
  if (!greeting) return drop(counts_.invalid_packets);
  Channel* channel = channel_to(greeting->from);
  if (channel == nullptr || greeting->to != config_.self ||
      (from != RETCON_NO_MACHINE && from != greeting->from)) {
    misdirected_ = Message("a greeting from %s for %s came here instead",
                           name_of(greeting->from).c_str(), name_of(greeting->to).c_str());
    return drop(counts_.invalid_packets);
  }

  // One that has yet to hear of a new host is not refused, as it soon will.
  const std::int64_t theirs = greeting->terms[term_host];
  if (theirs != terms_[term_host] && theirs != 0 && terms_[term_host] != 0)
    return drop(counts_.invalid_packets);

  const bool may_restart =
      seats_open_ || channel->is_newcomer || (channel->to_spectator && config_.state_transfer);
  const bool has_lapsed =
      may_restart && channel->open() && channel->silence_us(now_us) > restart_silence_us;
  if ((has_lapsed || channel->vacant) && channel->handshake.is_stranger(*greeting))
    start_afresh(*channel);
  const bool vacant = !channel->handshake.connected();
  const Term difference = first_difference(terms_, greeting->terms);
  const Verdict verdict = channel->handshake.hear(*greeting, nonce_, difference);
  if (verdict == Verdict::stray) return drop(counts_.invalid_packets);
  if (verdict == Verdict::repeated) return drop(counts_.repeated_packets);
  ++counts_.received_packets;
  counts_.received_bytes += size;
  channel->link.set_nonces(nonce_, greeting->nonce);
  channel->heard_us = now_us;
  if (verdict == Verdict::refused) {
    refused_term_ = difference;
    refusal_ = compare_terms(terms_, greeting->terms, greeting->from);
    const char* part =
        outline_.first_difference(std::span(greeting->outline).first(greeting->outline_size));
    if (is_of_schema(difference) && part != nullptr)
      refusal_ = Message("%s, first in %s", refusal_.c_str(), part);
  }
  return {channel,
          nullptr,
          greeting->echo == nonce_,
          verdict == Verdict::accepted,
          verdict == Verdict::refused,
          vacant};
}

void Switchboard::start_afresh(Channel& channel) {
  if (config_.state_transfer && (channel.vacant || channel.is_newcomer || channel.to_spectator))
    return await_newcomer(channel);
  channel.handshake = {};
  channel.link = {};
  channel.congestion = {};
  channel.paced_us = 0;
  channel.ready = channel.done = channel.heard_our_done = channel.gone = channel.vacant = false;
  channel.last_was_plain = false;
  channel.farewells_owed = 0;
  if (cargo_ != nullptr) cargo_->restart(channel);
}

Switchboard::Incoming Switchboard::accept(Channel& channel, std::int64_t sequence, int size,
                                          Micros now_us) {
  ++counts_.received_packets;
  counts_.received_bytes += size;
  const bool connects = !channel.handshake.connected();
  channel.handshake.accept();
  channel.link.accept(sequence, size, now_us);
  channel.heard_us = now_us;
  return {&channel, nullptr, true, connects};
}

[[gnu::flatten]] void Switchboard::hear_echo(Channel& channel, Micros now_us) {
  const std::optional<Sounding> sounding = channel.link.hear_echo(packet_.echo, now_us);
  if (!sounding) return;
  channel.congestion.hear_theirs(packet_.echo.strain, now_us);
  if (!config_.congestion_control) return;
  channel.congestion.hear(*sounding, now_us);
  channel.link.set_strain(channel.congestion.strain());
}

[[gnu::flatten]] Switchboard::Incoming Switchboard::receive_any_cargo(Channel& channel, int size,
                                                                      Micros now_us) {
  return receive_cargo(*cargo_, channel, size, now_us);
}

Switchboard::Incoming Switchboard::receive_packet(Channel& channel, int size, Micros now_us) {
  const int body_bytes = size - Link::tag_bytes;
  BitReader reader(in_, body_bytes);
  std::int64_t sequence = 0;
  const Link::Arrival arrival = channel.link.open(reader, in_, body_bytes, sequence);
  if (arrival == Link::Arrival::repeated) return drop(counts_.repeated_packets);
  // An overtaken packet says nothing that the newer one did not, so it is not read.
  const bool is_news = arrival == Link::Arrival::newest;
  if (arrival == Link::Arrival::invalid || (is_news && !read_body(reader, channel))) [[unlikely]]
    return drop(counts_.invalid_packets);

  Incoming incoming = accept(channel, sequence, size, now_us);
  if (!is_news) return incoming;

  if (packet_.has(Packet::echo_part)) hear_echo(channel, now_us);
  if (!channel.gone && !packet_.has(Packet::no_inputs_flag)) apply_inputs(channel);
  incoming.packet = &packet_;
  return incoming;
}

void Switchboard::apply_inputs(Channel& channel) {
  channel.streams.accept();
  if (channel.machine == RETCON_SERVER) [[unlikely]]
    return apply_under_relay(channel);
  counts_.ignored_inputs += delivery_.apply();
}

// A relay lets a player back in after the newest input that it has. So a machine that is left alone
// must not make a tick final before the relay has its input. This also lifts the ceiling that was
// set when the last relay went.
void Switchboard::apply_under_relay(const Channel& relay) {
  const Tick complete = inputs_.complete();
  counts_.ignored_inputs += delivery_.apply();
  const bool is_alone = config_.state_transfer && !inputs_.playing().empty() &&
                        inputs_.playing() == config_.local_players();
  inputs_.set_ceiling(is_alone ? std::max(complete, relay.streams.delivered(inputs_)) : never);
}

bool Switchboard::read_body(BitReader& reader, Channel& channel) {
  read_parts(reader, packet_, config_.seating, config_.relayed());
  if (channel.gone) [[unlikely]]
    return reader.ok();
  if (packet_.has(Packet::no_inputs_flag)) [[unlikely]] {
    return reader.at_end() && !packet_.has(Packet::roster_part);
  }

  // A spectator takes inputs from its source alone.
  reader.require(channel.carries_inputs || channel.to_spectator || channel.is_newcomer);
  delivery_.clear();
  channel.streams.read(reader, delivery_);
  if (packet_.has(Packet::roster_part)) [[unlikely]]
    read_forwarded(reader, channel);
  return reader.at_end();
}

void Switchboard::read_forwarded(BitReader& reader, const Channel& channel) {
  const IdSet gone = packet_.roster.gone;
  reader.require(!config_.relayed() && !channel.to_spectator && !config_.local_players().empty() &&
                 !gone.has(config_.self) && !gone.has(channel.machine));
  for (const int player : config_.seating.players_of(gone)) {
    if (reader.read(1) == 0 || !reader.ok()) continue;
    delivery_.read_run(reader, player);
  }
}

const retcon_datagram* Switchboard::send_greeting(Channel& channel, Micros now_us) {
  Greeting greeting{.from = config_.self, .to = channel.machine, .nonce = nonce_, .terms = terms_};
  channel.handshake.compose(greeting);
  if (channel.handshake.owes_outline()) {
    greeting.outline_size = outline_.hashes().size();
    std::ranges::copy(outline_.hashes(), greeting.outline.begin());
  }
  channel.greeted_us = now_us;
  return emit(channel, write_greeting(greeting, out_));
}

const retcon_datagram* Switchboard::send_any_cargo(Channel& channel, Micros now_us) {
  return send_cargo(*cargo_, channel, now_us);
}

[[gnu::flatten]] const retcon_datagram* Switchboard::send_packet(Channel& channel, Micros now_us) {
  if (cargo_ != nullptr) return send_any_cargo(channel, now_us);
  BitWriter writer = begin_streams(channel, now_us);
  const bool has_inputs = channel.carries_inputs && !channel.gone;
  if (!has_inputs) packet_.add(Packet::no_inputs_flag);
  write_parts(writer, packet_, config_.seating, config_.relayed());
  if (has_inputs) channel.streams.write(writer, inputs_, channel.horizon);
  if (packet_.has(Packet::roster_part)) [[unlikely]]
    write_forwarded(writer);
  return emit(channel, channel.link.seal(out_, writer.finish(out_)));
}

const retcon_datagram* Switchboard::send_plain(Channel& channel, Micros now_us) {
  BitWriter writer = begin_streams(channel, now_us);
  write_no_parts(writer);
  channel.streams.write(writer, inputs_, channel.horizon);
  return emit(channel, channel.link.seal(out_, writer.finish(out_)));
}

BitWriter Switchboard::begin_streams(Channel& channel, Micros now_us) {
  BitWriter writer(out_, Link::max_body_bytes);
  channel.link.begin_packet(writer, now_us);
  channel.sent_us = now_us;
  return writer;
}

void Switchboard::write_forwarded(BitWriter& writer) const {
  for (const int player : config_.seating.players_of(packet_.roster.gone)) {
    const Tick first = packet_.forward_from[player];
    writer.flag(first != never);
    if (first == never) continue;
    write_run(writer, inputs_, player, first, inputs_.track(player).present_end(), false, 1);
  }
}

const retcon_datagram* Switchboard::emit(const Channel& channel, int size,
                                         const std::uint8_t* data) {
  ++counts_.sent_packets;
  counts_.sent_bytes += size;
  counts_.largest_packet_bytes = std::max(counts_.largest_packet_bytes, size);
  datagram_ = {channel.machine, data, static_cast<std::size_t>(size)};
  return &datagram_;
}

}  // namespace retcon::core
