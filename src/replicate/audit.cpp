#include "replicate/audit.hpp"

#include <algorithm>
#include <utility>

namespace retcon::core {

void Audit::compose(const HashLog& log, Claim& claim) {
  claim.final = log.size();
  claim.over = log.complete();
  claim.chain = static_cast<std::uint32_t>(log.chain(log.size()));
  claim.disputed = in_dispute();
  if (!claim.disputed) return;
  asked_ = false;
  claim.asking = !closed_;
  claim.searching = !found_;
  claim.agreed = agreed_;
  if (found_) return;
  // What the log no longer holds cannot be searched, so the report is as early as it reaches.
  claim.agreed = agreed_ = std::max(agreed_, log.oldest() - 1);
  const bool held = agreed_ + 1 >= log.oldest() && agreed_ < log.size();
  claim.evidence_count =
      held ? static_cast<int>(std::min<Tick>(log.size() - agreed_, Claim::max_evidence)) : 0;
  for (int i = 0; i < claim.evidence_count; ++i) claim.evidence[i] = log.chain(agreed_ + 1 + i);
}

bool Audit::hear(const HashLog& log, const Claim& claim) {
  their_final_ = std::max(their_final_, claim.final);
  they_ended_ = they_ended_ || claim.over;
  if (claim.final <= log.size()) {
    compare(log, {claim.final, claim.chain});
  } else if (waiting_.ticks == never) {
    // The older claim is kept: a machine that trails would never reach the newest.
    waiting_ = {claim.final, claim.chain};
  }
  if (!claim.disputed) return false;
  differs_ = true;
  asked_ = claim.asking;
  if (found_) return false;
  return found_ = search(log, claim);
}

void Audit::compare(const HashLog& log, const Check& check) {
  if (differs_ || check.ticks < log.oldest()) return;
  if (static_cast<std::uint32_t>(log.chain(check.ticks)) == check.chain) {
    agreed_ = std::max(agreed_, check.ticks);
  } else {
    differs_ = true;
  }
}

void Audit::compare_waiting(const HashLog& log) { compare(log, std::exchange(waiting_, {})); }

bool Audit::search(const HashLog& log, const Claim& claim) {
  if (!claim.searching) {
    agreed_ = claim.agreed;
    return true;
  }
  agreed_ = std::max({agreed_, claim.agreed, log.oldest() - 1});
  for (; agreed_ < std::min(log.size(), claim.agreed + claim.evidence_count); ++agreed_) {
    if (log.chain(agreed_ + 1) != claim.evidence[agreed_ - claim.agreed]) return true;
  }
  return false;
}

}  // namespace retcon::core
