#include "migrate/election.hpp"

#include <utility>

namespace retcon::core {

Election::Election(Machine self, const Candidacy& own, Micros now_us, Micros patience_us,
                   Micros handover_us)
    : self_(self),
      own_(own),
      began_us_(now_us),
      patience_us_(patience_us),
      deadline_us_(now_us + handover_us + 4 * patience_us) {}

void Election::hear(Machine from, const Ballot& ballot, Micros now_us) {
  Vote& vote = votes_[from];
  vote.heard_us = now_us;
  // A machine that has lost its host never finds it again, so any other ballot was overtaken.
  if (vote.stance != Ballot::Stance::orphaned) vote = {now_us, ballot.stance, ballot.candidacy};
}

Election::Verdict Election::count(Micros now_us) {
  if (now_us > deadline_us_) return lose("no new host could be agreed on");
  if (self_ < std::ssize(votes_)) votes_[self_] = {now_us, Ballot::Stance::orphaned, own_};
  IdSet heard;
  IdSet orphans;
  IdSet expected;
  IdSet dropped;
  for (int machine = 0; machine < std::ssize(votes_); ++machine) {
    const Vote& vote = votes_[machine];
    if (now_us - vote.heard_us > patience_us_) continue;
    if (vote.stance == Ballot::Stance::content && vote.heard_us - began_us_ > patience_us_)
      return lose("the others still hear the host");
    heard.add(machine);
    if (vote.stance != Ballot::Stance::orphaned) continue;
    orphans.add(machine);
    expected |= vote.candidacy.present;
    dropped |= vote.candidacy.dropped;
  }
  if (dropped.has(self_)) return lose("the host had dropped this machine before it went");
  const bool may_hear_more = now_us - began_us_ <= patience_us_;
  // Those who were never told who plays cannot know that nobody else will stand.
  const bool has_heard_all = !expected.empty() && (expected - heard - dropped).empty();
  if (heard != orphans || (may_hear_more && !has_heard_all)) return Verdict::open;

  members_ = orphans - dropped;
  const Machine heir = best_of(members_);
  if (heir == RETCON_NO_MACHINE && !may_hear_more)
    return lose("no machine is left that could host");
  return heir == self_ ? Verdict::won : Verdict::open;
}

Machine Election::best_of(IdSet machines) const {
  const auto rank_of = [this](int machine) {
    return std::pair(votes_[machine].candidacy.merit, votes_[machine].candidacy.tick);
  };
  Machine best = RETCON_NO_MACHINE;
  for (const int machine : machines) {
    if (votes_[machine].candidacy.stands && (best < 0 || rank_of(machine) > rank_of(best)))
      best = machine;
  }
  return best;
}

}  // namespace retcon::core
