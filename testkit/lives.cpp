#include "lives.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

namespace retcon::testkit {
namespace {

using Problem = std::optional<std::string>;

std::string differ(MachineId a, MachineId b, Tick tick) {
  return name_of(a) + " and " + name_of(b) + " made different states final at tick " +
         std::to_string(tick);
}

const MachineReport& report_of(const Report& report, MachineId machine) {
  return *std::ranges::find(report.machines, machine, &MachineReport::id);
}

Problem find_jump(const Lives& lives, const Options& options) {
  for (const Life& life : lives) {
    if (options.state_transfer || life.stretches.size() < 2) continue;
    return name_of(life.machine) + " confirmed tick " + std::to_string(life.stretches[1][0].tick) +
           " after " + std::to_string(life.stretches[0].back().tick);
  }
  return {};
}

// Machines may part, and play on apart. But whatever becomes of them later, two that had the same
// state and then the same players must get the same state.
Problem find_fork(const Lives& lives, const Options& options) {
  using Premise = std::tuple<Tick, std::uint64_t, std::uint64_t>;
  std::map<Premise, std::pair<std::uint64_t, MachineId>> results;
  for (const Life& life : lives) {
    if (life.may_be_in_second_match) continue;
    for (const std::vector<Confirmation>& stretch : life.stretches) {
      for (std::size_t i = stretch[0].tick == options.start_tick ? 0 : 1; i < stretch.size(); ++i) {
        const auto [tick, present, hash] = stretch[i];
        const Premise premise(tick, present, i == 0 ? 0 : stretch[i - 1].hash);
        const auto [first_hash, first] =
            results.try_emplace(premise, hash, life.machine).first->second;
        if (hash != first_hash) return differ(first, life.machine, tick);
      }
    }
  }
  return {};
}

// A relay decides for all. Only a player that goes may have used inputs that never reached it, and
// only a spectator that goes may have watched ticks that the next relay undid.
Problem find_relay_fork(const Lives& lives, const Report& report, const Options& options) {
  std::map<std::pair<MachineId, Tick>, std::pair<std::uint64_t, MachineId>> results;  // by host
  for (const Life& life : lives) {
    const MachineReport& machine = report_of(report, life.machine);
    const bool stayed = life.finished && std::ranges::count(machine.events, EventKind::uncompared,
                                                            &LoggedEvent::kind) == 0;
    if (!stayed && (machine.role == Role::player || options.host_migration)) continue;
    for (const std::vector<Confirmation>& stretch : life.stretches) {
      for (const Confirmation& each : stretch) {
        const auto [first_hash, first] =
            results.try_emplace({machine.stats.host, each.tick}, each.hash, life.machine)
                .first->second;
        if (each.hash != first_hash) return differ(first, life.machine, each.tick);
      }
    }
  }
  return {};
}

// Whether `life` finished with the other's players still there, and their states compared.
bool kept(const Life& life, MachineId other, const Report& report, const Options& options) {
  if (!life.finished || life.stretches.empty()) return false;
  const auto is_parting = [other](const LoggedEvent& event) {
    return event.kind == EventKind::uncompared && event.machine == other;
  };
  return (life.stretches.back().back().present & players_at(options, other)) != 0 &&
         std::ranges::none_of(report_of(report, life.machine).events, is_parting);
}

Problem find_unnoticed_split(const Lives& lives, const Report& report, const Options& options) {
  for (auto a = lives.begin(); a != lives.end(); ++a) {
    for (auto b = a + 1; b != lives.end(); ++b) {
      if (!kept(*a, b->machine, report, options) || !kept(*b, a->machine, report, options))
        continue;
      const auto& ours = a->stretches.back();
      const auto& theirs = b->stretches.back();
      const auto [at, their] =
          std::mismatch(ours.rbegin(), ours.rend(), theirs.rbegin(), theirs.rend());
      if (at != ours.rend() && their != theirs.rend())
        return differ(a->machine, b->machine, at->tick);
    }
  }
  return {};
}

Problem find_spectator_astray(const Lives& lives, const Options& options) {
  std::set<std::pair<Tick, std::uint64_t>> played;
  for (const Role role : {Role::player, Role::spectator}) {
    for (const Life& life : lives) {
      if (role_of(options, life.machine) != role) continue;
      for (const std::vector<Confirmation>& stretch : life.stretches) {
        for (const Confirmation& each : stretch) {
          if (role == Role::player) played.emplace(each.tick, each.hash);
          if (played.contains({each.tick, each.hash})) continue;
          return name_of(life.machine) + " watched a state at tick " + std::to_string(each.tick) +
                 " that no player had";
        }
      }
    }
  }
  return {};
}

// These hashes are of what every client may see.
Problem find_client_astray(const Report& report) {
  std::map<MachineId, const MachineReport*> firsts;  // by host
  for (const MachineReport& machine : report.machines) {
    if (machine.ending != Ending::finished) continue;
    const MachineReport* first = firsts.try_emplace(machine.stats.host, &machine).first->second;
    if (machine.stats.confirmed_hash != first->stats.confirmed_hash) {
      return name_of(first->id) + " and " + name_of(machine.id) + " finished with different states";
    }
  }
  return {};
}

// How the others ended is not a matter of agreement.
Problem find_problem_of_finishers(const Report& report, const Options& options) {
  std::vector<MachineReport> machines = report.machines;
  for (MachineReport& machine : machines) {
    if (machine.ending != Ending::finished) machine.ending = Ending::left;
  }
  return find_problem(machines, options);
}

}  // namespace

std::uint64_t players_at(const Options& options, MachineId machine) {
  std::uint64_t players = 0;
  for (int player = 0; player < std::min(options.players, Confirmation::max_players); ++player) {
    if (machine_of_player(options, player) == machine) players |= std::uint64_t{1} << player;
  }
  return players;
}

Problem compare_lives(const Lives& lives, const Report& report, const Options& options) {
  if (Problem problem = find_problem_of_finishers(report, options)) return problem;
  if (Problem problem = find_jump(lives, options)) return problem;
  if (options.mode == Mode::server) return find_client_astray(report);
  if (Problem problem = find_fork(lives, options)) return problem;
  if (options.mode == Mode::relay) return find_relay_fork(lives, report, options);
  if (Problem problem = find_unnoticed_split(lives, report, options)) return problem;
  return find_spectator_astray(lives, options);
}

}  // namespace retcon::testkit
