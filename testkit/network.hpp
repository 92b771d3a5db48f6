// The simulated links between all the machines of a match.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "frames.hpp"
#include "impairment/bottleneck.hpp"
#include "impairment/delay_line.hpp"
#include "retcon/random.hpp"
#include "retcon/testkit/scenario.hpp"

namespace retcon::testkit {

class Network {
 public:
  using Bytes = std::span<const std::uint8_t>;
  using Packet = impairment::DelayLine::Packet;

  explicit Network(const Scenario& scenario) {
    const std::vector<MachineId> machines = machines_of(scenario.options);
    last_machine_ = std::ranges::max(machines);
    ports_.resize(place_of(last_machine_) + 1);
    for (const MachineId to : machines) {
      Port& receiver = port(to);
      receiver.open = true;
      receiver.start_us = to_us(model_of(scenario, to).start_ms);
      const bool hears_only_server =
          scenario.options.mode == Mode::server && !scenario.options.host_migration && to != server;
      receiver.last_sender = hears_only_server ? server : last_machine_;
      // A stream for each direction, so that traffic on one link does not change another's luck.
      for (std::size_t from = 0; from <= place_of(receiver.last_sender); ++from) {
        const std::uint64_t stream = std::uint64_t{from + 1} << 32 | place_of(to);
        receiver.inbound.push_back({scenario.link, Random(scenario.seed, stream)});
      }
    }
    for (const auto& [from, to, link] : scenario.overrides) set_link(from, to, link);
  }

  void set_link(const Impairment& link) {
    for (Port& receiver : ports_) {
      for (Direction& inbound : receiver.inbound) inbound.link = link;
    }
  }
  void set_link(MachineId from, MachineId to, const Impairment& link) {
    if (linked(from, to)) direction(from, to).link = link;
  }
  void set_cut(MachineId from, MachineId to, bool cut) {
    if (linked(from, to)) direction(from, to).cut = cut;
  }
  void close(MachineId machine) { port(machine).open = false; }
  // What has arrived until now is lost, and what is still on its way is not.
  void reopen(MachineId machine, std::int64_t now_us) {
    port(machine).open = true;
    port(machine).start_us = now_us;
  }

  void send(MachineId from, MachineId to, Bytes bytes, std::int64_t now_us) {
    // A factory may give a match more seats than the scenario has machines.
    if (to > last_machine_) return;
    Port& receiver = port(to);
    if (!receiver.open || from > receiver.last_sender) return;
    Direction& way = receiver.inbound[place_of(from)];
    if (now_us < receiver.start_us) lose_arrivals(receiver, now_us);
    if (way.cut || receiver.inbox.size() >= max_held_packets) return;
    const auto through_us = way.bottleneck.pass(way.link.kbps, now_us, bytes.size());
    if (through_us) receiver.inbox.send(way.link, way.random, *through_us, from, bytes);
  }

  [[nodiscard]] std::int64_t queue_us(MachineId from, MachineId to, std::int64_t now_us) {
    return linked(from, to) ? direction(from, to).bottleneck.queue_us(now_us) : 0;
  }

  void inject(MachineId from, MachineId to, Bytes bytes, std::int64_t now_us) {
    Port& receiver = port(to);
    if (receiver.open) receiver.inbox.hold(std::max(now_us, receiver.start_us), from, bytes);
  }

  // Calls `receive` with each packet that has reached `to`, in the order of arrival.
  template <class Receive>
  void deliver(MachineId to, std::int64_t now_us, Receive&& receive) {
    Port& receiver = port(to);
    if (receiver.inbox.next_due_us() < receiver.start_us) {
      lose_arrivals(receiver, receiver.start_us - 1);
    }
    while (const Packet* packet = receiver.inbox.take(now_us)) receive(*packet);
  }

 private:
  // In flight to one machine or waiting there. More are lost, as when a socket's buffer is full.
  static constexpr std::size_t max_held_packets = 1 << 16;

  struct Direction {
    Impairment link;
    Random random;
    impairment::Bottleneck bottleneck = {};
    bool cut = false;
  };

  struct Port {
    impairment::DelayLine inbox;
    std::vector<Direction> inbound;  // by the sender's place
    MachineId last_sender = server;
    std::int64_t start_us = 0;
    bool open = false;
  };

  // The server has the first place, whether or not there is one.
  static std::size_t place_of(MachineId machine) { return machine - server; }

  static void lose_arrivals(Port& receiver, std::int64_t until_us) {
    while (receiver.inbox.take(until_us) != nullptr) {
    }
  }

  Port& port(MachineId machine) { return ports_[place_of(machine)]; }
  bool linked(MachineId from, MachineId to) { return from <= port(to).last_sender; }
  Direction& direction(MachineId from, MachineId to) { return port(to).inbound[place_of(from)]; }

  MachineId last_machine_ = server;
  std::vector<Port> ports_;
};

}  // namespace retcon::testkit
