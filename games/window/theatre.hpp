// The loop of --replay.
#pragma once

#include <csignal>

#include "window/program.hpp"
#include "window/replay.hpp"
#include "window/window.hpp"

namespace window {

class Mixer;

class Theatre {
 public:
  Theatre(const Launch& launch, Program& program, Replay& replay, Mixer& mixer,
          const volatile std::sig_atomic_t& stop);

  // Until the viewer leaves, or --ticks have been played.
  retcon::Result<> show_in(Window& window);
  // Every tick, as fast as it can.
  retcon::Result<> run_through();
  [[nodiscard]] Rows summary() const;

 private:
  retcon::Result<> advance(double elapsed_seconds);
  void draw(Window& window);

  const Launch& launch_;
  Program& program_;
  Replay& replay_;
  Mixer& mixer_;
  const volatile std::sig_atomic_t& interrupted_;
  retcon::Tick last_tick_;
};

}  // namespace window
