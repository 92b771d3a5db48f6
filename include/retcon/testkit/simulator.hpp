// Runs every machine of a match in one process, in simulated time, over simulated links that carry
// the real packets. The same scenario gives the same run.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>

#include "retcon/match.hpp"
#include "retcon/testkit/report.hpp"
#include "retcon/testkit/scenario.hpp"

namespace retcon::testkit {

// Owns the matches. It may be moved, and belongs to one thread at a time.
class Simulator {
 public:
  // Makes one machine's match from the options given. A game with regions or opaque state needs
  // a copy of that state for each machine. It is kept, and called again for each rejoin.
  using MatchFactory = std::function<Result<Match>(const Options&)>;

  // Copies the scenario and makes every match. The error names what is wrong with either.
  static Result<Simulator> create(const Scenario& scenario, const MatchFactory& factory);

  // For a game whose state is all in entities.
  template <class Input>
  static Result<Simulator> create(const Scenario& scenario, const Game<Input>& game) {
    return create(scenario,
                  [game](const Options& options) { return Match::create(game, options); });
  }

  Simulator(Simulator&&) noexcept;
  Simulator& operator=(Simulator&&) noexcept;
  ~Simulator();

  // Called in each frame of each machine: the first to set input, the second to carry out
  // tasks and to look at the result.
  void before_update(std::function<void(MachineId, Match&)> call);
  void after_update(std::function<void(MachineId, Match&)> call);
  // Sees each datagram as it is sent. Return false to lose it.
  void filter(
      std::function<bool(MachineId from, MachineId to, std::span<const std::uint8_t>)> call);

  // Runs until every machine is done, or none has made progress for long. A match without
  // `ticks` is done only when a step ends it.
  Report run();
  // Runs up to a time since the run began. Returns false once every machine is done.
  bool run_until(double ms);

  // For a callback: kills every machine after this frame, which ends the run.
  void stop();

  // These act on a run that is under way.
  Result<> schedule(const Incident& incident);  // but a join must be in the scenario
  Result<> set_link(const Impairment& link);    // every direction
  // Delivers bytes at `to`'s next frame, as if `from` (which may be no_machine) had sent them.
  Result<> inject(MachineId from, MachineId to, std::span<const std::uint8_t> datagram);

  [[nodiscard]] double now_ms() const;
  // How long a packet sent now would wait for that direction's `kbps`. 0 if there is no such link.
  [[nodiscard]] double queue_delay_ms(MachineId from, MachineId to) const;
  // Null if the scenario has no such machine. The simulator takes its events for the report.
  [[nodiscard]] Match* match(MachineId id);
  // All that machine's events so far. Valid until the run goes on.
  [[nodiscard]] std::span<const LoggedEvent> events(MachineId id) const;
  [[nodiscard]] Report report() const;
  // With Scenario::record: that machine's file so far, and the same opened. It is cut off unless
  // its match has ended, and empty if it makes none. The bytes are valid until the run goes on.
  [[nodiscard]] std::span<const std::byte> recorded(MachineId id) const;
  [[nodiscard]] Result<Recording> recording(MachineId id) const;

 private:
  class Run;
  explicit Simulator(std::unique_ptr<Run> run);
  std::unique_ptr<Run> run_;
};

}  // namespace retcon::testkit
