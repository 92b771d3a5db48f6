#pragma once

#include <array>

#include "replicate/errand.hpp"
#include "timeline/input_table.hpp"

namespace retcon::core {

// Which players sit at which machine.
struct Seating {
  int machines = 0;
  int players = 0;
  std::array<Machine, RETCON_MAX_PLAYERS> machine_of{};
  std::array<IdSet, RETCON_MAX_PLAYER_MACHINES> players_at{};

  [[nodiscard]] IdSet all_machines() const { return IdSet::below(machines); }
  [[nodiscard]] IdSet all_players() const { return IdSet::below(players); }
  [[nodiscard]] bool has_players(Machine machine) const {
    return machine >= 0 && machine < machines;
  }
  [[nodiscard]] IdSet players_of(IdSet some_machines) const {
    IdSet all;
    for (const int machine : some_machines) all |= players_at[machine];
    return all;
  }
  [[nodiscard]] IdSet machines_of(IdSet some_players) const {
    IdSet all;
    for (const int player : some_players) all.add(machine_of[player]);
    return all;
  }
};

// One peer's view of who is gone.
struct RosterReport {
  bool asking = false;  // it is undecided, and wants the receiver's report
  IdSet silent;         // it has timed out on these
  IdSet gone;           // it takes nothing more from these, ever
  IdSet expelled;       // those of `gone` that lost a contest, or were kicked
  std::array<Tick, RETCON_MAX_PLAYERS> frontiers{};  // of the players of `gone`, less any absence
  std::array<std::int64_t, RETCON_MAX_PLAYER_MACHINES> stints{};  // which stay of each has ended
};

template <class Stream, class Report>
void describe_roster(Stream& stream, Report& report, const Seating& seating) {
  stream.flag(report.asking);
  stream.field(report.silent, seating.machines);
  stream.field(report.gone, seating.machines);
  stream.field(report.expelled, seating.machines);
  for (const int machine : report.gone) stream.number(report.stints[machine]);
  for (const int player : seating.players_of(report.gone)) stream.number(report.frontiers[player]);
}

// Lets peers agree, with no leader, on who is gone and from which tick.
//
// Peers that remain pass each other the inputs of those that went. A player ends when all that
// remain report the same gone machines and the same frontier. None of them can then come to hold
// more, and no tick that is final anywhere among them is contradicted.
class Roster {
 public:
  // How well this machine hears the others.
  struct Hearing {
    IdSet clear;     // just now
    IdSet fading;    // not for half the timeout, or never
    IdSet silent;    // not for the timeout
    IdSet hopeless;  // not for twice the timeout
    IdSet unmet;     // never
  };

  Roster(const Seating& seating, Machine self, Micros timeout_us);

  // How recently a machine must have been heard to count as clear.
  [[nodiscard]] Micros clear_us() const { return contest_us_ / 2; }

  void update(const Hearing& hearing, Micros now_us);
  void hear(Machine from, const RosterReport& report);
  // The newest packet of `from` had no report, so it has no complaint.
  void hear_nothing(Machine from) { interested_.remove(from); }
  void drop(Machine machine) { gone_.add(machine); }
  void expel(Machine machine) {
    gone_.add(machine);
    expelled_.add(machine);
  }
  // For a machine that is gone, while all is calm.
  void admit(Machine machine) { adopt(standing().with(machine)); }
  // Forgets all else.
  void adopt(const Standing& standing);
  // Ends the players on whom all agree.
  void settle(InputTable& table);

  [[nodiscard]] IdSet gone() const { return gone_; }
  [[nodiscard]] IdSet settled() const { return settled_; }
  [[nodiscard]] Standing standing() const { return {gone_, stints_}; }
  [[nodiscard]] IdSet expelled() const { return expelled_; }
  // Nothing is being decided here or by a peer.
  [[nodiscard]] bool calm() const { return !undecided() && interested_.empty(); }

  [[nodiscard]] bool owes_report(Machine to) const { return undecided() || interested_.has(to); }
  void compose(const InputTable& table, RosterReport& report) const;
  // The first input of a gone player that this machine has and `peer` lacks, or `never`.
  [[nodiscard]] Tick first_lacking(Machine peer, int player, const InputTable& table) const;

 private:
  [[nodiscard]] IdSet others() const { return seating_.all_machines() - gone_ - IdSet::of(self_); }
  [[nodiscard]] bool undecided() const { return gone_ != settled_ || !silent_.empty(); }
  [[nodiscard]] IdSet complaints_of(Machine peer) const {
    return interested_.has(peer) ? reports_[peer].silent : IdSet{};
  }
  void judge_contests(IdSet clear, Micros now_us);

  const Seating& seating_;
  Machine self_;
  Micros contest_us_;
  IdSet silent_;
  IdSet gone_;
  IdSet expelled_;
  IdSet settled_;
  IdSet interested_;
  decltype(Standing::stints) stints_{};
  std::array<RosterReport, RETCON_MAX_PLAYER_MACHINES> reports_{};
  std::array<Micros, RETCON_MAX_PLAYER_MACHINES> contested_since_us_{};
};

}  // namespace retcon::core
