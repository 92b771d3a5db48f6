// A walled yard into which crates fall. Each player rolls a ball, and throws the oldest crate anew.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace physics {

inline constexpr int players = 2;
inline constexpr int crates = 200;
inline constexpr float tick_seconds = 1.0F / 60;

struct Input {
  std::int8_t x = 0;  // each pushes the ball one way or the other
  std::int8_t y = 0;
  bool toss = false;
};

// All of it, this object too, is in the heap of the EngineHeap::Scope that it was made in. It goes
// with that heap, so nothing destroys it.
class Yard {
 public:
  virtual void step(std::span<const Input, players> inputs) = 0;
  // Appends each body's pose and velocities.
  virtual void read(std::vector<float>& motion) const = 0;
  // Puts those back, which looks like a restore and is none.
  virtual void write(std::span<const float> motion) = 0;

 protected:
  ~Yard() = default;
};

using MakeYard = Yard* (*)();
Yard* make_box2d_yard();
Yard* make_bullet_yard();

}  // namespace physics
