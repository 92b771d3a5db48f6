#include <algorithm>

#include "retcon/testkit/report.hpp"

namespace retcon::testkit {
namespace {

Ending ending_of(Phase phase) {
  switch (phase) {
    case Phase::finished:
      return Ending::finished;
    case Phase::left:
      return Ending::left;
    case Phase::dropped:
      return Ending::dropped;
    case Phase::connecting:
    case Phase::running:
    case Phase::failed:
      break;
  }
  return Ending::unfinished;
}

}  // namespace

void Observer::observe(Match& match, double now_ms) {
  if (killed_) return;
  for (const Event& event : match.events()) log(event, now_ms);
  if (end_ms_) return;
  const Phase phase = match.phase();
  if (phase != Phase::connecting && phase != Phase::running) end_ms_ = now_ms;
}

void Observer::log(const Event& event, double now_ms) {
  if (event.kind == EventKind::corrected || event.kind == EventKind::snapped) {
    int& logged = event.kind == EventKind::corrected ? corrections_ : snaps_;
    if (logged == max_logged_corrections) return;
    ++logged;
  }
  events_.push_back({now_ms, event.kind, event.tick, event.player, event.machine, event.value,
                     std::string(event.message), event.entity, std::string(event.entity_type),
                     std::string(event.field), event.amount});
  if (event.difference != nullptr) {
    events_.back().difference = std::make_shared<const Difference>(*event.difference);
  }
}

void Observer::note_restarted(double now_ms) {
  start_ms_ = now_ms;
  end_ms_.reset();
  killed_ = false;
}

void Observer::note_killed(double now_ms) {
  if (end_ms_) return;
  end_ms_ = now_ms;
  killed_ = true;
}

MachineReport Observer::report(const Match& match, double now_ms) const {
  return {.id = id_,
          .role = role_,
          .ending = killed_ ? Ending::killed : ending_of(match.phase()),
          .stats = match.stats(),
          .seconds = std::max(0.0, end_ms_.value_or(now_ms) - start_ms_) / 1000,
          .events = events_};
}

}  // namespace retcon::testkit
