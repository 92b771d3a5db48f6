// A client's life, and its packets.
#include "match/client.hpp"

namespace retcon::core {

Client::Client(const retcon_game& game, const retcon_options& options, Memory& memory)
    : Served(game, options, memory),
      input_sender_(inputs_),
      replica_(game, entity_layout_, sheets_, seats_, config_.self, snapshot_depth(),
               config_.start_tick, memory),
      selection_(schema_, entity_layout_, seats_.players_at(config_.self),
                 config_.max_predicted_entities, memory),
      attendance_(game, replica_, config_.players, inputs_, local_, input_sender_,
                  config_.start_tick, events_, memory),
      prediction_(schema_, replica_, selection_, attendance_, fields_,
                  std::min(2 * config_.snapshot_every_ticks, config_.max_prediction_ticks / 4),
                  memory),
      timeline_(game, entity_layout_, limits(), prediction_, ledger_, events_, memory),
      post_(config_, schema_, memory),
      playback_(game, schema_, replica_, sampler_, config_.snapshot_every_ticks, memory),
      sight_logs_(take_sight_logs(memory)),
      shots_(schema_.has_shots() && !local_.tracks().empty(), memory),
      recollection_(schema_, playback_, seats_.players_at(config_.self), sight_logs_,
                    grace_ticks()),
      receipt_bytes_(memory.take<std::uint8_t>(post_.receipts.buffer_bytes())),
      tidings_(schema_, seats_, config_.self, replica_, selection_, playback_, screen_, ledger_,
               post_.effects, memory),
      petitioner_(schema_, config_.players, !local_.tracks().empty(), replica_, selection_,
                  prediction_, ledger_, docket_, outbox_, memory),
      frame_us_(config_.tick_us),
      steering_(config_.tick_rate) {
  playback_.end_at(config_.end_tick);
  screen_.attach(playback_);
  attach(petitioner_);
  referee_.attach(recollection_);
}

void Client::set_up() {
  set_up_world(timeline_.history().live());
  assume_live_state();
}

void Client::assume_live_state() {
  replica_.assume(timeline_.view());
  selection_.choose(replica_);
  screen_.glide().follow(selection_);
}

bool Client::supervise() {
  if (timed_out(server())) {
    server().drop(Farewell::dropped);
    lose_server(Message("the server has fallen silent"));
  }
  if (departed() || awaits_host()) return false;
  if (replica_.newest() >= config_.tick_rate && std::exchange(has_old_entities_, false))
    replica_.drop_assumed();
  if (phase() == RETCON_PHASE_CONNECTING) start_when_ready();
  if (phase() == RETCON_PHASE_RUNNING && now_us() - revised_us_ >= second) {
    revised_us_ = now_us();
    for (const int track : automatic_) {
      // A change is felt, so a delay falls only when it is clearly too long.
      const int delay_ticks = local_.delay_ticks(track);
      change_delay(track, std::clamp(delay_ticks, chosen_delay(), chosen_delay() + 2));
    }
  }
  if (bulletin_.complete) conclude();
  if (phase() == RETCON_PHASE_FINISHED && post_.mail.drained() && shots_.all_answered() &&
      !has_backlog())
    declare_done();
  return true;
}

void Client::conclude() {
  if (phase() > RETCON_PHASE_RUNNING) return;
  replica_.hold_version(false);
  if (has_old_entities_) replica_.drop_assumed();
  prediction_.give_way(timeline_);
  consensus_tick_ = replica_.consensus_tick();
  finish();
}

void Client::hear_farewell(Channel& /*channel*/, Farewell farewell) {
  if (farewell != Farewell::dropped) return lose_server(Message("the server has left"));
  if (bulletin_.complete) conclude();
  depart(RETCON_PHASE_DROPPED, Message("the server has dropped this machine"));
}

void Client::lose_server(const Message& cause) {
  if (bulletin_.complete) conclude();
  if (!lose_host(cause)) depart(RETCON_PHASE_DROPPED, cause);
}

Micros Client::send_interval_us(const Channel& /*channel*/) const {
  if (has_news_ || post_.wants_packet(now_us()) || wants_packet_for_shots()) return 0;
  const Micros tick_us = std::max(about_ticks(1), 10 * millisecond);
  if (phase() == RETCON_PHASE_CONNECTING) return tick_us;
  if (unreported_[0] == never && !input_sender_.has_unacked()) return never;
  // While ticks are sampled, each brings a packet anyway.
  return next_tick_us() != never ? 2 * tick_us : tick_us;
}

Cargo::Verdict Client::read(Channel& /*channel*/, const Packet& /*packet*/, BitReader& reader,
                            std::int64_t sequence, bool is_newest) {
  const Bulletin bulletin = read_bulletin(reader, bulletin_.snapshot, config_.snapshot_every_ticks);
  reader.require(bulletin.tick <= config_.end_tick);
  if (reader.ok()) input_sender_.read_report(reader, bulletin.tick, steering_);
  if (reader.ok()) petitioner_.read(reader, is_newest, bulletin.tick);
  if (reader.ok()) read_mail(reader, post_);
  if (!schema_.effects().empty()) read_effects(reader, bulletin);
  if (schema_.has_shots()) take_receipts();
  const bool has_blocks = reader.read(1) != 0;
  if (has_blocks) reader.align();
  reader.require(bulletin.started || !has_blocks);
  if (!reader.ok()) return Verdict::invalid;
  hear_bulletin(bulletin);
  if (phase() > RETCON_PHASE_RUNNING) return Verdict::read;

  if (has_blocks) {
    const InCallback guard(*this);
    const Tick tick = std::min(bulletin.snapshot * config_.snapshot_every_ticks, bulletin.tick);
    const bool whole = replica_.read(reader, bulletin.snapshot, tick, sequence);
    inputs_.set_final(replica_.newest());
    if (!whole) return reader.ok() ? Verdict::read : Verdict::invalid;
  }
  if (!reader.at_end()) return Verdict::invalid;
  playback_.hear_packet(sequence);
  if (has_blocks) {
    playback_.hear_snapshot(bulletin.snapshot, bulletin_.tick, now_us());
    receipts_.add(sequence);
    unreported_[0] = std::min(unreported_[0], sequence);
  }
  return Verdict::read;
}

void Client::read_effects(BitReader& reader, const Bulletin& bulletin) {
  tidings_.take(post_.effects, std::max(bulletin.tick, bulletin_.tick), bulletin.complete);
  if (!post_.effects.read_has_all(reader) || !reader.ok()) return;
  // They are posted with each snapshot.
  tidings_.hear_all_before(bulletin.tick -
                           (bulletin.over ? 0 : bulletin.tick % config_.snapshot_every_ticks));
}

void Client::hear_bulletin(const Bulletin& bulletin) {
  if (!bulletin.started) return;
  if (!bulletin_.started || bulletin.tick > bulletin_.tick) {
    bulletin_.tick = bulletin.tick;
    bulletin_us_ = now_us();
    for (const int track : local_.tracks())
      input_sender_.start_from(track, bulletin.tick - grace_ticks());
  }
  bulletin_.started = true;
  bulletin_.snapshot = std::max(bulletin_.snapshot, bulletin.snapshot);
  bulletin_.over = bulletin_.over || bulletin.over;
  bulletin_.complete = bulletin_.complete || bulletin.complete;
  if (bulletin.over) {
    replica_.note_over();
    playback_.end_at(bulletin.tick);
  }
  if (bulletin.complete) supervise_soon();
}

Ending* Client::write(Channel& channel, BitWriter& writer) {
  const bool is_for_mail = !std::exchange(has_news_, false) && post_.wants_packet(now_us());
  write_receipts(writer);
  const int reserve_bits = input_sender_.least_room_bits();
  petitioner_.write(writer,
                    channel.congestion.limits() ? 0 : (writer.room() - reserve_bits) * 2 / 3,
                    is_for_mail ? std::nullopt : std::optional(timeline_.head()));
  if (schema_.has_aiming()) write_volley(writer, writer.room() - reserve_bits, is_for_mail);
  const int spare_bits = writer.room() - reserve_bits;
  // On a congested link, a large packet would hold up the inputs behind it.
  write_mail(writer, post_, channel,
             is_for_mail && !channel.congestion.limits() ? spare_bits
                                                         : std::min(spare_bits, passenger_bits),
             is_for_mail);
  claim_sender_.write(writer, writer.room() - reserve_bits, schema_, replica_.world(),
                      is_for_mail ? std::span<const Place>() : selection_.delegated(),
                      timeline_.head());
  input_sender_.write(writer, !is_for_mail);
  return nullptr;
}

// Each packet is acknowledged a few times, as a lost acknowledgement costs a baseline.
void Client::write_receipts(BitWriter& writer) {
  const std::int64_t oldest = std::ranges::min(unreported_);
  std::shift_right(unreported_.begin(), unreported_.end(), 1);
  unreported_[0] = never;
  writer.flag(oldest != never);
  if (oldest == never) return;
  writer.field(receipts_.newest(), receipt_bits);
  const bool is_short = receipts_.newest() - oldest <= receipt_mask_bits;
  writer.flag(is_short);
  if (is_short)
    return writer.write(receipts_.latest(1 + receipt_mask_bits) >> 1, receipt_mask_bits);
  receipts_.write_runs(writer, oldest);
}

void* Client::edit(std::uint32_t type, retcon_entity entity) {
  const World& kept = replica_.world();
  const std::int32_t slot = kept.find(type, entity);
  if (slot < 0 || !replica_.is_delegated_here(type, slot)) return nullptr;
  edited_ = true;
  return kept.table(type).at(slot);
}

retcon_stats Client::stats() const {
  retcon_stats stats = Match::stats();
  timeline_.add_to(stats, phase() == RETCON_PHASE_RUNNING);
  if (std::exchange(hashed_version_, replica_.version()) != replica_.version()) {
    hash_ = replica_.world().public_hash();
  }
  stats.confirmed_hash = hash_;
  stats.stalled_ticks = tick_clock_.stalled_ticks() + held_back_ticks_;
  stats.corrections = prediction_.corrections();
  stats.input_margin_ticks = steering_.mean_margin_ticks();
  stats.paused = paused_ && phase() == RETCON_PHASE_RUNNING;
  stats.predicted_entities = selection_.entities();
  stats.adaptive_delay_ms = static_cast<float>(1000 * schema_.seconds(playback_.adaptive_delay()));
  stats.consensus_tick = config_.start_tick + consensus_tick_;
  stats.capped_entities = selection_.capped();
  return stats;
}

retcon_player_stats Client::player_stats(int player) const {
  retcon_player_stats stats = Match::player_stats(player);
  stats.present = attendance_.present(player);
  return stats;
}

// Only telemetry rests on this, so one that is lost is not sent again.
void Client::compose(Channel& /*channel*/, Packet& packet, bool /*report_due*/) {
  if (now_us() - corrections_told_us_ < second) return;
  corrections_told_us_ = now_us();
  CorrectionReport& report = packet.corrections;
  report.count = 0;
  for (std::uint32_t i = 0; i < schema_.numbers() && report.count < report.items.size(); ++i) {
    const std::uint32_t field = next_told_field_++ % schema_.numbers();
    if (const std::int64_t count =
            fields_.take_corrections(field, low_bits(CorrectionReport::corrections_bits)))
      report.items[report.count++] = {field, count};
  }
  if (report.count > 0) packet.add(Packet::corrections_part);
}

}  // namespace retcon::core
