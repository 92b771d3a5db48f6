// A match whose link narrows and widens again, and what that does to its queue.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "mixer/mixer.hpp"
#include "retcon/testkit/bot.hpp"
#include "retcon/testkit/simulator.hpp"

namespace bench {

using retcon::Impairment;
using retcon::MachineId;
using retcon::testkit::Incident;
using retcon::testkit::Scenario;
using retcon::testkit::Simulator;

inline constexpr int header_bytes = 28;

struct Mover {
  std::int32_t x;
  std::int32_t y;
};

// A server's world of movers that wander at random, for about 3 bytes each a snapshot.
inline retcon::Game<mixer::Buttons> crowd(int movers) {
  retcon::Game<mixer::Buttons> game("crowd");
  game.input(retcon::field("buttons", &mixer::Buttons::buttons));
  game.entity<Mover>("mover", movers, retcon::field("x", &Mover::x), retcon::field("y", &Mover::y));
  game.setup([movers](retcon::World& world, int /*players*/) {
    for (int i = 0; i < movers; ++i) world.spawn(Mover{i, 0});
  });
  game.step([](retcon::World& world, retcon::Step<mixer::Buttons>& step) {
    for (const auto mover : world.each<Mover>()) {
      const std::uint64_t draw = mixer::mix(step.tick() << 20 ^ mover.id());
      mover->x += static_cast<std::int32_t>(draw & 1023) - 512;
      mover->y += static_cast<std::int32_t>(draw >> 10 & 1023) - 512;
    }
  });
  return game;
}

// Bots play the mixer, or watch that many movers.
inline Simulator simulate(const Scenario& scenario, int movers = 0) {
  auto game = movers > 0 ? crowd(movers) : mixer::game({}, scenario.options.mode);
  game.sample([seed = scenario.seed](int player, retcon::Tick tick) {
    return mixer::Buttons{
        static_cast<std::uint16_t>(retcon::testkit::Bot(seed, player).at(tick).next())};
  });
  return Simulator::create(scenario, game).value();
}

inline int count_events(const Simulator& simulator, MachineId machine, retcon::EventKind kind) {
  return static_cast<int>(
      std::ranges::count(simulator.events(machine), kind, &retcon::testkit::LoggedEvent::kind));
}

struct Narrowing {
  Scenario scenario;
  int movers = 0;
  MachineId from = 0;  // the direction that is measured
  MachineId to = 1;
  bool both_ways = false;
  double share = 0.25;  // of what the game sends when nothing stops it
  double at_ms = 5000;  // at 0, the times below count from the start of play
  double for_ms = 15000;
  double after_ms = 15000;
};

struct Narrowed {
  double wanted_bytes_per_second = 0;
  double settle_ms = 0;            // until the queue first stays under 100 ms for a second
  double longest_queue_ms = 0;     // that any packet has met since
  double late_share = 0;           // of those packets, the ones that met over 100 ms
  double used_share = 0;           // of the link, from 2 s on
  double recover_ms = 0;           // until the full rate is allowed again
  std::array<int, 2> congested{};  // events at the sender and the receiver
  std::array<int, 2> relieved{};
  bool is_running = false;
};

namespace detail {

struct Sent {
  double at_ms;
  double queue_ms;
  double bytes;
};

inline double bytes_per_second(const Narrowing& narrowing, MachineId from, MachineId to) {
  Simulator simulator = simulate(narrowing.scenario, narrowing.movers);
  simulator.run_until(2500);
  double bytes = 0;
  simulator.filter([&](MachineId sender, MachineId receiver, std::span<const std::uint8_t> packet) {
    if (sender == from && receiver == to)
      bytes += static_cast<double>(packet.size() + header_bytes);
    return true;
  });
  simulator.run_until(4500);
  return bytes / 2;
}

inline void judge_queue(std::span<const Sent> log, double start_ms, Narrowed& result) {
  double last_late_ms = start_ms;
  bool has_risen = false;
  int packets = 0;
  int late = 0;
  for (const Sent& sent : log) {
    const bool is_late = sent.queue_ms > 100;
    if (packets == 0 && sent.at_ms - last_late_ms < (has_risen ? 1000 : 2000)) {
      if (is_late) last_late_ms = sent.at_ms;
      has_risen = has_risen || is_late;
      continue;
    }
    ++packets;
    late += is_late ? 1 : 0;
    result.longest_queue_ms = std::max(result.longest_queue_ms, sent.queue_ms);
  }
  result.settle_ms = last_late_ms - start_ms;
  result.late_share = packets > 0 ? static_cast<double>(late) / packets : 1;
}

}  // namespace detail

inline Narrowed run(const Narrowing& narrowing) {
  const MachineId from = narrowing.from;
  const MachineId to = narrowing.to;
  Narrowed result{.wanted_bytes_per_second = detail::bytes_per_second(narrowing, from, to)};
  Scenario scenario = narrowing.scenario;
  const auto narrow = [&](MachineId sender, MachineId receiver, double wanted) {
    Impairment link = scenario.link;
    link.kbps = wanted * narrowing.share * 8 / 1000;
    scenario.incidents.push_back(
        {narrowing.at_ms, Incident::Kind::set_link, sender, receiver, 0, 0, link});
  };
  narrow(from, to, result.wanted_bytes_per_second);
  if (narrowing.both_ways) narrow(to, from, detail::bytes_per_second(narrowing, to, from));

  Simulator simulator = simulate(scenario, narrowing.movers);
  const retcon::Match& sender = *simulator.match(from);
  simulator.run_until(narrowing.at_ms);
  while (sender.phase() == retcon::Phase::connecting) simulator.run_until(simulator.now_ms() + 10);
  const double start_ms = simulator.now_ms();
  std::vector<detail::Sent> log;
  simulator.filter([&](MachineId one, MachineId other, std::span<const std::uint8_t> packet) {
    if (one == from && other == to) {
      log.push_back({simulator.now_ms(), simulator.queue_delay_ms(from, to),
                     static_cast<double>(packet.size() + header_bytes)});
    }
    return true;
  });
  const double end_ms = start_ms + narrowing.for_ms;
  simulator.run_until(end_ms);
  simulator.filter(nullptr);
  detail::judge_queue(log, start_ms, result);
  for (const detail::Sent& sent : log) {
    if (sent.at_ms >= start_ms + 2000 && sent.queue_ms <= 200) result.used_share += sent.bytes;
  }
  result.used_share /=
      result.wanted_bytes_per_second * narrowing.share * (narrowing.for_ms - 2000) / 1000;

  if (!simulator.set_link(scenario.link)) return result;
  while (simulator.now_ms() < end_ms + narrowing.after_ms) {
    const int allowed = sender.link_stats(to)->allowed_bytes_per_second;
    simulator.run_until(simulator.now_ms() + 50);
    if (allowed > 0 && allowed < result.wanted_bytes_per_second)
      result.recover_ms = simulator.now_ms() - end_ms;
  }
  for (const int end : {0, 1}) {
    const MachineId machine = end == 0 ? from : to;
    result.congested[end] = count_events(simulator, machine, retcon::EventKind::congested);
    result.relieved[end] = count_events(simulator, machine, retcon::EventKind::relieved);
  }
  result.is_running = sender.phase() == retcon::Phase::running && sender.link_stats(to)->connected;
  return result;
}

struct Alarms {
  int events = 0;
  double limited_share = 0;  // of the time, in which either end tried a cut
};

// Of the link between machine 0 and `other`.
inline Alarms count_alarms(const Scenario& scenario, int movers, MachineId other, double ms) {
  Simulator simulator = simulate(scenario, movers);
  constexpr double step_ms = 50;
  Alarms alarms;
  while (simulator.now_ms() < ms && simulator.run_until(simulator.now_ms() + step_ms)) {
    const bool limits = simulator.match(0)->link_stats(other)->allowed_bytes_per_second > 0 ||
                        simulator.match(other)->link_stats(0)->allowed_bytes_per_second > 0;
    alarms.limited_share += limits ? step_ms / ms : 0;
  }
  alarms.events = std::max(count_events(simulator, 0, retcon::EventKind::congested),
                           count_events(simulator, other, retcon::EventKind::congested));
  return alarms;
}

}  // namespace bench
