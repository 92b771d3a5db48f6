// Decides from the machines' reports whether a match went well.
#include <algorithm>
#include <set>

#include "retcon/testkit/report.hpp"

namespace retcon::testkit {
namespace {

using Problem = std::optional<std::string>;

Problem find_desync(std::span<const MachineReport> machines) {
  for (const MachineReport& machine : machines) {
    const auto event = std::ranges::find(machine.events, EventKind::desync, &LoggedEvent::kind);
    if (event == machine.events.end()) continue;
    return name_of(machine.id) + " found a desync with " + name_of(event->machine) +
           (event->difference ? std::string(": ") + event->difference->message
                              : " at tick " + std::to_string(event->tick));
  }
  return {};
}

std::string cause_of_end(const MachineReport& machine) {
  const auto event = std::ranges::find(machine.events, EventKind::ended, &LoggedEvent::kind);
  return event != machine.events.end() ? ": " + event->message : "";
}

Problem find_unfinished(std::span<const MachineReport> machines, const Options& options) {
  const MachineReport* dropped_player = nullptr;
  bool a_player_finished = false;
  for (const MachineReport& machine : machines) {
    if (machine.ending == Ending::unfinished) {
      return name_of(machine.id) + " did not finish" + cause_of_end(machine);
    }
    // A server, unlike a relay, has a match of its own to finish, even with nobody left in it.
    const bool plays = machine.role == Role::player ||
                       (machine.role == Role::server && options.mode == Mode::server);
    if (!plays) continue;
    if (machine.ending == Ending::dropped) dropped_player = &machine;
    if (machine.ending == Ending::finished) a_player_finished = true;
  }
  if (a_player_finished || dropped_player == nullptr) return {};
  return "no player finished; " + name_of(dropped_player->id) + " was dropped" +
         cause_of_end(*dropped_player);
}

// The machines whose players this machine saw leave, and not come back.
std::set<MachineId> absentees(const MachineReport& machine, const Options& options) {
  std::set<MachineId> absent;
  for (const LoggedEvent& event : machine.events) {
    if (event.kind == EventKind::left) absent.insert(machine_of_player(options, event.player));
    if (event.kind == EventKind::joined) absent.erase(machine_of_player(options, event.player));
    if (event.kind == EventKind::started) absent.clear();
  }
  return absent;
}

bool went_uncompared(const MachineReport& machine, MachineId other) {
  return std::ranges::any_of(machine.events, [other](const LoggedEvent& event) {
    return event.kind == EventKind::uncompared && event.machine == other;
  });
}

bool must_agree(const MachineReport& a, const MachineReport& b, const Options& options) {
  for (const MachineReport* machine : {&a, &b}) {
    if (machine->ending != Ending::finished || machine->role == Role::server) return false;
  }
  // Machines that could not hear each other have chosen different hosts.
  if (a.stats.host != b.stats.host) return false;
  const std::set<MachineId> absent_at_a = absentees(a, options);
  const std::set<MachineId> absent_at_b = absentees(b, options);
  if (a.role == Role::player && b.role == Role::player) {
    if (absent_at_a.contains(b.id) || absent_at_b.contains(a.id)) return false;
    // Two that parted after their last inputs may have lost a third at different ticks.
    const bool parted = went_uncompared(a, b.id) || went_uncompared(b, a.id);
    return !parted || (absent_at_a.empty() && absent_at_b.empty());
  }
  // After a split, a spectator follows only one of the sides.
  return absent_at_a == absent_at_b;
}

Problem find_disagreement(std::span<const MachineReport> machines, const Options& options) {
  for (auto a = machines.begin(); a != machines.end(); ++a) {
    for (auto b = a + 1; b != machines.end(); ++b) {
      const bool same_tick = a->stats.confirmed_tick == b->stats.confirmed_tick;
      if (same_tick && a->stats.confirmed_hash == b->stats.confirmed_hash) continue;
      if (!must_agree(*a, *b, options)) continue;
      return name_of(a->id) + " and " + name_of(b->id) + " finished " +
             (same_tick ? "with different states" : "at different ticks");
    }
  }
  return {};
}

// Hashes are not compared, because a client may see only a part of the world.
Problem find_early_finish(std::span<const MachineReport> machines) {
  const MachineReport* previous = nullptr;
  for (const MachineReport& machine : machines) {
    if (machine.ending != Ending::finished) continue;
    if (previous != nullptr && previous->stats.confirmed_tick != machine.stats.confirmed_tick) {
      return name_of(previous->id) + " and " + name_of(machine.id) + " finished at different ticks";
    }
    previous = &machine;
  }
  return {};
}

}  // namespace

std::string name_of(MachineId machine) {
  return machine == server ? "the server" : "machine " + std::to_string(machine);
}

Problem find_problem(std::span<const MachineReport> machines, const Options& options) {
  if (Problem problem = find_desync(machines)) return problem;
  if (Problem problem = find_unfinished(machines, options)) return problem;
  if (options.mode == Mode::server) return find_early_finish(machines);
  return find_disagreement(machines, options);
}

}  // namespace retcon::testkit
