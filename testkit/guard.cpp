#include "guard.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "retcon/secure.hpp"
#include "retcon/testkit/scenario.hpp"

namespace retcon::testkit {
namespace {

// On simulated links, a machine's address is its id.
retcon_address address_of(MachineId machine) {
  retcon_address address{};
  std::memcpy(address.bytes, &machine, sizeof machine);
  return address;
}

MachineId machine_at(const retcon_address& address) {
  MachineId machine = 0;
  std::memcpy(&machine, address.bytes, sizeof machine);
  return machine;
}

class GateGuard final : public Guard {
 public:
  GateGuard(Gate gate, MachineId last_machine)
      : gate_(std::move(gate)), last_machine_(last_machine) {}

  void receive(Match& match, MachineId from, Bytes packet, std::int64_t clock_us,
               const Send& send) override {
    const Gate::Arrival arrival = gate_.receive(address_of(from), packet, clock_us, 0);
    if (arrival.reply != nullptr) transmit(*arrival.reply, send);
    if (arrival.verdict == RETCON_GATE_DATAGRAM) {
      match.receive(arrival.machine, Bytes(arrival.data, arrival.size), clock_us);
    } else if (arrival.verdict == RETCON_GATE_REPLAYED) {
      ++repeated_packets_;
    } else if (arrival.verdict >= RETCON_GATE_MALFORMED) {
      ++invalid_packets_;
    }
  }

  void flush(Match& match, std::int64_t clock_us, const Send& send) override {
    Gate::Packet packet;
    while (const Datagram* datagram = match.next_datagram()) {
      const MachineId to = datagram->to;
      // A factory may give a match more seats than the scenario has machines.
      if (to > last_machine_) continue;
      Gate::Session session = gate_.find(0, to);
      if (session == 0) session = gate_.connect(to, address_of(to)).value_or(0);
      if (gate_.seal(session, {datagram->data, datagram->size}, clock_us, packet)) {
        transmit(packet, send);
      }
    }
  }

  void correct(retcon_stats& stats) const override {
    stats.sent_bytes = sent_bytes_;
    stats.sent_packets = sent_packets_;
    stats.largest_packet_bytes = largest_packet_bytes_;
    stats.invalid_packets += invalid_packets_;
    stats.repeated_packets += repeated_packets_;
  }

 private:
  void transmit(const Gate::Packet& packet, const Send& send) {
    const auto size = static_cast<std::int32_t>(packet.size);
    sent_bytes_ += size;
    ++sent_packets_;
    largest_packet_bytes_ = std::max(largest_packet_bytes_, size);
    send(machine_at(packet.to), {packet.bytes, packet.size});
  }

  Gate gate_;
  MachineId last_machine_;
  std::int64_t sent_bytes_ = 0;
  std::int64_t sent_packets_ = 0;
  std::int32_t largest_packet_bytes_ = 0;
  std::int64_t invalid_packets_ = 0;
  std::int64_t repeated_packets_ = 0;
};

}  // namespace

Result<std::unique_ptr<Guard>> Guard::create(const Options& options, MachineId machine,
                                             std::uint64_t seed) {
  const std::vector<MachineId> machines = machines_of(options);
  const bool is_client =
      options.mode == Mode::server && machine != server && !options.host_migration;
  // Nothing is secret in a simulation.
  const Key key{};
  Result<Gate> gate =
      Gate::create({.max_sessions = is_client ? 1 : static_cast<std::int32_t>(machines.size()),
                    .machine = machine,
                    .shared_key = &key,
                    .insecure_seed = seed | 1});
  if (!gate) return tl::make_unexpected(gate.error());
  return std::make_unique<GateGuard>(std::move(*gate), std::ranges::max(machines));
}

}  // namespace retcon::testkit
