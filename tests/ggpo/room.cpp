#include "room.hpp"

#include <algorithm>
#include <stdexcept>

namespace ggpo_test {

using Clock = std::chrono::steady_clock;

std::uint16_t port_of(const RawSocket& socket) {
  const std::string& address = socket.address();
  return static_cast<std::uint16_t>(std::stoi(address.substr(address.find(':') + 1)));
}

// A GGPO session is told its port, and cannot say which it got.
std::uint16_t free_port() {
  static std::set<std::uint16_t> given;
  for (;;) {
    if (const std::uint16_t port = port_of(RawSocket()); given.insert(port).second) return port;
  }
}

void until(const Machines& machines, const std::function<bool()>& condition) {
  const Clock::time_point deadline = Clock::now() + std::chrono::minutes(1);
  while (!condition()) {
    if (Clock::now() > deadline) throw std::runtime_error("the condition never held");
    for (Machine* machine : machines) ggpo_idle(machine->use(), machine == machines[0] ? 1 : 0);
  }
}

void idle_for(const Machines& machines, std::chrono::milliseconds time) {
  const Clock::time_point end = Clock::now() + time;
  until(machines, [&] { return Clock::now() >= end; });
}

void play_to(const Machines& machines, int frame) {
  until(machines, [&] {
    return std::ranges::count_if(machines, [&](Machine* one) { return !one->run_to(frame); }) == 0;
  });
}

State offline(int frames, const std::vector<int>& delays) {
  State state;
  while (state.frame < frames) {
    Frame frame;
    for (int player = 0; player < std::ssize(delays); ++player) {
      if (state.frame >= delays[player])
        frame.pads[player] = bot(player + 1, state.frame - delays[player]);
    }
    state.step(frame);
  }
  return state;
}

Lines handshake_with(GGPOPlayerHandle handle) {
  const std::string name = std::to_string(handle);
  Lines lines{"connected " + name};
  for (const char* count : {" 1/5", " 2/5", " 3/5", " 4/5"})
    lines.push_back("synchronizing " + name + count);
  lines.push_back("synchronized " + name);
  return lines;
}

Room::Room(const std::vector<int>& seating)
    : players_(static_cast<int>(seating.size())), machines_(std::ranges::max(seating) + 1) {
  for (Machine& machine : machines_) {
    EXPECT_EQ(machine.start(players_), GGPO_OK);
    EXPECT_EQ(ggpo_set_disconnect_timeout(machine.use(), 0), GGPO_OK);
    // Backwards, as the order must not matter.
    for (int number = players_; number > 0; --number) {
      const Machine& home = machines_[seating[number - 1]];
      const auto type = &home == &machine ? GGPO_PLAYERTYPE_LOCAL : GGPO_PLAYERTYPE_REMOTE;
      EXPECT_EQ(machine.add(type, number, home.port), GGPO_OK);
    }
  }
}

Machine& Room::add_spectator(int host) {
  Machine& spectator = machines_.emplace_back();
  EXPECT_EQ(spectator.start_spectating(players_, machines_[host].port), GGPO_OK);
  EXPECT_EQ(ggpo_set_disconnect_timeout(spectator.use(), 0), GGPO_OK);
  EXPECT_EQ(machines_[host].add(GGPO_PLAYERTYPE_SPECTATOR, 0, spectator.port), GGPO_OK);
  return spectator;
}

Machines Room::all() {
  Machines machines;
  for (Machine& machine : machines_) machines.push_back(&machine);
  return machines;
}

void Room::connect() {
  until(all(), [&] {
    return std::ranges::all_of(machines_, [](const Machine& one) { return one.has("running"); });
  });
}

void Room::finish_at(int frame) {
  play_to(all(), frame);
  for (Machine& machine : machines_) {
    for (int player = 1; player <= players_; ++player)
      until(all(), [&] { return machine.stats(player).network.recv_queue_len == 0; });
  }
}

}  // namespace ggpo_test
