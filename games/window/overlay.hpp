// A strip along the bottom of the window that shows what the netcode does, and tunes the link.
#pragma once

#include <array>

#include "retcon/match.hpp"
#include "window/tuning.hpp"

namespace window {

class Overlay {
 public:
  static constexpr int height = 132;

  // Watches the link to `remote`, and `player`'s input delay.
  Overlay(int player, retcon::MachineId remote) : player_(player), remote_(remote) {}

  // Call it after each update, whether or not the overlay is shown.
  void record(const retcon::Match& match, double now_ms);
  // Call it within a Window's frame.
  void draw(const retcon::Match& match, Tuning& tuning) const;

 private:
  static constexpr int samples_per_second = 20;
  static constexpr int samples = 5 * samples_per_second;
  using History = std::array<float, samples>;  // oldest first

  void draw_figures(const retcon::Match& match) const;
  void draw_sliders(const retcon::Match& match, Tuning& tuning) const;

  int player_;
  retcon::MachineId remote_;
  History ping_ms_ = {};
  History rollback_ticks_ = {};  // the deepest in each sample
  History sent_bytes_ = {};
  retcon::Stats last_ = {};
  double sample_ends_ms_ = 0;
};

}  // namespace window
