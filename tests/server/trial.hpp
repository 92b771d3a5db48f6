// A simulated server and its clients playing tanks.hpp, with a log of what each machine did. Every
// trial checks that clients receive only what the server had, in packets that are small enough.
#pragma once

#include <gtest/gtest.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "retcon/random.hpp"
#include "retcon/testkit/simulator.hpp"
#include "tanks.hpp"

namespace retcon::test {

using testkit::Ending;
using testkit::Incident;
using testkit::LoggedEvent;
using testkit::Report;
using testkit::Scenario;
using testkit::Simulator;
using Kind = Incident::Kind;

inline constexpr Impairment perfect_link{};
inline constexpr Impairment steady_link{.rtt_ms = 100};
inline constexpr Impairment typical_link{.rtt_ms = 100, .jitter_ms = 10, .loss = 0.02};
inline constexpr Impairment bad_link{
    .rtt_ms = 200, .jitter_ms = 40, .loss = 0.15, .duplicate = 0.1};

// By this tick a client has its tank and has found its pace.
inline constexpr Tick settled_tick = 120;

// 360 ticks at 60 Hz.
Scenario short_match(int players = 1, const Impairment& link = steady_link);
// Drives to and fro, and never fires.
Pad bot_input(int player, Tick tick);
Pad full_throttle(int player, Tick tick);

// What a client showed after one update.
struct Frame {
  Tick tick;           // of the state that it predicts
  Tick received_tick;  // of the newest state from the server
  Scene scene;
};

struct StepRun {
  Tick tick;
  double at_ms;
};

struct SentPacket {
  double at_ms;
  MachineId from;
  MachineId to;
  std::size_t size;
};

class Trial {
 public:
  explicit Trial(Scenario conditions) : scenario(std::move(conditions)) {}

  // Set these before the first call that needs the simulator.
  Scenario scenario;
  Switches switches;
  std::function<Pad(int player, Tick)> script = bot_input;  // empty: the test sets inputs
  std::function<void(Game<Pad>&, Options&)> adjust;
  bool by_tasks = false;  // the game has no step callback

  // These may be changed at any time. The first two run at the end of each step.
  std::function<void(World&, Step<Pad>&)> on_server;
  std::function<void(MachineId, World&, Step<Pad>&)> on_client;
  std::function<void(const View&, Tick)> on_truth;  // each of the server's states
  std::function<void(MachineId, const View&, Tick)> on_received;
  std::function<void(MachineId, Match&)> on_frame;  // after each update
  std::function<bool(MachineId from, MachineId to, std::span<const std::uint8_t>)> loses;

  Simulator& sim();
  Match& match(MachineId id) { return *sim().match(id); }
  Stats stats(MachineId id) { return match(id).stats(); }
  // Runs to the end, and expects a good match.
  void finish();
  // Runs until that machine has run `tick` for the first time.
  void run_through(Tick tick, MachineId id = server);
  void run_for(double ms) { sim().run_until(sim().now_ms() + ms); }
  // Its time is ignored.
  void happen_now(Incident incident);
  void cut_for(double ms, MachineId from, MachineId to);

  Ending ending(MachineId id);
  std::vector<LoggedEvent> events(MachineId id, EventKind kind, Tick from_tick = 0);
  // A client's frames that predict a state of the match from `tick` on.
  std::vector<Frame> frames_from(Tick tick, MachineId id = 0);
  [[nodiscard]] const Scene& last_truth() const { return truth.rbegin()->second; }
  // The ticks from `from_tick` on in which the server did not use what that player held.
  [[nodiscard]] int replaced_inputs(int player, Tick from_tick, int delay_ticks = 0) const;

  // That client finished, holding the server's last state.
  void expect_agreement(MachineId id);
  // From `tick` on, each frame showed the player's tank where the server then put it.
  void expect_true_predictions(Tick tick, MachineId id = 0, int player = 0);

  std::map<Tick, Scene> truth;
  std::map<Tick, std::vector<std::optional<Pad>>> inputs;  // as the server used them
  std::map<int, std::map<Tick, Pad>> sampled;              // by player
  std::map<MachineId, std::vector<Frame>> frames;
  std::map<MachineId, std::vector<StepRun>> steps;
  std::vector<SentPacket> sent;

 private:
  Result<Match> create_match(Options options);
  void run_step(MachineId id, World& world, Step<Pad>& step);
  void note_truth(const View& view, Tick tick);
  void note_received(MachineId id, const View& view, Tick tick);
  void note_frame(MachineId id, Match& updated);

  std::optional<Simulator> sim_;
  bool received_wrongly_ = false;
};

}  // namespace retcon::test
