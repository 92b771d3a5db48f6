// The packets between a server and one client.
#include "match/cargo_traffic.hpp"
#include "match/server.hpp"
#include "snapshot/bulletin.hpp"

namespace retcon::core {
namespace {

// About 290 kB. The next snapshot starts where this one had to stop.
constexpr int max_packets_per_snapshot = 250;
// Before a budget may cut a snapshot short.
constexpr int least_packets = 4;

}  // namespace

[[gnu::flatten]] retcon_arrival Server::receive_served(Machine from,
                                                       std::span<const std::uint8_t> datagram) {
  // All that a packet needs of its seat is then on its way at once, while its tag is checked.
  if (static_cast<std::size_t>(from) < guests_.size()) {
    const Guest& guest = guests_[from];
    prefetch(&guest, sizeof guest.visit + sizeof guest.arrivals + sizeof guest.feed);
    guest.inputs.expect_packet();
  }
  return receive_cargo(*this, from, datagram);
}

[[gnu::flatten]] const retcon_datagram* Server::send_served() { return send_cargo(*this); }

bool Server::has_snapshot_for(const Guest& guest) const {
  const std::int64_t next = guest.visit.next_snapshot;
  return packer_.is_busy_with(guest.feed) ||
         (next >= 0 && next <= captures_.newest() && !guest.visit.complete);
}

// On a congested link, a stream of messages must not take the bytes that a snapshot is waiting for.
bool Server::wants_packet_for_mail(const Guest& guest) const {
  const Budget& budget = guest.budget;
  return guest.post.wants_packet(now_us()) && budget.has_bytes() &&
         !(budget.is_congested() && budget.has_backlog());
}

Micros Server::send_interval_us(const Channel& channel) const {
  const Guest& guest = guests_[channel.machine];
  if (has_snapshot_for(guest)) return 0;
  if (wants_packet_for_mail(guest)) return 0;
  // Under a budget an answer waits for the next snapshot, which has it anyway.
  if (clerk_.has_news(channel.machine) && !guest.budget.limits()) return 0;
  const bool is_urgent = guest.visit.in_lobby || (timeline_.over() && !channel.done);
  return is_urgent ? std::max(about_ticks(1), 10 * millisecond) : never;
}

void Server::hear(Channel& /*channel*/, const Packet& packet) {
  if (!packet.has(Packet::corrections_part)) return;
  for (const auto& item : std::span(packet.corrections.items).first(packet.corrections.count))
    fields_.add_corrections(item.field, item.corrections);
}

void Server::compose(Channel& channel, Packet& packet, bool /*report_due*/) {
  // A client cannot start until it has timed a round trip.
  if (guests_[channel.machine].visit.in_lobby && channel.link.has_echo()) {
    packet.add(Packet::echo_part);
    packet.echo = channel.link.take_echo(now_us());
  }
}

Cargo::Verdict Server::read(Channel& channel, const Packet& packet, BitReader& reader,
                            std::int64_t /*sequence*/, bool is_newest) {
  Guest& guest = guests_[channel.machine];
  if (!guest.arrivals.open(now_us())) [[unlikely]] {
    ++limited_packets_;
    return Verdict::unread;
  }
  guest.arrivals.take(now_us());
  if (is_newest) guest.visit.in_lobby = packet.has(Packet::lobby_part);
  if (!guest.visit.greeted) [[unlikely]]
    greet(channel.machine);

  read_receipts(reader, channel.link.sent(), guest.feed);
  if (clerk_.serves(channel.machine) || schema_.has_aiming())
    aside(reader, [&](BitReader& copy) { read_actions(copy, channel.machine, is_newest); });
  // Messages and claims are each led by a flag.
  if (BitReader ahead = reader; ahead.read(mail_sections() + 1) == 0) [[likely]] {
    reader = ahead;
  } else {
    aside(reader, [&](BitReader& copy) { read_mail_and_claims(copy, channel.machine); });
  }
  // The inputs of an overtaken packet were all in the one that overtook it.
  if (reader.ok() && is_newest &&
      !guest.inputs.read(reader, timeline_.head(), phase() == RETCON_PHASE_RUNNING)) {
    ++rejected_inputs_;
  }
  return reader.ok() ? Verdict::read : Verdict::invalid;
}

void Server::read_receipts(BitReader& reader, std::int64_t last_sent, Feed& feed) {
  constexpr int head_bits = 1 + receipt_bits + 1;
  const std::uint64_t bits = reader.peek(head_bits + receipt_mask_bits);
  if ((bits & 1) == 0) return reader.skip(1);
  const std::int64_t newest =
      widen(bits >> 1, receipt_bits, last_sent - static_cast<std::int64_t>(low_bits(receipt_bits)));
  // The flag for a mask serves as the newest packet's own bit.
  if (const std::uint64_t arrived = bits >> (head_bits - 1); (arrived & 1) != 0) [[likely]] {
    reader.skip(head_bits + receipt_mask_bits);
    if (reader.ok()) feed.acknowledge_some(newest, arrived);
    return;
  }
  reader.skip(head_bits);
  Receipts::read_runs(reader, newest, [&](std::int64_t first, std::int64_t last) {
    feed.acknowledge_run(first, last);
  });
}

void Server::greet(Machine machine) {
  guests_[machine].visit.greeted = true;
  if (machine < config_.machines) return;
  events_.raise(
      {.kind = RETCON_EVENT_SPECTATOR_JOINED, .tick = timeline_.head(), .machine = machine},
      Message("spectator %d has joined", machine));
}

void Server::read_actions(BitReader& reader, Machine machine, bool is_newest) {
  clerk_.read(reader, machine, is_newest, timeline_.head());
  if (!schema_.has_aiming()) return;
  Umpire::Stand& stand = guests_[machine].stand;
  stand.shots().read(reader, stand.logs(), timeline_.head(), grace_ticks());
  if (timeline_.over()) supervise_soon();
}

void Server::read_mail_and_claims(BitReader& reader, Machine machine) {
  Guest& guest = guests_[machine];
  if (reader.ok()) read_mail(reader, guest.post);
  if (reader.ok())
    rejected_inputs_ += delegation_.read(reader, machine, guest.claims, timeline_.head());
}

Ending* Server::write(Channel& channel, BitWriter& writer) {
  Guest& guest = guests_[channel.machine];
  const bool has_blocks = has_snapshot_for(guest) && !departed();
  const bool goes_on = has_blocks && packer_.is_busy_with(guest.feed);
  if (has_blocks && !goes_on) begin_snapshot(channel.machine, guest);
  if (timeline_.over() && !guest.visit.complete) [[unlikely]]
    guest.visit.complete = has_everything(channel.machine);

  const std::int64_t snapshot = has_blocks ? guest.feed.current() : captures_.newest();
  const std::int64_t acked = guest.feed.newest_acked();
  write_bulletin(writer,
                 {.started = snapshot >= 0,
                  .is_near = acked >= 0 && snapshot - acked < 1 << (Bulletin::near_bits - 2),
                  .snapshot = snapshot,
                  .tick = timeline_.final(),
                  .over = timeline_.over(),
                  .complete = guest.visit.complete},
                 config_.snapshot_every_ticks);
  guest.inputs.write_report(writer, timeline_.final(), channel.link.loss());
  if (clerk_.serves(channel.machine))
    aside(writer, [&](BitWriter& copy) { write_decisions(copy, channel.machine, goes_on); });
  const bool is_for_mail = !has_blocks && wants_packet_for_mail(guest);
  if (goes_on || guest.post.is_idle(now_us())) [[likely]] {
    writer.write(0, mail_sections());
  } else {
    aside(writer, [&](BitWriter& copy) { write_post(copy, channel, is_for_mail); });
  }
  if (guest.post.has_effects) guest.post.effects.write_extent(writer);
  writer.flag(has_blocks);
  Ending* const ending =
      has_blocks ? &packer_.pack(writer.room() / 8, channel.link.sent()) : nullptr;

  if (guest.budget.limits()) [[unlikely]] {
    const std::size_t bytes = Link::max_body_bytes - writer.room() / 8 + Link::tag_bytes;
    if (has_blocks || is_for_mail) {
      guest.budget.spend(bytes + (has_blocks ? ending->bytes().size() : 0), has_blocks);
    } else {
      guest.budget.spend_idle(bytes, idle_interval_us());
    }
  }
  if (has_blocks) cut_short_if_overdrawn(guest);
  return ending;
}

void Server::write_decisions(BitWriter& writer, Machine machine, bool goes_on) {
  clerk_.write(writer, machine, !goes_on);
}

void Server::write_post(BitWriter& writer, const Channel& channel, bool is_for_mail) {
  Guest& guest = guests_[channel.machine];
  // Effects outrank motion, so on a congested link they may take an eighth of a second of it.
  const int congested_bits =
      std::max(passenger_bits, channel.congestion.allowed_bytes_per_second());
  const int room_bits = std::min(writer.room() - 32, guest.budget.is_congested() ? congested_bits
                                                     : is_for_mail               ? INT32_MAX
                                                                                 : passenger_bits);
  guest.budget.note_receipts(write_mail(writer, guest.post, channel, room_bits, is_for_mail));
  guest.ration_receipts();
}

void Server::cut_short_if_overdrawn(Guest& guest) {
  if (!packer_.is_busy_with(guest.feed)) {
    ++guest.visit.packets;
    return;
  }
  // Part of a version of the consensus fields is of no use.
  if (sheets_.block(packer_.next_block()).sheet->is_versioned) return;
  const int most_packets = guest.budget.overdrawn() ? least_packets : max_packets_per_snapshot;
  if (++guest.visit.packets < most_packets) return;
  guest.visit.first_block = packer_.next_block();
  packer_.give_up();
}

void Server::begin_snapshot(Machine machine, Guest& guest) {
  guest.feed.advance(guest.visit.next_snapshot++);
  guest.visit.snapshot_us = now_us();
  const bool may_span = std::exchange(guest.visit.packets, 0) > 1;
  const bool has_priorities =
      may_span && (captures_.controls_any(machine) || schema_.predicts_others());
  if (has_priorities || guest.visit.first_block > 0 || guest.budget.limits() || timeline_.over())
    return queue_blocks(machine, guest, may_span);
  packer_.begin_whole(guest.feed);
}

void Server::queue_blocks(Machine machine, Guest& guest, bool may_span) {
  packer_.begin(guest.feed);
  if (is_closing(guest)) {
    for (const std::uint32_t block : captures_.used_blocks()) {
      if ((guest.feed.acked(block) & 1) != 0) packer_.leave_out(block);
    }
  } else if (guest.budget.limits()) {
    triage_.choose(machine, guest.feed, guest.budget, packer_);
  }

  const auto queue_all = [&](auto wanted) {
    for (const std::uint32_t block : captures_.used_blocks()) {
      if (wanted(block)) packer_.queue(block);
    }
  };
  for (const std::uint32_t block : sheets_.versioned_blocks()) packer_.queue(block);
  const int versioned = packer_.queued();
  const std::uint32_t resumed = std::exchange(guest.visit.first_block, 0);
  // What a client predicts goes first, so that it shares a packet. But after a snapshot that was
  // cut short, little may go before the blocks that missed their turn.
  if (may_span) {
    captures_.for_each_controlled(machine, [&](std::uint32_t type, std::uint32_t slot) {
      for (const Sheet* sheet : {&sheets_.entities(type), &sheets_.secrets(type)}) {
        if (sheet->slots > 0 && (resumed == 0 || packer_.queued() - versioned < least_packets - 1))
          packer_.queue(sheet->block_of(slot));
      }
    });
    queue_all([&](std::uint32_t block) {
      const Sheet& sheet = *sheets_.block(block).sheet;
      return resumed == 0 && sheet.holds == Sheet::Holds::entities &&
             schema_.types()[sheet.type].rules.prediction == RETCON_PREDICT_ALL;
    });
  }
  queue_all([=](std::uint32_t block) { return block >= resumed; });
  if (resumed > 0) queue_all([](std::uint32_t /*block*/) { return true; });
}

bool Server::has_everything(Machine machine) {
  Guest& guest = guests_[machine];
  const auto is_acked = [&](std::uint32_t block) { return (guest.feed.acked(block) & 1) != 0; };
  return is_closing(guest) && std::ranges::all_of(captures_.used_blocks(), is_acked) &&
         guest.post.mail.drained() && guest.post.receipts.drained() &&
         guest.post.effects.drained() && !clerk_.owes(machine);
}

}  // namespace retcon::core
