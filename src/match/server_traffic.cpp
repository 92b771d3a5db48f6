// The packets between a server and one client.
#include "match/server.hpp"
#include "snapshot/bulletin.hpp"

namespace retcon::core {
namespace {

// About 290 kB. The next snapshot starts where this one had to stop.
constexpr int max_packets_per_snapshot = 250;

}  // namespace

bool Server::has_snapshot_for(const Guest& guest) const {
  const std::int64_t next = guest.visit.next_snapshot;
  return packer_.is_busy_with(guest.feed) ||
         (next >= 0 && next <= captures_.newest() && !guest.visit.complete);
}

Micros Server::send_interval_us(const Channel& channel) const {
  const Guest& guest = guests_[channel.machine];
  if (has_snapshot_for(guest)) return 0;
  if (guest.post.wants_packet(now_us()) && guest.budget.has_bytes()) return 0;
  const bool is_urgent = guest.visit.in_lobby || (guest.visit.complete && !channel.done);
  return is_urgent ? std::max(about_ticks(1), 10 * millisecond) : never;
}

void Server::compose(Channel& channel, Packet& packet, bool /*report_due*/) {
  // A client cannot start until it has timed a round trip.
  if (guests_[channel.machine].visit.in_lobby && channel.link.has_echo()) {
    packet.add(Packet::echo_part);
    packet.echo = channel.link.take_echo(now_us());
  }
}

[[gnu::flatten]] Cargo::Verdict Server::read(Channel& channel, const Packet& packet,
                                             BitReader& reader, std::int64_t /*sequence*/,
                                             bool is_newest) {
  Guest& guest = guests_[channel.machine];
  if (!guest.arrivals.open(now_us())) {
    ++limited_packets_;
    return Verdict::unread;
  }
  guest.arrivals.take(now_us());
  if (is_newest) guest.visit.in_lobby = packet.has(Packet::lobby_part);
  if (!std::exchange(guest.visit.greeted, true) && channel.machine >= config_.machines) {
    events_.raise({.kind = RETCON_EVENT_SPECTATOR_JOINED,
                   .tick = timeline_.head(),
                   .machine = channel.machine},
                  Message("spectator %d has joined", channel.machine));
  }

  if (reader.read(1) != 0) {
    const std::int64_t oldest =
        channel.link.sent() - static_cast<std::int64_t>(low_bits(receipt_bits));
    const std::int64_t newest = widen(reader.read(receipt_bits), receipt_bits, oldest);
    Receipts::read_runs(reader, newest,
                        [&](std::int64_t number) { guest.feed.acknowledge(number); });
  }
  if (reader.ok()) read_mail(reader, guest.post);
  if (reader.ok())
    rejected_inputs_ += delegation_.read(reader, channel.machine, guest.claims, timeline_.head());
  // The inputs of an overtaken packet were all in the one that overtook it.
  if (!reader.ok() || !is_newest) return reader.ok() ? Verdict::read : Verdict::invalid;
  if (!guest.inputs.read(reader, timeline_.head(), phase() == RETCON_PHASE_RUNNING))
    ++rejected_inputs_;
  return reader.at_end() ? Verdict::read : Verdict::invalid;
}

void Server::write(Channel& channel, BitWriter& writer) {
  Guest& guest = guests_[channel.machine];
  const bool has_blocks = has_snapshot_for(guest) && !departed();
  const bool goes_on = has_blocks && packer_.is_busy_with(guest.feed);
  if (has_blocks && !goes_on) begin_snapshot(channel.machine, guest);
  if (timeline_.over() && !guest.visit.complete) guest.visit.complete = has_everything(guest);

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
  if (goes_on) {
    writer.flag(false);
  } else {
    const bool is_for_mail =
        !has_blocks && guest.post.wants_packet(now_us()) && guest.budget.has_bytes();
    write_mail(writer, guest.post, channel, is_for_mail ? writer.room() - 16 : passenger_bits);
  }
  writer.flag(has_blocks);
  if (has_blocks) packer_.write(writer, channel.link.sent());

  guest.budget.spend(Link::max_body_bytes - writer.room() / 8 + Link::tag_bytes, has_blocks);
  if (!has_blocks) return;
  if ((++guest.visit.packets == max_packets_per_snapshot || guest.budget.overdrawn()) &&
      packer_.is_busy_with(guest.feed)) {
    guest.visit.first_block = packer_.next_block();
    packer_.give_up();
  }
}

void Server::begin_snapshot(Machine machine, Guest& guest) {
  guest.feed.advance(guest.visit.next_snapshot++);
  packer_.begin(guest.feed);
  if (guest.budget.limits()) triage_.choose(machine, guest.feed, guest.budget, packer_);

  const auto queue_all = [&](auto wanted) {
    for (const std::uint32_t block : captures_.used_blocks()) {
      if (wanted(block)) packer_.queue(block);
    }
  };
  // What a client predicts goes first, so that it shares a packet and is checked at one tick.
  if (std::exchange(guest.visit.packets, 0) > 1) {
    captures_.for_each_controlled(machine, [&](std::uint32_t type, std::uint32_t slot) {
      for (const Sheet* sheet : {&sheets_.entities(type), &sheets_.secrets(type)}) {
        if (sheet->slots > 0) packer_.queue(sheet->block_of(slot));
      }
    });
    queue_all([&](std::uint32_t block) {
      const Sheet& sheet = *sheets_.block(block).sheet;
      return sheet.holds == Sheet::Holds::entities &&
             schema_.types()[sheet.type].rules.prediction == RETCON_PREDICT_ALL;
    });
  }
  const std::uint32_t first_block = std::exchange(guest.visit.first_block, 0);
  queue_all([=](std::uint32_t block) { return block >= first_block; });
  if (first_block > 0) queue_all([](std::uint32_t /*block*/) { return true; });
}

bool Server::has_everything(const Guest& guest) const {
  if (guest.feed.newest_acked() < closing_snapshot_) return false;
  // A world that is too large for its budget may never be all there.
  if (now_us() - over_us_ > config_.timeout_us) return true;
  if (!guest.post.mail.delivered()) return false;
  if (guest.budget.limits()) return guest.budget.settled();
  const std::int64_t repeats = guest.feed.current() - closing_snapshot_;
  const Ages closing = ~Ages{0} >> std::max<std::int64_t>(0, max_baseline_age - repeats);
  return std::ranges::all_of(captures_.used_blocks(), [&](std::uint32_t block) {
    return (guest.feed.acked(block) & closing) != 0;
  });
}

}  // namespace retcon::core
