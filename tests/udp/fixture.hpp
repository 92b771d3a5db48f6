// Machines on real loopback sockets, playing a game in which any wrong input shows for ever.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "retcon/retcon.hpp"
#include "retcon/udp.hpp"

namespace retcon::udp_test {

// For set-up that no test can go on without.
template <class T>
T must(Result<T> result) {
  if (!result) throw std::runtime_error(result.error().message);
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}

// A short match at the highest tick rate.
Options quick_options(int players = 2);
Match create_match(Options options, MachineId machine);
// The game's state after a run of the same inputs without a network.
std::uint64_t offline_state(const Options& options);
std::uint64_t state_of(const Match& match);

struct Machine {
  Machine(MachineId machine, const Options& options, const std::string& host = "127.0.0.1");

  void rematch(const Options& options);
  void add_peer(const Machine& other) { must(udp->add_peer(other.id, other.address)); }
  // One frame on a clock of the test's own.
  void frame(std::int64_t now_us);
  // The whole match in real time.
  void play();
  void take_events();

  [[nodiscard]] std::uint64_t state() const { return state_of(match); }

  MachineId id;
  Match match;
  std::optional<Udp> udp;  // empty once the machine has vanished
  std::string address;
  std::vector<std::pair<MachineId, std::string>> transport_errors;
};

// Runs machines in turn on one made-up clock, so that a slow computer changes nothing.
struct Table {
  Machine& add(MachineId id, const Options& options, const std::string& host = "127.0.0.1") {
    return machines.emplace_back(id, options, host);
  }
  // Tells each machine the addresses of those before it, and never the other way round.
  void introduce();

  void run_for_ms(int ms);
  // Fails the test if a simulated minute is not enough.
  void run_until(const std::function<bool()>& done);
  void run_to_end();
  // Plays every machine on a thread of its own instead.
  void play_in_real_time();

  void expect_offline_result(const Options& options) const;

  std::deque<Machine> machines;
  std::function<void()> each_frame = [] {};
  std::int64_t now_us = 0;
};

}  // namespace retcon::udp_test
