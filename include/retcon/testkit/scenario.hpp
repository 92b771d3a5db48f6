// The conditions that a simulated match is played under.
#pragma once

#include <cstdint>
#include <vector>

#include "retcon/impairment.hpp"
#include "retcon/options.hpp"
#include "retcon/result.hpp"

namespace retcon::testkit {

inline constexpr double min_clock_rate = 0.1;
inline constexpr double max_clock_rate = 10;
inline constexpr double min_frame_rate = 1;
inline constexpr double max_frame_rate = 10000;
inline constexpr double max_absence_ms = RETCON_MAX_TIMEOUT_MS;  // a late start, or a freeze
inline constexpr double max_time_ms = 1e12;                      // since the run began

enum class Role { player, spectator, server };

// Replaces the model of one direction.
struct LinkOverride {
  MachineId from = 0;
  MachineId to = 0;
  Impairment link = {};
};

struct MachineModel {
  MachineId id = 0;
  double clock_rate = 1;  // 1.01: its clock runs 1% fast
  double start_ms = 0;
  double frame_rate = 0;  // updates per second of its own clock; 0: the tick rate
};

// Something that happens at a time since the run began.
struct Incident {
  enum class Kind {
    cut,              // drops everything that `machine` sends to `to`
    heal,             // carries it again
    kill,             // `machine` vanishes without a word
    leave,            // it leaves in good order
    freeze,           // it is not updated for `for_ms`, while its clock runs and its packets queue
    set_input_delay,  // its players' delay becomes `ticks`
    set_link,         // what `machine` sends to `to` goes by `link` from now on
    set_all_links,    // so does every direction of every link
    // It is absent until now, and the server does not wait for it. Outside server mode, this and
    // `rejoin` need `state_transfer`.
    join,
    rejoin  // it starts afresh with a new match, as after a kill or a leave
  };

  double at_ms = 0;
  Kind kind = Kind::cut;
  MachineId machine = 0;
  MachineId to = 0;
  double for_ms = 0;
  int ticks = 0;
  Impairment link = {};
};

// A match, its links and machines, and what happens to them.
struct Scenario {
  // For every machine; the simulator sets `machine`, `nonce` and, if it is empty,
  // `awaited_machines`. With `= {}` here, GCC 12 would wrongly warn of uninitialised memory
  // wherever a Scenario is written in braces.
  Options options = Options();
  std::uint64_t seed = 1;
  Impairment link = {};  // every direction of every link
  std::vector<LinkOverride> overrides = {};
  std::vector<MachineModel> machines = {};
  std::vector<Incident> incidents = {};
  // Keeps the whole recording of each machine that makes one, for Simulator::recording.
  bool record = false;
  // Encrypts all traffic under a shared key. The links, `filter`, `inject` and the report's counts
  // of what was sent are then about sealed packets. It needs a build with RETCON_SECURE.
  bool secure = false;
};

// What `record` stands for in Options::record_bytes, unless that is set.
inline constexpr int usual_record_bytes = 4 << 20;

// The machines of a match: those with players, then the spectators, then the relay or server.
std::vector<MachineId> machines_of(const Options& options);
Role role_of(const Options& options, MachineId machine);
// All can but a relay, and a server's clients.
bool can_record(const Options& options, MachineId machine);
MachineId machine_of_player(const Options& options, int player);
// The scenario's model of that machine, or the default one, with its frame rate filled in and its
// start put off until its join.
MachineModel model_of(const Scenario& scenario, MachineId machine);
// Those that a server waits for: as the options say, or else each client with a player and no join.
std::vector<MachineId> awaited_machines_of(const Scenario& scenario);

// Each names the member that is wrong. The options are mostly left for Match::create to check.
Result<> validate(const Scenario& scenario);
Result<> validate(const Incident& incident, const Options& options);
Result<> validate(const Impairment& link);

}  // namespace retcon::testkit
