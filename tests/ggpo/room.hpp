// Machines in one thread, over loopback. One that is not idled is silent, and one that runs first
// must guess, so no test depends on how fast they run.
#pragma once

#include <chrono>
#include <deque>

#include "../udp/raw_socket.hpp"
#include "machine.hpp"

namespace ggpo_test {

using retcon::udp_test::RawSocket;
using Machines = std::vector<Machine*>;

std::uint16_t port_of(const RawSocket& socket);
std::uint16_t free_port();

// Idles them until the condition holds. It throws after a minute, to end the test.
void until(const Machines& machines, const std::function<bool()>& condition);
void idle_for(const Machines& machines, std::chrono::milliseconds time);
// Each in turn runs as far towards that frame as it may.
void play_to(const Machines& machines, int frame);

// What the bots give a game of that many players, each with its delay.
State offline(int frames, const std::vector<int>& delays);
Lines handshake_with(GGPOPlayerHandle handle);

class Room {
 public:
  // Each player's machine. Nobody times out unless a test says so.
  explicit Room(const std::vector<int>& seating);

  Machine& operator[](int index) { return machines_[index]; }
  Machine& add_spectator(int host);
  Machines all();
  // Until all are running.
  void connect();
  // Plays to that frame, and waits for every guess to be put right.
  void finish_at(int frame);

 private:
  int players_;
  std::deque<Machine> machines_;
};

}  // namespace ggpo_test
