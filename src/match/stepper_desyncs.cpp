// From the first tick of a desync to what differed in it.
#include "image/difference.hpp"
#include "match/stepper.hpp"

namespace retcon::core {

void Stepper::hear_claim(Machine from, const Claim& claim) {
  Partner& partner = partners_[from];
  Audit& audit = partner.audit;
  audit.catch_up(hashes());
  const bool is_new = audit.hear(hashes(), claim);
  if (!audit.in_dispute()) return;
  supervise_soon();
  keep_evidence(audit);
  notes_owed_.add(from);
  if (is_new) {
    inquiring_.add(from);
    partner.inquiry.begin(catalogue_);
    partner.patience_ends_us = now_us() + config_.timeout_us;
  }
  if (!inquiring_.has(from)) return;

  const Image* ours = disputed_image(audit);
  std::optional<Inquiry::Finding> finding;
  if (ours == nullptr || (claim.has_probes() && claim.agreed != audit.agreed())) {
    finding.emplace();
  } else if (claim.has_probes()) {
    finding = partner.inquiry.hear(*ours, claim);
  }
  if (finding || departed()) report_desync(from, finding.value_or(Inquiry::Finding{}));
}

// The partner may go on asking for as long as it is patient.
void Stepper::keep_evidence(const Audit& audit) {
  const Tick now = timeline_.final();
  trail_.pin(audit.agreed() + 1, now, now + config_.timeout_us / config_.tick_us + 1);
}

const Image* Stepper::disputed_image(const Audit& audit) {
  const Tick tick = audit.agreed() + 1;
  if (tick == imaged_tick_) return &image_;
  std::optional found = trail_.from(tick);
  if (!found || found->tick != tick) return nullptr;
  found->state.ends_match = hashes().complete() && hashes().size() == tick;
  image_.take(schema_, found->state);
  imaged_tick_ = tick;
  return &image_;
}

void Stepper::report_desync(Machine with, const Inquiry::Finding& finding) {
  Partner& partner = partners_[with];
  inquiring_.remove(with);
  partner.audit.close();
  const Message there("on %s", name_of(with).c_str());
  const Sides sides{config_.start_tick + partner.audit.agreed(), "here", there.c_str()};
  partner.difference = finding.is_named
                           ? name_difference(sides, image_, finding.index, finding.their_word)
                           : unnamed_difference(sides);
  events_.raise_desync(partner.difference, with);
}

// A machine that has come back has another's state, and counts its revisions from the start.
void Stepper::reopen_audits() {
  for (const int machine : config_.seating.machines_of(inputs_.take_returned())) {
    if (inquiring_.has(machine)) report_desync(machine, {});
    partners_[machine].reopen();
    partners_[machine].revision = 0;
    partners_[machine].lead = {};
  }
}

void Stepper::give_up_inquiries(bool all) {
  for (const int machine : inquiring_) {
    const bool has_gone =
        !config_.is_spectator(machine) && !config_.spectating() && !auditors().has(machine);
    if (all || has_gone || now_us() >= partners_[machine].patience_ends_us)
      report_desync(machine, {});
  }
}

}  // namespace retcon::core
