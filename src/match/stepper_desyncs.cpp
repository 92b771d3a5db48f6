// From the first tick of a desync to what differed in it.
#include <cinttypes>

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
  if (audit.has_unreported()) {
    if (!inquiring_.has(from) || is_new || !audit.has_found_tick()) partner.heard_us = now_us();
    inquiring_.add(from);
  }
  if (is_new) partner.inquiry.begin(catalogue_);
  if (!inquiring_.has(from) || !audit.has_found_tick()) return;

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
  if (!partner.audit.has_found_tick()) {
    Message("some step from tick %" PRId64 " on gave another state on %s, which then went",
            sides.tick, name_of(with).c_str())
        .copy_to(partner.difference.message);
  }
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
    const Partner& partner = partners_[machine];
    // Through a relay, the last word of one that has gone may still be on its way.
    const Micros patience_us = has_gone ? std::min(config_.timeout_us, second) : config_.timeout_us;
    const bool is_hopeless = has_gone || partner.audit.has_found_tick() || !auditors().has(machine);
    if (all || (is_hopeless && now_us() - partner.heard_us >= patience_us))
      report_desync(machine, {});
  }
}

}  // namespace retcon::core
