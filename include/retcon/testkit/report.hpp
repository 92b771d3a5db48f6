// How a match went, for simulated and real runs alike.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "retcon/match.hpp"
#include "retcon/testkit/scenario.hpp"

namespace retcon::testkit {

enum class Ending { finished, killed, left, dropped, unfinished };

struct LoggedEvent {
  double at_ms = 0;
  EventKind kind{};
  Tick tick = 0;
  int player = no_player;
  MachineId machine = no_machine;
  std::int64_t value = 0;
  std::string message;
  EntityId entity = 0;
  std::string entity_type = {};
  std::string field = {};
  double amount = 0;
  std::shared_ptr<const Difference> difference = {};  // of a desync
};

// Corrections can come at every tick, so only a machine's first are logged, and as many snaps.
// Match::field_stats counts them all.
inline constexpr int max_logged_corrections = 1000;

struct MachineReport {
  MachineId id = 0;
  Role role = Role::player;
  Ending ending = Ending::unfinished;
  Stats stats = {};
  double seconds = 0;  // from its start until its match ended; like `stats`, since any rejoin
  std::vector<LoggedEvent> events;
};

struct Report {
  // No desync and no unfinished machine, and those that count each other as present agree.
  bool ok = false;
  std::string problem;                  // why not, with the seed that shows it again
  std::vector<MachineReport> machines;  // players, spectators, then the server
  std::string failed_call = {};         // the first that failed on any match, if one did
};

// Follows one machine's match for its report. Times are since the run began.
class Observer {
 public:
  Observer(MachineId id, Role role, double start_ms) : id_(id), role_(role), start_ms_(start_ms) {}

  // Takes the match's events. Call it after each update.
  void observe(Match& match, double now_ms);
  // The machine vanished. That changes nothing if its match had ended.
  void note_killed(double now_ms);
  // The machine has a new match. The events of the old one are kept.
  void note_restarted(double now_ms);

  [[nodiscard]] std::span<const LoggedEvent> events() const { return events_; }
  [[nodiscard]] MachineReport report(const Match& match, double now_ms) const;

 private:
  void log(const Event& event, double now_ms);

  MachineId id_;
  Role role_;
  double start_ms_;
  std::optional<double> end_ms_;
  bool killed_ = false;
  int corrections_ = 0;
  int snaps_ = 0;
  std::vector<LoggedEvent> events_;
};

// Says why these machines do not make a good match, or nothing if they do.
std::optional<std::string> find_problem(std::span<const MachineReport> machines,
                                        const Options& options);

// "machine 2", or "the server".
std::string name_of(MachineId machine);

}  // namespace retcon::testkit
