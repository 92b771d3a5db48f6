// How players and spectators go from one relay to the next. docs/architecture.md has the reasons.
#include "match/stepper.hpp"

namespace retcon::core {

bool Stepper::part_from_host() {
  if (phase() != RETCON_PHASE_RUNNING || is_joining()) return false;
  // What it stands with must not grow, as it would if its own inputs were the last.
  inputs_.set_ceiling(inputs_.complete());
  return true;
}

Candidacy Stepper::candidacy() const {
  const Tick tick = inputs_.complete();
  const IdSet players = config_.local_players();
  const bool is_in = !players.empty() && inputs_.track(players.lowest()).is_present(tick);
  const bool has_played = is_in && inputs_.track(players.lowest()).gap_at(tick - 1) == nullptr;
  return {has_played, config_.start_tick + tick, tick,
          config_.seating.machines_of(inputs_.playing()),
          config_.seating.machines_of(inputs_.ended())};
}

void Stepper::draft(Reign& reign) const {
  const Tick tick = reign.tick - config_.start_tick;
  for (const int player : config_.seating.all_players()) {
    const InputTrack& track = inputs_.track(player);
    Tick& end = reign.ends[player] = std::min(track.frontier(), tick);
    if (const InputTrack::Gap* gap = track.gap_at(end - 1)) end = gap->first;
    if (end < tick) reign.members.remove(config_.seating.machine_of[player]);
  }
  for (const int player : config_.seating.players_of(reign.members)) reign.ends[player] = never;
}

bool Stepper::can_follow(const Reign& reign) const {
  const Tick tick = reign.tick - config_.start_tick;
  // No state before this is kept to go back to.
  const Tick firm = config_.spectating() ? timeline_.head() : inputs_.complete();
  if (tick < firm || candidacy().dropped.has(reign.host)) return false;
  const IdSet staying = config_.local_players() | config_.seating.players_at[reign.host];
  for (const int player : config_.seating.all_players()) {
    const Tick end = reign.ends[player];
    if (end == never) continue;
    if (end > tick || staying.has(player)) return false;
    const InputTrack& track = inputs_.track(player);
    const InputTrack::Gap* gap = track.gap_at(end);
    if (end < firm && (gap != nullptr ? gap->end : end) < std::min(track.frontier(), tick))
      return false;
  }
  for (const int player : config_.local_players()) {
    if (inputs_.frontier(player) < tick) return false;
  }
  return true;
}

void Stepper::follow(const Reign& reign) {
  const Tick tick = reign.tick - config_.start_tick;
  // Until the new relay has spoken: a player who seems to have gone may have come back.
  inputs_.set_ceiling(std::min(inputs_.complete(), tick));
  inputs_.cut(tick, reign.ends, config_.local_players());
  board_.channels()[0].streams.resume_at(tick);
}

}  // namespace retcon::core
