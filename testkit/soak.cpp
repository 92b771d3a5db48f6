#include "retcon/testkit/soak.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <set>
#include <utility>

#include "lives.hpp"
#include "playback.hpp"
#include "retcon/testkit/simulator.hpp"

namespace retcon::testkit {
namespace {

using Kind = Incident::Kind;
using Problem = std::optional<std::string>;

constexpr double for_ever_ms = std::numeric_limits<double>::infinity();

bool is_under_way(const Match& match) {
  return match.phase() == Phase::connecting || match.phase() == Phase::running;
}

bool has_incident(const Scenario& scenario, Kind kind, MachineId machine) {
  return std::ranges::any_of(scenario.incidents, [=](const Incident& incident) {
    return incident.kind == kind && incident.machine == machine;
  });
}

double length_ms(const Incident& incident, const Scenario& scenario) {
  if (incident.kind == Kind::freeze) return incident.for_ms;
  if (incident.kind == Kind::heal || incident.kind == Kind::set_input_delay) return 0;
  double end_ms = for_ever_ms;
  for (const Incident& heal : scenario.incidents) {
    if (incident.kind == Kind::cut && heal.kind == Kind::heal && heal.at_ms > incident.at_ms &&
        heal.machine == incident.machine && heal.to == incident.to) {
      end_ms = std::min(end_ms, heal.at_ms);
    }
  }
  return end_ms - incident.at_ms;
}

// How long, in all, the scenario keeps that machine out of touch with some other.
double trouble_ms(const Scenario& scenario, MachineId machine) {
  double total_ms = 0;
  for (const Incident& incident : scenario.incidents) {
    const bool is_link = incident.kind == Kind::cut || incident.kind == Kind::set_link;
    const bool concerns = incident.kind == Kind::set_all_links || incident.machine == machine ||
                          (is_link ? incident.to == machine : incident.machine == server);
    const bool may_stop_heir = scenario.options.host_migration && incident.kind == Kind::freeze;
    const bool is_made_good = scenario.options.host_migration && incident.machine == server &&
                              (incident.kind == Kind::kill || incident.kind == Kind::leave);
    if ((concerns || may_stop_heir) && !is_made_good) total_ms += length_ms(incident, scenario);
  }
  return total_ms;
}

// Among peers and through a relay, a spectator goes when those whom it watches do.
bool must_finish(const Scenario& scenario, MachineId machine) {
  const Options& options = scenario.options;
  const bool needs_players = options.mode != Mode::server || options.host_migration;
  if (needs_players && role_of(options, machine) != Role::player) return false;
  if (machine != server) return trouble_ms(scenario, machine) <= options.timeout_ms / 4.0;
  return !has_incident(scenario, Kind::kill, server) &&
         !has_incident(scenario, Kind::leave, server);
}

std::string last_words(const MachineReport& machine) {
  const auto ended = std::ranges::find(machine.events.rbegin(), machine.events.rend(),
                                       EventKind::ended, &LoggedEvent::kind);
  return ended != machine.events.rend() ? ": " + ended->message : "";
}

// Plays one scenario, and keeps what the verdict needs.
class Referee {
 public:
  Referee(const Subject& subject, const Scenario& scenario, const Hooks& hooks)
      : subject_(subject), scenario_(scenario), options_(scenario.options), hooks_(hooks) {}

  Result<SoakReport> run() {
    Result<Simulator> simulator = Simulator::create(
        scenario_, [this](const Options& options) { return begin_life(options); });
    if (!simulator) return tl::make_unexpected(simulator.error());
    if (hooks_.before_update) {
      simulator->before_update([this](MachineId, Match& match) { hooks_.before_update(match); });
    }
    simulator->after_update([this](MachineId id, Match& match) { after_update(id, match); });
    count_incidents(*simulator);
    verdict_.report = simulator->run();
    count_endings();

    if (!verdict_.report.failed_call.empty()) find(Fault::failure, verdict_.report.failed_call);
    find(Fault::disagreement, compare_lives(lives_, verdict_.report, options_));
    find(Fault::hang, find_hang(*simulator));
    find(Fault::failure, find_failure());
    find(Fault::loss, find_loss());
    return std::move(verdict_);
  }

 private:
  Result<Match> begin_life(const Options& options) {
    Life& life = lives_.emplace_back(Life{options.machine, latest_.contains(options.machine)});
    latest_[life.machine] = &life;
    return subject_.create(options, [this, &life](const Confirmation& each) { hear(life, each); });
  }

  void hear(Life& life, const Confirmation& confirmation) {
    const std::uint64_t own = players_at(options_, life.machine);
    auto& stretches = life.stretches;
    if (stretches.empty() || stretches.back().back().tick + 1 != confirmation.tick) {
      if (confirmation.tick == options_.start_tick && (confirmation.present & own) != 0) {
        life.began_anew = !starters_.insert(life.machine).second;
      }
      life.may_be_in_second_match = std::ranges::any_of(lives_, &Life::began_anew);
      stretches.emplace_back();
    }
    stretches.back().push_back(confirmation);
    if ((confirmation.present & own) == own) life.admitted = true;
  }

  void after_update(MachineId id, Match& match) {
    if (hooks_.after_update) hooks_.after_update(match);
    while (match.next_effect()) continue;
    while (match.next_answer()) continue;
    // A client confirms nothing.
    if (options_.mode == Mode::server && match.phase() == Phase::running) {
      latest_[id]->admitted = true;
    }
  }

  // Runs up to the moment before each, to see whether it will find its machine in the match.
  void count_incidents(Simulator& simulator) {
    std::multimap<double, const Incident*> in_order;
    for (const Incident& incident : scenario_.incidents)
      in_order.emplace(incident.at_ms, &incident);
    Tally& tally = verdict_.tally;
    for (const auto& [at_ms, incident] : in_order) {
      if (!simulator.run_until(at_ms - 0.002)) return;
      if (incident->kind == Kind::set_all_links) continue;
      const auto plays = [&](MachineId id) {
        return !latest_[id]->killed && is_under_way(*simulator.match(id));
      };
      if (!plays(incident->machine)) continue;
      if (incident->kind == Kind::cut && plays(incident->to)) ++tally.cuts;
      if (incident->kind == Kind::freeze) ++tally.freezes;
      if (incident->kind == Kind::leave) ++tally.leaves;
      if (incident->kind == Kind::join) ++tally.joins;
      if (incident->kind == Kind::kill) {
        ++tally.kills;
        latest_[incident->machine]->killed = true;
      }
    }
  }

  void count_endings() {
    Tally& tally = verdict_.tally;
    tally.matches = 1;
    for (const MachineReport& machine : verdict_.report.machines) {
      ++tally.machines;
      tally.migrations += std::ranges::count_if(machine.events, [&](const LoggedEvent& event) {
        return event.kind == EventKind::host_changed && event.machine == machine.id;
      });
      if (machine.ending == Ending::dropped) ++tally.dropped_machines;
      if (machine.ending != Ending::finished) continue;
      ++tally.finished_machines;
      Life& life = *latest_[machine.id];
      life.finished = true;
      if (life.admitted && players_at(options_, machine.id) != 0) tally.finished_matches = 1;
    }
    for (const Life& life : lives_) {
      if (life.is_rejoin) ++tally.rejoins;
      if (!life.admitted) continue;
      if (life.is_rejoin) {
        ++(life.began_anew ? tally.rejoins_anew : tally.rejoins_admitted);
      } else if (has_incident(scenario_, Kind::join, life.machine)) {
        ++tally.joins_admitted;
      }
    }
  }

  void find(Fault fault, Problem problem) {
    if (!problem || verdict_.fault != Fault::none) return;
    verdict_.fault = fault;
    verdict_.problem = std::move(*problem);
  }

  // The simulator has given up, so a machine that is still updated always will be.
  Problem find_hang(Simulator& simulator) {
    std::optional<MachineId> updated;
    simulator.after_update([&](MachineId id, Match&) { updated = updated.value_or(id); });
    simulator.run_until(simulator.now_ms() + 1000 / (min_frame_rate * min_clock_rate));
    if (!updated) return {};
    const Match& match = *simulator.match(*updated);
    if (!is_under_way(match)) return name_of(*updated) + " stays active after its match has ended";
    if (match.phase() == Phase::connecting) return name_of(*updated) + " is stuck connecting";
    return name_of(*updated) + " is stuck at tick " + std::to_string(match.stats().tick);
  }

  [[nodiscard]] Problem find_failure() const {
    for (const MachineReport& machine : verdict_.report.machines) {
      const Life& life = *latest_.at(machine.id);
      // Nobody may be left to answer one that comes late.
      const bool is_late = life.is_rejoin || has_incident(scenario_, Kind::join, machine.id);
      if (machine.ending == Ending::unfinished && (!is_late || life.admitted)) {
        return name_of(machine.id) + " failed" + last_words(machine);
      }
      const int depth_ticks = machine.stats.deepest_rollback_ticks;
      if (options_.mode != Mode::server && depth_ticks > deepest_rollback_of(options_)) {
        return name_of(machine.id) + " rolled back by " + std::to_string(depth_ticks) +
               " ticks, which is past its limit";
      }
    }
    return {};
  }

  [[nodiscard]] Problem find_loss() const {
    for (const MachineReport& machine : verdict_.report.machines) {
      if (machine.ending == Ending::finished || !must_finish(scenario_, machine.id)) continue;
      return name_of(machine.id) + " had no real trouble, but did not finish" + last_words(machine);
    }
    return {};
  }

  const Subject& subject_;
  const Scenario& scenario_;
  const Options& options_;
  const Hooks& hooks_;
  Lives lives_;
  std::map<MachineId, Life*> latest_;
  std::set<MachineId> starters_;  // those that have played the first tick
  SoakReport verdict_;
};

}  // namespace

Tally& Tally::operator+=(const Tally& other) {
  for (const auto& [name, count] : tally_counts) this->*count += other.*count;
  return *this;
}

Result<SoakReport> soak(const Subject& subject, const Scenario& scenario, const Hooks& hooks) {
  if (scenario.options.ticks <= 0) return refusal("options.ticks must say how long to play");
  return Referee(subject, scenario, hooks).run();
}

}  // namespace retcon::testkit
