// The parts of bench-samples. Each plays matches in simulated time, and prints what it counts.
#pragma once

#include <cstdint>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <utility>

#include "retcon/testkit/simulator.hpp"

namespace bench {

// One line of output. bench/figures.py gathers those of one key into a figure.
inline void note(const std::string& key, double value) {
  std::printf("%s %.12g\n", key.c_str(), value);
}

// `subject` is a game, or a call that creates a match.
template <class Subject>
retcon::testkit::Simulator simulate(const retcon::testkit::Scenario& scenario,
                                    const Subject& subject) {
  auto simulator = retcon::testkit::Simulator::create(scenario, subject);
  if (!simulator) throw std::runtime_error(simulator.error().message);
  return std::move(*simulator);
}

inline retcon::testkit::Report finish(retcon::testkit::Simulator& simulator) {
  retcon::testkit::Report report = simulator.run();
  if (!report.ok) throw std::runtime_error(report.problem);
  return report;
}

struct MatchSize {
  bool served;
  bool recorded;
  int entities;
  int clients;  // of a server, or the spectators of two peers
  bool large_state;
  int seconds;
  int counted_ticks;  // the last
};

void sample_peers(std::uint64_t seed);
void sample_snapshots(const std::string& motion_name, std::uint64_t seed);
void sample_feel(std::uint64_t seed);
void sample_history();
// Under callgrind, it also has the instructions of each frame written to a file.
void sample_scale(const MatchSize& size);

}  // namespace bench
