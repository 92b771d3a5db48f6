#include "match/stepper.hpp"

#include <algorithm>
#include <cinttypes>

namespace retcon::core {
namespace {

std::uint64_t trail_bytes_of(const retcon_options& options, std::uint64_t bytes_per_state) {
  if (options.desync_trail_bytes != RETCON_AUTO) return options.desync_trail_bytes;
  return std::clamp<std::uint64_t>(256 * bytes_per_state, 64 << 10, 16 << 20);
}

}  // namespace

Stepper::Stepper(const retcon_game& game, const retcon_options& options, Memory& memory)
    : Match(game, options, memory),
      timeline_(game, entity_layout_,
                {config_.start_tick, config_.end_tick, config_.max_prediction_ticks,
                 config_.max_steps_per_update, false, config_.state_transfer},
                KeptInputs(game, config_.start_tick, inputs_,
                           schema_.settles() ? &fields_ : nullptr, events_, memory),
                ledger_, events_, memory),
      tick_clock_(config_.tick_rate),
      partners_(memory.take<Partner>(config_.seating.machines + config_.spectators)),
      riders_(schema_, layout_, local_, docket_, outbox_),
      catalogue_(schema_, timeline_.history(), false, memory),
      trail_(catalogue_, timeline_.history(),
             trail_bytes_of(options, Trail::bytes_per_state(catalogue_, timeline_.history())),
             memory),
      image_(catalogue_, memory) {
  attach(riders_);
  open_recorder(game, options, timeline_.history(), memory);
  open_transfer(memory);
  timeline_.source().attach(trail_, recorder() != nullptr || transfer_ != nullptr ? this : nullptr);
  timeline_.source().expect_late(config_.seating.players_of(config_.late_machines));
}

void Stepper::start_ticks() {
  start();
  tick_clock_.start(now_us());
}

retcon_status Stepper::allow_ticks(int ticks, retcon_error* error) {
  if (ticks < 0)
    return fail(error, RETCON_INVALID_ARGUMENT, check_range("ticks", ticks, 0, INT32_MAX));
  if (is_joining())
    return fail(error, RETCON_OUT_OF_ORDER, Message("this machine has yet to join the match"));
  tick_clock_.allow(ticks);
  return RETCON_OK;
}

[[gnu::flatten]] const retcon_task* Stepper::run_ticks() {
  return run_ticks_if([this] { return admit_tick(); });
}

Micros Stepper::next_tick_us() const {
  // What ends these waits is a datagram, not the time.
  const bool can_replay = timeline_.view_held() && !timeline_.history_full();
  if (tick_clock_.stalled() || (timeline_.at_end() && !can_replay)) return never;
  return can_replay ? now_us() : tick_clock_.next_due_us();
}

bool Stepper::supervise_audits() {
  if (phase() == RETCON_PHASE_CONNECTING) return false;
  bool settled = timeline_.over();
  give_up_inquiries(false);
  reopen_audits();
  if (is_mending_) supervise_mending();
  bool disputed = !inquiring_.empty();
  bool outplayed = false;
  for (const int machine : auditors()) {
    Audit& audit = partners_[machine].audit;
    audit.catch_up(hashes());
    settled = settled && audit.settled(timeline_.final());
    disputed = disputed || audit.in_dispute();
    if (audit.in_dispute()) keep_evidence(audit);
    outplayed = outplayed || audit.they_play_past(hashes());
  }
  if (settled) {
    conclude();
    declare_done();
    // That partner would wait for ever for inputs past this machine's end.
    if (outplayed) depart(RETCON_PHASE_FINISHED, {});
  }
  const bool hurry = disputed || timeline_.over();
  report_interval_us_ = about_ticks(hurry ? 2 : 8);
  return !hurry;
}

void Stepper::conclude() {
  if (phase() != RETCON_PHASE_RUNNING) return;
  const Tick end = timeline_.final();
  const IdSet others = config_.seating.all_machines() - IdSet::of(config_.self);
  IdSet uncompared;
  for (const int machine : others) {
    const InputTrack& track = inputs_.track(config_.seating.players_at[machine].lowest());
    const bool has_left = track.ended() && track.frontier() < end;
    if (!has_left && !partners_[machine].audit.settled(end)) uncompared.add(machine);
  }
  // A spectator compares with one machine only.
  const bool has_compared = std::ranges::any_of(
      partners_, [end](const Partner& partner) { return partner.audit.settled(end); });
  for (const int machine : config_.spectating() && has_compared ? IdSet{} : uncompared) {
    const Tick tick = partners_[machine].audit.agreed();
    events_.raise({.kind = RETCON_EVENT_UNCOMPARED, .tick = tick, .machine = machine},
                  Message("%s went before the states from tick %" PRId64 " on were compared",
                          name_of(machine).c_str(), config_.start_tick + tick));
  }
  finish();
}

void Stepper::finish_or_drop(const Message& cause) {
  if (timeline_.over()) conclude();
  depart(RETCON_PHASE_DROPPED, cause);
}

void Stepper::hear(Channel& channel, const Packet& packet) {
  if (packet.has(Packet::errand_part)) hear_errand(channel, packet.errand);
  if (packet.note_count == 0 || channel.is_newcomer || is_joining()) return;
  for (const Note& note : std::span(packet.notes.data(), packet.note_count)) {
    const Machine from = config_.relayed() ? note.other : channel.machine;
    if (from < std::ssize(partners_) && from != config_.self) hear_note(from, note);
  }
}

void Stepper::hear_note(Machine from, const Note& note) {
  Partner& partner = partners_[from];
  if (note.has_lead) partner.lead.hear(note.lead);
  // A spectator may go unnoticed, so it is only ever answered.
  if (config_.is_spectator(from)) notes_owed_.add(from);
  // A spectator's seat may have passed to another, which counts from the start.
  if (note.revision > partner.revision ||
      (note.revision < partner.revision && config_.is_spectator(from))) {
    if (inquiring_.has(from)) report_desync(from, {});
    partner.revision = note.revision;
    partner.reopen();
  }
  if (note.revision == partner.revision && note.heard_revision == revision_)
    hear_claim(from, note.claim);
}

void Stepper::compose(Channel& channel, Packet& packet, bool report_due) {
  offer_notes(channel, packet, report_due);
  if (transfer_ != nullptr) [[unlikely]]
    add_errand(channel, packet);
}

void Stepper::add_notes(const Channel& channel, Packet& packet, bool report_due) {
  const IdSet reached = config_.relayed() ? IdSet(~0ULL) : IdSet::of(channel.machine);
  if (report_due && phase() != RETCON_PHASE_CONNECTING) notes_owed_ |= auditors() & reached;
  for (const int machine : notes_owed_& reached) {
    Partner& partner = partners_[machine];
    if (departed()) partner.audit.part();
    if (!packet.has_room_for_note(partner.audit.in_dispute())) continue;
    Note& note = packet.add_note(partner.audit.in_dispute());
    note.other = machine;
    note.revision = revision_;
    note.heard_revision = partner.revision;
    note.has_lead = partner.lead.can_report();
    note.lead = partner.lead.report();
    partner.audit.compose(hashes(), note.claim);
    if (note.claim.has_probes()) partner.inquiry.compose(disputed_image(partner.audit), note.claim);
    notes_owed_.remove(machine);
  }
}

IdSet Stepper::awaited() const {
  IdSet players;
  for (const int player : inputs_.playing()) {
    if (timeline_.head() - inputs_.frontier(player) >= timeline_.reach_ticks()) players.add(player);
  }
  return players;
}

retcon_stats Stepper::stats() const {
  retcon_stats stats = Match::stats();
  timeline_.add_to(stats, phase() == RETCON_PHASE_RUNNING);
  stats.confirmed_hash = hashes().last_hash();
  stats.stalled_ticks = tick_clock_.stalled_ticks();
  return stats;
}

retcon_player_stats Stepper::player_stats(int player) const {
  retcon_player_stats stats = Match::player_stats(player);
  stats.awaited = phase() == RETCON_PHASE_RUNNING && tick_clock_.stalled() && awaited().has(player);
  stats.lead_ticks = partners_[stats.machine].lead.ticks();
  return stats;
}

}  // namespace retcon::core
