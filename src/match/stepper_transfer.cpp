// Giving this machine's state to another, and going on from another's.
#include <cinttypes>
#include <new>

#include "base/hash.hpp"
#include "match/stepper.hpp"

namespace retcon::core {

void Stepper::open_transfer(Memory& memory) {
  if (!config_.state_transfer || memory.failed()) return;
  if (void* place = memory.take_bytes(sizeof(Transfer))) {
    transfer_ = new (place) Transfer(schema_, catalogue_, config_.seating, inputs_,
                                     timeline_.history(), game_.opaque_capacity, memory);
  }
}

bool Stepper::needs_opaque(Tick tick) const {
  return (recorder() != nullptr && recorder()->has_key_frame_at(tick)) ||
         (transfer_ != nullptr && transfer_->wants(tick));
}

void Stepper::keep(const retcon_step& step, bool is_live, bool is_last) {
  if (recorder() != nullptr) recorder()->add_tick(step, is_live, is_last, hashes().last_hash());
  if (transfer_ == nullptr) return;
  if (hashes().size() == repeats_until_) ledger_.set_muted(false);
  if (is_last || !transfer_->wants(hashes().size())) return;
  if (const std::optional standing = calm_standing())
    transfer_->capture(hashes(), *standing, is_live);
}

// A tick that is final here alone could still be undone, if this machine died with it.
Tick Stepper::final_everywhere() const {
  Tick tick = timeline_.final();
  for (const int machine : auditors())
    tick = std::min(tick, partners_[machine].audit.their_final());
  return tick;
}

void Stepper::hear_errand(const Channel& channel, const Errand& errand) {
  const Machine from = config_.relayed() ? errand.other : channel.machine;
  if (transfer_ == nullptr || from >= std::ssize(partners_) || from == config_.self) return;
  transfer_->hear(from, errand, timeline_.head(), now_us());
  if (transfer_->has_arrived()) supervise_soon();
}

void Stepper::add_errand(Channel& channel, Packet& packet) {
  channel.has_errand =
      !transfer_->is_idle(now_us()) && packet.has_room_for_errand() &&
      transfer_->write(channel.machine, final_everywhere(), now_us(), packet.errand);
  if (channel.has_errand) packet.add(Packet::errand_part);
}

void Stepper::call_for_state(Machine donor) {
  transfer_->call(donor, static_cast<std::uint32_t>(hash_value(now_us(), board_.nonce())),
                  now_us());
  donor_ = donor;
  is_load_due_ = false;
}

retcon_status Stepper::take_state(Machine from, retcon_error* error) {
  if (transfer_ == nullptr) return Match::take_state(from, error);
  if (phase() != RETCON_PHASE_RUNNING || timeline_.over() || from < 0 ||
      from >= config_.seating.machines || !auditors().has(from)) {
    return fail(error, RETCON_INVALID_ARGUMENT,
                Message("this machine is not comparing states with %s", name_of(from).c_str()));
  }
  if (timeline_.is_loading())
    return fail(error, RETCON_OUT_OF_ORDER, Message("a state is being loaded"));
  is_mending_ = true;
  call_for_state(from);
  return RETCON_OK;
}

void Stepper::supervise_mending() {
  if (is_load_due_) return;
  const Transfer::Handover* handover = transfer_->has_arrived() ? transfer_->open() : nullptr;
  const bool is_usable = handover != nullptr && inputs_.holds(handover->tick);
  // The ticks after it are stepped again, and there must be one that needs no guess.
  is_load_due_ = is_usable && handover->tick < timeline_.final() && !timeline_.over();
  if (is_load_due_ || (!timeline_.over() && auditors().has(donor_) && !is_transfer_stuck())) return;
  events_.raise(
      {.kind = RETCON_EVENT_STATE_NOT_TAKEN, .tick = timeline_.final(), .machine = donor_},
      Message("the state of %s did not arrive in time", name_of(donor_).c_str()));
  transfer_->cancel();
  is_mending_ = false;
}

// Called twice, if the game has a save to load in between.
const retcon_task* Stepper::load_state() {
  if (!timeline_.is_loading()) {
    if (const retcon_task* task = timeline_.next_task()) return task;
    if (is_mending_) timeline_.hold_view();
    const bool is_sound =
        transfer_->open() != nullptr && transfer_->handover().tick < config_.end_tick;
    const retcon_save* save = is_sound ? transfer_->load() : nullptr;
    if (save == nullptr) {
      is_load_due_ = false;
      depart(RETCON_PHASE_FAILED,
             Message("%s sent a state that makes no sense", name_of(donor_).c_str()));
      return nullptr;
    }
    if (const retcon_task* task = timeline_.begin_load(transfer_->handover().tick, *save))
      return task;
  }
  is_load_due_ = false;
  go_on_from(transfer_->handover());
  return timeline_.next_task();
}

void Stepper::go_on_from(const Transfer::Handover& handover) {
  const Tick tick = timeline_.end_load();
  events_.raise({.kind = RETCON_EVENT_STATE_TAKEN, .tick = tick, .machine = donor_},
                Message("this machine goes on from the state of %s at tick %" PRId64,
                        name_of(donor_).c_str(), config_.start_tick + tick));
  if (std::exchange(is_mending_, false)) {
    repeats_until_ = timeline_.final();
    ledger_.roll_back(repeats_until_);
    ledger_.set_muted(true);
    referee_.file_from(repeats_until_);
    timeline_.replay_from(tick);
    inputs_.set_final(tick);
    ++revision_;
  } else {
    timeline_.jump(tick);
    ledger_.clear();
    screen_.glide().cut();
    take_tracks(handover);
  }
  timeline_.source().go_on_from(tick, handover.chain, handover.hash);
  trail_.clear();
  imaged_tick_ = -1;
  give_up_inquiries(true);
  for (Partner& partner : partners_) partner.reopen();
  if (recorder() != nullptr) recorder()->go_on_from(tick);
  hear_loaded(handover);
}

void Stepper::take_tracks(const Transfer::Handover& handover) {
  inputs_.restart(handover.tick);
  for (const int player : config_.seating.all_players()) {
    const Transfer::Handover::Track& track = handover.tracks[player];
    if (!track.ended) {
      inputs_.begin_after(player, track.last_inputs);
      continue;
    }
    inputs_.begin_ended(player, track.present_end, track.frontier);
    if (track.present_end > 0 && local_.track_of(player) < 0)
      events_.raise_left(player, track.present_end);
  }
}

}  // namespace retcon::core
