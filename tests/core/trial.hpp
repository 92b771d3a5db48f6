// A simulated match of a game in which any wrong input shows for ever, with a log of what each
// machine did.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "retcon/random.hpp"
#include "retcon/retcon.hpp"
#include "retcon/testkit/simulator.hpp"

namespace retcon::test {

using testing::HasSubstr;
using testkit::Ending;
using testkit::Incident;
using testkit::LoggedEvent;
using testkit::MachineReport;
using testkit::Report;
using testkit::Scenario;
using testkit::Simulator;
using Kind = Incident::Kind;
using Bytes = std::vector<std::uint8_t>;

inline constexpr Impairment typical_link{.rtt_ms = 100, .jitter_ms = 10, .loss = 0.02};
inline constexpr Impairment bad_link{
    .rtt_ms = 200, .jitter_ms = 30, .loss = 0.1, .duplicate = 0.05};

struct Pad {
  std::uint16_t buttons;
  bool tap;  // momentary

  bool operator==(const Pad&) const = default;
};

struct Stirred {
  std::uint64_t value;
};

struct FinalTick {
  Tick tick;
  std::vector<std::optional<Pad>> inputs;
  std::uint64_t value;
  std::uint64_t hash;

  bool operator==(const FinalTick&) const = default;
};

struct StepRun {
  Tick tick;
  double at_ms;
  std::vector<Pad> inputs;
};

// 600 ticks with an input delay of 2.
Scenario short_match(int players = 2, const Impairment& link = typical_link,
                     Mode mode = Mode::peers);
std::vector<Incident> cut_both_ways(double at_ms, MachineId a, MachineId b, Kind kind = Kind::cut);
Game<Pad> stirring_game();
// What a player holds at a tick unless a test says otherwise.
Pad bot_input(int player, Tick tick);

class Trial {
 public:
  explicit Trial(Scenario conditions) : scenario(std::move(conditions)) {}

  // Set these before the first call of sim() or run().
  Scenario scenario;
  std::function<Pad(int player, Tick)> script = bot_input;  // empty: the test sets inputs
  std::function<void(Game<Pad>&, Options&)> adjust;
  std::map<MachineId, Tick> bug_at_tick;

  Simulator& sim();
  Match& match(MachineId id) { return *sim().match(id); }
  const Report& run();
  // Runs until that machine has run `tick` for the first time.
  void run_through(MachineId id, Tick tick);

  // Replaces a machine's match with a new one.
  void restart(MachineId id);

  MachineReport machine(MachineId id);
  std::vector<LoggedEvent> events(MachineId id, EventKind kind);
  // The first tick without each player that has left.
  std::map<int, Tick> leavers(MachineId id);

  // They finished the whole match with the same ticks, which an offline run of their inputs gives.
  void expect_agreement(const std::vector<MachineId>& ids);
  // Each input took effect `delay_ticks` after it was sampled.
  void expect_scripted_inputs(MachineId id, int delay_ticks);

  std::map<MachineId, std::vector<FinalTick>> finals;
  std::map<MachineId, std::vector<StepRun>> steps;

 private:
  Result<Match> create_match(Options options);

  std::optional<Simulator> sim_;
  Report report_;
};

}  // namespace retcon::test
