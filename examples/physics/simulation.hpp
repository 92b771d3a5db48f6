// One machine's physics world, and the game that rolls it back.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "physics/engine_heap.hpp"
#include "physics/yard.hpp"
#include "retcon/game.hpp"

namespace physics {

enum class Saving {
  heap,  // all of the engine's memory, as a region
  poses  // only poses and velocities: the mistake that this example is about
};

struct Setup {
  MakeYard engine = nullptr;
  Saving saving = Saving::heap;
  std::size_t heap_bytes = std::size_t{2} << 20;
  retcon::Tick ticks = 3600;
  std::uint64_t seed = 1;
};

// What a player holds when `tick` is sampled.
Input bot_input(std::uint64_t seed, int player, retcon::Tick tick);

class Simulation : public std::enable_shared_from_this<Simulation> {
 public:
  static retcon::Result<std::shared_ptr<Simulation>> create(const Setup& setup);
  Simulation(const Setup& setup, retcon::Heap heap);

  // For one match, which keeps this alive. Bots play it.
  retcon::Game<Input> game();

  void step(std::span<const Input, players> inputs);
  // Each body's pose and velocities. Valid until the next call, and empty after an overflow.
  std::span<const float> motion();
  std::uint64_t hash();

  // Fails once the heap has overflowed.
  [[nodiscard]] retcon::Result<> status() const;
  [[nodiscard]] retcon::HeapStats heap_stats() const { return memory_.heap().stats(); }

 private:
  void save_poses(retcon::Save& save);
  void load_poses(std::span<const std::byte> saved);

  Setup setup_;
  EngineHeap memory_;
  Yard* yard_ = nullptr;
  std::vector<float> motion_;
};

}  // namespace physics
