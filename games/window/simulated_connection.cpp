// All machines run in the simulator, which is held to the wall clock while there is a window.
#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>

#include "retcon/testkit/simulator.hpp"
#include "window/connection.hpp"

namespace window {
namespace {

using retcon::testkit::Simulator;
using Clock = std::chrono::steady_clock;

// After a longer pause the game carries on from where it was, instead of racing to catch up.
constexpr std::chrono::milliseconds longest_catch_up(133);

class SimulatedConnection final : public Connection {
 public:
  SimulatedConnection(Simulator simulator, const Launch& launch, Program& program)
      : simulator_(std::move(simulator)),
        machine_(program.options().machine),
        real_time_(!launch.headless),
        frame_ms_(1000.0 / launch.frames_per_second) {
    simulator_.before_update([this, &program](retcon::MachineId machine, retcon::Match& match) {
      if (status_) status_ = program.let_bot_play(machine, match);
    });
    // A ledger or a queue of answers that is never emptied fills up.
    simulator_.after_update([this, &program](retcon::MachineId machine, retcon::Match& match) {
      if (machine == machine_) return;
      if (machine == retcon::server) program.serve(match);
      while (match.next_effect() || match.next_answer()) {
      }
    });
  }

  retcon::Match& match() override { return *simulator_.match(machine_); }
  retcon::Match* server() override { return simulator_.match(retcon::server); }
  [[nodiscard]] std::string description() const override { return "across a simulated link"; }
  [[nodiscard]] double now_ms() const override { return frames_ * frame_ms_; }

  retcon::Result<> advance() override {
    frames_ += real_time_ ? wait_for_frames() : 1;
    // Half a frame on, so that rounding never moves an update into the next call.
    simulator_.run_until(now_ms() + frame_ms_ / 2);
    return status_;
  }

  std::vector<retcon::testkit::LoggedEvent> take_events() override {
    const auto events = simulator_.events(machine_);
    return {events.begin() + std::exchange(events_taken_, std::ssize(events)), events.end()};
  }

  retcon::Result<> impair(const retcon_impairment& impairment) override {
    return simulator_.set_link(impairment);
  }

 private:
  // Returns how many are due.
  int wait_for_frames() {
    std::this_thread::sleep_until(next_frame_);
    const Clock::time_point now = Clock::now();
    next_frame_ = std::max(next_frame_, now - longest_catch_up);
    const auto frame_time =
        std::chrono::round<Clock::duration>(std::chrono::duration<double, std::milli>(frame_ms_));
    int due = 0;
    for (; next_frame_ <= now; next_frame_ += frame_time) ++due;
    return due;
  }

  Simulator simulator_;
  retcon::MachineId machine_;
  bool real_time_;
  double frame_ms_;
  Clock::time_point next_frame_ = Clock::now();
  double frames_ = 0;
  std::ptrdiff_t events_taken_ = 0;
  retcon::Result<> status_;
};

}  // namespace

OpenedConnection connect_in_simulator(const Launch& launch, Program& program) {
  retcon::testkit::Scenario scenario = {
      .options = program.options(), .seed = launch.seed, .link = launch.tuning.impairment()};
  scenario.machines.push_back(
      {.id = scenario.options.machine, .frame_rate = 1.0 * launch.frames_per_second});
  auto simulator = Simulator::create(scenario, [&](retcon::Options options) {
    // Of simulated peers, only the player's own has a use for a recording.
    if (options.machine != host_machine(options)) options.record_bytes = 0;
    return program.create_match(options);
  });
  if (!simulator) return tl::make_unexpected(simulator.error());
  return std::make_unique<SimulatedConnection>(std::move(*simulator), launch, program);
}

}  // namespace window
