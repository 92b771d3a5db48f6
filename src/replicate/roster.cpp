#include "replicate/roster.hpp"

#include <algorithm>

namespace retcon::core {

Roster::Roster(const Seating& seating, Machine self, Micros timeout_us)
    : seating_(seating), self_(self), contest_us_(std::min(timeout_us / 2, 500 * millisecond)) {
  contested_since_us_.fill(never);
}

void Roster::update(const Hearing& hearing, Micros now_us) {
  IdSet timed_out = hearing.silent;
  // A machine that never met one that has since died takes the others' word for it.
  for (const int peer : others()) timed_out |= complaints_of(peer) & hearing.unmet;
  timed_out = timed_out & others();

  // A machine that has gone deaf times out on the others one by one. It waits and names them
  // all at once, or its first complaint would cost a healthy peer its seat.
  const bool more_to_come = !((hearing.fading & others()) - timed_out).empty();
  silent_ = more_to_come ? silent_ & timed_out : timed_out;

  IdSet unheard_by_all = silent_;
  for (const int witness : others() - silent_)
    unheard_by_all = unheard_by_all & complaints_of(witness);
  gone_ |= unheard_by_all | (hearing.hopeless & others());
  judge_contests(hearing.clear, now_us);
  silent_ = silent_ - gone_;
  interested_ = interested_ - gone_;
}

// Where one peer cannot hear another and this machine hears both, the higher id goes. The complaint
// must stand for a while first, as the silent one may just have woken from a pause.
void Roster::judge_contests(IdSet clear, Micros now_us) {
  for (const int peer : others()) {
    const IdSet complaints = complaints_of(peer);
    const IdSet contested = complaints & clear & others();
    Micros& since_us = contested_since_us_[peer];
    if (contested.empty() || !clear.has(peer) || complaints.has(self_) || gone_.has(peer)) {
      since_us = never;
      continue;
    }
    since_us = std::min(since_us, now_us);
    if (now_us - since_us < contest_us_) continue;
    const IdSet losers = contested.lowest() < peer ? IdSet::of(peer) : contested;
    gone_ |= losers;
    expelled_ |= losers;
  }
}

void Roster::hear(Machine from, const RosterReport& report) {
  RosterReport& kept = reports_[from] = report;
  for (const int machine : report.gone) {
    // That is of a stay before the one that this machine has let in.
    if (report.stints[machine] < stints_[machine]) kept.gone.remove(machine);
    stints_[machine] = std::max(stints_[machine], report.stints[machine]);
  }
  gone_ |= kept.gone;
  expelled_ |= kept.expelled & kept.gone;
  if (report.asking) {
    interested_.add(from);
  } else {
    interested_.remove(from);
  }
}

void Roster::adopt(const Standing& standing) {
  gone_ = settled_ = standing.gone;
  stints_ = standing.stints;
  expelled_ = expelled_ & gone_;
  silent_ = interested_ = {};
  reports_ = {};
  contested_since_us_.fill(never);
}

void Roster::settle(InputTable& table) {
  if (gone_ == settled_) return;
  const IdSet leavers = seating_.players_of(gone_);
  for (const int peer : others()) {
    if (reports_[peer].gone != gone_) return;
    for (const int player : leavers) {
      if (reports_[peer].frontiers[player] != table.track(player).present_end()) return;
    }
  }
  // A machine that is left alone parts from all at one tick, so that none of them seems to share
  // ticks that it played otherwise. Others could have settled some already, so a group cannot.
  const IdSet ending = leavers - table.ended();
  Tick parting = never;
  for (const int player : others().empty() ? ending : IdSet{}) {
    parting = std::min(parting, table.frontier(player));
  }
  for (const int player : ending)
    table.end(player, std::min(parting, table.track(player).present_end()));
  settled_ = gone_;
}

void Roster::compose(const InputTable& table, RosterReport& report) const {
  report = {undecided(), silent_, gone_, expelled_, {}, stints_};
  for (const int player : seating_.players_of(gone_)) {
    report.frontiers[player] = table.track(player).present_end();
  }
}

Tick Roster::first_lacking(Machine peer, int player, const InputTable& table) const {
  if (!reports_[peer].gone.has(seating_.machine_of[player])) return never;
  const Tick theirs = reports_[peer].frontiers[player];
  const bool lacks = theirs < table.track(player).present_end();
  return lacks && table.holds(table.first_needed(player, theirs)) ? theirs : never;
}

}  // namespace retcon::core
