// A simulated machine, and whose frame is next.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "frames.hpp"
#include "guard.hpp"
#include "retcon/random.hpp"
#include "retcon/testkit/simulator.hpp"

namespace retcon::testkit {

struct Machine {
  MachineId id;
  Match match;
  MachineModel model;
  Random random;
  Frames frames;
  Observer observer;
  std::int64_t clock_origin_us;
  std::int64_t wakes_us;  // the end of its late start, or of its latest freeze
  bool live = true;
  std::vector<std::byte> recorded = {};
  std::unique_ptr<Guard> guard = {};  // in a secure scenario
};

// Like a new process, a new guard has no sessions.
inline Result<> give_guard(Machine& machine, const Options& options) {
  Result<std::unique_ptr<Guard>> guard = Guard::create(options, machine.id, machine.random.next());
  if (!guard) return tl::make_unexpected(guard.error());
  machine.guard = std::move(*guard);
  return {};
}

inline Result<Match> create_match(Options options, MachineId id, Random& random,
                                  const Simulator::MatchFactory& factory) {
  options.machine = id;
  options.nonce = random.next();
  return factory(options);
}

inline std::int64_t draw_clock_origin_us(Random& random) {
  constexpr std::int64_t spread_us = std::int64_t{1} << 44;
  return random.between(0, spread_us);
}

inline Result<Machine> create_machine(const Scenario& scenario, const Options& options,
                                      MachineId id, const Simulator::MatchFactory& factory) {
  Random random(scenario.seed, static_cast<std::uint32_t>(id));
  Result<Match> match = create_match(options, id, random, factory);
  if (!match) return tl::make_unexpected(match.error());

  const MachineModel model = model_of(scenario, id);
  const std::int64_t clock_origin_us = draw_clock_origin_us(random);
  return Machine{.id = id,
                 .match = std::move(*match),
                 .model = model,
                 .random = random,
                 .frames = Frames(model),
                 .observer = Observer(id, role_of(options, id), model.start_ms),
                 .clock_origin_us = clock_origin_us,
                 .wakes_us = to_us(model.start_ms)};
}

// The live machines as a heap: first the one whose frame is next, or the lowest of several.
class FrameQueue {
 public:
  void refill(std::span<Machine> machines) {
    heap_.clear();
    for (Machine& machine : machines) {
      if (machine.live) heap_.emplace_back(machine.frames.next_us(), &machine);
    }
    std::ranges::sort(heap_, earlier);
  }

  [[nodiscard]] Machine* first() const { return heap_.empty() ? nullptr : heap_.front().second; }

  // The first has had its frame. One pass down costs half of std::pop_heap and std::push_heap.
  void requeue(Machine& first) {
    Entry moved(first.frames.next_us(), &first);
    if (!first.live) [[unlikely]] {
      moved = heap_.back();
      heap_.pop_back();
      if (heap_.empty()) return;
    }
    Entry* const top = heap_.data();
    const Entry* const last = &heap_.back();
    Entry* hole = top;
    // An entry's children lie as far past it as it lies past the top, and one and two further.
    for (std::ptrdiff_t stride = 1; stride <= last - hole; stride = hole - top + 1) {
      Entry* child = hole + stride;
      if (child != last && earlier(child[1], *child)) ++child;
      if (earlier(moved, *child)) break;
      *hole = *child;
      hole = child;
    }
    *hole = moved;
  }

 private:
  using Entry = std::pair<std::int64_t, Machine*>;  // with the time of its next frame

  static bool earlier(const Entry& a, const Entry& b) {
    return a.first != b.first ? a.first < b.first : a.second < b.second;
  }

  std::vector<Entry> heap_;
};

}  // namespace retcon::testkit
