#include "physics/simulation.hpp"

#include <xxhash.h>

#include <array>
#include <cstring>
#include <string>
#include <utility>

#include "retcon/testkit/bot.hpp"

namespace physics {

Input bot_input(std::uint64_t seed, int player, retcon::Tick tick) {
  if (tick < 120) return {};  // until the bodies have landed
  retcon::Random held = retcon::testkit::Bot(seed, player).at(tick);
  return {static_cast<std::int8_t>(held.between(-1, 1)),
          static_cast<std::int8_t>(held.between(-1, 1)), tick % 20 == 0 && held.chance(0.3)};
}

retcon::Result<std::shared_ptr<Simulation>> Simulation::create(const Setup& setup) {
  auto heap = retcon::Heap::create(setup.heap_bytes);
  if (!heap) return tl::make_unexpected(heap.error());
  auto made = std::make_shared<Simulation>(setup, std::move(*heap));
  if (made->status() && made->heap_stats().blocks == 1) {
    return tl::make_unexpected(
        retcon::Error{RETCON_INVALID_GAME, "this build of the engine bypasses the heap"});
  }
  return made->status().map([&] { return made; });
}

Simulation::Simulation(const Setup& setup, retcon::Heap heap)
    : setup_(setup), memory_(std::move(heap)) {
  const EngineHeap::Scope scope(memory_);
  yard_ = setup.engine();
}

retcon::Game<Input> Simulation::game() {
  using retcon::field;
  const auto self = shared_from_this();
  retcon::Game<Input> game("yard");
  game.input(field("x", &Input::x), field("y", &Input::y), field("toss", &Input::toss).momentary());
  if (setup_.saving == Saving::heap) {
    game.region("physics", memory_.heap().data(), memory_.heap().size(), retcon::Region::local);
  } else {
    game.opaque(
        motion().size_bytes(), [self](retcon::Save& save) { self->save_poses(save); },
        [self](std::span<const std::byte> saved) { self->load_poses(saved); });
  }
  game.hash([self] { return self->hash(); });
  game.step([self](retcon::World& /*world*/, retcon::Step<Input>& step) {
    self->step(std::array{step.input(0), step.input(1)});
    if (!self->status()) step.end_match();
  });
  game.sample([seed = setup_.seed](int player, retcon::Tick tick) {
    return bot_input(seed, player, tick);
  });
  return game;
}

void Simulation::step(std::span<const Input, players> inputs) {
  const EngineHeap::Scope scope(memory_);
  if (!memory_.overflowed()) yard_->step(inputs);
}

std::span<const float> Simulation::motion() {
  motion_.clear();
  if (!memory_.overflowed()) yard_->read(motion_);
  return motion_;
}

std::uint64_t Simulation::hash() {
  const std::span<const float> floats = motion();
  return XXH3_64bits(floats.data(), floats.size_bytes());
}

retcon::Result<> Simulation::status() const {
  if (!memory_.overflowed()) return {};
  return tl::make_unexpected(retcon::Error{
      RETCON_OUT_OF_MEMORY,
      "the world has outgrown its heap of " + std::to_string(setup_.heap_bytes) + " bytes"});
}

void Simulation::save_poses(retcon::Save& save) {
  save.size = motion().size_bytes();
  std::memcpy(save.data, motion_.data(), save.size);
}

void Simulation::load_poses(std::span<const std::byte> saved) {
  const EngineHeap::Scope scope(memory_);
  if (memory_.overflowed()) return;
  motion_.resize(saved.size() / sizeof(float));
  std::memcpy(motion_.data(), saved.data(), saved.size());
  yard_->write(motion_);
}

}  // namespace physics
