#include "rehearsal.hpp"

#include <algorithm>

#include "retcon/random.hpp"

namespace retcon::fuzz {
namespace {

constexpr int checkpoint_every_frames = 10;

Options options_for(const Plot& plot) {
  const auto [mode, is_listen_server, loses_host] = plot;
  Options options{.mode = mode, .players = 3, .start_tick = 1000, .ticks = 265, .spectators = 1};
  options.spectator_backlog_ticks = 60;
  options.timeout_ms = 400;
  options.awaited_machines = {0, 1};
  options.message_buffer_bytes = 1024;
  options.max_effects = 64;
  options.desync_trail_bytes = 1 << 16;
  options.record_bytes = 1 << 16;
  options.key_frame_ticks = 40;
  options.record_notes = "notes";
  options.state_transfer = mode != Mode::server;
  if (mode == Mode::server && !is_listen_server && !loses_host)
    options.client_bytes_per_second = 7000;
  if (loses_host) {
    options.host_migration = true;
    options.awaited_machines = {0, 1, 2};
    options.ticks = 235;
  }
  if (mode == Mode::lockstep) options.input_delay_ticks = 4;
  if (mode == Mode::relay) options.input_delay_ticks = automatic;
  if (is_listen_server) {
    options.player_machines = {0, 1, server};
    options.spectators = 2;  // 2 and 3
    options.snapshot_every_ticks = 2;
  }
  return options;
}

Machines cast_of(const Options& options) {
  Machines machines;
  const auto add = [&](MachineId id) -> Machine& {
    Machine& machine = *machines.emplace_back(std::make_shared<Machine>());
    machine.options = options;
    machine.options.machine = id;
    machine.options.nonce = machines.size();
    machine.options.allocator = machine.memory.allocator(!options.host_migration);
    return machine;
  };
  if (options.mode == Mode::relay || options.mode == Mode::server)
    add(server).end_frame = options.host_migration ? 70 : match_frames;
  add(0);
  Machine& stray = add(1);
  stray.stray_tick = options.start_tick + 110;
  stray.leave_frame = 270;
  Machine& latecomer = add(2);
  latecomer.first_frame = options.host_migration ? 0 : 20;
  latecomer.end_frame = 150;
  add(2).first_frame = 180;
  // Too late to watch from the start.
  add(3).first_frame = options.mode == Mode::peers ? 0 : 120;
  return machines;
}

// Delays each datagram by two or three frames, and loses a few. A server's link to machine 0 is
// congested for a while.
class Network {
 public:
  void send(Delivered datagram, int frame) {
    const Octets& bytes = datagram.bytes;
    if (!datagram.is_letter() && !tagger.overhear(datagram.from, datagram.to, bytes))
      datagram.number = widen(datagram);
    const bool queues = has_queue && datagram.to == 0 && frame > 100 && frame < 200;
    const int delay = (random_.chance(0.1) ? 3 : 2) + (queues ? (frame - 100) / 6 : 0);
    if (!random_.chance(0.04)) due_.emplace(frame + delay, datagram);
  }

  [[nodiscard]] std::vector<Delivered> due(MachineId to, int frame) const {
    std::vector<Delivered> arrivals;
    for (auto [at, end] = due_.equal_range(frame); at != end; ++at) {
      if (at->second.to == to) arrivals.push_back(at->second);
    }
    return arrivals;
  }

  test::Tagger tagger;
  bool has_queue = false;

 private:
  std::uint64_t widen(const Delivered& packet) {
    const Octets& bytes = packet.bytes;
    std::uint64_t& number = numbers_[{packet.from, packet.to}];
    if (bytes[0] == 2) return number = bytes[1] | bytes[2] << 8;
    if (bytes[0] % 2 == 0) return number = test::number_of(bytes);
    // Any but the next is of a link that has started again.
    return number = (number + 1) % 128 == bytes[0] / 2U ? number + 1 : bytes[0] / 2U;
  }

  Random random_{1};
  std::multimap<int, Delivered> due_;
  std::map<std::pair<MachineId, MachineId>, std::uint64_t> numbers_;
};

void play_frame(Machine& machine, Network& network, int frame) {
  if (frame == machine.first_frame) {
    Result<Match> match = Match::create(
        make_game(machine.options.mode, machine.outside, machine.stray_tick), machine.options);
    require(match.has_value(), match ? "" : match.error().message.c_str());
    machine.match = std::move(*match);
    machine.memory.close();
  }
  if (frame % checkpoint_every_frames == 0 && machine.match->active()) {
    auto& earlier = machine.checkpoints;
    earlier.push_back(
        {frame, machine.memory.save(earlier.empty() ? Memory::Saved() : earlier.back().memory),
         machine.outside});
  }
  machine.taggers[frame] = network.tagger;
  machine.arrivals[frame] = network.due(machine.options.machine, frame);
  for (const Delivered& datagram : machine.arrivals[frame])
    machine.match->receive(datagram.from, datagram.bytes, time_of(frame));
  for (const Delivered& datagram : machine.run_frame(frame, time_of(frame)))
    network.send(datagram, frame);
  for (std::span<const std::byte> bytes; !(bytes = machine.match->next_recorded()).empty();)
    machine.recording.insert(machine.recording.end(), bytes.begin(), bytes.end());
}

}  // namespace

std::vector<Delivered> Machine::run_frame(int frame, std::int64_t now_us) {
  if (frame == leave_frame) match->leave();
  require(match->update(now_us).has_value(), "an update succeeds");
  observe(*match, outside);
  if (const retcon_address address{{static_cast<std::uint8_t>(frame)}};
      frame % 100 < options.players)
    retcon_match_set_address(match->handle(), frame % 100, &address);
  for (int player = 0; player < options.players; ++player) {
    if (match->player_stats(player)->machine == options.machine) act(*match, player, frame);
  }
  std::vector<Delivered> sent;
  while (const Datagram* datagram = match->next_datagram()) {
    require(datagram->size <= RETCON_MAX_DATAGRAM_BYTES, "a datagram fits");
    sent.push_back(
        {options.machine, datagram->to, {datagram->data, datagram->data + datagram->size}});
  }
  return sent;
}

void Machine::restore(const Checkpoint& checkpoint) {
  memory.restore(checkpoint.memory);
  outside = checkpoint.outside;
}

Machines rehearse(const Plot& plot) {
  Machines machines = cast_of(options_for(plot));
  Network network;
  network.has_queue = plot.mode == Mode::server && !plot.loses_host;
  for (int frame = 0; frame < match_frames; ++frame) {
    for (const auto& machine : machines) {
      if (frame >= machine->first_frame && frame < machine->end_frame)
        play_frame(*machine, network, frame);
    }
  }
  const auto has_finished = [](const auto& machine) {
    return machine->options.machine == 0 && machine->match->phase() == Phase::finished;
  };
  require(std::ranges::any_of(machines, has_finished), "the honest match finishes");
  return machines;
}

}  // namespace retcon::fuzz
